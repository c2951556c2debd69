//! Changes files together: after an error or an interrupt, all are old or all are new.

// A transaction checks what is on the disk itself, whichever file system the texts were read from.
#![allow(clippy::disallowed_methods)]

mod attributes;
mod lock;
mod staged;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use tempfile::TempPath;

use super::{parallel, progress, signals};
use crate::system::{Error, ErrorKind, Result};
use attributes::Attributes;
use lock::Lock;
use staged::{PlannedWrite, StagedWrite, unless_removed};

/// The number of threads that write. It exceeds the number of cores, since each mostly waits for the disk.
const THREADS: usize = 8;
const UNCHANGED: &str = "no file has changed";

/// The creation, edit or deletion of one file.
pub struct FileChange<'t> {
    /// The path as the user would write it.
    pub name: String,
    /// The canonical path. A stream, which is never written to disk, has its name here.
    pub path: PathBuf,
    /// The text that the edits started from, or none for a file to create.
    pub old: Option<&'t str>,
    /// The new text, or none for a file to delete.
    pub new: Option<String>,
}

/// For each file that gains documents from others, the files that all its documents were read from.
/// The file itself comes first if it is one of them.
pub type Moves<'p> = FxHashMap<&'p Path, Vec<&'p Path>>;

/// Changes that have been written, with what it takes to undo them.
#[derive(Default)]
pub struct CommittedChanges<'c> {
    writes: Vec<PlannedWrite<'c>>,
    new_folders: Vec<PathBuf>,
}

/// Writes all the changes, or none. It fails if any file no longer holds its old text.
pub fn commit_all<'c>(changes: &'c [FileChange], moves: &Moves) -> Result<CommittedChanges<'c>> {
    let writes = parallel::map(THREADS, changes.iter().collect(), |change: &'c FileChange| {
        plan(change, moves.get(&*change.path).map_or(&[], Vec::as_slice))
            .map_err(|error| cannot_write(&error, &change.name, change.new.is_some()))
    });
    let writes: Vec<_> = writes.into_iter().collect::<io::Result<_>>().map_err(|error| failure(&error, UNCHANGED))?;
    Ok(CommittedChanges { new_folders: write_all(&writes)?, writes })
}

impl CommittedChanges<'_> {
    /// Puts the old files back after a later failure. Returns a hint for that failure, which says how it went.
    pub fn undo(self) -> String {
        let reversed: Vec<_> = self.writes.iter().map(PlannedWrite::reversed).collect();
        if let Err(not_restored) = write_all(&reversed) {
            return format!("the files have changed and could not be put back: {}", not_restored.message);
        }
        remove_folders(&self.new_folders);
        UNCHANGED.into()
    }
}

/// Adds the file's attributes to a change. A file takes those of the first of its `origins`, restricted so that
/// nobody gains access to a document that moves.
fn plan<'c>(change: &'c FileChange, origins: &[&Path]) -> io::Result<PlannedWrite<'c>> {
    let old_attributes = change.old.map(|_| unless_removed(Attributes::read(&change.path))).transpose()?;
    let mut new_attributes = None;
    for origin in origins {
        let attributes =
            Attributes::read(origin).map_err(|error| context(&error, &format!("cannot read {}", origin.display())))?;
        new_attributes.get_or_insert_with(|| attributes.clone()).restrict_to(&attributes);
    }
    let FileChange { name, path, old, new } = change;
    let new_attributes = new_attributes.or_else(|| old_attributes.clone());
    Ok(PlannedWrite { name, path, old: *old, new: new.as_deref(), old_attributes, new_attributes })
}

/// Makes the writes as one transaction, and returns the folders that it has created.
fn write_all(writes: &[PlannedWrite]) -> Result<Vec<PathBuf>> {
    if writes.is_empty() {
        return Ok(Vec::new());
    }
    signals::deferring(|| {
        let mut folders = Vec::new();
        let prepared = make_folders(writes, &mut folders).and_then(|()| prepare(writes));
        let outcome = prepared.map_err(|error| failure(&error, UNCHANGED)).and_then(|(staged, _lock)| commit(staged));
        if outcome.is_err() {
            remove_folders(&folders);
        }
        outcome.map(|()| folders)
    })
}

fn failure(error: &io::Error, hint: &str) -> Error {
    Error::new(ErrorKind::Write, error.to_string()).hint(hint)
}

// The errors here are not `anyhow`'s, which takes a backtrace under `RUST_BACKTRACE` and so aborts the images' binaries.
fn context(error: &io::Error, action: &str) -> io::Error {
    io::Error::new(error.kind(), format!("{action}: {error}"))
}

fn ensure(holds: bool, otherwise: &str) -> io::Result<()> {
    if holds { Ok(()) } else { Err(io::Error::other(otherwise)) }
}

fn cannot_write(error: &io::Error, name: &str, is_written: bool) -> io::Error {
    context(error, &format!("cannot {} {name}", if is_written { "write" } else { "delete" }))
}

/// Makes the folders that new files need, and adds them to `made`, outermost first.
fn make_folders(writes: &[PlannedWrite], made: &mut Vec<PathBuf>) -> io::Result<()> {
    for write in writes.iter().filter(|write| write.old.is_none()) {
        let missing: Vec<&Path> = write.path.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder).map_err(|error| cannot_write(&error, write.name, true))?;
            made.push(folder.into());
        }
    }
    Ok(())
}

fn remove_folders(made: &[PathBuf]) {
    for folder in made.iter().rev() {
        let _ = fs::remove_dir(folder);
    }
}

