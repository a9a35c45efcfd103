MATCH (d:Diagnostic {project: $project})
WHERE ($severity IS NULL OR d.severity = $severity) AND ($code IS NULL OR d.code = $code)
  AND ($scan IS NULL OR d.scan = $scan) AND ($file IS NULL OR d.file = $file)
  AND ($element IS NULL OR d.element = $element OR d.element STARTS WITH $element + '/')
WITH d ORDER BY CASE d.severity WHEN 'error' THEN 0 WHEN 'warning' THEN 1 ELSE 2 END, d.scan, d.file, d.line, d.key
SKIP $offset LIMIT $first
RETURN [d.scan, d.file, d.line, d.start, d.end, d.severity, d.code, d.message, d.help, d.element] AS row
