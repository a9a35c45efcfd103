UNWIND $rows AS row
CREATE (d:Diagnostic:InProject {key: row[0], project: $project}) SET d += row[1]
