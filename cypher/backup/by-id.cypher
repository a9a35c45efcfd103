UNWIND $ids AS wanted
MATCH (n) WHERE elementId(n) = wanted
WITH n
