UNWIND $keys AS key MATCH (d:Document {key: key}) RETURN d.scan AS scan, d.path AS path, d.text AS text
