// The reports and dashboards that show a value from any column of $table.
MATCH (:Object {project: $project, name: $table})-[:CONTAINS]->(:Column)-[:DERIVES*]->(member)
WITH DISTINCT member
MATCH (report:Element {key: member.object}) WHERE report.kind IN ['report', 'dashboard', 'worksheet']
RETURN report.path AS report, count(member) AS fields ORDER BY report
