//! Checks `--stdout` against the kustomizations in the folders. `--stdout` builds nothing, so it prints only
//! the files that they list, and a kustomization that does more than list files is an error.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cli::input::Inputs;
use crate::cli::input::display_name;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::krm::kustomization::{Kustomization, Text};
use crate::krm::{FILE_NAMES, GROUP, is_kustomization_file};
use crate::system::{cannot_read, normalize};
use crate::yaml::{NodeId, Shape, Tree};

/// A kustomization file that has been parsed.
#[derive(Clone)]
struct KustomizationFile {
    /// The path as the user would write it.
    name: String,
    /// The canonical path of the folder that its entries start from.
    folder: PathBuf,
    /// The document, which an empty file lacks.
    root: Option<NodeId>,
}

/// The files that the kustomizations in a command's folders list, directly or through each other.
pub struct ListedFiles<'w> {
    inputs: &'w Inputs,
    /// The kustomizations in the folders that were given, by their own folders.
    by_folder: FxHashMap<PathBuf, KustomizationFile>,
    /// The canonical paths of the listed files.
    files: FxHashSet<PathBuf>,
}

impl<'w> ListedFiles<'w> {
    /// Reads and checks the kustomizations, starting at each one that has no other above it.
    pub fn read(inputs: &'w Inputs, generated: &[NodeId], editor: &mut Editor) -> Result<Self> {
        let found = kustomizations(inputs, editor)?;
        let by_folder = found.iter().map(|found| (found.folder.clone(), found.clone())).collect();
        let mut listed = Self { inputs, by_folder, files: FxHashSet::default() };
        let mut printable: FxHashSet<PathBuf> = inputs.files.iter().filter_map(|input| input.real.clone()).collect();
        let sources = generated.iter().map(|&root| editor.tree().document_span(root).0).collect();
        printable.extend(editor.resources().sources.files_of(&sources).map(PathBuf::from));
        let mut seen = FxHashSet::default();
        for top in found {
            if listed.outermost_over(&top.folder).is_some_and(|outermost| outermost.folder == top.folder) {
                listed.add_listed_by(top, &printable, &mut seen, editor)?;
            }
        }
        Ok(listed)
    }

    pub fn contains(&self, real: &Path) -> bool {
        self.files.contains(real)
    }

    /// Returns the name of the kustomization that decides whether the file at an absolute path is printed.
    pub fn kustomization_over(&self, file: &Path) -> Option<&str> {
        self.outermost_over(file.parent()?).map(|kustomization| kustomization.name.as_str())
    }

    /// Returns the highest kustomization at or above `folder`, up to the nearest folder on the command line.
    fn outermost_over(&self, folder: &Path) -> Option<&KustomizationFile> {
        let mut outermost = None;
        for folder in folder.ancestors() {
            outermost = self.by_folder.get(folder).or(outermost);
            if self.inputs.folders.iter().any(|given| given == folder) {
                return outermost;
            }
        }
        None
    }

    /// Records the files that `top` lists, directly or through other kustomizations. Each must be `printable`.
    fn add_listed_by(
        &mut self,
        top: KustomizationFile,
        printable: &FxHashSet<PathBuf>,
        seen: &mut FxHashSet<(PathBuf, Option<NodeId>)>,
        editor: &mut Editor,
    ) -> Result<()> {
        let fs = editor.file_system();
        let hint = self.build_hint(&top.name);
        let read = |editor: &Editor, root| Kustomization::in_tree(editor.tree(), root).0;
        if top.root.map(|root| read(editor, root)).is_none_or(|top| top.first_active_key().is_none() && !top.has_list())
        {
            let error = Diagnostic::new(
                Code::NeedsBuild,
                format!("{} lists no resources, so --stdout would print none for it", top.name),
            );
            return Err(error.hint("list the files under `resources`, or write `resources: []`"));
        }
        let mut pending = vec![top];
        while let Some(KustomizationFile { name, folder, root }) = pending.pop() {
            let Some(root) = root.filter(|_| seen.insert((folder.clone(), root))) else { continue };
            let kustomization = read(editor, root);
            if let Some(key) = kustomization.first_active_key() {
                let message = format!("--stdout builds no kustomization, so it cannot apply `{}` of {name}", &**key);
                return Err(Diagnostic::new(Code::NeedsBuild, message).hint(hint).at(node_of(
                    editor.tree(),
                    root,
                    key,
                )));
            }
            ensure_only_paths(editor.tree(), root, &name)?;
            for entry in kustomization.resources.iter().chain(&kustomization.components).filter(|it| !it.is_empty()) {
                let (path, node) = (entry.to_string(), node_of(editor.tree(), root, entry));
                // A file that a function has just made is not on disk.
                let target = fs.canonicalize(&folder.join(&path)).unwrap_or_else(|_| normalize(&folder.join(&path)));
                if printable.contains(&target) {
                    self.files.insert(target);
                } else if let Some(file) = FILE_NAMES.iter().find(|file| fs.is_file(&target.join(file))) {
                    let name = display_name(&normalize(&Path::new(&name).with_file_name(&path).join(file)));
                    pending.push(open(name, &target.join(file), editor)?);
                } else {
                    let message = format!("{name} brings in {path:?}, which --stdout would leave out");
                    // By default kustomize refuses a file outside its folder, so building may not help.
                    let hint = if fs.is_file(&target) && !self.inputs.is_package {
                        let file = display_name(&normalize(&Path::new(&name).with_file_name(&path)));
                        format!("add {file} as a path and do not exclude it, or {hint}")
                    } else {
                        hint
                    };
                    return Err(Diagnostic::new(Code::NeedsBuild, message).hint(hint).at(node));
                }
            }
        }
        Ok(())
    }

