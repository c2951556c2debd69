//! Tells a user of `inlay apply --set` when the package's own pipeline would undo the value.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::kptfile::{KPTFILE, Kptfile, StepConfig};
use super::set::{key_of_setters, may_apply_setters};
use crate::edit::Editor;
use crate::krm::{Diagnostic, Identity, Site, listing};
use crate::yaml::NodeId;

/// A note for each package around `files` whose Kptfile gives one of the setters another value.
pub fn notes<'f>(files: impl Iterator<Item = &'f Path>, pairs: &[(String, String)]) -> Vec<Diagnostic> {
    let folders: BTreeSet<&Path> = files.flat_map(|file| file.ancestors().skip(1)).collect();
    let here = std::env::current_dir().unwrap_or_default();
    let note = |folder: &Path| {
        let values = values_in(folder)?;
        let undone = pairs.iter().filter(|(name, text)| values.get(name).is_some_and(|other| other != text));
        let names: Vec<&String> = undone.map(|(name, _)| name).collect();
        let shown = Some(folder.strip_prefix(&here).unwrap_or(folder)).filter(|path| *path != Path::new(""));
        let shown = shown.unwrap_or(Path::new("."));
        let message = format!(
            "the next render will undo {}, as {} gives another value",
            listing(&names),
            shown.join(KPTFILE).display()
        );
        let hint = format!("to keep it, use `inlay render --set {}=... {}`", names.first()?, shown.display());
        Some(Diagnostic::new(message).hint(hint))
    };
    folders.into_iter().filter_map(note).collect()
}

/// A package that cannot be read gives no values, since it cannot be rendered either.
fn values_in(folder: &Path) -> Option<FxHashMap<String, String>> {
    let (mut reader, mut values) = (Editor::default(), FxHashMap::default());
    let root = document(&mut reader, &folder.join(KPTFILE))?;
    let steps = Kptfile::read(reader.tree(), &Site::new(KPTFILE, root)).ok()?.steps;
    for step in steps.into_iter().filter(may_apply_setters) {
        match step.config {
            StepConfig::Pairs(pairs) => values.extend(pairs),
            StepConfig::File(path) => {
                let (root, tree) = (document(&mut reader, &folder.join(path))?, reader.tree());
                let setters = key_of_setters(&Identity::read(tree, root)).and_then(|key| tree.get(root, key));
                let text = |node| tree.text(node).unwrap_or_default().into_owned();
                let entries = setters.into_iter().flat_map(|setters| tree.entries(setters));
                values.extend(entries.map(|(name, value)| (text(name), text(value))));
            }
            _ => {}
        }
    }
    Some(values)
}

fn document(reader: &mut Editor, file: &Path) -> Option<NodeId> {
    let source = reader.open("", file.is_file().then_some(file)?).ok()?;
    reader.tree().documents(source).next()
}
