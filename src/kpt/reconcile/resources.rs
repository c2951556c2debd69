//! Which item of an answer is which document that was sent.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::kpt::annotations::Claim;
use crate::kpt::files::Item;
use crate::kpt::sent::Sent;
use crate::yaml::Value;

/// All that tells one document from another.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Marks<'a> {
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
const ROUNDS: [for<'a> fn(Marks<'a>) -> Option<Marks<'a>>; 8] = [
    |all| all.id.map(|_| Marks { package: None, ..all }),
    |all| all.id.map(|_| Marks { package: None, path: None, index: None, ..all }),
    |all| all.id.map(|_| Marks { package: None, kind: None, name: None, ..all }),
    |all| all.id.map(|id| Marks { id: Some(id), ..Marks::default() }),
    |all| Some(Marks { id: None, ..all }),
    |all| Some(Marks { id: None, package: None, index: None, ..all }),
    |all| Some(Marks { kind: all.kind, name: all.name, ..Marks::default() }),
    |all| all.path.and(all.index).map(|_| Marks { id: None, name: None, ..all }),
];

fn named(document: &Value) -> Marks<'_> {
    let metadata = |key| document.get("metadata").and_then(|metadata| metadata.get_text(key)).unwrap_or_default();
    let group = document.get_text("apiVersion").and_then(|text| text.rsplit_once('/')).map_or("", |(group, _)| group);
    let name = Some([group, metadata("namespace"), metadata("name")]);
    Marks { kind: document.get_text("kind"), name, ..Marks::default() }
}

/// For each answered item, the position of the sent one that it is.
pub(super) fn pair(sent: &[Sent], answered: &[(Claim, Value)]) -> Vec<Option<usize>> {
    let old = sent.iter().enumerate().map(|(position, Sent { item: Item { place, .. }, value })| Marks {
        id: Some(position + 1),
        package: Some(&place.package),
        path: Some(&place.path),
        index: Some(place.index),
        ..named(value)
    });
    let new = answered.iter().map(|(claim, value)| Marks {
        id: claim.id,
        package: claim.package.as_deref(),
        // Where its two names differ, one was changed.
        path: claim.paths.first().filter(|&first| claim.paths.last() == Some(first)).map(String::as_str),
        index: claim.indexes.first().copied(),
        ..named(value)
    });
    let (mut old, new): (Vec<_>, Vec<_>) = (old.map(Some).collect(), new.collect());
    let mut pairs = vec![None; new.len()];
    for label in ROUNDS {
        let mut waiting: FxHashMap<Marks, VecDeque<usize>> = FxHashMap::default();
        for (position, label) in old.iter().enumerate().filter_map(|(at, marks)| Some((at, label((*marks)?)?))) {
            waiting.entry(label).or_default().push_back(position);
        }
        for (pair, &marks) in pairs.iter_mut().zip(&new).filter(|(pair, _)| pair.is_none()) {
            *pair = label(marks).and_then(|label| waiting.get_mut(&label)?.pop_front());
            pair.iter().for_each(|&position| old[position] = None);
        }
    }
    pairs
}
