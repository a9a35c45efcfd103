UNWIND $rows AS row
CREATE (d:StagedDocument:InProject {project: $project}) SET d += row