    /// Returns the hint that says how to build a kustomization instead.
    fn build_hint(&self, kustomization: &str) -> String {
        let folder = Path::new(kustomization).parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new(".")).to_string_lossy();
        let folder = shlex::try_quote(&folder).unwrap_or_default();
        if self.inputs.is_package {
            return format!("render in place, and then run `inlay build {folder}`");
        }
        format!("use `inlay build {folder} -c CONFIG`, which does what `kustomize build` does and takes --set too")
    }
}

/// Returns the top-level key or the list item that a text of the model was read from.
fn node_of(tree: &Tree, root: NodeId, text: &Text) -> NodeId {
    let mut nodes = tree.entries(root).flat_map(|(key, value)| tree.items(value).chain([key]));
    nodes.find(|&node| tree.origin(node) == text.origin).unwrap_or(root)
}

/// Fails for an entry of a kustomization's lists that is not a path, since it would be left out.
fn ensure_only_paths(tree: &Tree, root: NodeId, name: &str) -> Result<()> {
    for key in ["resources", "bases", "components"] {
        let Some(list) = tree.get_unique(root, key)?.filter(|&list| !tree.is_null(list)) else { continue };
        let is_no_path = |&item: &NodeId| tree.text(item).is_none_or(|text| text.contains('\n'));
        let culprit = if tree.shape(list) == Shape::List { tree.items(list).find(is_no_path) } else { Some(list) };
        if let Some(item) = culprit {
            let error = Diagnostic::new(Code::NeedsBuild, format!("this entry of `{key}` in {name} is not a path"));
            return Err(error.at(item).hint("put the resource in a file, and list that"));
        }
    }
    Ok(())
}

/// Returns the kustomizations in the folders, except those that `--exclude` names.
fn kustomizations(inputs: &Inputs, editor: &mut Editor) -> Result<Vec<KustomizationFile>> {
    let mut found = Vec::new();
    if inputs.folders.is_empty() {
        return Ok(found);
    }
    let links: FxHashSet<String> = inputs.links.iter().map(|link| display_name(&link.path)).collect();
    for input in inputs.files.iter().filter(|input| !links.contains(&input.name)) {
        if let Some(folder) = input.real.as_deref().filter(|real| is_kustomization_file(real)).and_then(Path::parent) {
            let root = editor.tree().documents(input.source).next();
            found.push(KustomizationFile { name: input.name.clone(), folder: folder.into(), root });
        }
    }
    // A link stands for its own folder, not for its target's.
    let links = inputs.links.iter().map(|link| &link.path).filter(|path| is_kustomization_file(path));
    for path in links {
        found.push(open(display_name(path), path, editor)?);
    }
    let fs = editor.file_system();
    for path in &inputs.unread_kustomizations {
        // A rule such as `overlays/*` ignores a kustomization together with all that it could list.
        let folder = fs.canonicalize(&Path::new(".").join(path).with_file_name("")).unwrap_or_default();
        if inputs.files.iter().filter_map(|input| input.real.as_ref()).any(|real| real.starts_with(&folder)) {
            found.push(open(display_name(path), path, editor)?);
        }
    }
    // A file named kustomization.yaml may hold Flux's Kustomization instead.
    let is_other_kind = |root| editor.tree().get_text(root, "apiVersion").is_some_and(|it| !it.starts_with(GROUP));
    found.retain(|found| !found.root.is_some_and(is_other_kind));
    Ok(found)
}

fn open(name: String, path: &Path, editor: &mut Editor) -> Result<KustomizationFile> {
    let fs = editor.file_system();
    let real = |path: &Path| fs.canonicalize(&Path::new(".").join(path)).map_err(|error| cannot_read(&name, &error));
    let source = editor.workspace().open(&name, &real(path)?)?;
    let folder = real(path.parent().unwrap_or(path))?;
    Ok(KustomizationFile { name, folder, root: editor.tree().documents(source).next() })
}
