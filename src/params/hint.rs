//! The hint that goes in the middle of a message about a name.

use crate::krm::nearest;

/// Each of many unknown names may be compared with this many known ones.
pub(super) const MOST_CANDIDATES: usize = 1000;

/// ` (did you mean `x`?)`, or nothing if no name is near.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let near = nearest(name, known.into_iter().take(MOST_CANDIDATES));
    near.map(|known| format!(" (did you mean `{known}`?)")).unwrap_or_default()
}
