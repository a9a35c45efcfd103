UNWIND $keys AS key
MATCH (:Element {key: key}) (()-[:CONTAINS]->(:Part|Member))* (n)
RETURN collect([n.key, size(n.id)]) AS elements
