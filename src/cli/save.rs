//! Replaces files so that no reader, and no failure, ever leaves one half written.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempPath;

use super::edit::Change;
use crate::krm::{Diagnostic, Result};

/// Writes every new text beside its file first, and only then moves them into place.
pub(super) fn all(changes: &[Change]) -> Result<()> {
    let files: Vec<(&Path, &Change)> =
        changes.iter().filter_map(|change| Some((change.input.real.as_deref()?, change))).collect();
    let failure =
        |change: &Change, error: io::Error| Diagnostic::new(format!("cannot write {}: {error}", change.input.name));
    let mut staged = Vec::with_capacity(files.len());
    for &(path, change) in &files {
        // A file that is to go is staged as it is, which is the way back should a later one fail.
        let text = change.new.as_deref().unwrap_or(change.old);
        staged.push(Some(stage(path, text).map_err(|error| failure(change, error).hint("no file has changed"))?));
    }
    for (done, &(path, change)) in files.iter().enumerate() {
        let outcome = match staged[done].take_if(|_| change.new.is_some()) {
            Some(new) => new.persist(path).map_err(|failure| failure.error),
            None => fs::remove_file(path),
        };
        if let Err(error) = outcome {
            return Err(failure(change, error).hint(undo(&files[..done], staged)));
        }
    }
    Ok(())
}

/// Puts the old texts back, and says how that went.
fn undo(done: &[(&Path, &Change)], kept: Vec<Option<TempPath>>) -> String {
    let restore = |path: &Path, old, kept: Option<TempPath>| {
        kept.map_or_else(|| stage(path, old), Ok)?.persist(path).map_err(|failure| failure.error)
    };
    let stuck = done.iter().zip(kept).filter_map(|(&(path, change), kept)| {
        restore(path, change.old, kept).err().map(|_| change.input.name.as_str())
    });
    match stuck.collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => "no file has changed".into(),
        names => format!("these files have changed and could not be put back: {names}"),
    }
}

fn stage(path: &Path, text: &str) -> io::Result<TempPath> {
    let metadata = fs::metadata(path)?;
    let mut file = tempfile::Builder::new()
        .prefix(".inlay-")
        .suffix(".tmp")
        .tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
    file.as_file_mut().write_all(text.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and it is root in a container that needs to.
        let _ = fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    }
    file.as_file().set_permissions(metadata.permissions())?;
    Ok(file.into_temp_path())
}
