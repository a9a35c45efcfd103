UNWIND $rows AS row
MERGE (d:PersonalData {key: row.key})
SET d:InProject, d.project = $project, d += row
