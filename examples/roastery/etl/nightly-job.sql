-- Loads the warehouse each night, after the day's last orders.
USE msdb;
GO
DECLARE @jobId binary(16);

EXEC msdb.dbo.sp_add_job @job_name = N'Nightly warehouse load',
    @description = N'Stages the shop''s data and loads the warehouse.',
    @job_id = @jobId OUTPUT;

EXEC msdb.dbo.sp_add_jobstep @job_id = @jobId, @step_name = N'Run LoadWarehouse',
    @subsystem = N'SSIS',
    @command = N'/ISSERVER "\"\SSISDB\Roastery\RoasteryETL\LoadWarehouse.dtsx\"" /SERVER warehouse /CALLERINFO SQLAGENT';

EXEC msdb.dbo.sp_add_jobschedule @job_id = @jobId, @name = N'Nightly',
    @freq_type = 4, @freq_interval = 1, @freq_subday_type = 1, @active_start_time = 23000;

EXEC msdb.dbo.sp_add_jobserver @job_id = @jobId;
GO
