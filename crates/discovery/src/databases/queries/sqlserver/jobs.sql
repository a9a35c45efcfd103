SELECT name, enabled, description FROM dbo.sysjobs ORDER BY name
