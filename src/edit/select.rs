//! The resources that a selector reaches, and those that their roles keep from it.

use super::query::is_typo_in_name;
use super::{Editor, IfMissing, Query, TypoCheck};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::{FieldTest, GROUP, ResourceId, Role, Selector};
use crate::yaml::Scalar;

const FLUX_GROUP: &str = "kustomize.toolkit.fluxcd.io";

impl Editor {
    /// The resources to edit, in order, as all edits so far have left them.
    pub fn select(&mut self, selector: &Selector) -> Result<Vec<ResourceId>> {
        let ids = self.select_ignoring_roles(selector)?;
        self.offered(selector, ids)
    }

    /// Those of `ids` whose roles let an edit by this selector reach them.
    pub(super) fn offered(&mut self, selector: &Selector, mut ids: Vec<ResourceId>) -> Result<Vec<ResourceId>> {
        let resources = &self.workspace.resources;
        ids.retain(|&id| {
            let may_edit = selector.may_edit(resources.resource(id));
            self.skipped.extend((!may_edit).then_some(id));
            may_edit
        });
        let has = |wanted: &dyn Fn(&crate::krm::Resource) -> bool| ids.iter().any(|&id| wanted(resources.resource(id)));
        if selector.names_only_kind("Kustomization")
            && has(&|it| it.is_kustomization())
            && has(&|it| it.identity.group() == FLUX_GROUP)
        {
            let message = format!("({selector}) selects both kustomize's own files and Flux's Kustomizations");
            return Err(Diagnostic::new(Code::AmbiguousResource, message)
                .hint(format!("add the group: {FLUX_GROUP} for Flux, or {GROUP} for kustomize")));
        }
        Ok(ids)
    }

    /// The resources to read from. What an edit would pass over counts only if there is nothing else.
    pub fn select_to_read(&mut self, selector: &Selector) -> Result<Vec<ResourceId>> {
        let all = self.select_ignoring_roles(selector)?;
        let resources = |wanted: &dyn Fn(&crate::krm::Resource) -> bool| -> Vec<_> {
            all.iter().copied().filter(|&id| wanted(self.resources().resource(id))).collect()
        };
        let offered = resources(&|resource| selector.may_edit(resource));
        Ok(if offered.is_empty() {
            resources(&|resource| matches!(resource.role(), Role::Fragment | Role::Kustomize))
        } else {
            offered
        })
    }

    /// Of any role, but for Kptfiles, configs and their files.
    pub fn select_ignoring_roles(&mut self, selector: &Selector) -> Result<Vec<ResourceId>> {
        self.workspace.refresh_lists()?;
        // Schema files say which kinds have a namespace. A broken one fails the first edit that needs it.
        let _ = self.workspace.schemas.load_sources(&mut self.workspace.resources);
        self.workspace.resources.resolve_roles();
        selector.validate(&self.workspace.resources)?;
        let mut ids = self.workspace.resources.select(selector)?;
        if ids.iter().any(|&id| self.resources().resource(id).is_list) {
            self.workspace.resources.sweep()?;
            self.version += 1;
        }
        self.ensure_no_typo(selector, &ids, false)?;
        for test in selector.field_tests() {
            let query = Query::from(test.path.clone());
            let passed = ids.into_iter().map(|id| Ok(self.passes(id, &query, test)?.then_some(id)));
            ids = passed.filter_map(Result::transpose).collect::<Result<_>>()?;
        }
        let is_named = |id: &&ResourceId| {
            self.resources().resource(**id).sops_mode.is_some() && selector.names(self.resources().resource(**id))
        };
        self.encrypted_selected_by_name = ids.iter().filter(is_named).copied().collect();
        Ok(ids)
    }

    /// A typo in a `reject` entry, or in a negated test of any other selector, reaches what it was to spare.
    pub(super) fn ensure_no_typo(&mut self, selector: &Selector, ids: &[ResourceId], rejects: bool) -> Result<()> {
        if let Some((typed, meant)) = selector.find_typo(&self.workspace.resources, rejects, is_typo_in_name)? {
            return Err(Diagnostic::new(
                Code::LikelyTypo,
                format!("no resource has {typed:?}, so ({selector}) spares none by it"),
            )
            .hint(format!("did you mean {meant:?}? If not, drop that part, or write a name as ^{typed}$")));
        }
        for test in selector.field_tests().iter().filter(|test| test.is_negated != rejects) {
            let (query, mut slip) = (Query::from(test.path.clone()), TypoCheck::default());
            for &id in ids {
                let found = self.find(id, &query, IfMissing::Skip)?;
                slip.observe(self, &query, &found)?;
            }
            slip.refuse_in_test(&query)?;
        }
        Ok(())
    }

    /// Whether the resource passes the selector's `fieldSelector`.
    pub fn has_fields(&mut self, id: ResourceId, selector: &Selector) -> Result<bool> {
        selector
            .field_tests()
            .iter()
            .try_fold(true, |so_far, test| Ok(so_far && self.passes(id, &test.path.clone().into(), test)?))
    }

    fn passes(&mut self, id: ResourceId, query: &Query, test: &FieldTest) -> Result<bool> {
        let (found, tree) = (self.find(id, query, IfMissing::Skip)?, self.tree());
        let mut nodes = found.fields.iter().filter_map(|field| self.node(field)).filter(|&node| !tree.is_null(node));
        let is_there = nodes.any(|node| {
            let is_equal =
                |wanted: &String| tree.scalar(node).is_some_and(|it| it.text == *wanted || it == Scalar::plain(wanted));
            test.value.as_ref().is_none_or(is_equal)
        });
        Ok(is_there != test.is_negated)
    }

    /// Returns the resources that matched a selector, but were not edited because of their role or their encryption.
    pub fn skipped(&self) -> impl Iterator<Item = ResourceId> {
        self.skipped.iter().copied()
    }
}
