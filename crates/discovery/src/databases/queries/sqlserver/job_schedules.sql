SELECT j.name, s.name, s.enabled, s.freq_type, s.freq_interval, s.freq_subday_type, s.freq_subday_interval,
       s.freq_relative_interval, s.freq_recurrence_factor, s.active_start_date, s.active_end_date,
       s.active_start_time, s.active_end_time
FROM dbo.sysjobschedules a
JOIN dbo.sysschedules s ON s.schedule_id = a.schedule_id
JOIN dbo.sysjobs j ON j.job_id = a.job_id
ORDER BY j.name, s.schedule_id
