//! SSIS packages, written as short as the format allows.

mod agent;
mod control;
mod flows;
mod truncation;

use quick_xml::escape::escape;

use crate::estate::Estate;

fn manager(name: &str, class: &str, string: &str, inside: &str) -> String {
    format!(
        r#"<ConnectionManager ObjectName="{name}" DTSID="{{{name}}}" CreationName="{class}">{inside}
        <ObjectData><ConnectionManager ConnectionString="{}"/></ObjectData></ConnectionManager>"#,
        escape(string)
    )
}

/// A package with a connection `DB` to the database `D`.
fn package(inside: &[String]) -> String {
    let database = manager("DB", "OLEDB", "Data Source=.;Initial Catalog=D;Provider=SQLNCLI11.1;", "");
    format!(r#"<Executable refId="Package">{database}{}</Executable>"#, inside.concat())
}

fn estate(inside: &[String]) -> Estate {
    Estate::new(&[("P.dtsx", &package(inside))])
}

fn task(name: &str, data: &str, beside: &str) -> String {
    format!(r#"<Executable refId="{name}" ObjectName="{name}">{beside}<ObjectData>{data}</ObjectData></Executable>"#)
}

fn sql(name: &str, text: &str, bindings: &str) -> String {
    let text = escape(text);
    task(name, &format!(r#"<SqlTaskData Connection="{{DB}}" SqlStatementSource="{text}">{bindings}</SqlTaskData>"#), "")
}

fn after(from: &str, to: &str) -> String {
    format!(r#"<PrecedenceConstraint From="{from}" To="{to}"/>"#)
}

fn variable(name: &str, value: &str) -> String {
    format!(
        r#"<Variable ObjectName="{name}" Namespace="User"><DTS:VariableValue DataType="8">{value}</DTS:VariableValue></Variable>"#
    )
}

fn set_by(property: &str, expression: &str) -> String {
    format!(r#"<PropertyExpression Name="{property}">{}</PropertyExpression>"#, escape(expression))
}

/// From `Name=value|Name=value`.
fn properties(listed: &str) -> String {
    let property = |(name, value): (&str, &str)| format!(r#"<property name="{name}">{}</property>"#, escape(value));
    let all: String = listed.split('|').filter_map(|pair| pair.split_once('=')).map(property).collect();
    if all.is_empty() { all } else { format!("<properties>{all}</properties>") }
}

/// A component. Its columns have the lineage id `component.column`, and its first output has its name as id.
#[derive(Default)]
struct Component {
    name: String,
    head: String,
    inputs: Vec<String>,
    outputs: Vec<String>,
    paths: String,
}

/// A column's first word, its other words as attributes, and its properties, which follow a colon.
fn column(text: &str) -> (&str, String, String) {
    let (head, listed) = text.split_once(": ").unwrap_or((text, ""));
    let mut words = head.split(' ');
    let name = words.next().unwrap();
    let attribute = |word: &str| word.split_once('=').map(|(name, value)| format!(r#" {name}="{value}""#)).unwrap();
    (name, words.map(attribute).collect(), properties(listed))
}

impl Component {
    fn new(name: &str, connection: &str, listed: &str) -> Self {
        let connection = format!(r#"<connections><connection connectionManagerID="{connection}"/></connections>"#);
        Self { name: name.into(), head: properties(listed) + &connection, ..Self::default() }
    }

    fn plain(name: &str) -> Self {
        Self::new(name, "", "")
    }

    /// An input from the output `from`. A column such as `src.a>b` is mapped to the external column `b`.
    fn input(mut self, from: &str, columns: &[&str]) -> Self {
        let id = format!("{}<{}", self.name, self.inputs.len()).replace('<', "-in");
        let (mut own, mut externals) = (String::new(), String::new());
        for (name, attributes, listed) in columns.iter().map(|text| column(text)) {
            let (cited, target) = name.split_once('>').unwrap_or((name, ""));
            own += &format!(
                r#"<inputColumn refId="{id}/{cited}" lineageId="{cited}" externalMetadataColumnId="x{target}"{attributes}>{listed}</inputColumn>"#
            );
            if !target.is_empty() {
                externals += &format!(r#"<externalMetadataColumn refId="x{target}" name="{target}"/>"#);
            }
        }
        self.inputs.push(format!(
            r#"<input refId="{id}"><inputColumns>{own}</inputColumns><externalMetadataColumns>{externals}</externalMetadataColumns></input>"#
        ));
        self.paths += &format!(r#"<path startId="{from}" endId="{id}"/>"#);
        self
    }

    /// An output, described as a column is.
    fn branch(mut self, about: &str, columns: &[&str]) -> Self {
        let (id, attributes, listed) = column(about);
        let own = columns.iter().map(|text| column(text)).map(|(name, attributes, listed)| {
            format!(r#"<outputColumn name="{name}" lineageId="{id}.{name}"{attributes}>{listed}</outputColumn>"#)
        });
        let own: String = own.collect();
        self.outputs.push(format!(
            r#"<output refId="{id}" name="{id}" synchronousInputId="{}-in0"{attributes}>{listed}<outputColumns>{own}</outputColumns></output>"#,
            self.name
        ));
        self
    }

    fn output(self, columns: &[&str]) -> Self {
        let name = self.name.clone();
        self.branch(&name, columns)
    }
}

fn read(name: &str, table: &str, columns: &[&str]) -> Component {
    Component::new(name, "{DB}", &format!("AccessMode=0|OpenRowset={table}")).output(columns)
}

fn write(table: &str, from: &str, columns: &[&str]) -> Component {
    Component::new(&format!("to {table}"), "{DB}", &format!("AccessMode=3|OpenRowset={table}")).input(from, columns)
}

fn pipeline(components: &[Component]) -> String {
    let xml = |Component { name, head, inputs, outputs, .. }: &Component| {
        let (inputs, outputs) = (inputs.concat(), outputs.concat());
        format!(
            "<component refId=\"{name}\" name=\"{name}\">{head}\n<inputs>{inputs}</inputs><outputs>{outputs}</outputs></component>"
        )
    };
    // Designers list components by name and not in the order that they run.
    let all: String = components.iter().rev().map(xml).collect();
    let paths: String = components.iter().map(|component| component.paths.as_str()).collect();
    format!("<pipeline><components>{all}</components><paths>{paths}</paths></pipeline>")
}

fn flow(name: &str, components: &[Component]) -> String {
    task(name, &pipeline(components), "")
}

/// A package that has each expression as a variable and as a derived column, and runs the variable `statement` as SQL.
pub fn with_expressions<'a>(named: impl Iterator<Item = (String, &'a str)>, statement: &str) -> Estate {
    let (mut inside, mut columns) = (Vec::new(), String::new());
    for (name, code) in named.map(|(name, code)| (name, escape(code))) {
        let attributes = format!(r#"EvaluateAsExpression="True" Expression="{code}" Namespace"#);
        inside.push(variable(&name, "").replace("Namespace", &attributes));
        let property = format!(r#"<properties><property name="Expression">{code}</property></properties>"#);
        columns += &format!(r#"<outputColumn name="{name}" lineageId="d.{name}">{property}</outputColumn>"#);
    }
    let derived = Component::plain("d").input("src", &["src.a"]).output(&[]);
    let rows = flow("Flow", &[read("src", "s", &["a"]), derived, write("t", "d", &["d.x0>a"])]);
    inside.push(rows.replace("<outputColumns></outputColumns>", &format!("<outputColumns>{columns}</outputColumns>")));
    let run = set_by("SqlStatementSource", &format!("@[User::{statement}]"));
    inside.push(task("Run", r#"<SqlTaskData Connection="{DB}" SqlStatementSource=""/>"#, &run));
    estate(&inside)
}
