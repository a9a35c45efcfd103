//! A cube's MDX: calculated measures, named sets, assignments, measure expressions and KPIs.

use lineal_model::{Evidence, Fragment, Key, Kind, Snippet};

use super::define;
use crate::cubes::{Cube, Member, Named};
use crate::mdx::{Scope, Statement, Uses, extent, statements, tokens};
use crate::xml::Node;

pub fn bind(node: Node, object: Key, cube: &mut Cube, out: &mut Fragment) {
    let texts = node.all("MdxScripts/MdxScript/Commands/Command/Text").into_iter().map(Node::code);
    let scripts: Vec<_> = texts.map(|code| (tokens(code.text()), code)).collect();
    let script: Vec<(Statement, &Snippet)> = scripts
        .iter()
        .flat_map(|(tokens, code)| statements(tokens).into_iter().map(move |statement| (statement, code)))
        .collect();

    // All are named first, since an expression may use one that is defined after it.
    let mut others = Named::default();
    for (statement, code) in &script {
        match statement {
            Statement::Member { name, is_measure: true, expression, whole } => {
                let draft = out.define(object, Kind::Measure, name).at(code.place(extent(whole)));
                let key = draft.detail("expression", &code.text()[extent(expression).range()]).key;
                cube.measures.insert(name, Member { key, object });
            }
            Statement::Member { name, .. } => others.insert(name, Uses::default()),
            Statement::Set { .. } | Statement::Assignment { .. } => {}
        }
    }
    let kpis: Vec<(Node, Key)> = node
        .all("Kpis/Kpi")
        .into_iter()
        .map(|kpi| {
            let (key, name) = define(kpi, object, Kind::Kpi, out);
            cube.kpis.insert(&name, Member { key, object });
            (kpi, key)
        })
        .collect();
    for (statement, code) in &script {
        if let Statement::Set { name, expression } = statement {
            let members = Scope { cube, locals: &others, code }.uses(expression, out).members().collect();
            cube.sets.insert(name, members);
        }
    }

    for (statement, code) in &script {
        let scope = Scope { cube, locals: &others, code };
        match statement {
            Statement::Member { name, is_measure: true, expression, .. } => {
                let Some(measure) = cube.measures.get(name) else { continue };
                scope.uses(expression, out).fill(
                    measure.key,
                    Evidence::new(measure.key, code.place(extent(expression))),
                    out,
                );
            }
            Statement::Assignment { cells, expression } => {
                let mut uses = scope.uses(expression, out);
                let cells: Vec<Uses> = cells.iter().map(|cells| scope.uses(cells, out)).collect();
                uses.filters.extend(cells.iter().flat_map(|cells| &cells.filters));
                // The innermost measures are the ones assigned. With none it is every measure, each from itself.
                let assigned = cells.iter().rev().find(|cells| !cells.values.is_empty());
                for (measure, _) in assigned.into_iter().flat_map(|cells| &cells.values) {
                    uses.fill(measure.key, Evidence::new(object, code.place(extent(expression))), out);
                }
            }
            Statement::Member { .. } | Statement::Set { .. } => {}
        }
    }
    let measures = node.all("MeasureGroups/MeasureGroup/Measures/Measure").into_iter();
    let computed = measures.filter_map(|measure| {
        Some((measure.find("MeasureExpression")?, cube.measures.get(&measure.value("Name")?)?.key))
    });
    let parts = kpis.iter().flat_map(|&(kpi, key)| {
        ["Value", "Goal", "Status", "Trend", "Weight"].map(|part| Some((kpi.find(part)?, key)))
    });
    for (expression, target) in computed.chain(parts.flatten()) {
        let code = expression.code();
        let uses = Scope { cube, locals: &others, code: &code }.uses(&tokens(code.text()), out);
        uses.fill(target, Evidence::new(target, code.whole()), out);
    }
}
