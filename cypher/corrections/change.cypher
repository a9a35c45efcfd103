MATCH (:LinealProject {name: $project})
CALL () { UNWIND $deleted AS key MATCH (c:Correction {key: key}) DELETE c }
CALL () {
  UNWIND $saved AS row
  MERGE (c:Correction {key: row[0]})
  SET c:InProject, c.project = $project, c.id = row[1], c.stated = row[2]
}
RETURN count(*) AS projects
