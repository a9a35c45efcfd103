// The files with the most that could not be read.
MATCH (problem:Diagnostic {project: $project}) WHERE problem.severity <> 'info'
RETURN problem.scan AS scan, problem.file AS file, count(*) AS warnings, collect(DISTINCT problem.code) AS codes
ORDER BY warnings DESC, scan, file
