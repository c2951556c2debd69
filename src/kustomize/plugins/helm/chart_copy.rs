//! Copies a chart out of a revision or a remote base, so that helm reads nothing but that one's files.

use std::io;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kustomize::context::Context;
use crate::kustomize::load::Folder;
use crate::system::{FileType, TemporaryFolder};

/// The most files and folders in a chart. Links can make a small chart endless.
const MAX_ENTRIES: usize = 50_000;
/// The most bytes in all of its files.
const MAX_SIZE: usize = 256 << 20;

/// Copies the chart at the canonical path `chart` into `scratch`, and returns the copy's path.
///
/// A link becomes a copy of what it leads to, since helm would follow it.
pub fn copy(context: &Context, folder: &Folder, chart: &Path, scratch: &TemporaryFolder) -> Result<PathBuf> {
    let files = folder.files(context);
    let top = Path::new("chart").join(chart.file_name().unwrap_or_default());
    let mut pending = vec![(chart.to_owned(), top.clone())];
    let mut entries = 0;
    let mut size = 0;
    while let Some((path, copy)) = pending.pop() {
        let unreadable = |error: io::Error| {
            Diagnostic::new(Code::ReadFailed, format!("cannot read {}: {error}", folder.name_of(&path)))
        };
        let real = files.canonicalize(&path).map_err(unreadable)?;
        folder.ensure_in_checkout(&path, &real)?;
        if files.entry_type(&real).map_err(unreadable)? == FileType::Directory {
            for entry in files.read_dir(&real).map_err(unreadable)? {
                pending.push((real.join(&entry.name), copy.join(&entry.name)));
                entries += 1;
            }
        } else {
            let bytes = files.read(&real).map_err(unreadable)?;
            size += bytes.len();
            scratch.write(&copy, &bytes)?;
        }
        if entries > MAX_ENTRIES || size > MAX_SIZE {
            let message = format!("the chart goes past the limit of {MAX_ENTRIES} files, or of {} MiB", MAX_SIZE >> 20);
            return Err(Diagnostic::new(Code::SizeLimit, message).hint("look for a link to a folder above it"));
        }
    }
    Ok(scratch.path().join(top))
}
