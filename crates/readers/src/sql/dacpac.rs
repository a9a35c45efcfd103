//! Writes the model of a `.dacpac` out as the script that would create it.

use lineal_model::{Document, ObjectName};

use crate::archive::{Archive, Unreadable};
use crate::format::Entry;
use crate::xml::{Node, Xml};

pub fn unpack(archive: &mut Archive) -> Result<Vec<Entry>, Unreadable> {
    let mut part = |name: &str| -> Result<Option<Xml>, Unreadable> {
        let parse = |bytes: Vec<u8>| Xml::parse(&Document::new("", name, crate::decode(&bytes)));
        archive.bytes(name)?.map(parse).transpose().map_err(|diagnostic| Unreadable(diagnostic.message))
    };
    let model = part("model.xml")?.ok_or_else(|| Unreadable::damaged("it has no model.xml"))?;
    let database = part("DacMetadata.xml")?.and_then(|about| Some(about.root().value("Name")?.replace(']', "]]")));
    let batches = model.root().all("Model/Element").into_iter().filter_map(create);
    let script = database.map(|name| format!("USE [{name}]")).into_iter().chain(batches).map(|batch| batch + "\nGO\n");
    Ok(vec![("model.sql".into(), script.collect())])
}

fn property(element: Node, name: &str) -> Option<String> {
    let property =
        element.all("Property").into_iter().find(|one| one.attribute("Name").is_some_and(|own| own == name))?;
    property.attribute("Value").or_else(|| property.value("Value")).map(String::from)
}

/// The elements and references under one relationship.
fn related<'a>(element: Node<'a>, name: &str) -> Vec<Node<'a>> {
    let relationships = element.all("Relationship").into_iter();
    let entries =
        relationships.filter(|one| one.attribute("Name").is_some_and(|own| own == name)).flat_map(Node::children);
    entries.filter_map(|entry| entry.children().next()).collect()
}

fn own_name(element: Node) -> String {
    ObjectName::parse(&element.attribute("Name").unwrap_or_default()).name.text.into()
}

fn quoted_name(element: Node) -> String {
    format!("[{}]", own_name(element).replace(']', "]]"))
}

fn list(element: Node, relationship: &str, item: impl Fn(Node) -> String) -> String {
    related(element, relationship).into_iter().map(item).collect::<Vec<_>>().join(",\n    ")
}

fn data_type(holder: Node) -> String {
    let specifier =
        related(holder, "TypeSpecifier").into_iter().chain(related(holder, "Type")).next().unwrap_or(holder);
    let name =
        related(specifier, "Type").first().and_then(|name| name.attribute("Name")).unwrap_or("sql_variant".into());
    let bounds = match (property(specifier, "IsMax"), property(specifier, "Length"), property(specifier, "Precision")) {
        (Some(_), ..) => "(max)".into(),
        (_, Some(length), _) => format!("({length})"),
        (.., Some(precision)) => format!("({precision}, {})", property(specifier, "Scale").unwrap_or("0".into())),
        _ => String::new(),
    };
    format!("{name}{bounds}")
}

fn column(column: Node) -> String {
    match property(column, "ExpressionScript") {
        Some(expression) => format!("{} AS {expression}", quoted_name(column)),
        None => {
            let identity = if property(column, "IsIdentity").is_some() { " IDENTITY" } else { "" };
            format!("{} {}{identity}", quoted_name(column), data_type(column))
        }
    }
}

fn parameter(parameter: Node) -> String {
    let output = if property(parameter, "IsOutput").is_some() { " OUTPUT" } else { "" };
    format!("{} {}{output}", own_name(parameter), data_type(parameter))
}

fn create(element: Node) -> Option<String> {
    let (kind, name) = (element.attribute("Type")?, element.attribute("Name")?);
    let code = related(element, "FunctionBody").first().copied().unwrap_or(element);
    let body = property(code, "BodyScript").or_else(|| property(code, "QueryScript"));
    let written = |part: &str| code.all("Annotation").into_iter().find_map(|annotation| property(annotation, part));
    if let (Some(header), Some(body)) = (written("HeaderContents"), &body) {
        return Some(format!("{header}\n{body}{}", written("FooterContents").unwrap_or_default()));
    }
    // A model that was extracted from a server may hold only the bodies.
    let (columns, parameters) = (list(element, "Columns", column), list(element, "Parameters", parameter));
    Some(match &*kind {
        "SqlTable" | "SqlExternalTable" => format!("CREATE TABLE {name} (\n    {columns}\n)"),
        "SqlTableType" => format!("CREATE TYPE {name} AS TABLE (\n    {columns}\n)"),
        "SqlSynonym" => format!("CREATE SYNONYM {name} FOR {}", property(element, "ForObjectScript")?),
        "SqlView" => format!("CREATE VIEW {name} (\n    {}\n) AS\n{}", list(element, "Columns", quoted_name), body?),
        "SqlProcedure" => format!("CREATE PROCEDURE {name}\n    {parameters}\nAS\n{}", body?),
        "SqlScalarFunction" => {
            format!("CREATE FUNCTION {name} ({parameters}) RETURNS {} AS\n{}", data_type(element), body?)
        }
        "SqlInlineTableValuedFunction" => {
            format!("CREATE FUNCTION {name} ({parameters}) RETURNS TABLE AS RETURN\n{}", body?)
        }
        "SqlMultiStatementTableValuedFunction" => {
            let result = property(element, "ReturnTableVariableName")?;
            format!("CREATE FUNCTION {name} ({parameters}) RETURNS {result} TABLE (\n    {columns}\n) AS\n{}", body?)
        }
        "SqlDmlTrigger" => {
            let table = related(element, "Parent").first()?.attribute("Name")?;
            let events = ["Insert", "Update", "Delete"].into_iter();
            let events: Vec<&str> =
                events.filter(|event| property(element, &format!("Is{event}Trigger")).is_some()).collect();
            format!("CREATE TRIGGER {name} ON {table} AFTER {} AS\n{}", events.join(", ").to_uppercase(), body?)
        }
        _ => return None,
    })
}
