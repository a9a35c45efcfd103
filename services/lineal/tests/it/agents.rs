//! Agents, stored profiles and privacy.

use crate::support::Machine;

const REPORTS: &str = "elements:
  - name: BI
    contains:
      - { name: People, file: data/people.csv, contains: [{ name: contact }] }
      - { name: Mailing, kind: report, contains: [{ name: To, from: [People.contact] }] }
";

#[test]
fn an_agent_finds_personal_data_and_a_steward_stops_it() {
    let machine = Machine::on_shared_neo4j();
    machine.write("lineal.toml", "[connections.Shop]\nengine = 'sqlite'\npath = 'shop.db'");
    let sql = "CREATE TABLE bags (grams int); INSERT INTO bags VALUES (250), (500)";
    rusqlite::Connection::open(machine.path("shop.db")).unwrap().execute_batch(sql).unwrap();
    machine.write("data/people.csv", "contact,cups\nann@example.com,1\nbo@example.org,4\n");
    machine.write("data/broken.parquet", "PAR1\0\0\0\0");
    machine.write("bi/bi.lineage.yaml", REPORTS);
    let run = |line: &str| machine.run(&line.split(' ').collect::<Vec<_>>());
    let rows =
        |line: &str| run(&format!("{line} --format csv")).text().lines().skip(1).map(String::from).collect::<Vec<_>>();
    let _served = machine.serve(&["bi"]);

    let files = run("agent save files --folder data --run").text();
    assert!(files.contains("succeeded with warnings") && files.contains("broken.parquet was not read"), "{files}");
    assert_eq!(run("agent save shop --connection shop --top-values 3 --format json").json()["topValues"], 3);
    run("agent run shop").text();
    assert_eq!(rows("data bags"), ["grams,integer,,none,2,0,2,250,500,375.0,,"]);
    assert_eq!(run("data cups --format json").json()["columns"][0]["values"]["mean"], 2.5);
    let lost = run("agent save lost --connection crm --run");
    assert!(lost.code == Some(1) && lost.err.contains("No worker has the connection"), "{}", lost.err);
    assert!(run("agent delete bi").error().contains("There is no agent"));
    run("agent delete lost").text();
    assert_eq!(rows("agent").len(), 2);

    assert_eq!(rows("privacy"), ["private,report,BI.Mailing,To"]);
    let path = rows("privacy show Mailing.To");
    assert!(
        path[0].starts_with("private,values,email,") && path.last().unwrap() == "private,derived,email,BI.Mailing.To"
    );
    assert_eq!(rows("privacy rule BI.People.contact --anonymous"), ["none,,,BI.People.contact"]);
    assert_eq!(rows("privacy"), [""; 0]);
    run("privacy withdraw BI.People.contact").text();
    assert_eq!(rows("privacy").len(), 1);
}
