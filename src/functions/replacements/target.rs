//! Where a replacement's value goes.

use std::rc::Rc;

use super::config::TargetConfig;
use super::options::Options;
use super::source::{Copied, query};
use super::write::write;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::edit::{Editor, IfMissing, Query, Rejects, TypoCheck};
use crate::krm::{Matching, ResourceId, Selector};
use crate::yaml::{Tree, Value};

pub(super) struct Target {
    site: ConfigLocation,
    select: Selector,
    reject: Rejects,
    queries: Box<[Query]>,
    options: Options,
}

impl Target {
    pub fn new(tree: &Tree, site: ConfigLocation, mut config: TargetConfig) -> Result<Self> {
        let reject = Rejects::compile(tree, &config.reject, Matching::ReplacementTarget, &site)?;
        if config.field_paths.is_empty() {
            config.field_paths.push(String::new());
        } else if config.field_paths.iter().any(String::is_empty) {
            return Err(site.error("one of the `fieldPaths` is empty"));
        }
        let queries = config
            .field_paths
            .iter()
            .map(|text| query(text, &site)?.with_regex_fallback(tree).map_err(|error| error.caused_by(&site)));
        let queries = queries.collect::<Result<_>>()?;
        let select = Selector::compile(tree, &config.select, Matching::ReplacementTarget, &site)?;
        Ok(Self { select, reject, queries, options: Options::of_target(tree, config.options, &site)?, site })
    }

    pub fn write(&self, editor: &mut Editor, copied: &Copied) -> Result<()> {
        let _span = editor.enter_cause(&Rc::new(copied.cause.at(self.site.clone())));
        let ids = self.reject.select(editor, &self.select).map_err(|error| editor.blame(error))?;
        // With a prefix, a suffix or a pattern, it is enough that one resource has the text.
        let (mut first_miss, mut has_hit) = (None, false);
        let mut slips: Vec<TypoCheck> =
            self.queries.iter().filter(|_| self.options.is_optional).map(|_| TypoCheck::default()).collect();
        for &id in &ids {
            editor.with_resource(id, |editor| {
                for (position, query) in self.queries.iter().enumerate() {
                    let wants_reason = !self.options.is_optional && first_miss.is_none();
                    match self.write_at(editor, id, query, &copied.value, slips.get_mut(position), wants_reason)? {
                        Ok(()) => has_hit = true,
                        Err(Some(miss)) if !self.options.is_selective() => return Err(miss),
                        Err(miss) => first_miss = first_miss.take().or(miss),
                    }
                }
                Ok(())
            })?;
        }
        slips.into_iter().for_each(|slip| slip.warn_unless_intended(editor, self.queries.iter()));
        let lead = if ids.len() > 1 {
            format!("none of the {} selected resources has the text; in the first, ", ids.len())
        } else {
            String::new()
        };
        first_miss.filter(|_| !has_hit).map_or(Ok(()), |miss| Err(miss.prefixed(&lead)))
    }

    /// The inner error is a miss, with its reason if that is wanted.
    fn write_at(
        &self,
        editor: &mut Editor,
        id: ResourceId,
        query: &Query,
        value: &Value,
        slip: Option<&mut TypoCheck>,
        wants_reason: bool,
    ) -> Result<std::result::Result<(), Option<Diagnostic>>> {
        let (if_missing, otherwise) = match self.options.creates {
            true => (IfMissing::Create, "`optional: true` skips the resource"),
            false => (IfMissing::Skip, "`create: true` makes it, and `optional: true` skips the resource"),
        };
        let (found, mut has_hit) = (editor.find(id, query, if_missing)?, false);
        slip.map_or(Ok(()), |slip| slip.observe(editor, query, &found))?;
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
