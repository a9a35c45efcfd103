// No node has this label. Neo4j allows one such index, so of several names that are offered at once, one stays.
CREATE INDEX $name IF NOT EXISTS FOR (n:ValuesKey) ON (n.unused)
