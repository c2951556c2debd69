//! One file's change in three steps: the new text is written beside it, the old is verified, and one rename commits.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Result, Write as _};
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};

use super::attributes::{Attributes, unless_refused};
use super::{context, ensure};

const CHANGED: &str = "something else has changed it since it was read";
const CREATED: &str = "something else has made a file of that name";

/// The old and the new contents of one file. A text of none means that the file does not exist.
#[derive(Clone)]
pub(super) struct PlannedWrite<'c> {
    pub name: &'c str,
    pub path: &'c Path,
    pub old: Option<&'c str>,
    pub new: Option<&'c str>,
    pub old_attributes: Option<Attributes>,
    /// The attributes to give the file. With none, it gets the system's defaults.
    pub new_attributes: Option<Attributes>,
}

impl PlannedWrite<'_> {
    /// Returns the write that undoes this one.
    pub fn reversed(&self) -> Self {
        let Self { name, path, old, new, old_attributes, new_attributes } = self.clone();
        Self { name, path, old: new, new: old, old_attributes: new_attributes, new_attributes: old_attributes }
    }
}

/// A write whose new text is in a temporary file, ready to be renamed into place.
pub(super) struct StagedWrite<'w> {
    pub write: &'w PlannedWrite<'w>,
    /// The file's metadata at the time when it was verified to hold the old text.
    verified: Option<Metadata>,
    /// The temporary file beside the real one. It holds the new text, or is where a deleted file is moved first.
    temporary: TempPath,
    /// The file system that holds the new text.
    #[cfg(target_os = "linux")]
    device: u64,
}

impl<'w> StagedWrite<'w> {
    pub fn new(write: &'w PlannedWrite) -> Result<Self> {
        let mut temporary = create_beside(write.path, write.new_attributes.is_some())
            .map_err(|error| context(&error, "no file can be made in its folder"))?;
        let file = temporary.as_file_mut();
        if let Some(text) = write.new {
            file.write_all(text.as_bytes())?;
            if let Some(attributes) = &write.new_attributes {
                attributes.apply(file).map_err(|error| context(&error, "its attributes cannot be kept"))?;
            }
            #[cfg(not(target_os = "linux"))]
            unless_refused(file.sync_all())?;
        }
        Ok(Self {
            write,
            verified: None,
            #[cfg(target_os = "linux")]
            device: std::os::unix::fs::MetadataExt::dev(&file.metadata()?),
            temporary: temporary.into_temp_path(),
        })
    }

    /// Fails unless the file holds the old text, or with none, does not exist. The bytes are compared,
    /// since two writes within one tick of the clock can leave the same size and time.
    pub fn verify(&mut self) -> Result<()> {
        let Some(old) = self.write.old else {
            ensure(fs::symlink_metadata(self.write.path).is_err(), CREATED)?;
            return Ok(());
        };
        let mut file = unless_removed(File::open(self.write.path))?;
        let metadata = file.metadata()?;
        ensure(metadata.len() == old.len() as u64, CHANGED)?;
        let mut bytes = vec![0; old.len()];
        file.read_exact(&mut bytes)?;
        ensure(bytes == old.as_bytes(), CHANGED)?;
        self.verified = Some(metadata);
        Ok(())
    }

    /// Renames the new text into place, after [`Self::verify`]. A deleted file is only moved aside, and is removed
    /// when the returned path is dropped.
    pub fn commit(self) -> Result<Option<TempPath>> {
        let path = self.write.path;
        let Some(verified) = &self.verified else {
            return match self.temporary.persist_noclobber(path) {
                Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => Err(io::Error::other(CREATED)),
                outcome => outcome.map(|()| None).map_err(|failure| failure.error),
            };
        };
        // Other programs do not take the lock.
        let version = |file: &Metadata| (file.len(), file.modified().ok(), file.created().ok());
        ensure(fs::symlink_metadata(path).is_ok_and(|now| version(&now) == version(verified)), CHANGED)?;
        if self.write.new.is_none() {
            fs::rename(path, &self.temporary)?;
            return Ok(Some(self.temporary));
        }
        self.temporary.persist(path).map_err(|failure| failure.error)?;
        Ok(None)
    }
}

/// Puts the new texts on disk, with one call for each file system.
#[cfg(target_os = "linux")]
pub(super) fn sync(staged: &[StagedWrite]) -> Result<()> {
    let mut synced = rustc_hash::FxHashSet::default();
    for file in staged.iter().filter(|file| file.write.new.is_some() && synced.insert(file.device)) {
        let outcome = File::open(&file.temporary).and_then(|file| Ok(rustix::fs::syncfs(file)?));
        unless_refused(outcome)
            .map_err(|error| context(&error, &format!("cannot sync the new text of {}", file.write.name)))?;
    }
    Ok(())
}

/// Does nothing, since [`StagedWrite::new`] has synced each file where there is no `syncfs`.
#[cfg(not(target_os = "linux"))]
pub(super) fn sync(_: &[StagedWrite]) -> Result<()> {
    Ok(())
}

/// Rewords a "not found" error for a file that was there when it was read.
pub(super) fn unless_removed<T>(opened: Result<T>) -> Result<T> {
    match opened {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(io::Error::other("something else has removed it")),
        opened => opened,
    }
}

fn create_beside(path: &Path, is_private: bool) -> Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    // The umask narrows this. A replacement is private until it has the mode of its original.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if is_private { 0o600 } else { 0o666 }));
    builder.prefix(".inlay-").suffix(".tmp").tempfile_in(path.parent().unwrap_or(Path::new(".")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_between_the_check_and_the_rename_is_not_overwritten() {
        for (old, new) in [(Some("old"), Some("new")), (Some("old"), None), (None, Some("new"))] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("a.yaml");
            old.inspect(|old| fs::write(&path, old).unwrap());
            let write =
                PlannedWrite { name: "a.yaml", path: &path, old, new, old_attributes: None, new_attributes: None };
            let mut staged = StagedWrite::new(&write).unwrap();
            staged.verify().unwrap();
            fs::write(&path, "theirs").unwrap();
            assert!(staged.commit().unwrap_err().to_string().starts_with("something else"));
            assert_eq!(fs::read_to_string(&path).unwrap(), "theirs");
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        }
    }
}
