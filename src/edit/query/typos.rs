//! `optional` forgives a missing path, and so would hide a misspelt one for ever.

use super::find::QueryResult;
use super::{Miss, MissReason, Query};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::krm::Segment;

/// Shorter keys differ by a letter on purpose, as `cpu` and `gpu` do.
const MIN_LENGTH: usize = 4;
/// Thousands of misses must not each read all of a huge mapping.
const MAX_KEYS: usize = 256;

/// What became of one optional path, over all the resources that it was tried on.
#[derive(Default)]
pub enum TypoCheck {
    #[default]
    Unseen,
    Applied,
    /// The warning, and the path that was likely meant.
    Likely(Box<(Diagnostic, Vec<Segment>)>),
}

impl TypoCheck {
    pub fn observe(&mut self, editor: &mut Editor, query: &Query, found: &QueryResult) -> Result<()> {
        if !found.fields.is_empty() {
            *self = Self::Applied;
        }
        for miss in &found.misses {
            if matches!(self, Self::Unseen)
                && let Some(key) = meant_key(editor, query, miss)?
            {
                let warning =
                    Diagnostic::new(Code::LikelyTypo, format!("the optional path {query} was found in no resource"))
                        .hint(format!("did you mean {key:?}?"));
                let mut meant = query.segments().to_vec();
                meant.splice(miss.depth..=miss.depth, [Segment::Name(key.into())]);
                *self = Self::Likely(Box::new((editor.locate(warning, &miss.field), meant)));
            }
        }
        Ok(())
    }

    /// Whoever writes both spellings, among the paths `beside` this one, means both.
    pub fn warn_unless_intended<'q>(self, editor: &mut Editor, mut beside: impl Iterator<Item = &'q Query>) {
        if let Self::Likely(likely) = self
            && !beside.any(|other| other.segments() == likely.1)
        {
            editor.warn(likely.0);
        }
    }

    /// For a path in a field selector that is there to spare resources.
    pub(in crate::edit) fn refuse_in_test(self, query: &Query) -> Result<()> {
        let Self::Likely(mut likely) = self else { return Ok(()) };
        likely.0.message = format!("no resource has {query}, so the field selector spares none by it").into();
        Err(likely.0)
    }
}

fn meant_key(editor: &mut Editor, query: &Query, miss: &Miss) -> Result<Option<String>> {
    let (MissReason::NoKey, Some(Segment::Name(typed))) = (&miss.reason, query.segments().get(miss.depth)) else {
        return Ok(None);
    };
    let mut keys = editor.tree().entries(miss.node).take(MAX_KEYS).filter_map(|(key, _)| editor.tree().text(key));
    if !keys.any(|key| is_typo(typed, &key)) {
        return Ok(None);
    }
    drop(keys);
    // `clusterIPs` is no slip for `clusterIP`.
    let schema = editor.schema_within(&miss.field)?;
    Ok((!editor.schemas().declares(schema, typed)).then(|| miss.likely_key(editor, query)).flatten())
}

/// Whether they differ in case, or by one letter that is added, dropped, changed or swapped with the next.
pub fn is_typo(typed: &str, key: &str) -> bool {
    typed.len().max(key.len()) >= MIN_LENGTH && is_one_edit_apart(typed, key)
}

/// As [`is_typo`], for the names of resources, which are often as short as `web`.
pub fn is_typo_in_name(typed: &str, name: &str) -> bool {
    typed.len().min(name.len()) > 2 && is_one_edit_apart(typed, name)
}

fn is_one_edit_apart(typed: &str, key: &str) -> bool {
    if typed.len().abs_diff(key.len()) > 1 {
        return false;
    }
    let (a, b) = (typed.as_bytes(), key.as_bytes());
    let same = |(a, b): &(&u8, &u8)| a.eq_ignore_ascii_case(b);
    let start = a.iter().zip(b).take_while(same).count();
    let end = a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(same).count();
    let is_near = match (&a[start..a.len() - end], &b[start..b.len() - end]) {
        ([] | [_], [] | [_]) => true,
        ([a, b], [c, d]) => a.eq_ignore_ascii_case(d) && b.eq_ignore_ascii_case(c),
        _ => false,
    };
    is_near && counters(typed).eq(counters(key))
}

/// What tells the keys of a series apart: the digits in `node1`, and the lone letter in `zone-a`.
fn counters(key: &str) -> impl Iterator<Item = &str> {
    let letters = key.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() == 1);
    key.matches(char::is_numeric).chain(letters)
}

#[cfg(test)]
mod tests {
    use super::is_typo;

    #[test]
    fn a_slip_is_one_letter_but_no_counter() {
        for typed in ["replicsa", "replica", "repplicas", "replikas", "Replicas"] {
            assert!(is_typo(typed, "replicas"), "{typed}");
        }
        for (typed, key) in [("cpu", "gpu"), ("node1", "node2"), ("zone-a", "zone-b"), ("host", "port"), ("é", "éé")]
        {
            assert!(!is_typo(typed, key), "{typed}");
        }
    }
}
