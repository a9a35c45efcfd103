//! Lowers sqlparser's queries.

use lineal_model::{Name, Span};
use sqlparser::ast;

use super::cursor::{Read, Reader};
use super::tokens;
use crate::syntax::*;

/// The index of a query's first token.
fn first_token(query: &ast::Query) -> Option<usize> {
    if let Some(with) = &query.with {
        return Some(tokens::index(with.with_token.0.span));
    }
    let mut body = &*query.body;
    loop {
        match body {
            ast::SetExpr::SetOperation { left, .. } => body = left,
            ast::SetExpr::Select(select) => return Some(tokens::index(select.select_token.0.span)),
            ast::SetExpr::Query(inner) => return first_token(inner)?.checked_sub(1),
            ast::SetExpr::Values(values) => {
                return tokens::index(values.rows.first()?.opening_token.0.span).checked_sub(1);
            }
            _ => return None,
        }
    }
}

/// Adds the keys of one item of `GROUP BY`, looking through `ROLLUP`, `CUBE` and lists.
fn add_group_keys(key: Expr, keys: &mut Vec<Expr>) {
    let is_grouping = |name: &Path| ["rollup", "cube"].iter().any(|word| name[0].text.eq_ignore_ascii_case(word));
    match key.kind {
        ExprKind::Struct(fields) => fields.into_iter().for_each(|(_, key)| add_group_keys(key, keys)),
        ExprKind::Call(call) if is_grouping(&call.name) => {
            call.arguments.into_iter().for_each(|argument| add_group_keys(argument.value, keys));
        }
        _ => keys.push(key),
    }
}

impl Reader<'_, '_> {
    /// Whether the `(` at `open` holds a query, rather than an expression that may start with a subquery.
    pub(super) fn is_query(&self, mut open: usize) -> bool {
        while self.text(open + 1) == "(" {
            open += 1;
            let after = self.text(self.past(open));
            if !matches!(after, ")" | "UNION" | "EXCEPT" | "INTERSECT" | "MINUS" | "ORDER" | "LIMIT") {
                return false;
            }
        }
        match self.text(open + 1) {
            "SELECT" | "WITH" => true,
            "VALUES" => !self.is(lineal_model::Platform::MySql) || self.text(open + 2) == "ROW",
            "FROM" => self.dialect.from_first,
            "TABLE" => self.is_name(open + 2),
            _ => false,
        }
    }

    pub(super) fn at_query(&self) -> bool {
        match self.peek() {
            "SELECT" | "WITH" | "VALUES" => true,
            "FROM" => self.dialect.from_first,
            "TABLE" => self.is_name(self.position() + 1),
            word => word == "(" && self.is_query(self.position()),
        }
    }

    pub(super) fn query(&mut self) -> Read<Query> {
        let start = self.position();
        let query = self.parser.parse_query()?;
        Ok(Query { span: self.span_from(start), ..self.lower_query(*query)? })
    }

    pub(super) fn enclosed_query(&mut self) -> Read<Query> {
        self.expect("(")?;
        let query = self.query()?;
        self.expect(")").map(|()| query)
    }

    pub(super) fn lower_query(&mut self, query: ast::Query) -> Read<Query> {
        super::with_stack(|| self.lower_query_parts(query))
    }

    fn lower_query_parts(&mut self, query: ast::Query) -> Read<Query> {
        let span = match first_token(&query) {
            Some(first) if first > 0 && self.text(first - 1) == "(" => {
                self.span_of(first).cover(self.span_of(self.past(first - 1).saturating_sub(2).max(first)))
            }
            first => self.span_from(first.unwrap_or(self.position())),
        };
        let ast::Query {
            with,
            body,
            order_by,
            limit_clause,
            fetch,
            for_clause,
            pipe_operators,
            locks: _,
            settings: _,
            format_clause: _,
        } = query;
        let (recursive, ctes) = with.map_or((false, Vec::new()), |with| (with.recursive, with.cte_tables));
        let with = ctes.into_iter().map(|cte| self.lower_cte(cte)).collect::<Read<_>>()?;
        let (top, is_struct) = match &*body {
            ast::SetExpr::Select(select) => (
                select.top.is_some(),
                matches!(
                    select.value_table_mode,
                    Some(ast::ValueTableMode::AsStruct | ast::ValueTableMode::DistinctAsStruct)
                ),
            ),
            _ => (false, false),
        };
        let body = self.lower_body(*body, span)?;
        let order = match order_by.map(|order_by| order_by.kind) {
            Some(ast::OrderByKind::Expressions(keys)) => self.lower_sort_keys(&keys)?,
            Some(ast::OrderByKind::All(_)) | None => Vec::new(),
        };
        let limited = top || limit_clause.is_some() || fetch.is_some();
        let query = Query { span, with, recursive, body, order, limited, packed: is_struct || for_clause.is_some() };
        self.lower_pipes(query, pipe_operators)
    }

