//! The files that the kustomizations in a folder list. Nothing here builds, so a kustomization
//! that does more than list files is an error.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cli::input::Inputs;
use crate::cli::input::paths::name_of;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::krm::{FILE_NAMES, GROUP, LISTS, Use, first_active_key, is_kustomization_file, references};
use crate::system::{cannot_read, normalize};
use crate::yaml::{NodeId, Tree};

#[derive(Clone)]
struct Kustomization {
    /// As the user would write it.
    name: String,
    /// The real path of the folder that it stands for.
    folder: PathBuf,
    root: Option<NodeId>,
}

pub(in crate::cli) struct Listed<'w> {
    workspace: &'w Inputs,
    /// The kustomizations in the folders that were given, by their own folders.
    by_folder: FxHashMap<PathBuf, Kustomization>,
    /// The real paths of the files that they list.
    files: FxHashSet<PathBuf>,
}

impl<'w> Listed<'w> {
    /// Starts at each kustomization that has no other above it.
    pub fn read(workspace: &'w Inputs, generated: &[NodeId], editor: &mut Editor) -> Result<Self> {
        let found = kustomizations(workspace, editor)?;
        let by_folder = found.iter().map(|found| (found.folder.clone(), found.clone())).collect();
        let mut listed = Self { workspace, by_folder, files: FxHashSet::default() };
        let mut printable: FxHashSet<PathBuf> =
            workspace.inputs.iter().filter_map(|input| input.real.clone()).collect();
        let sources = generated.iter().map(|&root| editor.tree().document_span(root).0).collect();
        printable.extend(editor.resources().sources.files_of(&sources).map(PathBuf::from));
        let mut seen = FxHashSet::default();
        for top in found {
            if listed.outermost_over(&top.folder).is_some_and(|outermost| outermost.folder == top.folder) {
                listed.follow(top, &printable, &mut seen, editor)?;
            }
        }
        Ok(listed)
    }

    pub fn has(&self, real: &Path) -> bool {
        self.files.contains(real)
    }

    /// The name of the kustomization that decides whether the file at an absolute path is printed.
    pub fn kustomization_over(&self, file: &Path) -> Option<&str> {
        self.outermost_over(file.parent()?).map(|kustomization| kustomization.name.as_str())
    }

    /// Looks no higher than the nearest folder that was given.
    fn outermost_over(&self, folder: &Path) -> Option<&Kustomization> {
        let mut outermost = None;
        for folder in folder.ancestors() {
            outermost = self.by_folder.get(folder).or(outermost);
            if self.workspace.folders.iter().any(|given| given == folder) {
                return outermost;
            }
        }
        None
    }

