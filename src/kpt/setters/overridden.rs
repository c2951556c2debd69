//! Keeps the next render from undoing `inlay apply --set`: the value also goes into the package's own
//! config, and where it cannot the run fails.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::sources::{PackageSetters, SetterSource};
use super::write_value;
use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::edit::{Editor, Field};
use crate::functions::setters::{Pattern, ensure_declaration_allows, is_same_value};
use crate::kpt::annotations::DocumentPlace;
use crate::kpt::item::PackageItem;
use crate::krm::ResourceId;
use crate::system::FileSystem;
use crate::yaml::{SourceId, Step};

/// The files of a run, each with its canonical path.
type LoadedFiles<'f> = [(&'f Path, SourceId)];

/// A config that would give a marked field another value.
struct Conflict<'p> {
    package: &'p Path,
    source: &'p SetterSource,
    /// Whether no later step sets the field, so that this config decides what a render leaves there.
    is_final: bool,
}

/// The conflicts of each setter, by its position on the command line, its package and its config's position.
type Conflicts<'p> = BTreeMap<(usize, &'p Path, usize), Conflict<'p>>;

/// Writes each value of `--set` into the configs from which a render would set the same fields. Call it after the
/// setters have run. Unless the files are edited `in_place`, it only adds notes.
pub fn keep_set_values(
    editor: &mut Editor,
    inputs: &LoadedFiles,
    pairs: &[(String, String)],
    in_place: bool,
) -> Result<()> {
    if pairs.is_empty() {
        return Ok(());
    }
    let fs = editor.file_system();
    let mut folders: Vec<&Path> = inputs.iter().filter_map(|(file, _)| file.parent()).collect();
    folders.dedup_by_key(|folder| folder.as_os_str());
    let around: BTreeSet<&Path> = folders.into_iter().flat_map(Path::ancestors).collect();
    let packages: FxHashMap<&Path, PackageSetters> =
        around.into_iter().filter_map(|folder| Some((folder, PackageSetters::read(&fs, folder)?))).collect();
    if packages.is_empty() {
        return Ok(());
    }
    let conflicts = conflicts(editor, inputs, &packages, pairs)?;
    let documents: FxHashMap<&Path, SourceId> = inputs.iter().copied().collect();
    let mut undone: BTreeMap<&Path, (&SetterSource, BTreeSet<&String>)> = BTreeMap::new();
    for (&(position, ..), conflict) in &conflicts {
        let (name, text) = &pairs[position];
        let root = documents
            .get(&*conflict.source.file)
            .and_then(|&it| editor.tree().documents(it).nth(conflict.source.document));
        match root.and_then(|root| editor.resources().id_of(root)).filter(|_| in_place) {
            Some(config) => write(editor, config, conflict, name, text)?,
            None if conflict.is_final => {
                undone.entry(conflict.package).or_insert((conflict.source, BTreeSet::new())).1.insert(name);
            }
            None => {}
        }
    }
    for (package, (source, names)) in undone {
        let file = display_path(&*fs, &source.file);
        let first = names.first().map_or("", |name| name);
        let message =
            format!("the next render would undo {}, as {} gives another value", listing(&names), file.display());
        let render = format!("`inlay render --set {first}=VALUE {}`", display_path(&*fs, package).display());
        if in_place {
            return Err(Diagnostic::new(Code::OverriddenSetter, message)
                .hint(format!("add {} to the paths, or use {render}", file.display())));
        }
        editor.note(Diagnostic::new(Code::OverriddenSetter, message).hint(format!("to keep it, use {render}")));
    }
    Ok(())
}