    fn lower_cte(&mut self, cte: ast::Cte) -> Read<Cte> {
        let (name, columns) = self.lower_alias(&cte.alias);
        Ok(Cte { name, columns, query: self.lower_query(*cte.query)? })
    }

    pub(super) fn lower_sort_keys(&mut self, keys: &[ast::OrderByExpr]) -> Read<Vec<Expr>> {
        keys.iter().map(|key| self.lower_expr(&key.expr)).collect()
    }

    fn lower_body(&mut self, mut body: ast::SetExpr, span: Span) -> Read<Body> {
        // A chain of set operations leans left, so it is taken apart from its end.
        let mut later = Vec::new();
        while let ast::SetExpr::SetOperation { left, op, set_quantifier, right } = body {
            use ast::SetQuantifier::{AllByName, ByName, DistinctByName};
            let operator = match (op, set_quantifier) {
                (ast::SetOperator::Union, ByName | AllByName | DistinctByName) => SetOperator::UnionByName,
                (ast::SetOperator::Union, _) => SetOperator::Union,
                (ast::SetOperator::Intersect, _) => SetOperator::Intersect,
                (ast::SetOperator::Except | ast::SetOperator::Minus, _) => SetOperator::Except,
            };
            later.push((operator, right));
            body = *left;
        }
        let first = match body {
            ast::SetExpr::Select(select) => Body::Select(Box::new(self.lower_select(*select)?)),
            ast::SetExpr::Query(query) => Body::Nested(Box::new(self.lower_query(*query)?)),
            ast::SetExpr::Values(values) => {
                Body::Values(values.rows.iter().map(|row| self.lower_exprs(&row.content)).collect::<Read<_>>()?)
            }
            ast::SetExpr::Table(table) => {
                let parts = table.schema_name.iter().chain(&table.table_name).map(|part| self.lower_ident(part).name);
                Query::of_table(self.object_of(parts.collect(), span)).body
            }
            ast::SetExpr::SetOperation { .. }
            | ast::SetExpr::Insert(_)
            | ast::SetExpr::Update(_)
            | ast::SetExpr::Delete(_)
            | ast::SetExpr::Merge(_) => return self.expected("a query, not a write"),
        };
        if later.is_empty() {
            return Ok(first);
        }
        let mut chain = vec![(SetOperator::Union, first)];
        for (operator, branch) in later.into_iter().rev() {
            chain.push((operator, self.lower_body(*branch, span)?));
        }
        Ok(Body::Set(chain))
    }

    fn lower_select(&mut self, select: ast::Select) -> Read<Select> {
        let ast::Select {
            select_token,
            distinct,
            projection,
            exclude,
            into,
            from,
            prewhere,
            selection,
            connect_by,
            group_by,
            having,
            named_window,
            qualify,
            flavor,
            lateral_views: _,
            top: _,
            value_table_mode,
            optimizer_hints: _,
            select_modifiers: _,
            top_before_distinct: _,
            cluster_by: _,
            distribute_by: _,
            sort_by: _,
            window_before_qualify: _,
        } = select;
        let mut select = Select { items: self.lower_items(projection)?, ..Select::default() };
        select.as_value =
            matches!(value_table_mode, Some(ast::ValueTableMode::AsValue | ast::ValueTableMode::DistinctAsValue));
        if flavor == ast::SelectFlavor::FromFirstNoSelect {
            select.items.push(Item::star(tokens::bytes(select_token.0.span)));
        }
        if let Some(exclude) = exclude {
            let excluded = self.lower_exclusions(&exclude);
            for item in &mut select.items {
                if let Item::Star(star) = item {
                    star.except.extend(excluded.iter().cloned());
                }
            }
        }
        select.into = into.map(|into| self.lower_into(into)).transpose()?;
        for table in from {
            self.lower_joins(table, &mut select.from)?;
        }
        let hierarchy = connect_by.iter().flat_map(|clause| match clause {
            ast::ConnectByKind::ConnectBy { relationships, .. } => &relationships[..],
            ast::ConnectByKind::StartWith { condition, .. } => std::slice::from_ref(&**condition),
        });
        for filter in prewhere.iter().chain(&selection).chain(hierarchy) {
            select.filters.push(self.lower_expr(filter)?);
        }
        select.group_all = matches!(group_by, ast::GroupByExpr::All(_));
        for key in group_nodes(&group_by, distinct.as_ref()) {
            add_group_keys(self.lower_expr(key)?, &mut select.group);
        }
        for filter in having.iter().chain(&qualify) {
            select.having.push(self.lower_expr(filter)?);
        }
        for ast::NamedWindowDefinition(name, window) in &named_window {
            select.windows.push((self.lower_ident(name).name, self.lower_window(window)?));
        }
        Ok(select)
    }

