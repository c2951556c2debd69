//! Passes each kustomization's namespace down to the Helm charts of its bases and components.
//!
//! A chart with no namespace takes that of the nearest kustomization up the chain. So a folder that leads to such a
//! chart gives another result under each namespace, and needs a node for each.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Entry, Node, NodeIndex};
use crate::krm::kustomization::Text;

/// Returns the nodes with their `chart_namespace` set, or none if no chart takes a namespace from a kustomization.
///
/// The nodes' heights must be known.
pub fn split_by_namespace(nodes: &[Node]) -> Option<Vec<Node>> {
    let has_own_chart = |node: &Node| node.kustomization.helm_charts.iter().any(|chart| chart.namespace.is_empty());
    if !nodes.iter().any(has_own_chart) {
        return None;
    }
    let mut bases_first: Vec<NodeIndex> = (0..nodes.len()).collect();
    bases_first.sort_by_key(|&index| nodes[index].height);
    let mut inherits = vec![false; nodes.len()];
    for index in bases_first {
        let node = &nodes[index];
        inherits[index] = node.kustomization.namespace.is_empty()
            && (has_own_chart(node) || node.children().any(|(_, child)| inherits[child]));
    }

    // Each new node, as the old one that it copies and the namespace that it inherits.
    let mut copies: Vec<(NodeIndex, Text)> = vec![(0, Text::default())];
    let mut known: FxHashMap<(NodeIndex, SmolStr), NodeIndex> = FxHashMap::default();
    let mut split: Vec<Node> = Vec::new();
    while let Some((original, inherited)) = copies.get(split.len()) {
        let mut node = nodes[*original].clone();
        let namespace = node.kustomization.namespace.or(inherited).clone();
        let lists = [
            &mut node.resources,
            &mut node.generators,
            &mut node.components,
            &mut node.transformers,
            &mut node.validators,
        ];
        for entry in lists.into_iter().flatten() {
            let Entry::Folder { node: child, .. } = entry else { continue };
            let passed = if inherits[*child] { namespace.clone() } else { Text::default() };
            *child = *known.entry((*child, passed.text.clone())).or_insert_with(|| {
                copies.push((*child, passed));
                copies.len() - 1
            });
        }
        split.push(Node { chart_namespace: namespace, ..node });
    }
    Some(split)
}
