//! One way to ask about an object of a package, whichever version saved it. Since 2012 properties are attributes and
//! children sit in plural wrappers; before that, properties are `Property` elements and children stand alone.

use std::borrow::Cow;

use lineal_model::Snippet;

use crate::xml::Node;

/// The child of this element name whose `Name` or `name` is `name`.
fn named<'a>(node: Node<'a>, element: &str, attribute: &str, name: &str) -> Option<Node<'a>> {
    let is_it = |child: &Node| child.attribute(attribute).is_some_and(|own| own.eq_ignore_ascii_case(name));
    node.children().filter(|child| child.name() == element).find(is_it)
}

/// A property of a package, task, variable or connection manager; empty when it has none.
pub fn get<'a>(node: Node<'a>, name: &str) -> Cow<'a, str> {
    node.attribute(name).or_else(|| named(node, "Property", "Name", name).map(Node::text)).unwrap_or_default()
}

/// The same, with the way back to its place.
pub fn code(node: Node, name: &str) -> Option<Snippet> {
    node.attribute_code(name).or_else(|| named(node, "Property", "Name", name).map(Node::code))
}

pub fn name(node: Node<'_>) -> Cow<'_, str> {
    get(node, "ObjectName")
}

pub fn is_true(value: &str) -> bool {
    ["true", "-1", "1"].iter().any(|spelling| value.trim().eq_ignore_ascii_case(spelling))
}

/// Its children of one kind, such as `Variable`.
pub fn members<'a>(node: Node<'a>, kind: &str) -> Vec<Node<'a>> {
    let wrappers = node.children().filter(|child| child.name().strip_suffix('s') == Some(kind));
    node.children().chain(wrappers.flat_map(Node::children)).filter(|child| child.name() == kind).collect()
}

/// What a task, an enumerator or a connection manager keeps of its own.
pub fn data(node: Node<'_>) -> Option<Node<'_>> {
    node.find("ObjectData")?.children().next()
}

/// The expression that sets one of its properties.
pub fn expression<'a>(node: Node<'a>, property: &str) -> Option<Node<'a>> {
    named(node, "PropertyExpression", "Name", property).filter(|found| !found.text().trim().is_empty())
}

/// A custom property of something inside a data flow.
pub fn custom<'a>(node: Node<'a>, name: &str) -> Option<Node<'a>> {
    named(node.find("properties")?, "property", "name", name)
}

/// The text of a custom property; empty when there is none.
pub fn setting<'a>(node: Node<'a>, name: &str) -> Cow<'a, str> {
    custom(node, name).map(Node::text).unwrap_or_default()
}

/// What others in its data flow call it: a path since 2012, a number before.
pub fn id(node: Node<'_>) -> Cow<'_, str> {
    node.attribute("refId").or_else(|| node.attribute("id")).unwrap_or_default()
}

/// The id inside `#{path}` or `#21`.
pub fn cited(text: &str) -> &str {
    let text = text.trim();
    text.strip_prefix("#{").and_then(|rest| rest.strip_suffix('}')).unwrap_or(text.trim_start_matches('#'))
}

/// Undoes the `_x005B_` escapes that some components save names with.
pub fn unescaped(text: &str) -> String {
    let mut pieces = text.split("_x");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let escape = piece.split_at_checked(4).and_then(|(digits, rest)| {
            Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest.strip_prefix('_')?))
        });
        match escape {
            Some((character, rest)) => plain.extend(std::iter::once(character).chain(rest.chars())),
            None => plain.extend(["_x", piece]),
        }
    }
    plain
}

/// The type of a column in a data flow, as SQL Server would spell it.
pub fn column_type(column: Node) -> Option<String> {
    let number = |name: &str| column.attribute(name).unwrap_or("0".into());
    let sized = |name: &str| match &*number("length") {
        "0" => name.to_owned(),
        length => format!("{name}({length})"),
    };
    let plain = match &*column.attribute("dataType")? {
        "str" => return Some(sized("varchar")),
        "wstr" => return Some(sized("nvarchar")),
        "bytes" => return Some(sized("varbinary")),
        // Providers give 255 for a scale that they do not know.
        "numeric" if number("precision") != "0" && number("scale") != "255" => {
            return Some(format!("numeric({},{})", number("precision"), number("scale")));
        }
        "text" => "varchar(max)",
        "nText" => "nvarchar(max)",
        "image" => "varbinary(max)",
        "i1" | "ui1" => "tinyint",
        "i2" | "ui2" => "smallint",
        "i4" | "ui4" => "int",
        "i8" | "ui8" => "bigint",
        "r4" => "real",
        "r8" => "float",
        "cy" => "money",
        "bool" => "bit",
        "guid" => "uniqueidentifier",
        "dbDate" => "date",
        "dbTime" | "dbTime2" => "time",
        "date" | "dbTimeStamp" | "filetime" => "datetime",
        "dbTimeStamp2" => "datetime2",
        "dbTimeStampOffset" => "datetimeoffset",
        other => return Some(other.to_owned()),
    };
    Some(plain.to_owned())
}

/// The last name of a path, with either separator.
pub fn file_name(path: &str) -> &str {
    path.trim().rsplit(['/', '\\']).next().unwrap_or_default()
}

/// The order in which nodes run: each after those that lead to it, and otherwise as listed. Nodes on a cycle, which
/// no designer saves, come last.
pub fn run_order(count: usize, paths: &[(usize, usize)]) -> Vec<usize> {
    let (mut waiting, mut next) = (vec![0; count], vec![Vec::new(); count]);
    for &(from, to) in paths {
        waiting[to] += 1;
        next[from].push(to);
    }
    let mut order: Vec<usize> = (0..count).filter(|&node| waiting[node] == 0).collect();
    let mut done = 0;
    while let Some(&node) = order.get(done) {
        for &to in &next[node] {
            waiting[to] -= 1;
            if waiting[to] == 0 {
                order.push(to);
            }
        }
        done += 1;
    }
    order.extend((0..count).filter(|&node| waiting[node] > 0));
    order
}
