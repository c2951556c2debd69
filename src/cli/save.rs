//! Changes files together: after an error or an interrupt, all are old or all are new.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use tempfile::TempPath;

use super::change::Change;
use super::staged::Staged;
use super::{parallel, progress};
use crate::krm::{Diagnostic, Result};
use crate::render::interrupt;

/// More than there are cores, since each mostly waits for the disk.
const THREADS: usize = 8;
/// Waiting for the disk makes a run over thousands of files several times as long.
const MOST_SYNCED: usize = 100;
const UNCHANGED: &str = "no file has changed";

/// Writes every new text beside its file first, and only then moves them into place.
pub(super) fn files(changes: &[Change]) -> Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    interrupt::deferring(|| {
        let mut folders = Vec::new();
        let staged = make_folders(changes, &mut folders).and_then(|()| stage(changes));
        let outcome = staged.map_err(|error| failure(&error, UNCHANGED)).and_then(|staged| commit(changes, staged));
        if outcome.is_err() {
            folders.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
        }
        outcome
    })
}

fn failure(error: &anyhow::Error, hint: &str) -> Diagnostic {
    Diagnostic::new(format!("{error:#}")).hint(hint)
}

fn cannot_write(change: &Change) -> String {
    format!("cannot {} {}", if change.new.is_some() { "write" } else { "delete" }, change.name)
}

/// Makes the folders that new files need, and adds them to `made`, outermost first.
fn make_folders(changes: &[Change], made: &mut Vec<PathBuf>) -> anyhow::Result<()> {
    for change in changes.iter().filter(|change| change.old.is_none()) {
        let missing: Vec<&Path> = change.path.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder).with_context(|| cannot_write(change))?;
            made.push(folder.into());
        }
    }
    Ok(())
}

fn stage<'c>(changes: &'c [Change]) -> anyhow::Result<Vec<Staged<'c>>> {
    let syncs = changes.len() <= MOST_SYNCED;
    let staged = progress::counting("writing", changes.len(), |progress| {
        parallel::map(THREADS, changes.iter().collect(), |change: &'c Change| {
            ensure!(!interrupt::is_pending(), "interrupted");
            progress.count_file();
            Staged::new(&change.path, change.old, change.new.as_deref(), syncs).with_context(|| cannot_write(change))
        })
    });
    staged.into_iter().collect()
}

/// An interrupt waits for this, since going on is quicker than going back.
fn commit(changes: &[Change], staged: Vec<Staged>) -> Result<()> {
    let (mut done, mut first_error) = (Vec::new(), None);
    let outcomes = progress::during("renaming", || parallel::map(THREADS, staged, Staged::commit));
    for (change, outcome) in changes.iter().zip(outcomes) {
        match outcome {
            Ok(aside) => done.push((change, aside)),
            Err(error) => drop(first_error.get_or_insert(error.context(cannot_write(change)))),
        }
    }
    let Some(error) = first_error else { return Ok(()) };
    let stuck = done.into_iter().filter_map(|(change, aside)| undo(change, aside).err().map(|_| change.name.as_str()));
    Err(match stuck.collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => failure(&error, UNCHANGED),
        names => failure(&error, &format!("these files have changed and could not be put back: {names}")),
    })
}

fn undo(change: &Change, aside: Option<TempPath>) -> anyhow::Result<()> {
    match aside {
        Some(deleted) => Ok(deleted.persist_noclobber(&change.path)?),
        None => Staged::new(&change.path, change.new.as_deref(), change.old, false)?.commit().map(drop),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One file of each fate, and a last one to go wrong.
    fn changes(folder: &Path) -> Vec<Change<'static>> {
        let old = Some("old");
        let fates = [("edited", old, true), ("deleted", old, false), ("a/b/made", None, true), ("last", old, true)];
        let change = |(name, old, stays): (&str, Option<&'static str>, bool)| {
            old.inspect(|old| fs::write(folder.join(name), old).unwrap());
            Change { name: name.into(), path: folder.join(name), old, new: stays.then(|| "new".into()) }
        };
        fates.map(change).into()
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
        files(&changes(folder.path())).unwrap();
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
            let message = files(&changes).unwrap_err().one_line();
            assert!(message.starts_with(&format!("cannot write last: something else has {cause}")), "{message}");
            assert_eq!(listing(folder.path()), before);
        }
    }

    #[test]
    fn a_rename_that_fails_puts_the_others_back() {
        let folder = tempfile::tempdir().unwrap();
        let changes = changes(folder.path());
        make_folders(&changes, &mut Vec::new()).unwrap();
        let staged = stage(&changes).unwrap();
        fs::write(&changes[3].path, "theirs").unwrap();
        assert!(commit(&changes, staged).unwrap_err().one_line().ends_with(UNCHANGED));
        assert_eq!(listing(folder.path()), "a= b= deleted=old edited=old last=theirs ");
    }
}
