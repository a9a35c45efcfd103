// The procedures, packages and jobs that write $table, and the line of each statement that does.
MATCH (statement)-[:WRITES]->(:Object {project: $project, name: $table})
MATCH (writer:Element {key: statement.object})
RETURN writer.path AS writer, writer.kind AS kind, statement.file AS file, statement.line AS line ORDER BY writer, line
