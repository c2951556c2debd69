//! The hint that goes in the middle of a message about a name.

use super::nearest;

/// Each of many unknown names may be compared with this many known ones.
pub const MOST_CANDIDATES: usize = 1000;

/// ` (did you mean `x`?)`, or nothing if no name is near.
pub fn inline_suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let near = nearest(name, known.into_iter().take(MOST_CANDIDATES));
    near.map(|known| format!(" (did you mean `{known}`?)")).unwrap_or_default()
}
