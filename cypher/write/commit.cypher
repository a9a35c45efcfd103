// The moment at which a run takes effect. Only labels change, so the transaction is small however long the texts are.
MATCH (p:LinealProject {name: $project})
SET p.options = $options
WITH p
CALL () { UNWIND $discarded AS key MATCH (d:Document {key: key}) REMOVE d:Document SET d:DiscardedDocument }
CALL () { MATCH (d:StagedDocument {project: $project}) REMOVE d:StagedDocument SET d:Document }
CALL () { MATCH (e:Inbox {project: $project}) WHERE e.key IN $consumed REMOVE e:Inbox SET e:DiscardedDocument }
CALL () { MATCH (s:Scan {project: $project}) WHERE s.name IN $deletedScans DETACH DELETE s }
CALL () { MATCH (s:Schedule {project: $project}) WHERE s.scan IN $deletedScans DELETE s }
CALL () {
  UNWIND $scans AS scan
  MERGE (s:Scan {key: scan.key})
  SET s:InProject, s.project = $project, s += scan
}
CALL () { MATCH (r:Run {id: $run}) SET r.committed = true }
