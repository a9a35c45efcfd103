use lineal_review::usage;

use crate::{estate, files};

fn lines(files: &[(String, String)]) -> Vec<String> {
    usage(&estate(files).0)
        .idle
        .iter()
        .map(|idle| format!("{:?} {} {}", idle.reason, idle.element.path, idle.members.join(",")))
        .collect()
}

#[test]
fn filters_and_groups_count_as_use() {
    let mut files = files();
    files.push(("more.sql".into(), "CREATE PROCEDURE archive AS INSERT rates (rate) SELECT spare FROM src".into()));
    assert_eq!(
        lines(&files),
        [
            "Unused DW.dbo.rates ",
            "UnusedMembers DW.dbo.everything id",
            "UnusedMembers DW.dbo.src id,spare",
            "UnusedMembers DW.dbo.stg id",
            "UnusedMembers DW.dbo.totals name",
            "UnusedMembers reports.Sales.D N",
            "UnusedLoad DW.dbo.archive ",
            "NeverWritten DW.dbo.src ",
        ]
    );
}

#[test]
fn with_no_report_nothing_is_called_unused_and_gaps_are_named() {
    let mut files = files();
    files[2] = ("odd.sql".into(), "SELECT FROM WHERE (".into());
    let usage = usage(&estate(&files).0);
    assert_eq!((usage.consumers, usage.idle.len(), usage.caveats.get("sql-syntax")), (0, 1, Some(&1)));
}
