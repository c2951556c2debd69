//! Tests that a text which was parsed apart gives the same tree as one that the tree parses itself.

use std::collections::BTreeMap;

use super::generate;
use crate::yaml::limits::MAX_PROPERTIES;
use crate::yaml::{Error, MAX_DOCUMENTS, SourceText, Tree};

/// Returns all that parsing has stored in a tree, in a form that can be compared.
fn contents(tree: &Tree) -> String {
    let props: Vec<_> = (0..tree.nodes.len()).map(|index| tree.props(crate::yaml::NodeId::at(index))).collect();
    let documents: Vec<_> = tree.sources.iter().map(|source| (&source.documents, source.has_tabs)).collect();
    let aliases: BTreeMap<_, _> = tree.aliases.iter().collect();
    let long_lists: BTreeMap<_, _> = tree.indexes.borrow().items.clone().into_iter().collect();
    let used = (tree.used.input, tree.used.documents, tree.used.properties, tree.needs_edit_checks);
    format!("{:?}", (&tree.text, &tree.nodes, props, documents, aliases, long_lists, used, &tree.json_comments))
}

#[test]
fn parsing_apart_gives_the_same_tree_and_the_same_errors() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut parsed_apart = 0;
    for _ in 0..300 {
        let long_list = "- an item\n".repeat(60);
        let json = "{\"name\": \"value\" // A comment.\n}".to_owned();
        let mut texts =
            [generate::stream(&mut rng), generate::soup(&mut rng), long_list, json, generate::stream(&mut rng)];
        rng.shuffle(&mut texts);
        let mut serial = Tree::default();
        let mut parallel = Tree::default();
        for text in texts {
            let parsed = SourceText::parsed(text.clone());
            parsed_apart += usize::from(parsed.detached.is_some());
            assert_eq!(format!("{:?}", parallel.add(parsed)), format!("{:?}", serial.parse(text)));
        }
        assert_eq!(contents(&parallel), contents(&serial));
    }
    assert!(parsed_apart > 600, "{parsed_apart}");
}

#[test]
fn the_limits_count_all_texts_together() {
    let add = |documents, properties| {
        let mut tree = Tree::default();
        tree.used.documents = documents;
        tree.used.properties = properties;
        let parsed = SourceText::parsed("first: &anchor value\n---\nsecond: !tag value\n".into());
        assert!(parsed.detached.is_some());
        tree.add(parsed).err().and_then(|error| error.limit)
    };
    assert_eq!(add(MAX_DOCUMENTS - 2, MAX_PROPERTIES - 2), None);
    assert_eq!(add(MAX_DOCUMENTS - 1, 0), Some(Error::TooManyDocuments));
    assert_eq!(add(0, MAX_PROPERTIES - 1), Some(Error::TooManyAnchors));
}