/// Finds the configs from which a render would give a marked field another value than `--set` did.
fn conflicts<'p>(
    editor: &mut Editor,
    inputs: &LoadedFiles,
    packages: &'p FxHashMap<&'p Path, PackageSetters>,
    pairs: &[(String, String)],
) -> Result<Conflicts<'p>> {
    // Of two values for one setter, the last counts.
    let positions: FxHashMap<&str, usize> = pairs.iter().enumerate().map(|(at, (name, _))| (&**name, at)).collect();
    let mut conflicts = Conflicts::new();
    for &(file, source) in inputs {
        let mut last_first: Vec<_> = file.ancestors().filter_map(|folder| packages.get_key_value(folder)).collect();
        let Some(&(own_folder, own)) = last_first.first() else { continue };
        let is_given = |name: &&str| last_first.iter().any(|(_, package)| package.gives(name));
        let path = file.strip_prefix(own_folder).unwrap_or(file);
        if !positions.keys().any(is_given) || !own.renders(editor.resources().file_system(), path) {
            continue;
        }
        if last_first.last().is_some_and(|(_, root)| !root.renders_parents_first) {
            last_first.reverse();
        }
        let place = DocumentPlace {
            package: own_folder.to_string_lossy().into(),
            path: path.to_string_lossy().into(),
            index: 0,
        };
        for item in items(editor, source, &place) {
            let names = editor.marked_fields(item.id)?.into_iter().flat_map(|(_, names)| names);
            for position in names.filter_map(|name| positions.get(name.as_str()).copied()).collect::<BTreeSet<_>>() {
                let (name, text) = &pairs[position];
                let sources = last_first.iter().flat_map(|&(&folder, package)| {
                    package.sources_for(name, editor.resources(), &item).map(move |(at, source)| (folder, at, source))
                });
                for (order, (package, at, source)) in sources.enumerate() {
                    let is_final = order == 0;
                    if source.value(name).is_none_or(|value| !is_same_value(value, text)) {
                        let conflict = Conflict { package, source, is_final };
                        conflicts.entry((position, package, at)).or_insert(conflict).is_final |= is_final;
                    } else if is_final {
                        break;
                    }
                }
            }
        }
    }
    Ok(conflicts)
}

/// Returns the resources of a file, as a step's selectors see them.
fn items(editor: &Editor, source: SourceId, place: &DocumentPlace) -> Vec<PackageItem> {
    let resources = editor.resources();
    let mut items = Vec::new();
    for (index, root) in editor.tree().documents(source).enumerate() {
        let ids = resources.id_of(root).into_iter().flat_map(|id| resources.with_list_items(id));
        items.extend(ids.map(|id| PackageItem { id, file: 0, place: DocumentPlace { index, ..place.clone() } }));
    }
    items
}

/// Writes the value into a config that is among the files, unless a render would overwrite it there.
fn write(editor: &mut Editor, config: ResourceId, conflict: &Conflict, name: &str, text: &str) -> Result<()> {
    let fs = editor.file_system();
    let values = Field::new(config, conflict.source.path.clone());
    let field = values.child(Step::key(name));
    let tree = editor.tree();
    let node = editor.node(&field);
    // The config's own marker may have given it the value already.
    if node.and_then(|node| tree.text(node)).is_some_and(|old| is_same_value(&old, text)) {
        return Ok(());
    }
    let marker = node.and_then(|node| Pattern::in_comment(tree.comment(node)?)?.ok());
    let overwriter: Option<(String, String)> = match (conflict.source.replaced_by(name), marker) {
        (Some(file), _) => Some((
            format!("a replacement in {}", display_path(&*fs, file).display()),
            "change the field that the replacement reads".into(),
        )),
        (None, Some(marker)) if marker.whole() != Some(name) => {
            Some(("its marker".into(), format!("set {} instead", listing(marker.setters()))))
        }
        (None, _) => None,
    };
    match overwriter {
        Some((cause, hint)) if conflict.is_final => {
            let message = format!("the next render would undo {name:?}, as this value comes from {cause}");
            Err(editor.locate(Diagnostic::new(Code::OverriddenSetter, message).hint(hint), &field))
        }
        Some(_) => Ok(()),
        None => {
            if let Some(declarations) = editor.node(&values.parent()) {
                ensure_declaration_allows(
                    editor,
                    &display_path(&*fs, &conflict.source.file).to_string_lossy(),
                    declarations,
                    name,
                    text,
                )?;
            }
            write_value(editor, &values, name, text).map(drop)
        }
    }
}

/// Returns a canonical path from the working directory if it lies within that, and else unchanged.
fn display_path(fs: &dyn FileSystem, real: &Path) -> PathBuf {
    match fs.current_dir().ok().and_then(|here| real.strip_prefix(here).ok()) {
        Some(path) if path.as_os_str().is_empty() => ".".into(),
        Some(path) => path.into(),
        None => real.into(),
    }
}
