use lineal_model::EdgeType::{Derives, Feeds, Influences, LinksTo};

use crate::estate::{Estate, zip};

const SOURCE: &str = r#"<datasource name='federated.1' caption='Shop'><connection class='federated'>
  <named-connections>
    <named-connection name='pg'><connection class='postgres' server='db' dbname='shop' password='hunter2'/></named-connection>
    <named-connection name='xl'><connection class='excel-direct' filename='C:\Data\Targets.xlsx'/></named-connection>
  </named-connections>
  <_.fcp.Model.false...relation connection='pg' name='old' table='[public].[old]' type='table'/>
  <_.fcp.Model.true...relation type='join'>
    <clause><expression op='='><expression op='[orders].[id]'/><expression op='[Big].[id]'/></expression></clause>
    <relation connection='pg' name='orders' table='[public].[orders]' type='table'/>
    <relation connection='pg' name='Big' type='text'>SELECT id, net * 2 AS total FROM lines WHERE net &lt;&lt;= &lt;[Parameters].[Parameter 1]&gt;</relation>
    <relation name='Plans' type='union'><relation connection='xl' name='a' table='[North$]' type='table'/><relation connection='xl' name='b' table='[South$]' type='table'/></relation>
  </_.fcp.Model.true...relation>
  <cols><map key='[total (Big)]' value='[Big].[total]'/><map key='[goal]' value='[Plans].[goal]'/></cols>
  <metadata-records><metadata-record class='column'><remote-name>kind</remote-name><local-name>[kind]</local-name><parent-name>[orders]</parent-name></metadata-record></metadata-records>
  </connection>
  <column name='[total (Big)]' caption='Total'/>
  <column name='[kind (copy)]' caption='Share'><calculation class='tableau' formula='SUM([total (Big)]) / SUM([goal]) // not [kind]&#10; + LEN("[kind]")'/></column>
</datasource>"#;

fn workbook(source: &str, dashboards: &str) -> String {
    format!(
        r#"<workbook><datasources><datasource name='Parameters'><column name='[Parameter 1]' caption='Limit'/></datasource>{source}</datasources>
        <worksheets><worksheet name='Bars '><table><view>
          <datasource-dependencies datasource='federated.1'><column name='[Calculation_1]' caption='Twice'><calculation class='tableau' formula='[goal] * 2'/></column></datasource-dependencies>
          <filter column='[federated.1].[none:kind:nk]'/></view>
          <rows>([federated.1].[usr:kind (copy):qk] + [federated.1].[sum:Calculation_1:qk])</rows><cols>[federated.1].[:Measure Names]</cols>
        </table></worksheet></worksheets>{dashboards}</workbook>"#
    )
}

#[test]
fn a_column_reaches_the_dashboard() {
    let dashboards = "<dashboards><dashboard name='Board'><zones><zone><zone name='Bars '/></zone></zones></dashboard><dashboard name='More'/></dashboards>
        <actions><nav-action><source worksheet='Bars '/><params><param name='sheet' value='More'/></params></nav-action></actions>";
    let estate = Estate::saved(&[("Sales.twbx", &zip(&[("Book1.twb", workbook(SOURCE, dashboards).as_bytes())]))]);
    let goals = ["C:/Data.Targets.xlsx.North.goal", "C:/Data.Targets.xlsx.South.goal"];
    assert_eq!(estate.sources("Sales.Board.Bars.Share"), [goals[0], goals[1], "shop.public.lines.net"]);
    assert_eq!(estate.sources("Board.Bars.Twice"), goals);
    assert_eq!(estate.evidence("Shop.Total"), ["net * 2"]);
    assert_eq!(
        estate.direct(Influences, "Sales.Shop"),
        ["Sales.Parameters.Limit", "shop.public.lines.id", "shop.public.lines.net", "shop.public.orders.id"]
    );
    assert_eq!(estate.direct(Influences, "Sales.Bars"), ["Sales.Shop.kind"]);
    assert_eq!(estate.direct(Feeds, "Sales.Board"), ["Sales.Bars"]);
    assert_eq!(estate.direct(LinksTo, "More"), ["Sales.Bars"]);
    assert!(estate.all("old").is_empty() && estate.codes().is_empty() && !estate.documents[0].text.contains("hunter2"));
}

#[test]
fn a_published_source_is_found_or_external() {
    let proxy = "<datasource name='federated.1' caption='Copy'><connection class='sqlproxy' dbname='ShopData'>
        <cols><map key='[goal]' value='[sqlproxy].[goal]'/><map key='[kind]' value='[sqlproxy].[kind]'/></cols></connection></datasource>";
    let book = workbook(proxy, "");
    let estate = Estate::new(&[("a.twb", &book), ("Shop Data.tds", &SOURCE.replace("name='federated.1'", ""))]);
    assert_eq!(estate.sources("Copy.kind"), ["shop.public.orders.kind"]);
    assert_eq!(estate.codes(), ["unknown-column"]);
    assert_eq!(Estate::new(&[("a.twb", &book)]).direct(Derives, "Copy.kind"), ["Tableau Server.ShopData.kind"]);
}

#[test]
fn any_soup_of_formula_is_survived() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..200 {
        let words = ["[", "]", "].[", "goal", ":", "\"", "&apos;", "/", "*", "(", "é", "SUM"];
        let soup: String = (0..random.usize(..30)).map(|_| random.choice(words).unwrap()).collect();
        let estate = Estate::new(&[("a.twb", &workbook(SOURCE, "").replace("[goal] * 2", &soup))]);
        assert_eq!(estate.sources("Shop.Total"), ["shop.public.lines.net"]);
    }
}