    fn lower_window(&mut self, window: &ast::NamedWindowExpr) -> Read<Window> {
        let (base, keys) = match window {
            ast::NamedWindowExpr::NamedWindow(base) => (Some(base), Vec::new()),
            ast::NamedWindowExpr::WindowSpec(spec) => {
                let mut keys = self.lower_exprs(&spec.partition_by)?;
                keys.extend(self.lower_sort_keys(&spec.order_by)?);
                (spec.window_name.as_ref(), keys)
            }
        };
        Ok(Window { base: base.map(|base| self.lower_ident(base).name), keys })
    }

    fn lower_into(&mut self, into: ast::SelectInto) -> Read<Destination> {
        let targets = self.lower_exprs(&into.targets)?;
        let span = targets.first().map(|target| target.span).unwrap_or_default();
        let Some(mut paths) = targets.into_iter().map(variable_path).collect::<Option<Vec<Path>>>() else {
            return self.expected("names after INTO");
        };
        let makes_table = self.dialect.selects_into_table && (self.is_transact() || !self.in_routine());
        Ok(
            match paths.len() == 1 && (into.temporary || into.table || makes_table || paths[0][0].text.starts_with('#'))
            {
                true => Destination::Table { name: self.object_of(paths.remove(0), span), temporary: into.temporary },
                false => Destination::Variables(paths),
            },
        )
    }

    pub(super) fn select_item(&mut self) -> Read<Item> {
        let item = self.parser.parse_select_item()?;
        self.lower_item(item)
    }

    pub(super) fn lower_items(&mut self, items: Vec<ast::SelectItem>) -> Read<Vec<Item>> {
        let mut lowered = Vec::with_capacity(items.len());
        for item in items {
            lowered.push(self.lower_item(item)?);
        }
        Ok(lowered)
    }

    fn lower_item(&mut self, item: ast::SelectItem) -> Read<Item> {
        Ok(match item {
            ast::SelectItem::UnnamedExpr(value) => {
                let value = self.lower_expr(&value)?;
                if let ExprKind::Star(star) = value.kind {
                    return Ok(Item::Star(star));
                }
                match self.grammar.aliases.borrow_mut().remove(&value.span.end) {
                    Some(variable) if self.spelling(variable.span).starts_with('@') => Item::Assign { variable, value },
                    alias => Item::Value { value, alias },
                }
            }
            ast::SelectItem::ExprWithAlias { expr, alias } => {
                let value = self.lower_expr(&expr)?;
                let mut alias = self.lower_ident(&alias);
                // sqlparser keeps no place for an alias that is a string.
                if alias.span == Span::default() {
                    alias.span = value.span;
                }
                Item::Value { value, alias: Some(alias) }
            }
            ast::SelectItem::ExprWithAliases { expr, aliases } => {
                Item::Several { value: self.lower_expr(&expr)?, aliases: self.lower_idents(&aliases) }
            }
            ast::SelectItem::Wildcard(options) => self.lower_star(None, options)?,
            ast::SelectItem::QualifiedWildcard(ast::SelectItemQualifiedWildcardKind::Expr(of), options) => {
                let of = self.lower_expr(&of)?;
                self.lower_star(Some(of), options)?
            }
            ast::SelectItem::QualifiedWildcard(ast::SelectItemQualifiedWildcardKind::ObjectName(of), options) => {
                let (path, span) = self.lower_path(&of);
                self.lower_star(Some(Expr { span, kind: ExprKind::Name(path) }), options)?
            }
        })
    }

