//! Tells a user of `inlay apply --set` when the package's own pipeline would undo the value.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rustc_hash::FxHashMap;

use super::kptfile::{KPTFILE, Kptfile, StepConfig};
use super::set::{may_apply_setters, setter_configs};
use crate::edit::Editor;
use crate::krm::{Diagnostic, Site, listing};
use crate::setters::{are_same, texts_in};
use crate::yaml::{self, NodeId};

/// What a package's pipeline sets.
struct Setters {
    values: FxHashMap<String, String>,
    renders_parents_first: bool,
}

/// A note for each package around `files` that has the last word on one of the setters, and gives it another value.
pub fn notes<'f>(files: impl Iterator<Item = &'f Path>, pairs: &[(String, String)]) -> Vec<Diagnostic> {
    let folders: BTreeSet<&Path> = files.filter_map(Path::parent).collect();
    let around: BTreeSet<&Path> = folders.iter().flat_map(|folder| folder.ancestors()).collect();
    let packages: FxHashMap<&Path, Setters> =
        around.into_iter().filter_map(|folder| Some((folder, setters_in(folder)?))).collect();
    let mut undone: BTreeMap<&Path, BTreeSet<&String>> = BTreeMap::new();
    for folder in folders {
        let mut last_first: Vec<_> = folder.ancestors().filter_map(|folder| packages.get_key_value(folder)).collect();
        if last_first.last().is_some_and(|(_, root)| !root.renders_parents_first) {
            last_first.reverse();
        }
        for (name, text) in pairs {
            let winner = last_first.iter().find_map(|(folder, setters)| Some((**folder, setters.values.get(name)?)));
            if let Some((folder, _)) = winner.filter(|(_, value)| !are_same(value, text)) {
                undone.entry(folder).or_default().insert(name);
            }
        }
    }
    let here = std::env::current_dir().unwrap_or_default();
    let note = |(folder, names): (&Path, BTreeSet<&String>)| {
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
    undone.into_iter().filter_map(note).collect()
}

/// A package that cannot be read gives no values, since it cannot be rendered either.
fn setters_in(folder: &Path) -> Option<Setters> {
    let (mut reader, mut values) = (Editor::default(), FxHashMap::default());
    let root = document(&mut reader, &folder.join(KPTFILE))?;
    let Kptfile { steps, renders_parents_first } = Kptfile::read(reader.tree(), &Site::new(KPTFILE, root)).ok()?;
    for step in steps.into_iter().filter(may_apply_setters) {
        match step.config {
            StepConfig::Pairs(pairs) => values.extend(pairs),
            StepConfig::File(path) => {
                let (root, tree) = (document(&mut reader, &folder.join(path))?, reader.tree());
                for (config, path) in setter_configs(tree, root, &yaml::Path::default()) {
                    values.extend(texts_in(tree, config, tree.find(root, &path)).ok()?);
                }
            }
            _ => {}
        }
    }
    Some(Setters { values, renders_parents_first })
}

fn document(reader: &mut Editor, file: &Path) -> Option<NodeId> {
    let source = reader.open("", file.is_file().then_some(file)?).ok()?;
    reader.tree().documents(source).next()
}
