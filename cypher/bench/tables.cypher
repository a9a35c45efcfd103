// The baseline of a scan: each table with its columns, which have only a key, a name and a path.
UNWIND $rows AS row
CREATE (t:Element:Table) SET t = row.table
WITH t, row
UNWIND row.columns AS column
CREATE (t)-[:CONTAINS]->(c:Element:Column) SET c = column
