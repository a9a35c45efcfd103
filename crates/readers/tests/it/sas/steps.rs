//! The DATA step, PROC SQL and the other procedures.

use lineal_model::EdgeType::{Feeds, Influences};

use super::{check, program};
use crate::estate::Estate;

pub const DATA: &str = "
* it's a comment;
data mart.sales(drop=i rename=(net=revenue)) mart.big(keep=id);
  set raw.sales(rename=(amt=gross) where=(voided = 0));
  array q{2} q1 q2; array r{2};
  do i = 1 to dim(q); r{i} = q{i} * 2; end;
  net = gross - tax;
  if region = 'E' then band = low; else band = high;
  retain before; lagged = before; before = gross;
  step = tax; step = low;
  day = put(sold, yymmdd10.);
  if net > 100 then output mart.big;
  output mart.sales;
run;
data mart.later; set mart.sales(keep=untouched); run;";

#[test]
fn a_data_step_follows_each_variable() {
    let estate = program(DATA);
    check(
        &estate,
        &[
            ("mart.sales.revenue", "raw.sales.amt raw.sales.tax"),
            ("mart.sales.r2", "raw.sales.q2"),
            ("mart.sales.band", "raw.sales.high raw.sales.low raw.sales.region"),
            ("mart.sales.lagged", "raw.sales.amt"),
            ("mart.sales.step", "raw.sales.low"),
            ("mart.sales.day", "raw.sales.sold"),
            ("mart.sales.untouched", "raw.sales.untouched"),
            ("mart.big.id", "raw.sales.id"),
        ],
    );
    assert_eq!(estate.evidence("mart.sales.revenue"), ["net = gross - tax"]);
    assert_eq!(estate.direct(Influences, "mart.big"), ["raw.sales.amt", "raw.sales.tax", "raw.sales.voided"]);
    assert_eq!(estate.codes(), [""; 0]);
}

#[test]
fn a_reused_work_name_makes_no_path() {
    let estate = program(
        "data t; set a.one; data t; set t; data b.one; set t(keep=x); data t; set a.two; data b.two; set t(keep=x);",
    );
    check(&estate, &[("b.one.x", "a.one.x"), ("b.two.x", "a.two.x")]);
    assert_eq!(estate.direct(Feeds, "b.two"), ["a.two", "scan.job.WORK.t"]);
}

#[test]
fn a_merge_takes_a_column_from_the_side_that_has_it() {
    let merge = ("b.sas", "data m.both; merge r.orders r.people; by id; x = age; run;");
    let alone = Estate::new(&[merge]);
    assert_eq!(alone.codes(), ["ambiguous-column"]);
    let estate = Estate::new(&[("a.sas", "proc print data=r.people; var age; run;"), merge]);
    check(&estate, &[("m.both.x", "r.people.age"), ("m.both.id", "r.orders.id r.people.id")]);
    assert_eq!(estate.codes(), [""; 0]);
}

