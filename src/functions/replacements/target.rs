//! Finds the fields that a replacement writes to.

use std::rc::Rc;

use super::config::TargetConfig;
use super::options::FieldOptions;
use super::source::{CopiedValue, query};
use super::write::write;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::edit::{Editor, Exclusion, IfMissing, Query, Rejects, TypoCheck};
use crate::krm::{Matching, ResourceId, Selector};
use crate::yaml::{Tree, Value};

/// One entry of a replacement's `targets`.
pub(super) struct ReplacementTarget {
    location: ConfigLocation,
    select: Selector,
    reject: Rejects,
    queries: Box<[Query]>,
    options: FieldOptions,
}

impl ReplacementTarget {
    pub fn new(tree: &Tree, location: ConfigLocation, mut config: TargetConfig) -> Result<Self> {
        let reject = Rejects::compile(tree, &config.reject, Matching::ReplacementTarget, &location)?;
        if config.field_paths.is_empty() {
            config.field_paths.push(String::new());
        } else if config.field_paths.iter().any(String::is_empty) {
            return Err(location.error("one of the `fieldPaths` is empty"));
        }
        let queries = config
            .field_paths
            .iter()
            .map(|text| query(text, &location)?.with_regex_fallback(tree).map_err(|error| error.caused_by(&location)));
        let queries = queries.collect::<Result<_>>()?;
        let select = Selector::compile(tree, &config.select, Matching::ReplacementTarget, &location)?;
        Ok(Self {
            select,
            reject,
            queries,
            options: FieldOptions::of_target(tree, config.options, &location)?,
            location,
        })
    }

    /// Writes the value to each of the paths in each selected resource.
    pub fn write(&self, editor: &mut Editor, copied: &CopiedValue) -> Result<()> {
        let _span =
            editor.enter_cause(&Rc::new(copied.cause.at(self.location.clone()).with_exclusion(Exclusion::Reject)));
        let ids = self.reject.select(editor, &self.select).map_err(|error| editor.blame(error))?;
        // With a prefix, a suffix or a pattern, it is enough that one resource has the text.
        let mut first_miss = None;
        let mut has_hit = false;
        let mut typo_checks: Vec<TypoCheck> =
            self.queries.iter().filter(|_| self.options.is_optional).map(|_| TypoCheck::default()).collect();
        for &id in &ids {
            editor.with_resource(id, |editor| {
                for (position, query) in self.queries.iter().enumerate() {
                    let wants_reason = !self.options.is_optional && first_miss.is_none();
                    match self.write_at(
                        editor,
                        id,
                        query,
                        &copied.value,
                        typo_checks.get_mut(position),
                        wants_reason,
                    )? {
                        Ok(()) => has_hit = true,
                        Err(Some(miss)) if !self.options.is_selective() => return Err(miss),
                        Err(miss) => first_miss = first_miss.take().or(miss),
                    }
                }
                Ok(())
            })?;
        }
        for typo_check in typo_checks {
            typo_check.warn_unless_intended(editor, self.queries.iter());
        }
        let lead = if ids.len() > 1 {
            format!("none of the {} selected resources has the text; in the first, ", ids.len())
        } else {
            String::new()
        };
        first_miss.filter(|_| !has_hit).map_or(Ok(()), |miss| Err(miss.prefixed(&lead)))
    }

    /// Writes the value at one path of one resource. The inner error is a miss, which is explained only if
    /// `wants_reason`.
    fn write_at(
        &self,
        editor: &mut Editor,
        id: ResourceId,
        query: &Query,
        value: &Value,
        typo_check: Option<&mut TypoCheck>,
        wants_reason: bool,
    ) -> Result<std::result::Result<(), Option<Diagnostic>>> {
        let (if_missing, otherwise) = if self.options.creates {
            (IfMissing::Create, "`optional: true` skips the resource")
        } else {
            (IfMissing::Skip, "`create: true` makes it, and `optional: true` skips the resource")
        };
        let found = editor.find(id, query, if_missing)?;
        let mut has_hit = false;
        if let Some(typo_check) = typo_check {
            typo_check.observe(editor, query, &found)?;
        }
        for field in &found.fields {
            has_hit |= write(editor, field, value, &self.options).map_err(|error| editor.locate(error, field))?;
        }
        let reason = || match found.fields.first() {
            None => found.explain(editor, query, otherwise),
            Some(field) => {
                let hint = "`create: true` appends it to a list, and `optional: true` skips the resource";
                editor.locate(
                    Diagnostic::new(
                        Code::MissingField,
                        format!("{query} has no text with {}", self.options.describe()),
                    )
                    .hint(hint),
                    field,
                )
            }
        };
        Ok(if has_hit { Ok(()) } else { Err(wants_reason.then(reason)) })
    }
}
