use lineal_model::EdgeType::Runs;

use super::*;

fn job(calls: &str) -> String {
    format!(
        "USE [msdb]\nGO\nBEGIN TRANSACTION\nDECLARE @ReturnCode INT, @jobId BINARY(16)
        EXEC @ReturnCode = msdb.dbo.sp_add_job @job_name=N'Night', @enabled=1, @job_id = @jobId OUTPUT
        IF (@@ERROR <> 0 OR @ReturnCode <> 0) GOTO QuitWithRollback
        {calls}
        COMMIT TRANSACTION\nGOTO EndSave\nQuitWithRollback:\nIF (@@TRANCOUNT > 0) ROLLBACK TRANSACTION\nEndSave:\nGO"
    )
}

#[test]
fn a_step_runs_sql_in_its_database() {
    let step = "EXEC msdb.dbo.sp_add_jobstep @job_id=@jobId, @step_name=N'Copy', @database_name=N'D',
        @command=N'INSERT t (x) SELECT a + ''!'' FROM s; EXEC etl.Load; EXEC msdb..sp_start_job ''Day'''";
    let estate = Estate::new(&[("job.sql", &job(step))]);
    assert_eq!(estate.sources("D.dbo.t.x"), ["D.dbo.s.a"]);
    assert_eq!(estate.evidence("t.x"), ["a + ''!''"]);
    assert_eq!(estate.direct(Runs, "D.etl.Load"), ["SQL Server Agent.Night.Copy"]);
    assert_eq!(estate.direct(Runs, "Day"), ["SQL Server Agent.Night.Copy"]);
    assert_eq!(estate.codes(), [""; 0]);
}

#[test]
fn a_step_finds_its_package_in_any_store() {
    let commands = [
        (
            "SSIS",
            r#"/ISSERVER "\"\SSISDB\Prod\Sales\Load All.dtsx\"" /SERVER x /Par "\"$ServerOption::LOGGING_LEVEL(Int16)\"";1"#,
        ),
        ("SSIS", r#"/FILE "\"D:\Sales\Load All.dtsx\"" /CHECKPOINTING OFF"#),
        ("SSIS", r#"/DECRYPT hunter2 /SQL "\Sales\Load All" /SERVER x"#),
        ("SSIS", r#"/DTS "\"\MSDB\Sales\Load All\"""#),
        ("CmdExec", r#""C:\Program Files\DTExec.exe" /f "D:\Sales\Load All.dtsx""#),
        (
            "TSQL",
            "EXEC SSISDB.catalog.create_execution @folder_name=''Prod'', @project_name=''Sales'', @package_name=''Load All.dtsx''",
        ),
    ];
    for (subsystem, command) in commands {
        let script = job(&format!(
            "EXEC sp_add_jobstep @job_name='Night', @step_name='Go', @subsystem='{subsystem}', @command=N'{command}'"
        ));
        let empty = package(&[]);
        let estate =
            Estate::new(&[("job.sql", &script), ("Hr/Load All.dtsx", &empty), ("Sales/Load All.dtsx", &empty)]);
        assert_eq!(estate.direct(Runs, "Sales.Load All"), ["SQL Server Agent.Night.Go"], "{command}");
        assert_eq!(estate.direct(Runs, "Hr.Load All"), [""; 0]);
        assert!(!format!("{:?}", estate.graph).contains("hunter2"));
    }
}

#[test]
fn schedules_are_put_in_words() {
    let cases = [
        ("@freq_type=4, @freq_interval=1, @freq_subday_type=1, @active_start_time=23000", "Every day at 02:30"),
        ("@freq_type=4, @freq_subday_type=4, @freq_subday_interval=15", "Every day, every 15 minutes"),
        (
            "@freq_type=8, @freq_interval=35, @freq_recurrence_factor=2, @freq_subday_type=8, @active_start_time=60000, @active_end_time=180000",
            "Every 2 weeks on Monday, Friday, Sunday, every hour from 06:00 to 18:00",
        ),
        (
            "@freq_type=16, @freq_interval=3, @active_end_date=20300101",
            "Every month on day 3 at 00:00, until 2030-01-01",
        ),
        ("@freq_type=32, @freq_interval=9, @freq_relative_interval=16", "Every month on the last weekday at 00:00"),
        ("@freq_type=1, @active_start_date=20260301, @enabled=0", "Once on 2026-03-01 at 00:00 (disabled)"),
        ("@freq_type=64", "When SQL Server Agent starts"),
    ];
    for (arguments, words) in cases {
        let own = format!("EXEC sp_add_jobschedule @job_id=@jobId, @name='S', {arguments}");
        let shared = format!(
            "EXEC sp_add_schedule 'S', {arguments} EXEC sp_attach_schedule @job_name='Night', @schedule_name='S'"
        );
        for calls in [own, shared] {
            assert_eq!(Estate::new(&[("job.sql", &job(&calls))]).element("Night").detail("schedule"), Some(words));
        }
    }
}
