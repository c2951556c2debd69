//! The lines of the source files that a change has added or removed.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use super::{Side, deadline};
use crate::system::Snapshots;

/// The edits to all files. Each file is compared when it is first asked for.
pub struct SourceEdits<'s> {
    snapshots: &'s Snapshots,
    files: Mutex<FxHashMap<PathBuf, Arc<FileEdits>>>,
}

impl<'s> SourceEdits<'s> {
    pub fn new(snapshots: &'s Snapshots) -> Self {
        Self { snapshots, files: Mutex::default() }
    }

    pub fn changed_files(&self) -> impl Iterator<Item = &Path> {
        self.snapshots.changed.iter()
    }

    /// Returns the edits to the file at a canonical path, unless it is known to have none.
    pub fn of_file(&self, file: &Path) -> Option<Arc<FileEdits>> {
        let Snapshots { old, new, changed } = self.snapshots;
        let compare = || {
            let versions = [old, new].map(|files| files.read_if_present(file).ok().flatten().unwrap_or_default());
            Arc::new(FileEdits::between(versions.each_ref().map(|bytes| String::from_utf8_lossy(bytes))))
        };
        let files = || self.files.lock().unwrap_or_else(PoisonError::into_inner);
        changed.affects(file).then(|| files().entry(file.into()).or_insert_with(compare).clone())
    }
}

/// A line that is only in one version of its file.
pub struct EditedLine {
    pub side: Side,
    /// The line's number in its version, from 1.
    pub number: usize,
    pub text: String,
    /// The number of the line that has taken its place in the new version, or that it has taken the place of.
    counterpart: Option<usize>,
    /// Whether the edit is one of comments or spaces alone.
    pub is_cosmetic: bool,
}

impl EditedLine {
    /// Returns what stands before the line's colon, if it has one.
    pub fn key(&self) -> Option<&str> {
        self.text.split_once(':').map(|(key, _)| key.trim())
    }
}

/// The edits to one file.
pub struct FileEdits {
    /// The new version's lines, and then the old one's, each in order.
    lines: Vec<EditedLine>,
}

impl FileEdits {
    fn between(texts: [Cow<str>; 2]) -> Self {
        let raw = texts.each_ref().map(|text| text.lines().collect::<Vec<_>>());
        let bare = raw.each_ref().map(|lines| lines.iter().map(|line| bare(line)).collect::<Vec<_>>());
        let mut lines = Vec::new();
        for operation in capture_diff_slices_deadline(Algorithm::Patience, &bare[0], &bare[1], Some(deadline())) {
            let is_equal = matches!(operation, DiffOp::Equal { .. });
            let ranges = [operation.old_range(), operation.new_range()];
            for side in [Side::Old, Side::New] {
                let (own, other) = (side as usize, side.other() as usize);
                for (offset, index) in ranges[own].clone().enumerate() {
                    let counterpart = ranges[other].clone().nth(offset);
                    if !is_equal || counterpart.map(|at| raw[other][at]) != Some(raw[own][index]) {
                        let is_cosmetic = is_equal || bare[own][index].is_empty();
                        let (text, counterpart) = (raw[own][index].into(), counterpart.map(|at| at + 1));
                        lines.push(EditedLine { side, number: index + 1, text, counterpart, is_cosmetic });
                    }
                }
            }
        }
        lines.sort_by_key(|line| (line.side == Side::Old, line.number));
        Self { lines }
    }

    pub fn lines(&self) -> &[EditedLine] {
        &self.lines
    }

    /// Returns the new line that has taken the place of an old one.
    pub fn successor(&self, line: &EditedLine) -> Option<&EditedLine> {
        let number = line.counterpart.filter(|_| line.side == Side::Old)?;
        self.from(Side::New, number).next().filter(|new| new.number == number && !new.is_cosmetic)
    }

    /// Returns one version's edited lines, from the line `first` on.
    pub fn from(&self, side: Side, first: usize) -> impl Iterator<Item = &EditedLine> {
        let start =
            self.lines.partition_point(|line| (line.side == Side::Old, line.number) < (side == Side::Old, first));
        self.lines[start..].iter().take_while(move |line| line.side == side)
    }
}

/// Returns a line without its comment, its indentation and its repeated spaces.
fn bare(line: &str) -> String {
    let code = if line.trim_start().starts_with('#') { "" } else { line.split(" #").next().unwrap_or(line) };
    code.trim_start_matches('\u{feff}').split_whitespace().collect::<Vec<_>>().join(" ")
}
