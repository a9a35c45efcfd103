UNWIND $rows AS key MATCH (d:Diagnostic {key: key}) DETACH DELETE d
