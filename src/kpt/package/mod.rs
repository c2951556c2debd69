//! Reads a package with its subpackages, and checks all that can be checked before a step runs.

mod krmignore;
mod walk;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::files::PackageScope;
use super::item::defect_at;
use super::pipeline::Pipeline;
use super::{PackageFiles, StepConfig};
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result, listing, plural};
use crate::edit::Editor;
use crate::krm::{ConfigRef, KPTFILE, Resources, Role};
use crate::system::cannot_read;
use crate::yaml::NodeId;
use walk::WalkedPackage;

pub use walk::PackageLayout;

/// A pipeline, with the index of the package whose Kptfile has it.
pub(super) struct PackagePipeline {
    pub package: usize,
    pub pipeline: Pipeline,
}

/// Loads the files and the Kptfiles. Returns the pipelines in the order in which they run, and the position of the
/// root's.
pub(super) fn load(
    editor: &mut Editor,
    files: &mut PackageFiles,
    layout: &PackageLayout,
) -> Result<(Vec<PackagePipeline>, usize)> {
    let fs = editor.file_system();
    let PackageLayout { root, real_root, packages: walked, .. } = layout;
    for WalkedPackage { folder, descendants, .. } in walked {
        files.add_package(&root.join(folder), &real_root.join(folder), *descendants);
    }
    let all =
        walked.iter().enumerate().flat_map(|(package, walked)| walked.files.iter().map(move |path| (package, path)));
    let all: Vec<_> = all.map(|(package, path)| (package, path, files.folder(package).join(path))).collect();
    let own: FxHashSet<&PathBuf> = all.iter().map(|(.., file)| file).collect();
    for (package, path, file) in &all {
        let real = if fs.is_symlink(file) { fs.canonicalize(file) } else { Ok(file.clone()) };
        let real = real.map_err(|error| cannot_read(&files.name_of(*package, path), &error))?;
        // A link to a file that is read anyway adds nothing.
        if real == *file || (!own.contains(&real) && files.at(&real).is_none()) {
            if !real.starts_with(real_root) {
                files.outside.push(files.all.len());
            }
            read(editor, files, *package, path, &real)?;
        }
    }
    let mut pipelines = Vec::new();
    for (package, WalkedPackage { depth, .. }) in walked.iter().enumerate() {
        let name = files.name_of(package, Path::new(KPTFILE));
        let location = ConfigLocation::new(&name, document(editor.resources(), files, package, KPTFILE)?.1);
        pipelines.push((*depth, PackagePipeline { package, pipeline: Pipeline::read(editor.tree(), &location)? }));
    }
    for (_, pipeline) in &pipelines {
        check_configs(editor.resources(), files, pipeline)?;
    }
    let is_parents_first = pipelines.last().is_some_and(|(_, root)| root.pipeline.renders_parents_first);
    if is_parents_first {
        pipelines.sort_by_key(|(depth, _)| *depth);
    }
    let root = if is_parents_first { 0 } else { pipelines.len() - 1 };
    Ok((pipelines.into_iter().map(|(_, pipeline)| pipeline).collect(), root))
}

/// Parses one file, and adds its documents to the editor. Each must be a resource.
fn read(editor: &mut Editor, files: &mut PackageFiles, package: usize, path: &Path, real: &Path) -> Result<()> {
    let name = files.name_of(package, path);
    let with_hint = |error: Diagnostic| {
        if path == Path::new(KPTFILE) {
            error
        } else {
            error.hint("mend the file, or name it in a .krmignore file beside the Kptfile")
        }
    };
    let source = editor.workspace().open(&name, real).map_err(with_hint)?;
    let file = files.add(package, path, Some(real.into()), source);
    for (index, root) in editor.tree().documents(source).enumerate().collect::<Vec<_>>() {
        if editor.tree().is_null(root) {
            continue;
        }
        if let Some(defect) = defect_at(editor.tree(), root, &files.all[file].path) {
            return Err(with_hint(
                Diagnostic::new(Code::NotAResource, format!("a document in {name} is not a resource: {defect}"))
                    .at(root),
            ));
        }
        editor.workspace().add_item(root, Role::Ordinary, Some(files.reference(file, index)));
    }
    Ok(())
}

/// Checks that each `configPath` names a document. A `configRef` is not checked, because an earlier step may generate
/// its resource.
fn check_configs(
    resources: &Resources,
    files: &PackageFiles,
    PackagePipeline { package, pipeline }: &PackagePipeline,
) -> Result<()> {
    for step in &pipeline.steps {
        if let StepConfig::File(path) = &step.config {
            document(resources, files, *package, path).map_err(|error| step.add_context(error))?;
        }
    }
    Ok(())
}

/// Returns the package's own file at `path`, and the single document that it now holds.
pub(super) fn document(
    resources: &Resources,
    files: &PackageFiles,
    package: usize,
    path: &str,
) -> Result<(usize, NodeId)> {
    let name = files.name_of(package, Path::new(path));
    let named = files.folder(package).join(path);
    let file = files.at(&named).filter(|&file| files.package_of(file) == package);
    let file = file
        .or_else(|| files.at(&resources.file_system().canonicalize(&named).ok().filter(|real| *real != named)?))
        .ok_or_else(|| {
            Diagnostic::new(Code::MissingFile, format!("{name} is not one of the package's own manifests"))
                .hint("it must exist, end in .yaml, .yml or .json, and be neither ignored nor in a subpackage")
        })?;
    let mut roots = files.documents(resources, file);
    roots.retain(|&root| resources.id_of(root).is_some());
    match roots[..] {
        [root] => Ok((file, root)),
        _ => Err(Diagnostic::new(
            Code::InvalidKptfile,
            format!("{name} must hold one document, but holds {}", plural(roots.len(), "document")),
        )),
    }
}

/// Returns the file and the document of the one resource that a `configRef` now names.
pub(super) fn referenced(
    resources: &Resources,
    files: &PackageFiles,
    package: usize,
    wanted: &ConfigRef,
) -> Result<(usize, NodeId)> {
    let mut items = files.items(resources, &PackageScope { packages: package..package + 1, own: package });
    resources.tree.budget.charge(items.len())?;
    items.retain(|item| wanted.matches(resources.identity(item.id)));
    match &items[..] {
        [item] => Ok((item.file, resources.root(item.id))),
        [] => Err(Diagnostic::new(
            Code::NoResource,
            format!("the configRef names {wanted}, which is not among the package's resources"),
        )
        .hint("it must be neither ignored nor in a subpackage, and no earlier step may rename it")),
        several => {
            let names = listing(several.iter().map(|item| &files.all[item.file].name));
            Err(Diagnostic::new(
                Code::AmbiguousResource,
                format!("the configRef {wanted} matches {} resources, in {names}", several.len()),
            )
            .hint("give it a `namespace` or an `apiVersion` too, or rename one of them"))
        }
    }
}
