SELECT p.project_id, f.name, p.name
FROM [catalog].projects p JOIN [catalog].folders f ON f.folder_id = p.folder_id
ORDER BY f.name, p.name
