//! `set-image --from` on a kustomization, which takes the versions that its build runs.

use std::path::Path;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::functions::images::Updates;
use crate::kustomize::write_back::{self, BuiltOverlay, read_kustomization, renamed_images};

/// Returns the versions in what a folder builds, or none if its files have to be read as they are.
///
/// An edit of files goes on where the folder lacks a file, as in a sparse checkout. One with `--in` does not.
pub fn built_versions(folder: &Path, edits_files: bool, editor: &mut Editor) -> Result<Option<Updates>> {
    let builder = write_back::builder(editor.file_system());
    let model = editor.file_system().canonicalize(folder).ok().and_then(|real| read_kustomization(&builder, &real));
    if model.is_none_or(|model| model.is_component() || (model.resources.is_empty() && model.components.is_empty())) {
        return Ok(None);
    }
    let name = folder.display().to_string();
    let overlay = match BuiltOverlay::new(&builder, folder) {
        Err(error) if matches!(error.code, Code::NeedsFlag | Code::FunctionSkipped) => {
            let message =
                format!("{name} needs a remote, a chart or a plugin, so only the versions in its files are taken");
            editor.note(Diagnostic::new(Code::TargetSkipped, message));
            return Ok(None);
        }
        Err(error) if error.code == Code::MissingFile && edits_files => {
            let warning =
                error.prefixed(&format!("only the versions in the files of {name} are taken, as it does not build: "));
            editor.warn(warning);
            return Ok(None);
        }
        overlay => overlay?,
    };
    let mut built = overlay.open(&builder)?;
    let updates = Updates::versions_in(&mut built, &name).map_err(Diagnostic::without_nodes)?;
    editor.report_all(built.journal().diagnostics().into_iter().cloned().map(Diagnostic::without_nodes).collect());
    Ok(Some(updates.with_earlier_names(&renamed_images(&builder, &overlay.folder))))
}
