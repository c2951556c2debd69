//! Finds which item of a function's output is which document that was sent.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::kpt::annotations::OutputAnnotations;
use crate::kpt::item::{PackageItem, SentItem};
use crate::yaml::Value;

/// The properties that tell one document from another. Each round compares only some, and clears the rest.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct MatchKey<'a> {
    id: Option<usize>,
    kind: Option<&'a str>,
    /// The group, the namespace and the name.
    name: Option<[&'a str; 3]>,
    package: Option<&'a str>,
    path: Option<&'a str>,
    index: Option<usize>,
}

/// The rounds of pairing, from the surest to the last resort. Each keeps the properties that must agree. Several are
/// needed, since a copy has the id of its original, and a function that builds its items anew may leave any
/// annotation out.
const ROUNDS: [for<'a> fn(MatchKey<'a>) -> Option<MatchKey<'a>>; 8] = [
    |all| all.id.map(|_| MatchKey { package: None, ..all }),
    |all| all.id.map(|_| MatchKey { package: None, path: None, index: None, ..all }),
    |all| all.id.map(|_| MatchKey { package: None, kind: None, name: None, ..all }),
    |all| all.id.map(|id| MatchKey { id: Some(id), ..MatchKey::default() }),
    |all| Some(MatchKey { id: None, ..all }),
    |all| Some(MatchKey { id: None, package: None, index: None, ..all }),
    |all| Some(MatchKey { kind: all.kind, name: all.name, ..MatchKey::default() }),
    |all| all.path.and(all.index).map(|_| MatchKey { id: None, name: None, ..all }),
];

/// Returns a key with only the document's kind and name.
fn named(document: &Value) -> MatchKey<'_> {
    let metadata = |key| document.get("metadata").and_then(|metadata| metadata.get_text(key)).unwrap_or_default();
    let group = document.get_text("apiVersion").and_then(|text| text.rsplit_once('/')).map_or("", |(group, _)| group);
    let name = Some([group, metadata("namespace"), metadata("name")]);
    MatchKey { kind: document.get_text("kind"), name, ..MatchKey::default() }
}

/// Returns, for each item of the output, the position of the sent item that it is.
pub(super) fn pair(sent: &[SentItem], returned: &[(OutputAnnotations, Value)]) -> Vec<Option<usize>> {
    let old = sent.iter().enumerate().map(|(position, SentItem { item: PackageItem { place, .. }, value })| MatchKey {
        id: Some(position + 1),
        package: Some(&place.package),
        path: Some(&place.path),
        index: Some(place.index),
        ..named(value)
    });
    let new = returned.iter().map(|(annotated, value)| MatchKey {
        id: annotated.id,
        package: annotated.package.as_deref(),
        // If the path's two annotations differ, the function has changed one, and the old path is unknown.
        path: annotated.paths.first().filter(|&first| annotated.paths.last() == Some(first)).map(String::as_str),
        index: annotated.indexes.first().copied(),
        ..named(value)
    });
    let mut old: Vec<_> = old.map(Some).collect();
    let new: Vec<_> = new.collect();
    let mut pairs = vec![None; new.len()];
    for label in ROUNDS {
        let mut waiting: FxHashMap<MatchKey, VecDeque<usize>> = FxHashMap::default();
        for (position, label) in old.iter().enumerate().filter_map(|(at, key)| Some((at, label((*key)?)?))) {
            waiting.entry(label).or_default().push_back(position);
        }
        for (pair, &key) in pairs.iter_mut().zip(&new).filter(|(pair, _)| pair.is_none()) {
            *pair = label(key).and_then(|label| waiting.get_mut(&label)?.pop_front());
            if let Some(position) = *pair {
                old[position] = None;
            }
        }
    }
    pairs
}
