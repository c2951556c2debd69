//! Refuses every edit after which something that SOPS has encrypted would no longer decrypt.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Destination, Editor, Exclusion, Field};
use crate::krm::{ResourceId, SopsMode};
use crate::yaml::{NodeId, Step, Value};

impl Editor {
    /// Turns any error about a wholly encrypted resource into the refusal to edit it, since ciphertext is the likely cause.
    pub(in crate::edit) fn blame_encryption(&mut self, id: ResourceId, error: Diagnostic) -> Diagnostic {
        if self.resources().resource(id).sops_mode != Some(SopsMode::Whole) || error.code == Code::WorkLimit {
            return error;
        }
        let mut refusal = self.sops_refusal(id);
        refusal.field.clone_from(&error.field);
        self.locate(refusal, &Field::root(id))
    }

    /// Returns whether to write `new` in the place of `old`.
    ///
    /// An edit that would break the encryption is an error. The exception is an edit to the labels or annotations of
    /// many resources, which skips an encrypted one with a warning.
    pub(in crate::edit) fn allows_edit(&mut self, field: &Field, old: Option<NodeId>, new: &[Value]) -> Result<bool> {
        let tree = self.tree();
        if let (Some(old), [new]) = (old, new)
            && new.text().is_some_and(|new| tree.text(old).is_some_and(|old| SopsMode::is_broken_in_text(&old, new)))
        {
            return Err(self.locate(self.sops_refusal(field.resource), field));
        }
        let own = self.resources().resource(field.resource).sops_mode.map(|sops_mode| (sops_mode, &field.path[..]));
        let Some((sops_mode, path)) = own.or_else(|| self.sops_mode_in_string(field)) else { return Ok(true) };
        if matches!((old, new), (Some(old), [new]) if tree.has_value(old, new)) {
            return Ok(false);
        }
        let old = old.map(|old| tree.bare_value(old)).transpose()?;
        if sops_mode.allows_edit(tree, path, old.as_ref(), new)? {
            return Ok(true);
        }
        let refusal = self.sops_refusal(field.resource);
        if !self.may_skip_encrypted(field) {
            return Err(self.locate(refusal, field));
        }
        self.skipped.insert(field.resource);
        if self.encrypted_warned_of.insert(field.resource) {
            self.warn_at(refusal.prefixed("its labels and annotations stay as they are: "), field);
        }
        Ok(false)
    }

    /// Returns whether a write to the field may be skipped. That needs a document in which nothing at all can be
    /// written, so that no edit is half applied.
    fn may_skip_encrypted(&self, field: &Field) -> bool {
        let resource = self.resources().resource(field.resource);
        let is_label = matches!(&field.path[..], [Step::Key(top), Step::Key(key), ..]
            if top == "metadata" && (key == "labels" || key == "annotations"));
        is_label
            && resource.sops_mode == Some(SopsMode::Whole)
            && !resource.is_named
            && !self.encrypted_selected_by_name.contains(&field.resource)
    }

    /// Finds an encrypted document in a string on the field's path. Returns its mode, and the rest of the path within
    /// it.
    pub(in crate::edit) fn sops_mode_in_string<'f>(&self, field: &'f Field) -> Option<(SopsMode, &'f [Step])> {
        let first = field.path.iter().position(|step| matches!(step, Step::Inside))?;
        let tree = self.tree();
        let root = self.resources().root(field.resource);
        // Several documents in a string are a list of them.
        let starts = (first + 1..=field.path.len())
            .filter(|&at| matches!(field.path[..at], [.., Step::Inside] | [.., Step::Inside, Step::Index(_)]));
        starts
            .filter_map(|at| Some((SopsMode::of(tree, tree.find(root, &field.path[..at])?)?, &field.path[at..])))
            .next()
    }

    /// Fails if the resource is encrypted and shares its MAC, which covers all the documents of its file.
    pub(in crate::edit) fn ensure_deletable(&self, id: ResourceId) -> Result<()> {
        let resources = self.resources();
        let tree = self.tree();
        let mac = |id| tree.get_dotted(resources.root(id), "sops.mac").and_then(|mac| tree.text(mac));
        let is_shared =
            || mac(id).is_none() || resources.ids_ignoring_scope().any(|other| other != id && mac(other) == mac(id));
        if resources.resource(id).sops_mode.is_some() && is_shared() {
            return Err(self.locate(self.sops_refusal(id), &Field::root(id)));
        }
        Ok(())
    }

    fn sops_refusal(&self, id: ResourceId) -> Diagnostic {
        let what = match self.resources().resource(id).sops_mode {
            Some(SopsMode::Whole) => "this document is",
            Some(SopsMode::Values(_)) => "this field is, or would have to be,",
            None => "the text in this string is",
        };
        let message = format!("{what} encrypted with SOPS, and would no longer decrypt after an edit");
        let alternative = match &self.ways_to_exclude(id)[..] {
            [] => "decrypt it first".into(),
            ways => format!("leave it out with {}", ways.join(" or ")),
        };
        Diagnostic::new(Code::Encrypted, message)
            .hint(format!("change it with `sops edit` or `sops set`, or {alternative}"))
    }

    /// Returns the spellings that keep this resource from the current cause, in this command and on this input.
    fn ways_to_exclude(&self, id: ResourceId) -> Vec<String> {
        let resource = self.resources().resource(id);
        // Encrypted text in a string, or an item of an encrypted `List`, has no `sops` key to be selected by.
        let has_sops_key = self.tree().get(resource.root, "sops").is_some();
        let name = Some(&resource.identity.name).filter(|name| !name.is_empty());
        let by_selector = match self.cause.exclusion {
            Exclusion::FileOnly => None,
            Exclusion::Reject if has_sops_key => Some("`reject: [{fieldSelector: sops}]`".into()),
            Exclusion::Reject => {
                name.map(|name| format!("`reject: [{{fieldSelector: {:?}}}]`", format!("metadata.name={name}")))
            }
            Exclusion::FieldSelectorFlag if has_sops_key => Some("--field-selector '!sops'".into()),
            Exclusion::FieldSelectorFlag => name.map(|name| format!("--field-selector 'metadata.name!={name}'")),
            Exclusion::KptfileStep => Some("the step's `exclude`".into()),
        };
        let by_file = resource.file.as_ref().map(|file| {
            let is_in_package = self.destination() == Destination::Orchestrator || !file.package.is_empty();
            if is_in_package { "a .krmignore file" } else { "--exclude" }.to_string()
        });
        by_selector.into_iter().chain(by_file).collect()
    }
}
