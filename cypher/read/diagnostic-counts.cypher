// By severity and code, so these two filters are applied to the counts.
MATCH (d:Diagnostic {project: $project})
WHERE ($scan IS NULL OR d.scan = $scan) AND ($file IS NULL OR d.file = $file)
  AND ($element IS NULL OR d.element = $element OR d.element STARTS WITH $element + '/')
WITH d.severity AS severity, d.code AS code, count(*) AS total ORDER BY total DESC, code
RETURN [severity, code, total] AS row
