//! Tests of the whole layer, through the methods that the layers above it use.

mod checks;
mod conformance;
mod examples;
mod fast_paths;
mod generate;
mod limits;
mod model;
mod properties;
mod random_edits;
mod reading;
mod refusals;
mod script;
mod source_text;
mod strings;
mod untouched;

use super::{NodeId, SourceId, Tree};

#[track_caller]
fn parse(text: &str) -> (Tree, SourceId) {
    let mut tree = Tree::default();
    match tree.parse(text.into()) {
        Ok(source) => (tree, source),
        Err(error) => panic!("{error} in {text:?}"),
    }
}

/// A text with the root of its first document.
#[track_caller]
fn parse_root(text: &str) -> (Tree, SourceId, NodeId) {
    let (tree, source) = parse(text);
    let root = tree.item(tree.stream(source), 0).unwrap();
    (tree, source, root)
}
