UNWIND $rows AS row MATCH (n:Element {key: row[0]}) SET n.digest = row[1]
