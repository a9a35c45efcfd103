UNWIND $keys AS key
MATCH (n:Element {key: key})
RETURN collect([key, id(n)]) AS ids
