// An odd revision says that the graph is yet to be written. It starts from the clock, as that of a new project does.
CALL () { MATCH (p:LinealProject) SET p.revision = 2 * timestamp() + 1, p.inputs = null }
MATCH (m:Migration) WHERE m.number > $migration
DELETE m
