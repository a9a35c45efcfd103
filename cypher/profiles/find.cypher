// The profile of an asset, or else the latest that an element had while an agent still found it.
CALL () {
  MATCH (p:Profile {key: $key}) RETURN p
  UNION
  MATCH (p:Profile {project: $project, element: $element}) RETURN p
}
WITH p ORDER BY p.key = $key DESC, p.profiledAt DESC LIMIT 1
RETURN p {
  head: p {.asset, .scan, .element, .path, .stamp, .columns, hasValues: p.values IS NOT NULL},
  .figures, .profiledAt, values: CASE WHEN $values THEN p.values END
} AS record
