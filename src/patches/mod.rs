//! `apply-patches`: JSON patches and strategic merge patches.

mod cluster_class;
mod compile;
mod config;
mod editor;
mod json;
mod merge;

use std::collections::btree_map::{BTreeMap, Entry};

use smallvec::{SmallVec, smallvec};

use crate::krm::{Config, Diagnostic, Function, Package, Report, ResourceId, Result, Selector, Site};
use crate::schema::{SchemaSources, Schemas};
use crate::yaml::Path;
use cluster_class::Roles;
pub use config::{ApplyPatchesConfig, PatchTransformerConfig};
use editor::Editor;

/// A result names this many of the patches that changed a resource.
const NAMED: usize = 8;

pub struct ApplyPatches {
    patches: Vec<Patch>,
    schemas: SchemaSources,
    /// What reading the config found to say.
    warnings: Vec<Diagnostic>,
}

struct Patch {
    site: Site,
    target: Target,
    body: Body,
}

enum Target {
    Selected(Box<Selector>, Option<Roles>),
    /// By the merge patch's own kind and name.
    Named(crate::krm::Identity),
}

enum Body {
    Json(Box<[json::Operation]>),
    Merge(merge::MergePatch),
}

/// What became of one resource.
struct Outcome {
    patches: SmallVec<[usize; 2]>,
    /// The field that holds all the changes.
    field: Path,
}

impl Function for ApplyPatches {
    fn from_config(config: Option<&Config>, package: &mut Package) -> Result<Self> {
        compile::compile(Config::require(config, &["ApplyPatches", "PatchTransformer"])?, package)
    }

    fn apply(&self, package: &mut Package, report: &mut Report) -> Result<()> {
        self.warnings.iter().for_each(|warning| report.warn(warning.clone()));
        let mut schemas = self.schemas.open(package);
        let mut outcomes: BTreeMap<ResourceId, Outcome> = BTreeMap::new();
        for (index, patch) in self.patches.iter().enumerate() {
            for id in patch.select(package, report).map_err(|error| error.caused_by(&patch.site))? {
                report.trace(|| format!("{} selects {}", patch.site, package.identity(id)));
                let Some(field) = patch.apply(package, id, &mut schemas, report)? else { continue };
                match outcomes.entry(id) {
                    Entry::Vacant(place) => drop(place.insert(Outcome { patches: smallvec![index], field })),
                    Entry::Occupied(mut outcome) => {
                        outcome.get_mut().patches.push(index);
                        editor::narrow(&mut outcome.get_mut().field, &field);
                    }
                }
            }
        }
        for (id, outcome) in outcomes {
            let verb = if package.resource(id).is_removed { "deleted by " } else { "patched by " };
            report.change(package, id, &outcome.field, self.message(verb, &outcome.patches).into());
        }
        Ok(())
    }
}

impl ApplyPatches {
    fn message(&self, verb: &str, patches: &[usize]) -> String {
        let mut message = String::with_capacity(64);
        for (position, &index) in patches.iter().take(NAMED).enumerate() {
            message.extend([if position > 0 { ", " } else { verb }, self.patches[index].site.short()]);
        }
        if patches.len() > NAMED {
            message += &format!(" and {} more", patches.len() - NAMED);
        }
        message
    }
}

impl Patch {
    fn select(&self, package: &Package, report: &mut Report) -> Result<Vec<ResourceId>> {
        let (selector, roles) = match &self.target {
            Target::Named(identity) => return Ok(vec![merge::find_named(package, identity)?]),
            Target::Selected(selector, roles) => (selector, roles),
        };
        let mut ids = package.select(selector);
        if ids.is_empty() {
            report.warn(selector.explain_miss(package, "the target").caused_by(&self.site));
        } else if let Some(Err(warning)) = roles.as_ref().map(|roles| roles.narrow(package, &mut ids)) {
            report.warn(warning.caused_by(&self.site));
        }
        Ok(ids)
    }

    /// Gives the field that holds all its changes, if it made any.
    fn apply(
        &self,
        package: &mut Package,
        id: ResourceId,
        schemas: &mut Schemas,
        report: &mut Report,
    ) -> Result<Option<Path>> {
        package.tree.read_ahead(package.root(id));
        let before = package.identity(id).clone();
        let mut editor = Editor::new(package, id, schemas, report, &self.site);
        match &self.body {
            Body::Json(operations) => operations.iter().try_for_each(|operation| operation.apply(&mut editor))?,
            Body::Merge(patch) => patch.apply(&mut editor)?,
        }
        let changed = editor.changed;
        if changed.is_some() {
            package.note_patch(id, before);
        }
        Ok(changed)
    }
}
