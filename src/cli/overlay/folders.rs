//! Tells an overlay's folder from any other path.

use std::path::{Path, PathBuf};

use crate::edit::Editor;
use crate::krm::is_kustomization_file;
use crate::kustomize::Builder;
use crate::kustomize::write_back::read_kustomization;
use crate::system::normalize;

/// Returns the folder if its kustomization builds more than the folder's own files: bases, components or generated
/// resources. With `takes_file`, the path may be that of the kustomization itself.
pub fn overlay_at(builder: &Builder, path: &Path, takes_file: bool) -> Option<PathBuf> {
    let folder =
        if takes_file && is_kustomization_file(path) { Path::new(".").join(path.parent()?) } else { path.into() };
    let real = builder.options().file_system.canonicalize(&folder).ok()?;
    let model = read_kustomization(builder, &real).filter(|model| !model.is_component())?;
    let mut included = model.resources.iter().chain(&model.components);
    let has_outside = included.any(|entry| !normalize(&real.join(&**entry)).starts_with(&real));
    (has_outside || !model.data_generators.is_empty()).then_some(folder)
}

/// Whether each file that the editor has changed is one of these kustomizations, or is named by one.
pub fn name_all_changed_files(builder: &Builder, folders: &[PathBuf], editor: &Editor) -> bool {
    let real = |path: &Path| builder.options().file_system.canonicalize(path).ok();
    let is_named = |file: &Path| {
        folders.iter().filter_map(|folder| real(folder)).any(|folder| {
            let paths = read_kustomization(builder, &folder).map(|model| model.paths()).unwrap_or_default();
            (is_kustomization_file(file) && file.parent() == Some(&folder))
                || paths.iter().any(|(_, path)| real(&folder.join(&**path)).as_deref() == Some(file))
        })
    };
    let mut files = editor.journal().changes().map(|change| editor.resources().resource(change.resource).file.as_ref());
    !folders.is_empty()
        && files.all(|file| file.and_then(|it| real(Path::new(&*it.path))).is_some_and(|it| is_named(&it)))
}
