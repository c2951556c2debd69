//! One file's change in two steps: all that is slow or likely to fail, and then one rename.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use tempfile::{NamedTempFile, TempPath};

const CHANGED: &str = "something else has changed it since it was read";
const CREATED: &str = "something else has made a file of that name";

pub(super) struct Staged<'c> {
    path: &'c Path,
    /// The file when it was seen to hold the old text; none if there is to be no such file.
    seen: Option<Metadata>,
    /// Beside the file. It holds the new text, or is where a file that is deleted goes first.
    temporary: TempPath,
    deletes: bool,
}

impl<'c> Staged<'c> {
    /// Fails unless the file holds `old`, or with none, does not exist.
    pub fn new(path: &'c Path, old: Option<&str>, new: Option<&str>, syncs: bool) -> Result<Self> {
        let original = old.map(|old| open_unchanged(path, old)).transpose()?;
        ensure!(old.is_some() || fs::symlink_metadata(path).is_err(), CREATED);
        let mut temporary = create_beside(path, old.is_none()).context("no file can be made in its folder")?;
        if let Some(text) = new {
            let file = temporary.as_file_mut();
            file.write_all(text.as_bytes())?;
            if let Some((original, metadata)) = &original {
                copy_attributes(original, metadata, file)?;
            }
            if syncs {
                // A file system that cannot sync can still take the file.
                file.sync_all().or_else(pass_refusal)?;
            }
        }
        let seen = original.map(|(_, metadata)| metadata);
        Ok(Self { path, seen, temporary: temporary.into_temp_path(), deletes: new.is_none() })
    }

    /// A deleted file is only moved aside, and goes when what this returns is dropped.
    pub fn commit(self) -> Result<Option<TempPath>> {
        let Some(seen) = &self.seen else {
            return match self.temporary.persist_noclobber(self.path) {
                Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => bail!(CREATED),
                outcome => Ok(outcome.map(|()| None).map_err(|failure| failure.error)?),
            };
        };
        let version = |file: &Metadata| (file.len(), file.modified().ok(), file.created().ok());
        ensure!(fs::symlink_metadata(self.path).is_ok_and(|now| version(&now) == version(seen)), CHANGED);
        if self.deletes {
            fs::rename(self.path, &self.temporary)?;
            return Ok(Some(self.temporary));
        }
        self.temporary.persist(self.path).map_err(|failure| failure.error)?;
        Ok(None)
    }
}

fn open_unchanged(path: &Path, old: &str) -> Result<(File, Metadata)> {
    let file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => bail!("something else has removed it"),
        opened => opened?,
    };
    let metadata = file.metadata()?;
    ensure!(metadata.len() == old.len() as u64, CHANGED);
    let mut bytes = vec![0; old.len()];
    (&file).read_exact(&mut bytes)?;
    ensure!(bytes == old.as_bytes(), CHANGED);
    Ok((file, metadata))
}

fn create_beside(path: &Path, is_new: bool) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    // The umask narrows this. A replacement is private until it has the mode of its original.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if is_new { 0o666 } else { 0o600 }));
    builder.prefix(".inlay-").suffix(".tmp").tempfile_in(path.parent().unwrap_or(Path::new(".")))
}

fn copy_attributes(original: &File, metadata: &Metadata, copy: &File) -> Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, but anyone may give it to a group that they are in.
        let group = Some(metadata.gid());
        let _ = fchown(copy, Some(metadata.uid()), group).or_else(|_| fchown(copy, None, group));
        copy_extended(original, copy).context("its extended attributes cannot be kept")?;
    }
    Ok(copy.set_permissions(metadata.permissions())?)
}

#[cfg(unix)]
fn copy_extended(original: &File, copy: &File) -> io::Result<()> {
    use xattr::FileExt;
    // A new file takes an access list from its folder, which the original may not have.
    let _ = copy.remove_xattr("system.posix_acl_access");
    let names = match original.list_xattr() {
        Ok(names) => names,
        Err(error) => return pass_refusal(error),
    };
    for name in names {
        let copied = original.get_xattr(&name).and_then(|value| copy.set_xattr(&name, &value.unwrap_or_default()));
        copied.or_else(pass_refusal)?;
    }
    Ok(())
}

/// What the system keeps to itself, or does not have, is no reason to fail.
fn pass_refusal(error: io::Error) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    #[cfg(unix)]
    if rustix::io::Errno::from_io_error(&error) == Some(rustix::io::Errno::NOTSUP) {
        return Ok(());
    }
    if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) { Ok(()) } else { Err(error) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_comes_between_the_two_steps_is_not_overwritten() {
        for (old, new) in [(Some("old"), Some("new")), (Some("old"), None), (None, Some("new"))] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("a.yaml");
            old.inspect(|old| fs::write(&path, old).unwrap());
            let staged = Staged::new(&path, old, new, true).unwrap();
            fs::write(&path, "theirs").unwrap();
            assert!(staged.commit().unwrap_err().to_string().starts_with("something else"));
            assert_eq!(fs::read_to_string(&path).unwrap(), "theirs");
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        }
    }
}
