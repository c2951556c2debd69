//! Applies a selector to the resources: its field tests, its typo checks, and the resources' roles.

use super::{Editor, IfMissing, Query, TypoCheck};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::{FieldTest, GROUP, Purpose, Resource, ResourceId, Role, Selector, Typo};
use crate::yaml::Scalar;

const FLUX_GROUP: &str = "kustomize.toolkit.fluxcd.io";

impl Editor {
    /// Returns, in order, the resources that match the selector now and whose roles let it edit them.
    pub fn select(&mut self, selector: &Selector) -> Result<Vec<ResourceId>> {
        let ids = self.select_ignoring_roles(selector)?;
        self.keep_editable(selector, ids)
    }

    /// Returns the resources to read from. Patch files and kustomizations count only if nothing else matches.
    pub fn select_to_read(&mut self, selector: &Selector) -> Result<Vec<ResourceId>> {
        let ids = self.select_ignoring_roles(selector)?;
        let (editable, mut others): (Vec<_>, Vec<_>) =
            ids.into_iter().partition(|&id| selector.may_edit(self.resources().resource(id)));
        others.retain(|&id| matches!(self.resources().resource(id).role(), Role::Fragment | Role::Kustomize));
        Ok(if editable.is_empty() { others } else { editable })
    }

    /// Returns the matching resources, including patch files, kustomizations and documents with no kind.
    ///
    /// A Kptfile, a `List` or a running config still matches only if the selector names its kind.
    pub fn select_ignoring_roles(&mut self, selector: &Selector) -> Result<Vec<ResourceId>> {
        self.workspace.refresh_lists()?;
        // Schema files say which kinds have a namespace. A broken one fails the first edit that needs it.
        if let Err(error) = self.workspace.schemas.load_sources(&mut self.workspace.resources)
            && error.code == Code::WorkLimit
        {
            return Err(error);
        }
        self.workspace.resources.resolve_roles();
        selector.validate(self.resources())?;
        let mut ids = self.resources().select(selector)?;
        // A path into a selected `List` must not count the items that have been deleted.
        if ids.iter().any(|&id| self.resources().resource(id).is_list) {
            self.workspace.resources.sweep()?;
            self.version += 1;
        }
        self.ensure_no_typo(selector, &ids, Purpose::Select)?;
        for test in selector.field_tests() {
            let query = Query::from(test.path.clone());
            for id in std::mem::take(&mut ids) {
                if self.passes(id, &query, test)? {
                    ids.push(id);
                }
            }
        }
        let is_encrypted_and_named = |id: &ResourceId| {
            let resource = self.resources().resource(*id);
            resource.sops_mode.is_some() && selector.names(resource)
        };
        self.encrypted_selected_by_name = ids.iter().copied().filter(is_encrypted_and_named).collect();
        Ok(ids)
    }

    /// Drops the resources whose roles keep this selector from editing them, and counts them as skipped.
    pub(super) fn keep_editable(&mut self, selector: &Selector, mut ids: Vec<ResourceId>) -> Result<Vec<ResourceId>> {
        let resources = &self.workspace.resources;
        self.skipped.extend(ids.extract_if(.., |id| !selector.may_edit(resources.resource(*id))));
        let has = |is_wanted: fn(&Resource) -> bool| ids.iter().any(|&id| is_wanted(resources.resource(id)));
        if selector.names_only_kind("Kustomization")
            && has(Resource::is_kustomization)
            && has(|resource| resource.identity.group() == FLUX_GROUP)
        {
            let message = format!("({selector}) selects both kustomize's own files and Flux's Kustomizations");
            return Err(Diagnostic::new(Code::AmbiguousResource, message)
                .hint(format!("add the group: {FLUX_GROUP} for Flux, or {GROUP} for kustomize")));
        }
        Ok(ids)
    }

    /// Fails if a test that is there to spare some of `ids` matches nothing because of a typo.
    pub(super) fn ensure_no_typo(&mut self, selector: &Selector, ids: &[ResourceId], purpose: Purpose) -> Result<()> {
        if let Some(Typo { typed, corrected }) = selector.find_typo(self.resources(), ids, purpose)? {
            let message = format!("no resource has {typed:?}, so ({selector}) spares none by it");
            return Err(Diagnostic::new(Code::LikelyTypo, message)
                .hint(format!("did you mean {corrected:?}? If not, drop that part, or write ^{typed}$")));
        }
        let spares = |test: &&FieldTest| test.is_negated == (purpose == Purpose::Select);
        for test in selector.field_tests().iter().filter(spares).filter(|test| !test.is_anchored) {
            let query = Query::from(test.path.clone());
            let mut check = TypoCheck::default();
            for &id in ids {
                let found = self.search(id, &query, IfMissing::Skip)?;
                check.observe(self, &query, &found)?;
            }
            check.ensure_none_in_exclusion(&query)?;
        }
        Ok(())
    }

    /// Returns whether the resource passes the selector's `fieldSelector`.
    pub fn has_fields(&mut self, id: ResourceId, selector: &Selector) -> Result<bool> {
        for test in selector.field_tests() {
            if !self.passes(id, &test.path.clone().into(), test)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Applies one field test, whose path is `query`.
    fn passes(&mut self, id: ResourceId, query: &Query, test: &FieldTest) -> Result<bool> {
        let found = self.search(id, query, IfMissing::Skip)?;
        let tree = self.tree();
        let has_value = |node, wanted: &str| {
            tree.scalar(node).is_some_and(|scalar| scalar.text == wanted || scalar == Scalar::plain(wanted))
        };
        let mut nodes = found.fields.iter().filter_map(|field| self.node(field)).filter(|&node| !tree.is_null(node));
        let is_present = nodes.any(|node| test.value.as_ref().is_none_or(|wanted| has_value(node, wanted)));
        Ok(is_present != test.is_negated)
    }

    /// Returns the resources that matched a selector, but were not edited because of their role or their encryption.
    pub fn skipped(&self) -> impl Iterator<Item = ResourceId> {
        self.skipped.iter().copied()
    }

    /// Stops counting a document as skipped, since the edit would not have changed it.
    pub fn forget_skipped(&mut self, id: ResourceId) {
        self.skipped.remove(&id);
    }
}
