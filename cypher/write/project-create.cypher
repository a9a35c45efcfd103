// Revisions start from the clock, so that a project made anew repeats none of its namesake's.
MERGE (p:LinealProject {name: $project})
ON CREATE SET p.createdAt = timestamp(), p.revision = 2 * timestamp()
RETURN p {.*} AS record
