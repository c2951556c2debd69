//! Notices a misspelt path where a miss is no error: under `optional`, and in a field selector.

use super::find::QueryResult;
use super::{Miss, MissReason, Query};
use crate::diagnostic::{Code, Diagnostic, Result, is_typo};
use crate::edit::Editor;
use crate::krm::Segment;

/// The most keys of one mapping that a missing key is compared with.
const MAX_KEYS: usize = 256;

/// What one path has found so far, over all the resources that it was tried on.
#[derive(Default)]
pub enum TypoCheck {
    /// The path has found neither a field nor a similar key.
    #[default]
    Undecided,
    /// The path has found a field, so it is spelt right.
    Matched,
    /// The path has found only a similar key.
    Suspected(Box<Suspicion>),
}

pub struct Suspicion {
    /// A warning that is located at the similar key's mapping, and has no hint yet.
    warning: Diagnostic,
    similar_key: String,
    corrected_path: Vec<Segment>,
}

impl TypoCheck {
    /// Takes into account what the path has found in one more resource.
    pub fn observe(&mut self, editor: &mut Editor, query: &Query, found: &QueryResult) -> Result<()> {
        if !found.fields.is_empty() {
            *self = Self::Matched;
        }
        for miss in &found.misses {
            if matches!(self, Self::Undecided)
                && let Some(similar_key) = similar_key(editor, query, miss)?
            {
                let message = format!("the optional path {query} was found in no resource");
                let warning = editor.locate(Diagnostic::new(Code::LikelyTypo, message), &miss.field);
                let mut corrected_path = query.segments().to_vec();
                corrected_path.splice(miss.depth..=miss.depth, [Segment::Name(similar_key.as_str().into())]);
                *self = Self::Suspected(Box::new(Suspicion { warning, similar_key, corrected_path }));
            }
        }
        Ok(())
    }

    /// Warns of a suspected typo, unless the corrected path is among `other_paths`: then both spellings are meant.
    pub fn warn_unless_intended<'q>(self, editor: &mut Editor, mut other_paths: impl Iterator<Item = &'q Query>) {
        if let Self::Suspected(suspicion) = self
            && !other_paths.any(|other| other.segments() == suspicion.corrected_path)
        {
            editor.warn(suspicion.warning.hint(format!("did you mean {:?}?", suspicion.similar_key)));
        }
    }

    /// Fails on a suspected typo in a field selector that is there to keep resources from an edit.
    pub(in crate::edit) fn ensure_none_in_exclusion(self, query: &Query) -> Result<()> {
        let Self::Suspected(suspicion) = self else { return Ok(()) };
        let Suspicion { warning: mut error, similar_key, .. } = *suspicion;
        error.message = format!("no resource has {query}, so the field selector spares none by it").into();
        Err(error.hint(format!("did you mean {similar_key:?}? If not, write ^{query}$")))
    }
}

/// Returns the key that is present, if the missing key is one letter from it.
fn similar_key(editor: &mut Editor, query: &Query, miss: &Miss) -> Result<Option<String>> {
    let (MissReason::NoKey, Some(Segment::Name(typed))) = (&miss.reason, query.segments().get(miss.depth)) else {
        return Ok(None);
    };
    let is_similar = |key| editor.tree().text(key).is_some_and(|key| is_typo(typed, &key));
    if !editor.tree().entries(miss.node).take(MAX_KEYS).any(|(key, _)| is_similar(key)) {
        return Ok(None);
    }
    // A key that the schema declares is no typo, as with `clusterIPs` beside `clusterIP`.
    let schema = editor.schema_within(&miss.field)?;
    if editor.schemas().declares(schema, typed) {
        return Ok(None);
    }
    Ok(miss.likely_key(editor, query))
}
