// Asks the writer to leave a gap before its next write.
CREATE (:WaitingReader:InProject {id: $id, project: $project, until: timestamp() + $patience})
