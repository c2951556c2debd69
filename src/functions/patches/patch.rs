//! Patches that are ready to run, and the resources that each is for.

use std::rc::Rc;

use super::cluster_class::Roles;
use super::json::Operation;
use super::merge::{MergePatch, Merging, find_named};
use crate::diagnostic::{Diagnostic, Result};
use crate::edit::{Cause, Editor, Function, Rejects};
use crate::krm::{Identity, ResourceId, Selector};

pub struct ApplyPatches {
    pub(super) patches: Vec<Patch>,
    /// What reading the config found to say.
    pub(super) warnings: Vec<Diagnostic>,
}

pub(super) struct Patch {
    pub cause: Rc<Cause>,
    pub target: Target,
    pub body: Body,
}

pub(super) enum Target {
    Selected(Box<Selector>, Rejects, Option<Roles>),
    /// By the merge patch's own kind and name.
    Named(Identity),
}

pub(super) enum Body {
    Json(Box<[Operation]>),
    Merge(MergePatch),
}

impl Function for ApplyPatches {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        self.warnings.iter().for_each(|warning| editor.warn(warning.clone()));
        for patch in &self.patches {
            let (_span, mut merging) = (editor.enter_cause(&patch.cause), Merging::default());
            for id in patch.select(editor).map_err(|error| editor.blame(error))? {
                editor.with_resource(id, |editor| match &patch.body {
                    Body::Json(operations) => operations.iter().try_for_each(|operation| operation.apply(editor, id)),
                    Body::Merge(patch) => patch.apply(editor, &mut merging, id),
                })?;
            }
            if let Body::Json(operations) = &patch.body {
                Operation::report_typos(operations, editor);
            }
        }
        Ok(())
    }
}

impl Patch {
    fn select(&self, editor: &mut Editor) -> Result<Vec<ResourceId>> {
        let (selector, rejects, roles) = match &self.target {
            Target::Named(identity) => return Ok(vec![find_named(editor, identity)?]),
            Target::Selected(selector, rejects, roles) => (selector, rejects, roles),
        };
        let mut ids = rejects.select(editor, selector)?;
        if let Some(roles) = roles.as_ref().filter(|_| !ids.is_empty()) {
            roles.narrow(editor, &mut ids)?;
        }
        Ok(ids)
    }
}