#[test]
fn files_hash_objects_and_inline_data() {
    let estate = program("data k; input code $; datalines;\nit's %odd\n;
        filename src '/in/a.csv';
        data m.t; infile src dsd; input id day :date9. @9 n 2.;
          if _n_ = 1 then do; declare hash h(dataset: 'r.names'); h.definekey('id'); h.definedata('name'); h.definedone(); end;
          rc = h.find(); title = upcase(name);
        run;");
    check(&estate, &[("m.t.day", "/in.a.csv.day"), ("m.t.title", "r.names.name")]);
    assert_eq!(estate.codes(), [""; 0]);
}

pub const SQL: &str = "
proc sql;
  select max(day) into :latest from r.calendar;
  create table m.totals(drop=spare) as
  select o.region length=8 label='Region', sum(o.amount) as total format=comma12.2, calculated total / 2 as half,
         case when p.kind eq 'a' then . else p.cost end as cost, &latest as asof, 1 as spare
  from r.orders(rename=(amt=amount)) as o left join r.products p on o.pid = p.pid
  where o.id in (select id from r.open) group by 1;
  create table m.log (a num, b char(10));
  insert into m.log select x, y from r.one union all select v, w from r.two;
  update m.log set b = (select z from r.three);
  delete * from m.log where a = .;
quit;";

#[test]
fn proc_sql_has_its_own_dialect() {
    let estate = program(SQL);
    check(
        &estate,
        &[
            ("m.totals.region", "r.orders.region"),
            ("m.totals.half", "r.orders.amt"),
            ("m.totals.cost", "r.products.cost r.products.kind"),
            ("m.totals.asof", "r.calendar.day"),
            ("m.log.b", "r.one.y r.three.z r.two.w"),
        ],
    );
    assert_eq!(estate.evidence("m.totals.total"), ["sum(o.amount)"]);
    assert!(estate.direct(Influences, "m.totals").contains(&"r.open.id".into()));
    assert!(estate.all("spare").is_empty());
    assert_eq!(estate.codes(), [""; 0]);
}

#[test]
fn pass_through_meets_the_ddl_and_hides_the_password() {
    let estate = Estate::new(&[
        ("db.sql", "USE Shop; CREATE TABLE dbo.Orders (Id int, Total money); CREATE TABLE dbo.Copy (Total money);"),
        (
            "job.sas",
            "proc sql; connect to sqlsvr as s (database=Shop user=me password=\"hunter2\");
            create table m.t as select * from connection to s (select top 5 [Total] * 2 as twice from dbo.Orders;);
            execute (insert into dbo.Copy select Total from dbo.Orders) by s; quit;",
        ),
    ]);
    check(&estate, &[("m.t.twice", "Shop.dbo.Orders.Total"), ("Copy.Total", "Shop.dbo.Orders.Total")]);
    assert!(estate.documents.iter().all(|document| !document.text.contains("hunter2")));
    assert_eq!(estate.codes(), [""; 0]);
}

pub const PROCEDURES: &str = "
proc import datafile='/in/sales.xlsx' out=s dbms=xlsx; run;
proc sort data=s; by shop;
proc means data=s noprint; by shop; var a b; output out=m.sums sum= mean(b)=avg; run;
proc freq data=s; tables kind / out=m.counts; run;
proc transpose data=s out=wide; by shop; id month; var a; run;
data m.wide; set wide; first = jan; run;
proc rank data=s out=m.ranked; var b; ranks place; run;
proc append base=m.history data=s(keep=a); run;
proc corr data=s outp=m.matrix; run;";

#[test]
fn procedures_are_followed_by_column_or_else_by_table() {
    let estate = program(PROCEDURES);
    check(
        &estate,
        &[
            ("m.sums.a", "/in.sales.xlsx.a"),
            ("m.sums.avg", "/in.sales.xlsx.b"),
            ("m.counts.kind", "/in.sales.xlsx.kind"),
            ("m.wide.first", "/in.sales.xlsx.a /in.sales.xlsx.month"),
            ("m.ranked.place", "/in.sales.xlsx.b"),
            ("m.history.a", "/in.sales.xlsx.a"),
        ],
    );
    assert!(estate.direct(Feeds, "m.matrix").contains(&"/in.sales.xlsx".into()));
    assert_eq!(estate.codes(), ["sas-table-level"]);
}

#[test]
fn programs_meet_on_a_folder_and_a_lost_column_is_reported() {
    let writer = ("a.sas", "libname out '/data/x'; data out.t; set r.t(keep=a); run;");
    let estate = Estate::new(&[writer, ("b.sas", "libname in '/data/x'; data m.u; set in.t; b = a; run;")]);
    check(&estate, &[("m.u.b", "in.t.a"), ("in.t.a", "out.t.a")]);
    let estate = Estate::new(&[writer, ("b.sas", "proc sql; create table m.u as select gone from out.t; quit;")]);
    assert_eq!(estate.codes(), ["unknown-column"]);
}

#[test]
fn a_subscript_from_data_chooses_the_member() {
    let estate = program("data m.t; set r.t; array c(2) c1-c2; c(visit) = score; keep c1 c2; run;");
    check(&estate, &[("m.t.c2", "r.t.score r.t.visit")]);
}
