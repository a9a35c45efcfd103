UNWIND $rows AS row
MATCH (source:Element {key: row.from})
MATCH (target:Element {key: row.to})
CREATE (source)-[:DERIVES {via: row.via}]->(target)
