//! Where a replacement's value goes.

use std::rc::Rc;

use super::config::TargetConfig;
use super::options::Options;
use super::source::{Copied, query};
use super::write::write;
use crate::edit::{Editor, IfMissing, Query};
use crate::krm::{Diagnostic, Matching, ResourceId, Result, Selector, Site};
use crate::yaml::Value;

pub(super) struct Target {
    site: Site,
    select: Selector,
    reject: Vec<(Site, Selector)>,
    queries: Box<[Query]>,
    options: Options,
}

impl Target {
    pub fn new(site: Site, mut config: TargetConfig) -> Result<Self> {
        let reject = config.reject.iter().enumerate().map(|(index, entry)| {
            let site = site.part(format_args!("reject[{index}]"), entry.node);
            Selector::compile(&entry.value, Matching::ReplacementTarget, &site).map(|selector| (site, selector))
        });
        let reject = reject.collect::<Result<_>>()?;
        if config.field_paths.is_empty() {
            config.field_paths.push(String::new());
        } else if config.field_paths.iter().any(String::is_empty) {
            return Err(site.error("one of the `fieldPaths` is empty"));
        }
        let queries = config.field_paths.iter().map(|text| query(text, &site).map(Query::taking_alike));
        let queries = queries.collect::<Result<_>>()?;
        let select = Selector::compile(&config.select, Matching::ReplacementTarget, &site)?;
        Ok(Self { select, reject, queries, options: Options::new(config.options, &site)?, site })
    }

    pub fn write(&self, editor: &mut Editor, copied: &Copied) -> Result<()> {
        let _span = editor.begin(&Rc::new(copied.cause.at(self.site.clone())));
        self.options.warn_of_slips(editor);
        let ids = self.selected(editor)?;
        // With a prefix, a suffix or a pattern, it is enough that one resource has the text.
        let (mut first_miss, mut has_hit) = (None, false);
        for &id in &ids {
            let _span = editor.visit(id);
            for query in &self.queries {
                let wants_reason = !self.options.is_optional && first_miss.is_none();
                match self.write_at(editor, id, query, &copied.value, wants_reason)? {
                    Ok(()) => has_hit = true,
                    Err(Some(miss)) if !self.options.is_selective() => return Err(miss),
                    Err(miss) => first_miss = first_miss.or(miss),
                }
            }
        }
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
        wants_reason: bool,
    ) -> Result<std::result::Result<(), Option<Diagnostic>>> {
        let (if_missing, otherwise) = match self.options.creates {
            true => (IfMissing::Create, "`optional: true` skips the resource"),
            false => (IfMissing::Skip, "`create: true` makes it, and `optional: true` skips the resource"),
        };
        let (found, mut has_hit) = (editor.find(id, query, if_missing)?, false);
        for field in &found.fields {
            has_hit |= write(editor, field, value, &self.options).map_err(|error| editor.locate(error, field))?;
        }
        let reason = || match found.fields.first() {
            None => found.explain(editor, query, otherwise),
            Some(field) => {
                let hint = "`create: true` appends it to a list, and `optional: true` skips the resource";
                editor.locate(
                    Diagnostic::new(format!("{query} has no text with {}", self.options.describe())).hint(hint),
                    field,
                )
            }
        };
        Ok(if has_hit { Ok(()) } else { Err(wants_reason.then(reason)) })
    }

    fn selected(&self, editor: &mut Editor) -> Result<Vec<ResourceId>> {
        let mut ids = editor.select(&self.select)?;
        if ids.is_empty() {
            editor.warn(self.select.explain_miss(editor.package(), "the target"));
            return Ok(ids);
        }
        ids.retain(|&id| {
            let (package, mut half_matched) = (editor.package(), None);
            for (site, selector) in &self.reject {
                match (selector.matches_identity(package, id), selector.matches_metadata(package, id)) {
                    (Some(true), Some(true) | None) | (None, Some(true)) => return false,
                    (Some(true), _) | (_, Some(true)) => half_matched = Some(site),
                    _ => {}
                }
            }
            if let Some(site) = half_matched {
                let warning = site.error("this resource is not rejected, since only some of the entry's fields hold; kustomize would have rejected it");
                editor.warn(warning.hint("to reject by either, give the labels or annotations an entry of their own").about(package, id));
            }
            true
        });
        if ids.is_empty() {
            editor.warn(
                self.site.error(format!("the target ({}) selects no resource that `reject` lets through", self.select)),
            );
        }
        Ok(ids)
    }
}
