//! The macro language.

use super::{check, program};
use crate::estate::Estate;

pub const MACROS: &str = "
%let lib = raw; %let t1 = north; %let t2 = south;
%macro load(names, to=mart);
  %local i name;
  %do i = 1 %to %sysfunc(countw(&names));
    %let name = %scan(&names, &i);
    data &to..&&t&i; set &lib..&&t&i;
      %if &name = price and &i < 2 %then %do; %upcase(%substr(&name, 1, 2))_x = &name * 2; %end;
      %else other = &name%str(;);
    run;
  %end;
%mend;
%load(price cost)";

#[test]
fn macros_build_names_and_spans_lead_to_their_source() {
    let estate = program(MACROS);
    check(&estate, &[("mart.north.PR_x", "raw.north.price"), ("mart.south.other", "raw.south.cost")]);
    assert_eq!(estate.evidence("PR_x"), ["%upcase(%substr(&name, 1, 2))_x = &name * 2"]);
    assert_eq!(estate.codes(), [""; 0]);
}

#[test]
fn both_sides_of_an_undecidable_if_count_until_a_mapping_decides() {
    let code = "%if &full = 1 %then %do; data t; set r.all; run; %end; %else %do; data t; set r.new; run; %end;
        data m.t; set t(keep=x); run;";
    check(&program(code), &[("m.t.x", "r.all.x r.new.x")]);
    check(&Estate::mapped(&[("job.sas", code)], "values = { full = \"1\" }"), &[("m.t.x", "r.all.x")]);
}

#[test]
fn includes_and_autocall_macros_come_from_other_files() {
    let estate = Estate::new(&[
        ("job.sas", "%let to = m; %include \"&root/lib/Step.sas\";"),
        ("lib/step.sas", "data &to..t; set r.t; %twice(a) run;"),
        ("macros/twice.sas", "%macro twice(v); &v.2 = &v * 2; %mend;"),
    ]);
    check(&estate, &[("m.t.a2", "r.t.a")]);
    assert_eq!(estate.direct(lineal_model::EdgeType::Runs, "lib.step"), ["scan.job"]);
    assert_eq!(estate.codes(), [""; 0]);
}

#[test]
fn what_cannot_be_run_is_reported_and_the_rest_is_read() {
    let cases = [
        ("%macro again(n); %again(&n) %again(&n) %mend; %again(1)", "sas-limit"),
        ("%macro spin; %do %while(1); %do %while(1); %let x = &x&x.a; %end; %end; %mend; %spin", "sas-limit"),
        ("%include 'job.sas';", "sas-limit"),
        ("%include '/gone/setup.sas';", "sas-missing-include"),
        ("%setup(a=1)", "sas-missing-macro"),
        ("stray words\nlibname x '/x';", "sas-syntax"),
        ("data &where..x; run;", "sas-unresolved-name"),
    ];
    for (start, code) in cases {
        let estate = program(&format!("{start}\ndata m.t; set r.t; b = a; run;"));
        check(&estate, &[("m.t.b", "r.t.a")]);
        assert!(
            !estate.codes().is_empty() && estate.codes().iter().all(|own| *own == code),
            "{start}: {:?}",
            estate.codes()
        );
    }
}

#[test]
fn a_legacy_encoding_is_read() {
    let code = b"/* R\xe9vision des donn\xe9es */\r\ndata m.t; set r.t; 'Ann\xe9e'n = year(d); run;\r\n";
    check(&Estate::saved(&[("job.sas", code)]), &[("m.t.Année", "r.t.d")]);
}
