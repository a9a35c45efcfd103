use crate::estate::{Estate, zip};

#[test]
fn a_project_names_its_database_and_its_listed_file_wins() {
    let project = r#"<Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
        <PropertyGroup><Name>Mart</Name></PropertyGroup>
        <ItemGroup><Build Include="dbo\Views\Big%20Orders.sql" /></ItemGroup>
        <ItemGroup><SqlCmdVariable Include="Source"><DefaultValue>Shop</DefaultValue></SqlCmdVariable></ItemGroup>
    </Project>"#;
    let estate = Estate::new(&[
        ("mart/Db.sqlproj", project),
        ("mart/Archive/old.sql", "CREATE VIEW dbo.Big AS SELECT Net AS Total FROM [$(Source)].dbo.Orders"),
        ("mart/dbo/Views/Big Orders.sql", "CREATE VIEW dbo.Big AS SELECT Total FROM [$(Source)].dbo.Orders"),
    ]);
    assert_eq!(estate.sources("Mart.dbo.Big.Total"), ["Shop.dbo.Orders.Total"]);
    assert_eq!(estate.codes(), ["duplicate-definition"]);
}

#[test]
fn a_dacpac_is_read_as_the_script_that_creates_it() {
    let model = r#"<DataSchemaModel><Model>
      <Element Type="SqlTable" Name="[dbo].[Orders]"><Relationship Name="Columns">
        <Entry><Element Type="SqlSimpleColumn" Name="[dbo].[Orders].[Note]"><Relationship Name="TypeSpecifier"><Entry>
          <Element Type="SqlTypeSpecifier"><Property Name="Length" Value="40" />
            <Relationship Name="Type"><Entry><References ExternalSource="BuiltIns" Name="[nvarchar]" /></Entry></Relationship>
          </Element></Entry></Relationship></Element></Entry>
        <Entry><Element Type="SqlComputedColumn" Name="[dbo].[Orders].[Size]">
          <Property Name="ExpressionScript"><Value><![CDATA[(len([Note]))]]></Value></Property></Element></Entry>
      </Relationship></Element>
      <Element Type="SqlView" Name="[dbo].[Notes]">
        <Property Name="QueryScript"><Value><![CDATA[SELECT Note FROM dbo.Orders WHERE Size < 9]]></Value></Property>
        <Annotation Type="SysCommentsObjectAnnotation"><Property Name="HeaderContents" Value="CREATE VIEW dbo.Notes&#xD;&#xA;AS" /></Annotation>
      </Element></Model></DataSchemaModel>"#;
    let package = zip(&[("model.xml", model.as_bytes()), ("DacMetadata.xml", b"<DacType><Name>Shop</Name></DacType>")]);
    let estate = Estate::saved(&[("Shop.dacpac", &package)]);
    assert_eq!(estate.sources("Notes.Note"), ["Shop.dbo.Orders.Note"]);
    assert_eq!(estate.evidence("Notes.Note"), ["Note"]);
    assert_eq!(estate.sources("Orders.Size"), ["Shop.dbo.Orders.Note"]);
    assert_eq!(estate.element("Orders.Note").data_type.as_deref(), Some("nvarchar(40)"));
}

#[test]
fn plain_files_take_the_dialect_of_those_around_them() {
    let estate = Estate::new(&[
        ("shop/tables.sql", "CREATE TABLE orders (total int);"),
        ("shop/load.sql", "CREATE FUNCTION f() RETURNS void LANGUAGE plpgsql AS $$ BEGIN PERFORM 1::int; END $$;"),
        ("dw/tables.sql", "CREATE TABLE Sales (Total int);"),
        ("dw/load.sql", "SET NOCOUNT ON\nGO\nCREATE PROCEDURE [dbo].[p] @a nvarchar(9) AS SELECT TOP 1 1\nGO"),
    ]);
    assert_eq!(estate.graph.path(estate.one("orders")), "public.orders");
    assert_eq!(estate.graph.path(estate.one("Sales")), "dbo.Sales");
}
