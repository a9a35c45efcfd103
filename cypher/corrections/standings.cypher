UNWIND $rows AS row
MATCH (c:Correction {key: row[0]}) SET c.from = row[1], c.to = row[2], c.problem = row[3]
