//! Jobs, projects, stored processes, cubes, maps and reports.

use std::io::Write;

use base64::Engine;
use lineal_model::EdgeType::{Derives, Influences};
use lineal_model::Kind;

use super::{check, program};
use crate::estate::{Estate, zip};

#[test]
fn a_generated_job_has_transformations() {
    let estate = program(
        "%let etls_jobName = %nrquote(job);
/*==========================================*
 * Étape:      Split      A1234567.B1234567 *
 * Transform:  Splitter                     *
 *==========================================*/
%let SYSLAST = %nrquote(r.t);
data work.w1; set &SYSLAST; b = a; run;
proc append base=m.t data=&SYSLAST; run;",
    );
    check(&estate, &[("m.t.b", "r.t.a")]);
    assert_eq!((estate.element("job").kind, estate.element("job.Split").kind), (Kind::Job, Kind::Transformation));
    let edges = estate.graph.incoming(estate.one("m.t.b"));
    assert!(edges.iter().all(|edge| edge.via == Some(estate.one("job.Split"))));
}

#[test]
fn the_tasks_of_a_project_share_work_in_the_order_of_their_flow() {
    let xml = "<ProjectCollection><Elements>
        <Element><Element><Label>Flow</Label><ID>f</ID></Element><PFD>
          <Process><Element><ID>q</ID></Element><Dependencies><DepID>p</DepID></Dependencies></Process>
          <Process><Element><ID>p</ID></Element></Process></PFD></Element>
        <Element><Element><Label>Query</Label><ID>q</ID></Element></Element>
        <Element><Element><Label>Last</Label><ID>c</ID><InputIDs>q</InputIDs></Element>
          <Code><TaskCode>proc sql; create table m.t as select b from w where b &gt; 0; quit;</TaskCode></Code></Element>
        <Element><Element><Label>Prepare</Label><ID>p</ID></Element></Element></Elements></ProjectCollection>";
    let wide: Vec<u8> = format!("\u{feff}{xml}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let project = zip(&[("project.xml", &wide), ("p/code.sas", b"data w; set r.t; b = a; run;")]);
    let estate = Estate::saved(&[("Sales.egp", &project)]);
    check(&estate, &[("m.t.b", "r.t.a")]);
    assert_eq!(estate.element("Sales.Prepare").kind, Kind::Program);
    assert_eq!(estate.codes(), [""; 0]);
}

pub const CUBE: &str = "proc olap cube='/Cubes/Sales' fact=m.fact;
  dimension Shop hierarchies=(Shops) dimtbl=m.shops dimkey=id factkey=shop_id;
  hierarchy Shops levels=(Town 'Shop Name'n);
  level 'Shop Name'n column=name;
  measure Amount stat=sum column=amt;
  define member '[Sales].[Measures].[Half]' as '[Measures].[Amount] / 2, format_string=\"8.\"';
run;
proc sql; connect to olap (host='h');
  create table m.q as select * from connection to olap (select {[Measures].[Half]} on columns from [Sales]);
quit;";

#[test]
fn a_cube_reads_its_star() {
    let estate = program(CUBE);
    check(&estate, &[("Shop.Town", "m.shops.Town"), ("Shop Name", "m.shops.name"), ("m.q.Half", "m.fact.amt")]);
    assert_eq!(estate.direct(Influences, "Sales.Sales"), ["m.fact.shop_id", "m.shops.id"]);
    assert_eq!(estate.codes(), [""; 0]);
}

pub const MAPS: &str = "proc infomaps mappath='/Maps';
  new infomap 'Map B';
  insert datasource sasserver='SASApp' table='lib'.A id='a';
  insert dataitem expression='<<a.price>> * <<a.units>>' name='Net Sales';
  insert filter name='Chosen' condition='<<a.region>> = &area';
  save;
run;
libname maps infomaps mappath='/Maps';
data lib.C; set maps.Map_B(filter=(Chosen)); doubled = Net_Sales * 2; run;";

#[test]
fn lineage_goes_through_a_map_that_is_read_as_a_table() {
    let second = "proc infomaps; new infomap 'D' mappath='/Maps'; insert datasource table='lib'.C _all_; save; run;";
    let estate = Estate::new(&[("a.sas", second), ("b.sas", MAPS)]);
    check(&estate, &[("D.doubled", "lib.C.doubled"), ("lib.C.doubled", "lib.A.price lib.A.units")]);
    assert_eq!(estate.direct(Influences, "lib.C"), ["/Maps.Map B.Chosen"]);
    assert_eq!(estate.direct(Derives, "Map B.Chosen"), ["/Maps.Map B.area", "lib.A.region"]);
    assert_eq!(estate.codes(), [""; 0]);
}

const REPORT: &str = r#"<SASReport label="Takings"><DataSources><DataSource name="ds1" label="Till">
  <CasResource library="Public" table="t"/><BusinessItemFolder>
    <DataItem name="bi1" xref="net"/><DataItem name="bi2" xref="town"/>
    <CalculatedItem name="bi3" label="Gross"><Expression>times(${bi1,raw},#{pr1})</Expression></CalculatedItem>
  </BusinessItemFolder></DataSource></DataSources>
  <PromptDefinitions><PromptDefinition name="pr1" label="Rate"/></PromptDefinitions>
  <DataDefinitions><ParentDataDefinition name="dd1" dataSource="ds1"><BusinessItems>
    <RelationalDataItem name="bi4" base="bi3"/>
    <RelationalFilterItem name="bi5"><Expression>eq(${bi2,raw},'x')</Expression></RelationalFilterItem></BusinessItems>
    <AppliedFilters><DetailFilters><BusinessItem ref="bi5"/></DetailFilters></AppliedFilters></ParentDataDefinition></DataDefinitions>
  <VisualElements><Graph name="ve1" label="Bars" data="dd1"/></VisualElements>
  <View><Section name="vi1" label="Front"><Body><Visual ref="ve1"/></Body></Section></View></SASReport>"#;

#[test]
fn a_report_is_the_same_in_each_package() {
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(serde_json::json!({"transferableContent": {"content": REPORT}}).to_string().as_bytes()).unwrap();
    let content = format!("TRUE###{}", base64::engine::general_purpose::STANDARD.encode(packer.finish().unwrap()));
    let object = serde_json::json!({"summary": {"type": "report", "name": "Takings"}, "content": content});
    let viya = serde_json::json!({"transferDetails": [{"transferObject": object}]}).to_string();
    let spk = zip(&[("A.spk", &zip(&[("Export-1.dat", REPORT.as_bytes())]))]);
    for file in [("Takings.xml", REPORT.as_bytes()), ("export.json", viya.as_bytes()), ("export.spk", &spk)] {
        let estate = Estate::saved(&[file, ("load.sas", b"proc casutil; load data=r.t outcaslib='PUBLIC'; quit;")]);
        check(&estate, &[("Takings.Front.Bars.Gross", "PUBLIC.t.net"), ("PUBLIC.t.net", "r.t.net")]);
        assert_eq!(estate.direct(Influences, "Front.Bars"), [estate.graph.path(estate.one("Till.town"))]);
        assert_eq!(estate.codes(), [""; 0]);
    }
}

#[test]
fn a_packaged_stored_process_has_its_prompts() {
    let metadata =
        br#"<TransportXml><ClassifierMap Id="A.B" Name="By Town" PublicType="StoredProcess"/></TransportXml>"#;
    let code = b"%global town; data m.t; set r.t; where city = \"&town\"; run;";
    let package = zip(&[("TransportMetadata.xml", metadata), ("A.B.spk", &zip(&[("Export-1.dat", code)]))]);
    let estate = Estate::saved(&[("export.spk", &package)]);
    assert_eq!(estate.element("By Town").kind, Kind::StoredProcess);
    assert_eq!(estate.direct(Influences, "m.t"), ["export.spk.By Town.town", "r.t.city"]);
}
