//! Nodes that stand for a shorter way of writing them.

use lineal_model::Span;

use super::*;

impl Argument {
    /// An argument given by position.
    pub fn of(value: Expr) -> Self {
        Self { name: None, value, output: false }
    }
}

impl Execute {
    pub fn of(text: Expr) -> Self {
        Self { text, using: Vec::new(), into: Vec::new(), server: None, result_sets: Vec::new() }
    }
}

impl Item {
    pub fn star(span: Span) -> Self {
        Item::Star(Box::new(Star { span, ..Star::default() }))
    }
}

impl Join {
    /// The first item of a `FROM` list, or one after a comma.
    pub fn of(relation: Relation) -> Self {
        Self { kind: JoinKind::Inner, relation, condition: JoinCondition::None }
    }
}

impl Relation {
    pub fn of_table(table: ObjectRef) -> Self {
        Self { span: table.span, kind: RelationKind::Table(Box::new(table)), alias: None, columns: Vec::new() }
    }

    pub fn of_query(query: Query) -> Self {
        Self { span: query.span, kind: RelationKind::Query(Box::new(query)), alias: None, columns: Vec::new() }
    }
}

impl RelationKind {
    /// A table function that declares no columns.
    pub fn function(name: Path, arguments: Vec<Argument>) -> Self {
        Self::Function {
            call: Box::new(Call { name, arguments, ..Call::default() }),
            columns: Vec::new(),
            offset: None,
        }
    }
}

impl Routine {
    /// One that takes, returns and does nothing.
    pub fn named(kind: RoutineKind, name: ObjectRef) -> Self {
        Self {
            kind,
            name,
            temporary: false,
            parameters: Vec::new(),
            returns: None,
            columns: Vec::new(),
            table_variable: None,
            trigger: None,
            body: Vec::new(),
        }
    }
}

impl Select {
    /// `SELECT * FROM relation`.
    pub fn all_of(relation: Relation) -> Self {
        Self { items: vec![Item::star(relation.span)], from: vec![Join::of(relation)], ..Self::default() }
    }
}

impl Query {
    pub fn of(span: Span, body: Body) -> Self {
        Self { span, with: Vec::new(), recursive: false, body, order: Vec::new(), limited: false, packed: false }
    }

    pub fn of_select(span: Span, select: Select) -> Self {
        Self::of(span, Body::Select(Box::new(select)))
    }

    /// `SELECT * FROM table`.
    pub fn of_table(table: ObjectRef) -> Self {
        Self::of_select(table.span, Select::all_of(Relation::of_table(table)))
    }

    /// `SELECT value`.
    pub fn of_value(value: Expr) -> Self {
        Self::of_select(value.span, Select { items: vec![Item::Value { value, alias: None }], ..Select::default() })
    }
}
