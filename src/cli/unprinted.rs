//! What a folder's kustomization would build, but `--stdout` would not print. A GitOps tool deletes
//! whatever is missing from the output.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::workspace::{Input, Workspace};
use crate::edit::Editor;
use crate::krm::kustomization::{Use, is_kustomization_file, references};
use crate::krm::{Diagnostic, LOCAL_CONFIG, Result};
use crate::yaml::{self, NodeId, Tree};

const GENERATORS: [&str; 4] = ["configMapGenerator", "secretGenerator", "helmCharts", "helmChartInflationGenerator"];

const TRANSFORMERS: &str = "namespace namePrefix nameSuffix labels commonLabels commonAnnotations images replicas \
    patches patchesStrategicMerge patchesJson6902 replacements";

/// An error for the kustomization of a folder that was given. One that only lies somewhere below
/// it may not be meant to be built, so it gets a note.
pub(super) fn check(workspace: &Workspace, editor: &mut Editor) -> Result<()> {
    let is_found = |input: &&Input| !input.is_named && is_kustomization_file(Path::new(&input.name));
    let found = workspace.inputs.iter().filter(is_found).filter_map(|input| Some((&input.name, input.real.as_ref()?)));
    let (own, below): (Vec<_>, Vec<_>) =
        found.partition(|(_, real)| workspace.folders.iter().any(|folder| real.parent() == Some(folder)));
    let mut seen = FxHashSet::default();
    for (name, real) in &own {
        first_missing(name, real, &mut seen, editor)?.map_or(Ok(()), Err)?;
        unapplied(name, real, editor)?.into_iter().for_each(|note| editor.note(note));
    }
    let below = if own.is_empty() { &below[..] } else { &[] };
    for (name, real) in below {
        if let Ok(Some(missing)) = first_missing(name, real, &mut seen, editor) {
            editor.note(missing);
        }
    }
    let first = below.iter().find_map(|(name, real)| unapplied(name, real, editor).ok()?);
    first.into_iter().for_each(|note| editor.note(note));
    Ok(())
}

/// The note for a kustomization that changes its resources.
fn unapplied(name: &str, real: &Path, editor: &mut Editor) -> Result<Option<Diagnostic>> {
    let (source, tree) = (editor.open(name, real)?, editor.tree());
    let root = tree.documents(source).next();
    let found = TRANSFORMERS.split_whitespace().find_map(|key| Some((key, tree.get(root?, key)?)));
    Ok(found.map(|(key, node)| {
        let note = Diagnostic::new(format!("--stdout builds no kustomization, so it does not apply `{key}` of {name}"));
        note.hint(pipe_hint(name)).at(node)
    }))
}

/// Goes through the kustomization `name` and all that it leads to.
fn first_missing(
    name: &str,
    real: &Path,
    seen: &mut FxHashSet<PathBuf>,
    editor: &mut Editor,
) -> Result<Option<Diagnostic>> {
    let mut pending = vec![(PathBuf::from(name), real.to_path_buf())];
    while let Some((shown, real)) = pending.pop() {
        if !seen.insert(real.clone()) {
            continue;
        }
        let source = editor.open(&shown.display().to_string(), &real)?;
        let tree = editor.tree();
        let Some(root) = tree.documents(source).next() else { continue };
        let missing = |what: &str, node| Ok(Some(refusal(name, &shown, what).at(node)));
        if let Some((key, node)) = generator(tree, root, editor.package().generated().next().is_some()) {
            return missing(&format!("what its `{key}` makes"), node);
        }
        for (_, path, node) in references(tree, root).into_iter().filter(|(usage, ..)| *usage == Use::Resource) {
            let target = real.with_file_name(&path).canonicalize().ok();
            match target.as_deref().and_then(kustomization_in) {
                Some(inner) => pending.push((shown.with_file_name(&path).join(&inner.0), inner.1)),
                None if target.is_some_and(|file| editor.package().sources.has_file(&file)) => {}
                None => return missing(&format!("{path:?}"), node),
            }
        }
    }
    Ok(None)
}

/// Its name in the folder, and its real path.
fn kustomization_in(folder: &Path) -> Option<(std::ffi::OsString, PathBuf)> {
    let entry = folder.read_dir().ok()?.flatten().find(|entry| is_kustomization_file(&entry.path()))?;
    Some((entry.file_name(), entry.path().canonicalize().ok()?))
}

/// An entry that makes a resource of no file. A plugin may be the very config that we ran.
fn generator(tree: &Tree, root: NodeId, has_generated: bool) -> Option<(&'static str, NodeId)> {
    let is_local = |holder, options| {
        let local = tree.find(holder, &yaml::Path::of_keys(&[options, "annotations", LOCAL_CONFIG]));
        local.and_then(|local| tree.text(local)).is_some_and(|text| text != "false")
    };
    let makes_one = |key: &str, entry| {
        let only_changes = tree.get_text(entry, "behavior").is_some_and(|how| how == "merge" || how == "replace");
        let is_kept_back =
            is_local(entry, "options") || (key.ends_with("Generator") && is_local(root, "generatorOptions"));
        !only_changes && !is_kept_back
    };
    let mut keys = GENERATORS.into_iter().chain((!has_generated).then_some("generators"));
    keys.find_map(|key| Some((key, tree.items(tree.get(root, key)?).find(|&entry| makes_one(key, entry))?)))
}

fn refusal(first: &str, kustomization: &Path, what: &str) -> Diagnostic {
    let message = format!("{} brings in {what}, which --stdout would leave out", kustomization.display());
    Diagnostic::new(message).hint(pipe_hint(first))
}

fn pipe_hint(first: &str) -> String {
    let folder = Path::new(first).parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let folder = folder.to_string_lossy();
    let folder = shlex::try_quote(&folder).unwrap_or_default();
    format!(
        "use `kustomize build {folder} | inlay apply -c CONFIG`; kustomize drops setters' markers, so apply those in place first"
    )
}
