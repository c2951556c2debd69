//! Draws the targets as a Mermaid flowchart. Names appear only in labels, and escaped.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::review::{Graph, Role, Target};

pub fn format(graph: &Graph, targets: &[&Target]) -> String {
    let mut chart = Chart::default();
    for target in targets {
        chart.node(&target.name, ["([", "])"]);
    }
    for target in targets {
        if let Some(parent) = &target.parent {
            chart.edge(parent, "==>", &target.name, ["([", "])"]);
        }
        for edge in graph.all_edges(target) {
            match edge.role {
                Role::Base => chart.edge(&edge.from, "-->", &edge.to, ["[", "]"]),
                Role::Component => chart.edge(&edge.from, "-.->", &edge.to, ["{{", "}}"]),
            }
        }
    }
    format!("flowchart LR\n{}{}", chart.nodes, chart.edges)
}

#[derive(Default)]
struct Chart {
    ids: FxHashMap<String, usize>,
    drawn: FxHashSet<(usize, usize)>,
    nodes: String,
    edges: String,
}

impl Chart {
    /// Returns a node's number. A new node is declared with these brackets, which give its shape.
    fn node(&mut self, name: &str, [open, close]: [&str; 2]) -> usize {
        let next = self.ids.len();
        let id = *self.ids.entry(name.into()).or_insert(next);
        if id == next {
            self.nodes += &format!("  n{id}{open}\"{}\"{close}\n", escaped(name));
        }
        id
    }

    fn edge(&mut self, from: &str, arrow: &str, to: &str, shape: [&str; 2]) {
        let (from, to) = (self.node(from, ["([", "])"]), self.node(to, shape));
        if self.drawn.insert((from, to)) {
            self.edges += &format!("  n{from} {arrow} n{to}\n");
        }
    }
}

/// Writes each character that Mermaid, Markdown or HTML might act on as an entity.
///
/// A space is one, as Mermaid takes any line with `direction TB` in it for a statement.
fn escaped(name: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || matches!(c, '/' | '.' | '-' | '_' | ':');
    name.chars().map(|c| if is_safe(c) { c.to_string() } else { format!("#{};", u32::from(c)) }).collect()
}