    fn lower_star(&mut self, of: Option<Expr>, options: ast::WildcardAdditionalOptions) -> Read<Item> {
        let ast::WildcardAdditionalOptions {
            wildcard_token,
            opt_ilike,
            opt_exclude,
            opt_except,
            opt_replace,
            opt_rename,
            opt_alias: _,
        } = options;
        let sign = tokens::bytes(wildcard_token.0.span);
        let span = of.as_ref().map_or(sign, |of| of.span.cover(sign));
        let mut star = Star { span, of, like: opt_ilike.map(|like| like.pattern), ..Star::default() };
        star.except = opt_exclude.map(|exclude| self.lower_exclusions(&exclude)).unwrap_or_default();
        if let Some(except) = opt_except {
            let names = [&except.first_element].into_iter().chain(&except.additional_elements);
            star.except.extend(names.map(|name| Path::from_elem(self.lower_ident(name).name, 1)));
        }
        for replacement in opt_replace.iter().flat_map(|replace| &replace.items) {
            star.replace.push((self.lower_ident(&replacement.column_name).name, self.lower_expr(&replacement.expr)?));
        }
        star.rename = match &opt_rename {
            Some(ast::RenameSelectItem::Single(pair)) => self.lower_renames(std::slice::from_ref(pair)),
            Some(ast::RenameSelectItem::Multiple(pairs)) => self.lower_renames(pairs),
            None => Vec::new(),
        };
        Ok(Item::Star(Box::new(star)))
    }

    pub(super) fn lower_renames(&self, pairs: &[ast::IdentWithAlias]) -> Vec<(Name, Ident)> {
        pairs.iter().map(|pair| (self.lower_ident(&pair.ident).name, self.lower_ident(&pair.alias))).collect()
    }

    fn lower_exclusions(&self, exclude: &ast::ExcludeSelectItem) -> Vec<Path> {
        let names = match exclude {
            ast::ExcludeSelectItem::Single(name) => std::slice::from_ref(name),
            ast::ExcludeSelectItem::Multiple(names) => names,
        };
        names.iter().map(|name| self.lower_path(name).0).collect()
    }

    pub(super) fn lower_ident(&self, ident: &ast::Ident) -> Ident {
        let span = tokens::bytes(ident.span);
        Ident { name: self.spelt(&ident.value, ident.quote_style, span), span }
    }

    pub(super) fn lower_idents(&self, idents: &[ast::Ident]) -> Vec<Ident> {
        idents.iter().map(|ident| self.lower_ident(ident)).collect()
    }

    pub(super) fn lower_path(&self, name: &ast::ObjectName) -> (Path, Span) {
        let (mut path, mut span) = (Path::new(), None::<Span>);
        for part in name.0.iter().filter_map(ast::ObjectNamePart::as_ident).map(|part| self.lower_ident(part)) {
            span = Some(span.map_or(part.span, |span| span.cover(part.span)));
            path.push(part.name);
        }
        (path, span.unwrap_or_default())
    }

    pub(super) fn lower_alias(&self, alias: &ast::TableAlias) -> (Ident, Vec<Ident>) {
        (self.lower_ident(&alias.name), alias.columns.iter().map(|column| self.lower_ident(&column.name)).collect())
    }
}

/// The keys of `GROUP BY`, of a `GROUPING SETS` after them, and of `DISTINCT ON`.
fn group_nodes<'q>(group_by: &'q ast::GroupByExpr, distinct: Option<&'q ast::Distinct>) -> Vec<&'q ast::Expr> {
    let (mut keys, modifiers): (Vec<_>, _) = match group_by {
        ast::GroupByExpr::All(modifiers) => (Vec::new(), modifiers),
        ast::GroupByExpr::Expressions(keys, modifiers) => (keys.iter().collect(), modifiers),
    };
    for modifier in modifiers {
        if let ast::GroupByWithModifier::GroupingSets(ast::Expr::GroupingSets(sets)) = modifier {
            keys.extend(sets.iter().flatten());
        }
    }
    if let Some(ast::Distinct::On(on)) = distinct {
        keys.extend(on);
    }
    keys
}

/// The variable that an expression after `INTO` names. An element of a collection stands for the collection.
fn variable_path(target: Expr) -> Option<Path> {
    match target.kind {
        ExprKind::Name(path) => Some(path),
        ExprKind::Variable(name) => Some(Path::from_elem(Name::bare(&name), 1)),
        ExprKind::Placeholder(_) => Some(Path::from_elem(Name::bare("?"), 1)),
        ExprKind::Call(call) => Some(call.name),
        ExprKind::Element(of, _) => variable_path(*of),
        ExprKind::Field(of, field) => variable_path(*of).map(|path| path.into_iter().chain([field]).collect()),
        _ => None,
    }
}
