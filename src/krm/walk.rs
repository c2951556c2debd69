//! Finding the YAML and JSON files in a folder.

use std::path::{Path, PathBuf};

use super::Result;
use super::input::cannot_read;

fn is_manifest(path: &Path) -> bool {
    let has = |name: Option<&std::ffi::OsStr>, names: &[&str]| {
        name.is_some_and(|name| names.iter().any(|known| name.eq_ignore_ascii_case(known)))
    };
    has(path.extension(), &["yaml", "yml", "json"])
        || path.file_name().is_some_and(|name| name == "Kptfile" || name == "Kustomization")
}

/// A chart's templates are Go templates, not YAML.
fn is_chart_templates(path: &Path) -> bool {
    path.ends_with("templates") && path.with_file_name("Chart.yaml").is_file()
}

/// The manifests under `folder`, in order of their paths. It honours `.gitignore` and
/// `.krmignore`, passes over hidden folders, and follows no link that leaves `folder`.
pub fn manifests_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let name = folder.display().to_string();
    let real = folder.canonicalize().map_err(|error| cannot_read(&name, &error))?;
    let is_in_work_tree = real.ancestors().any(|folder| folder.join(".git").exists());
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .git_ignore(true)
        // Outside a work tree, only the ignore files within the folder count.
        .parents(is_in_work_tree)
        .require_git(is_in_work_tree)
        .add_custom_ignore_filename(".krmignore")
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            !(is_folder && (entry.file_name().as_encoded_bytes().starts_with(b".") || is_chart_templates(entry.path())))
        })
        .build();
    let mut files = Vec::new();
    for entry in walk {
        let entry = entry.map_err(|error| cannot_read(&name, &error))?;
        let is_inside =
            || entry.path().canonicalize().is_ok_and(|target| target.starts_with(&real) && target.is_file());
        if is_manifest(entry.path())
            && entry.file_type().is_some_and(|kind| kind.is_file() || (kind.is_symlink() && is_inside()))
        {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}