    /// Goes through `top` and all that it leads to.
    fn follow(
        &mut self,
        top: Kustomization,
        printable: &FxHashSet<PathBuf>,
        seen: &mut FxHashSet<(PathBuf, Option<NodeId>)>,
        editor: &mut Editor,
    ) -> Result<()> {
        let fs = editor.file_system();
        let hint = self.build_hint(&top.name);
        if top.root.is_none_or(|root| {
            first_active_key(editor.tree(), root).is_none()
                && LISTS.iter().all(|key| editor.tree().get(root, key).is_none())
        }) {
            let error = Diagnostic::new(
                Code::NeedsBuild,
                format!("{} lists no resources, so --stdout would print none for it", top.name),
            );
            return Err(error.hint("list the files under `resources`, or write `resources: []`"));
        }
        let mut pending = vec![top];
        while let Some(Kustomization { name, folder, root }) = pending.pop() {
            let Some(root) = root.filter(|_| seen.insert((folder.clone(), root))) else { continue };
            if let Some((key, node)) = first_active_key(editor.tree(), root) {
                let message = format!("--stdout builds no kustomization, so it cannot apply `{key}` of {name}");
                return Err(Diagnostic::new(Code::NeedsBuild, message).hint(hint).at(node));
            }
            for (_, path, node) in entries(editor.tree(), root, &name)? {
                // A file that a function has just made is not on disk.
                let target = fs.canonicalize(&folder.join(&path)).unwrap_or_else(|_| normalize(&folder.join(&path)));
                if printable.contains(&target) {
                    self.files.insert(target);
                } else if let Some(file) = FILE_NAMES.iter().find(|file| fs.is_file(&target.join(file))) {
                    let name = name_of(&normalize(&Path::new(&name).with_file_name(&path).join(file)));
                    pending.push(open(name, &target.join(file), editor)?);
                } else {
                    let message = format!("{name} brings in {path:?}, which --stdout would leave out");
                    // By default kustomize refuses a file outside its folder, so building may not help.
                    let hint = if fs.is_file(&target) && !self.workspace.is_package {
                        let file = name_of(&normalize(&Path::new(&name).with_file_name(&path)));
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

    fn build_hint(&self, kustomization: &str) -> String {
        let folder = Path::new(kustomization).parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new(".")).to_string_lossy();
        let folder = shlex::try_quote(&folder).unwrap_or_default();
        if self.workspace.is_package {
            return format!("render in place, and then run `kustomize build {folder}`");
        }
        format!(
            "use `kustomize build {folder} | inlay apply -c CONFIG`; kustomize drops setters' markers, so apply those in place first"
        )
    }
}

/// The entries of a kustomization's lists. One that is no path is an error, since it would be passed over.
fn entries(tree: &Tree, root: NodeId, name: &str) -> Result<Vec<(Use, String, NodeId)>> {
    let mut entries = references(tree, root);
    entries.retain(|(usage, ..)| *usage == Use::Resource);
    let paths: FxHashSet<NodeId> = entries.iter().map(|&(.., node)| node).collect();
    for key in LISTS {
        let mut items = tree.get_unique(root, key)?.into_iter().flat_map(|list| tree.items(list));
        if let Some(item) = items.find(|item| !paths.contains(item) && !tree.is_null(*item)) {
            let error = Diagnostic::new(Code::NeedsBuild, format!("this entry of `{key}` in {name} is not a path"));
            return Err(error.at(item).hint("put the resource in a file, and list that"));
        }
    }
    Ok(entries)
}

/// The kustomizations that the walks have come upon, so none that the user excludes.
fn kustomizations(workspace: &Inputs, editor: &mut Editor) -> Result<Vec<Kustomization>> {
    let mut found = Vec::new();
    if workspace.folders.is_empty() {
        return Ok(found);
    }
    let links: FxHashSet<String> = workspace.links.iter().map(|link| name_of(&link.path)).collect();
    for input in workspace.inputs.iter().filter(|input| !links.contains(&input.name)) {
        if let Some(folder) = input.real.as_deref().filter(|real| is_kustomization_file(real)).and_then(Path::parent) {
            let root = editor.tree().documents(input.source).next();
            found.push(Kustomization { name: input.name.clone(), folder: folder.into(), root });
        }
    }
    // A link stands for its own folder, not for its target's.
    let links = workspace.links.iter().map(|link| &link.path).filter(|path| is_kustomization_file(path));
    for path in links.chain(&workspace.unread_kustomizations) {
        found.push(open(name_of(path), path, editor)?);
    }
    // Flux's kind of that name may lie in a file of that name.
    let is_foreign = |root| editor.tree().get_text(root, "apiVersion").is_some_and(|it| !it.starts_with(GROUP));
    found.retain(|found| !found.root.is_some_and(is_foreign));
    Ok(found)
}

fn open(name: String, path: &Path, editor: &mut Editor) -> Result<Kustomization> {
    let fs = editor.file_system();
    let real = |path: &Path| fs.canonicalize(&Path::new(".").join(path)).map_err(|error| cannot_read(&name, &error));
    let (source, folder) = (editor.workspace().open(&name, &real(path)?)?, real(path.parent().unwrap_or(path))?);
    Ok(Kustomization { name, folder, root: editor.tree().documents(source).next() })
}
