//! The entries of `patches`.

use std::path::Path;

use super::KustomizationEditor;
use super::document::string_map;
use super::glob::not_found;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Field;
use crate::krm::kustomization::{Patch, Target};
use crate::kustomize::remote::is_http;
use crate::yaml::Value;

const TARGET_KEYS: [&str; 7] = ["group", "version", "kind", "name", "namespace", "labelSelector", "annotationSelector"];

/// An entry of `patches`, as the flags give it. What is not given is empty.
pub struct PatchEntry<'a> {
    pub path: &'a str,
    pub patch: &'a str,
    /// The group, version, kind, name, namespace, label selector and annotation selector.
    pub target: [&'a str; 7],
}

impl PatchEntry<'_> {
    fn has_target(&self) -> bool {
        self.target.iter().any(|part| !part.is_empty())
    }

    fn has_source_of(&self, entry: &Patch) -> bool {
        *entry.path == *self.path && *entry.patch == *self.patch
    }

    fn is(&self, entry: &Patch) -> bool {
        fn parts(target: &Target) -> [&str; 7] {
            let Target { gvk, name, namespace, label_selector, annotation_selector, .. } = target;
            [&gvk.group, &gvk.version, &gvk.kind, name, namespace, label_selector, annotation_selector]
        }
        self.has_source_of(entry)
            && entry.target.as_ref().map(parts) == self.has_target().then_some(self.target)
            && !(entry.has_additions || entry.may_change_name || entry.may_change_kind)
    }

    fn to_value(&self) -> Value {
        let mut entry = string_map([("path", self.path), ("patch", self.patch)]);
        if self.has_target() {
            entry.insert("target", string_map(TARGET_KEYS.into_iter().zip(self.target)));
        }
        entry
    }
}

impl KustomizationEditor<'_> {
    pub fn add_patch(&mut self, new: &PatchEntry) -> Result<()> {
        if let Some(entry) = self.patches_equal_to(new).first() {
            self.note_present("this patch", entry);
            return Ok(());
        }
        let files = self.editor.file_system();
        if !new.path.is_empty() && !is_http(new.path) && !files.exists(Path::new(new.path)) {
            self.editor.warn(not_found(&*files, new.path).hint("create it before the next build"));
        }
        self.append(&self.top("patches"), new.to_value())
    }

    pub fn remove_patch(&mut self, old: &PatchEntry) -> Result<()> {
        let entries = self.patches_equal_to(old);
        if entries.is_empty() {
            let hint = if self.model.patches.iter().any(|entry| old.has_source_of(entry)) {
                "the flags must give the entry's whole target, and it must have no options"
            } else {
                "give --path or --patch just as the entry has it"
            };
            self.editor.warn(Diagnostic::new(Code::MissingEntry, "`patches` has no such entry").hint(hint));
        }
        self.remove_children(&entries)
    }

    fn patches_equal_to(&self, wanted: &PatchEntry) -> Vec<Field> {
        let entries = self.items(&self.top("patches")).into_iter().zip(&self.model.patches);
        entries.filter(|(_, entry)| wanted.is(entry)).map(|(field, _)| field).collect()
    }
}
