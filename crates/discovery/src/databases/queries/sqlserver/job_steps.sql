SELECT j.name, s.step_name, s.subsystem, s.command, s.database_name
FROM dbo.sysjobsteps s JOIN dbo.sysjobs j ON j.job_id = s.job_id
ORDER BY j.name, s.step_id
