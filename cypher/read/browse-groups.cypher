// The scans of a project, the kinds in a scan, or the folders under $prefix. The group '' is the folder's own objects.
MATCH (n:Object {project: $project})
WHERE n.external IS NULL AND n.file STARTS WITH $prefix
  AND ($scan IS NULL OR n.scan = $scan) AND ($kind IS NULL OR n.kind = $kind)
WITH n, split(substring(n.file, size($prefix)), '/') AS steps
WITH CASE
  WHEN $scan IS NULL THEN n.scan
  WHEN $kind IS NULL THEN n.kind
  WHEN size(steps) > 1 THEN steps[0]
  ELSE ''
END AS name, count(*) AS total
ORDER BY toLower(name), name
RETURN [name, total] AS row
