//! Which item of an answer is which document that was sent.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::kpt::annotations::OutputAnnotations;
use crate::kpt::item::{PackageItem, SentItem};
use crate::yaml::Value;

/// All that tells one document from another.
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

/// What must agree, from the surest round to the last resort. A copy has the id of its original,
/// and a function that builds its items anew may leave any annotation out.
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

fn named(document: &Value) -> MatchKey<'_> {
    let metadata = |key| document.get("metadata").and_then(|metadata| metadata.get_text(key)).unwrap_or_default();
    let group = document.get_text("apiVersion").and_then(|text| text.rsplit_once('/')).map_or("", |(group, _)| group);
    let name = Some([group, metadata("namespace"), metadata("name")]);
    MatchKey { kind: document.get_text("kind"), name, ..MatchKey::default() }
}

/// For each answered item, the position of the sent one that it is.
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
        // Where its two names differ, one was changed.
        path: annotated.paths.first().filter(|&first| annotated.paths.last() == Some(first)).map(String::as_str),
        index: annotated.indexes.first().copied(),
        ..named(value)
    });
    let (mut old, new): (Vec<_>, Vec<_>) = (old.map(Some).collect(), new.collect());
    let mut pairs = vec![None; new.len()];
    for label in ROUNDS {
        let mut waiting: FxHashMap<MatchKey, VecDeque<usize>> = FxHashMap::default();
        for (position, label) in old.iter().enumerate().filter_map(|(at, key)| Some((at, label((*key)?)?))) {
            waiting.entry(label).or_default().push_back(position);
        }
        for (pair, &key) in pairs.iter_mut().zip(&new).filter(|(pair, _)| pair.is_none()) {
            *pair = label(key).and_then(|label| waiting.get_mut(&label)?.pop_front());
            pair.iter().for_each(|&position| old[position] = None);
        }
    }
    pairs
}