/// Writes and syncs every new text beside its file, and then checks under the lock that no file has changed.
fn prepare<'w>(writes: &'w [PlannedWrite]) -> io::Result<(Vec<StagedWrite<'w>>, Lock)> {
    let staged = progress::counting("writing", writes.len(), |progress| {
        parallel::map(THREADS, writes.iter().collect(), |write: &'w PlannedWrite| {
            ensure(!signals::is_pending(), "interrupted")?;
            progress.count_file();
            StagedWrite::new(write).map_err(|error| cannot_write(&error, write.name, write.new.is_some()))
        })
    });
    let mut staged = staged.into_iter().collect::<io::Result<Vec<_>>>()?;
    progress::during("syncing", || staged::sync(&staged))?;
    let paths: Vec<&Path> = writes.iter().map(|write| write.path).collect();
    let lock = progress::during("waiting for a lock", || Lock::acquire(&paths, lock::TIMEOUT))?;
    let verified = parallel::map(THREADS, staged.iter_mut().collect(), |file: &mut StagedWrite| {
        file.verify().map_err(|error| cannot_write(&error, file.write.name, file.write.new.is_some()))
    });
    verified.into_iter().collect::<io::Result<()>>()?;
    Ok((staged, lock))
}

/// Renames the staged files into place, and rolls back if one fails. It ignores an interrupt, since finishing is
/// quicker than rolling back.
fn commit(staged: Vec<StagedWrite>) -> Result<()> {
    let mut done = Vec::new();
    let mut first_error = None;
    let outcomes = progress::during("renaming", || parallel::map(THREADS, staged, |file| (file.write, file.commit())));
    for (write, outcome) in outcomes {
        match outcome {
            Ok(aside) => done.push((write, aside)),
            Err(error) => {
                first_error.get_or_insert_with(|| cannot_write(&error, write.name, write.new.is_some()));
            }
        }
    }
    let Some(error) = first_error else { return Ok(()) };
    let not_restored = done.into_iter().filter_map(|(write, aside)| roll_back(write, aside).err().map(|_| write.name));
    Err(match not_restored.collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => failure(&error, UNCHANGED),
        names => failure(&error, &format!("these files have changed and could not be put back: {names}")),
    })
}

/// Undoes one committed write. `aside` is where a deleted file was moved.
fn roll_back(write: &PlannedWrite, aside: Option<TempPath>) -> io::Result<()> {
    if let Some(deleted) = aside {
        return deleted.persist_noclobber(write.path).map_err(io::Error::from);
    }
    let reversed = write.reversed();
    let mut staged = StagedWrite::new(&reversed)?;
    staged.verify()?;
    staged.commit().map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns an edit, a deletion, a creation, and a last edit for a test to make fail.
    fn changes(folder: &Path) -> Vec<FileChange<'static>> {
        let old = Some("old");
        let cases = [("edited", old, true), ("deleted", old, false), ("a/b/made", None, true), ("last", old, true)];
        let change = |(name, old, is_written): (&str, Option<&'static str>, bool)| {
            old.inspect(|old| fs::write(folder.join(name), old).unwrap());
            FileChange { name: name.into(), path: folder.join(name), old, new: is_written.then(|| "new".into()) }
        };
        cases.map(change).into()
    }

    fn listing(folder: &Path) -> String {
        let walk = ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_name(Ord::cmp).build();
        let show = |path: PathBuf| {
            format!("{}={} ", path.file_name().unwrap().display(), fs::read_to_string(&path).unwrap_or_default())
        };
        walk.skip(1).map(|entry| show(entry.unwrap().into_path())).collect()
    }

    #[test]
    fn files_are_edited_deleted_and_created() {
        let folder = tempfile::tempdir().unwrap();
        commit_all(&changes(folder.path()), &Moves::default()).unwrap();
        assert_eq!(listing(folder.path()), "a= b= made=new edited=new last=new ");
        let mode = |name| fs::metadata(folder.path().join(name)).unwrap().permissions();
        assert_eq!(mode("a/b/made"), mode("edited"));
    }

    #[test]
    fn a_file_that_is_not_as_it_was_read_stops_them_all() {
        for (old, now, cause) in
            [(Some("old"), Some("odd"), "changed"), (Some("old"), None, "removed"), (None, Some("odd"), "made")]
        {
            let folder = tempfile::tempdir().unwrap();
            let mut changes = changes(folder.path());
            changes[3].old = old;
            now.map_or_else(|| fs::remove_file(&changes[3].path), |now| fs::write(&changes[3].path, now)).unwrap();
            let before = listing(folder.path());
            let message = commit_all(&changes, &Moves::default()).err().unwrap().message;
            assert!(message.starts_with(&format!("cannot write last: something else has {cause}")), "{message}");
            assert_eq!(listing(folder.path()), before);
        }
    }

    #[test]
    fn a_rename_that_fails_puts_the_others_back() {
        let folder = tempfile::tempdir().unwrap();
        let changes = changes(folder.path());
        let writes: Vec<_> = changes.iter().map(|change| plan(change, &[]).unwrap()).collect();
        make_folders(&writes, &mut Vec::new()).unwrap();
        let (staged, _lock) = prepare(&writes).unwrap();
        fs::write(&changes[3].path, "theirs").unwrap();
        assert_eq!(commit(staged).unwrap_err().hint.unwrap(), UNCHANGED);
        assert_eq!(listing(folder.path()), "a= b= deleted=old edited=old last=theirs ");
    }

    #[test]
    fn a_commit_can_be_undone() {
        let folder = tempfile::tempdir().unwrap();
        let changes = changes(folder.path());
        let before = listing(folder.path());
        assert_eq!(commit_all(&changes, &Moves::default()).unwrap().undo(), UNCHANGED);
        assert_eq!(listing(folder.path()), before);
    }
}
