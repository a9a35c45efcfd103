//! A package's control flow and data flows as boxes and arrows, for the `design` detail.

use std::sync::LazyLock;

use lineal_model::{Str, fold};
use regex::Regex;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::dts;
use crate::xml::{Node, Xml};

const MARGIN: f64 = 20.0;
/// The room for a container's title.
const HEADER: f64 = 44.0;
const GAP: f64 = 40.0;
const HEIGHT: f64 = 42.0;
/// Before 2012, positions are in hundredths of a millimetre.
const UNITS_PER_PIXEL: f64 = 2540.0 / 96.0;

#[derive(Clone, Copy, Default)]
struct Area {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

/// Where the designer left each task and component, by the folded name that it saves them under.
#[derive(Default)]
pub struct Positions(FxHashMap<Str, Area>);

static CONTROL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r#"(?s)left="(-?\d+)" top="(-?\d+)"[^>]*? width="(\d+)" height="(\d+)".*?"LogicalObject" value="([^"]+)""#;
    Regex::new(pattern).expect("a constant")
});

impl Positions {
    /// A layout that cannot be read is no loss of lineage, so it is passed over.
    pub fn read(package: Node) -> Self {
        let mut positions = Self::default();
        let layout = package.find("DesignTimeProperties").and_then(|saved| Xml::parse_inner(saved.code()).ok());
        for node in layout.iter().flat_map(|layout| layout.root().descendants()) {
            let pair = |name: &str| {
                let text = node.attribute(name)?;
                let (first, second) = text.split_once(',')?;
                Some((first.parse().ok()?, second.parse().ok()?))
            };
            if let (Some(id), Some((x, y)), Some((width, height))) =
                (node.attribute("Id"), pair("TopLeft"), pair("Size"))
            {
                positions.0.insert(fold(&id), Area { x, y, width, height });
            }
        }
        for variable in package.all("PackageVariable") {
            let diagram = dts::get(variable, "PackageVariableValue");
            for found in diagram.split("<ddscontrol ").skip(1).filter_map(|control| CONTROL.captures(control)) {
                let [x, y, width, height] = [1, 2, 3, 4].map(|at| found[at].parse().unwrap_or(0.0) / UNITS_PER_PIXEL);
                positions.0.insert(fold(&found[5]), Area { x, y, width, height });
            }
        }
        positions
    }
}

pub struct Shape {
    pub name: Str,
    /// Its element's id after the package's.
    pub id: String,
    pub class: String,
    pub saved_as: String,
    pub inside: Design,
}

/// The inside of one container or data flow.
#[derive(Default)]
pub struct Design {
    pub shapes: Vec<Shape>,
    /// From and to which shape, with a label.
    pub paths: Vec<(usize, usize, String)>,
}

#[derive(Default)]
struct Drawing {
    nodes: Vec<Value>,
    paths: Vec<Value>,
}

impl Design {
    /// The order in which `count` shapes run.
    pub fn order(&self, count: usize) -> Vec<usize> {
        dts::run_order(count, &self.paths.iter().map(|&(from, to, _)| (from, to)).collect::<Vec<_>>())
    }

    pub fn json(&self, positions: &Positions) -> String {
        let mut drawing = Drawing::default();
        self.draw(None, positions, &mut drawing);
        json!({ "nodes": drawing.nodes, "paths": drawing.paths }).to_string()
    }

    /// Adds its shapes, each before what it holds, and returns the width and height that they need.
    fn draw(&self, parent: Option<&str>, positions: &Positions, drawing: &mut Drawing) -> (f64, f64) {
        let (mut areas, mut slots, mut as_saved) = (Vec::new(), Vec::new(), true);
        for shape in &self.shapes {
            slots.push(drawing.nodes.len());
            drawing.nodes.push(Value::Null);
            let (width, height) = shape.inside.draw(Some(&shape.id), positions, drawing);
            let saved = positions.0.get(&fold(&shape.saved_as)).copied();
            as_saved &= saved.is_some() || shape.class == "Event Handler";
            let own_width = (shape.name.chars().count() as f64 * 7.0 + 60.0).clamp(140.0, 320.0);
            let area = saved.unwrap_or(Area { x: f64::NAN, y: f64::NAN, width: own_width, height: HEIGHT });
            areas.push(Area { width: area.width.max(width), height: area.height.max(height), ..area });
        }
        // A container that was saved collapsed is drawn open, and may then cover its neighbours.
        if !as_saved || self.grown_over_others(&areas) {
            self.lay_out(&mut areas);
        }
        let least = |of: fn(&Area) -> f64| areas.iter().map(of).fold(f64::INFINITY, f64::min);
        let (left, top) = (least(|area| area.x), least(|area| area.y));
        let top_margin = if parent.is_some() { HEADER } else { MARGIN };
        let (mut right, mut bottom) = (0f64, 0f64);
        for ((shape, area), slot) in self.shapes.iter().zip(areas).zip(slots) {
            // The designer shows event handlers apart. They come last, and go under the rest.
            let (x, y) = match area.x.is_finite() && area.y.is_finite() {
                true => (area.x - left + MARGIN, area.y - top + top_margin),
                false => (MARGIN, (bottom + MARGIN).max(top_margin)),
            };
            (right, bottom) = (right.max(x + area.width + MARGIN), bottom.max(y + area.height + MARGIN));
            let [x, y, width, height] = [x, y, area.width, area.height].map(|length| length.round() as i64);
            drawing.nodes[slot] = json!({
                "name": shape.name.as_str(), "id": shape.id, "type": shape.class,
                "x": x, "y": y, "width": width, "height": height, "parent": parent,
            });
        }
        let id = |at: &usize| &self.shapes[*at].id;
        let path =
            |(from, to, label): &(usize, usize, String)| json!({ "from": id(from), "to": id(to), "label": label });
        drawing.paths.extend(self.paths.iter().map(path));
        (right, bottom)
    }

    fn grown_over_others(&self, areas: &[Area]) -> bool {
        let covers = |one: &Area, other: &Area| {
            (one.x < other.x + other.width && other.x < one.x + one.width)
                && (one.y < other.y + other.height && other.y < one.y + one.height)
        };
        let mut containers = (0..areas.len()).filter(|&at| !self.shapes[at].inside.shapes.is_empty());
        containers.any(|at| (0..areas.len()).any(|other| other != at && covers(&areas[at], &areas[other])))
    }

    /// Rows from the top down, with each shape under all that lead to it.
    fn lay_out(&self, areas: &mut [Area]) {
        let order = self.order(areas.len());
        let (mut before, mut depths) = (vec![Vec::new(); areas.len()], vec![0; areas.len()]);
        self.paths.iter().for_each(|&(from, to, _)| before[to].push(from));
        let mut rows: Vec<Vec<usize>> = Vec::new();
        for at in order {
            depths[at] = before[at].iter().map(|&from| depths[from] + 1).max().unwrap_or(0);
            rows.resize(rows.len().max(depths[at] + 1), Vec::new());
            rows[depths[at]].push(at);
        }
        let mut y = 0.0;
        for row in rows {
            let mut x = -row.iter().map(|&at| areas[at].width + GAP).sum::<f64>() / 2.0;
            for &at in &row {
                (areas[at].x, areas[at].y) = (x, y);
                x += areas[at].width + GAP;
            }
            y += row.iter().map(|&at| areas[at].height).fold(0.0, f64::max) + GAP;
        }
    }
}
