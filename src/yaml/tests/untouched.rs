//! Checks that one edit changed no byte outside the entry that it addressed.

use super::parse;
use super::random_edits::Change;
use crate::yaml::node::{Syntax, flag};
use crate::yaml::{NodeId, Step, Tree};

pub fn check(before: &str, after: &str, path: &[Step], change: &Change) -> Result<(), String> {
    let (tree, source) = parse(before);
    // Aliases and merges are expanded where they stand, and a block that ends the file may need a new header.
    if tree.nodes.iter().any(|node| node.syntax == Syntax::Alias || node.has(flag::MERGES | flag::UNTERMINATED)) {
        return Ok(());
    }
    // Lines of only spaces may lose them after a block scalar, where they could become its text.
    if before.contains(['|', '>']) && before.lines().any(|line| line.ends_with(' ') && line.trim().is_empty()) {
        return Ok(());
    }
    let stream = tree.stream(source);
    let (outer, inner) = path.split_at(path.iter().position(|step| *step == Step::Inside).unwrap_or(path.len()));
    let (first, past) = match tree.find(stream, outer) {
        Some(id) if !inner.is_empty() => {
            let (new_tree, new_source) = parse(after);
            let new = new_tree.find(new_tree.stream(new_source), outer).and_then(|id| new_tree.text(id)).unwrap();
            let old = tree.text(id).unwrap();
            let document = (parse(&old).0.sources[0].documents.len() == 1).then_some(Step::Index(0));
            check(&old, &new, &document.into_iter().chain(inner[1..].iter().cloned()).collect::<Vec<_>>(), change)?;
            nodes_of(&tree, id)
        }
        Some(id) => edited_nodes(&tree, id, change),
        None => gap_in(&tree, tree.find(stream, &outer[..outer.len() - 1]).unwrap(), None),
    };
    // What stands between the nodes before and the nodes after may be the entry's own.
    let ends = tree.nodes[..first].iter().filter(|node| !node.is_blank() && node.end <= tree.nodes[first - 1].end);
    let limit = tree.nodes.get(first).map_or(before.len(), |node| node.start());
    let start = ends.filter(|node| !node.syntax.has_children()).map(|node| node.end()).max().unwrap_or(0).min(limit);
    let next = (past..tree.nodes.len()).map(NodeId::at).find(|&id| !tree.node(id).is_blank());
    let end = next.map_or(before.len(), |id| tree.outer_start(id));
    let head = &before[..start];
    let tail = &before[end..];
    if after.starts_with(head.trim_end()) && after.ends_with(tail) {
        Ok(())
    } else {
        Err(format!("{head:?} or {tail:?} changed"))
    }
}

fn nodes_of(tree: &Tree, id: NodeId) -> (usize, usize) {
    (id.index(), tree.node(id).after(id.index()))
}

fn edited_nodes(tree: &Tree, id: NodeId, change: &Change) -> (usize, usize) {
    let parent = tree.node(id).parent;
    match change {
        _ if tree.node(id).syntax == Syntax::Stream => nodes_of(tree, id),
        Change::Insert(index, _) => gap_in(tree, id, tree.item(id, *index)),
        Change::Comment => {
            let flow = tree.ancestors(id).skip(1).take_while(|&id| tree.node(id).syntax.is_flow_collection());
            nodes_of(tree, flow.last().unwrap_or(id))
        }
        Change::Remove if tree.is_root(id) => nodes_of(tree, parent),
        // A key that had no value may need a `?` to take one.
        _ if tree.node(parent).syntax.is_map() && (matches!(change, Change::Remove) || tree.is_blank(id)) => {
            let (key, _) = tree.written_entries(parent).find(|&(_, value)| value == id).unwrap();
            (key.index(), nodes_of(tree, id).1)
        }
        _ => nodes_of(tree, id),
    }
}

/// Returns the node indexes around the position before `next` in a collection, or else at its end.
fn gap_in(tree: &Tree, collection: NodeId, next: Option<NodeId>) -> (usize, usize) {
    let (first, past) = nodes_of(tree, collection);
    let at = next.map_or(past, NodeId::index);
    if tree.node(collection).syntax == Syntax::FlowPair || past == first + 1 { (first, past) } else { (at, at) }
}
