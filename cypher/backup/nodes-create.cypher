UNWIND $rows AS row
CREATE (n:$(row[1])) SET n = row[2]
RETURN [row[0], elementId(n)] AS made
