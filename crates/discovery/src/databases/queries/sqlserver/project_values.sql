-- What the server gives each parameter: its own value, or a row for each environment that has its variable.
-- Nothing that is marked sensitive is selected.
SELECT o.project_id, CASE WHEN o.object_type = 30 THEN o.object_name END, o.parameter_name,
       CAST(o.default_value AS nvarchar(4000))
FROM [catalog].object_parameters o
WHERE o.sensitive = 0 AND o.value_type = 'V' AND o.value_set = 1
UNION ALL
SELECT o.project_id, CASE WHEN o.object_type = 30 THEN o.object_name END, o.parameter_name,
       CAST(v.value AS nvarchar(4000))
FROM [catalog].object_parameters o
JOIN [catalog].projects p ON p.project_id = o.project_id
JOIN [catalog].environment_references r ON r.project_id = p.project_id
JOIN [catalog].folders f
    ON (r.reference_type = 'R' AND f.folder_id = p.folder_id) OR (r.reference_type = 'A' AND f.name = r.environment_folder_name)
JOIN [catalog].environments e ON e.folder_id = f.folder_id AND e.name = r.environment_name
JOIN [catalog].environment_variables v ON v.environment_id = e.environment_id AND v.name = o.referenced_variable_name
WHERE o.sensitive = 0 AND o.value_type = 'R' AND v.sensitive = 0
