//! Collects findings from all threads, and keeps one for each fault however many targets have it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic};
use crate::kustomize::{Builder, Repository, SourceLocation};
use crate::review::Target;
use crate::yaml::{Origin, Position};

const IGNORE: &str = "inlay: ignore ";

pub struct Finding {
    /// The diagnostic, with its file and its line.
    pub diagnostic: Diagnostic,
    /// The canonical path of that file, if it is known.
    pub real: Option<PathBuf>,
    /// The names of the targets that have the fault.
    pub targets: Vec<Arc<str>>,
}

/// What tells two faults apart.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    code: Code,
    place: Origin,
    /// The message, where several faults may have one place. Other messages may differ between targets.
    message: Option<Arc<str>>,
}

struct Entry {
    /// The diagnostic as the first target has it, so that the order of the threads does not show.
    diagnostic: Diagnostic,
    first_target: usize,
    targets: Vec<usize>,
}

pub struct Findings<'f> {
    builder: &'f Builder,
    ignored: &'f [Code],
    entries: Mutex<FxHashMap<Key, Entry>>,
}

impl<'f> Findings<'f> {
    pub fn new(builder: &'f Builder, ignored: &'f [Code]) -> Self {
        Self { builder, ignored, entries: Mutex::default() }
    }

    /// Whether the command line, or a comment on the finding's line, ignores its code.
    pub fn is_ignored(&self, diagnostic: &Diagnostic) -> bool {
        let location = || self.builder.sources().locate(diagnostic.origin());
        self.ignored.contains(&diagnostic.code) || location().is_some_and(|it| has_ignore_comment(&it, diagnostic.code))
    }

    /// Adds a finding that the targets at these positions have, unless it is ignored.
    pub fn add(&self, diagnostic: Diagnostic, targets: &[usize]) {
        if self.is_ignored(&diagnostic) {
            return;
        }
        let location = self.builder.sources().locate(diagnostic.origin());
        let shares_place =
            location.is_none() || matches!(diagnostic.code, Code::InvalidField | Code::UndefinedVariable);
        let key = Key {
            code: diagnostic.code,
            place: location.map_or(Origin::UNKNOWN, |location| location.file.origin_at(location.offset)),
            message: shares_place.then(|| diagnostic.message.clone()),
        };
        let first_target = targets.first().copied().unwrap_or(usize::MAX);
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        let new = || Entry { diagnostic: diagnostic.clone(), first_target, targets: Vec::new() };
        let entry = entries.entry(key).or_insert_with(new);
        if first_target < entry.first_target {
            (entry.diagnostic, entry.first_target) = (diagnostic, first_target);
        }
        entry.targets.extend(targets);
    }

    /// Spells a diagnostic on one line, with its place.
    pub fn describe(&self, diagnostic: &Diagnostic) -> String {
        match self.builder.sources().file_and_line(diagnostic.origin()) {
            Some(place) => format!("{place}: {}", diagnostic.message),
            None => diagnostic.message.to_string(),
        }
    }

    /// Returns the findings in the order of their files and lines.
    pub fn finish(self, targets: &[&Target], repository: &Repository) -> Vec<Finding> {
        let sources = self.builder.sources();
        let names: Vec<Arc<str>> = targets.iter().map(|target| target.name.as_str().into()).collect();
        let entries = self.entries.into_inner().unwrap_or_else(PoisonError::into_inner);
        let finish = |mut entry: Entry| {
            entry.targets.sort_unstable();
            entry.targets.dedup();
            let target = targets.get(entry.first_target);
            entry.diagnostic = entry.diagnostic.at_origin(target.map_or(Origin::UNKNOWN, |target| target.origin()));
            let real = sources.locate(entry.diagnostic.origin()).and_then(|location| location.file.real.clone());
            let mut diagnostic = sources.locate_all(vec![entry.diagnostic]).pop()?;
            if let Some(target) = target {
                let top =
                    repository.index_of(&target.folder).and_then(|it| repository.kustomizations[it].source.as_ref());
                let name = top.map_or_else(|| self.builder.name_of(&target.folder), |source| source.name.clone());
                diagnostic = diagnostic.at_position(&name, Position::in_text("", 0));
            }
            Some(Finding { diagnostic, real, targets: entry.targets.iter().map(|&it| names[it].clone()).collect() })
        };
        let mut findings: Vec<Finding> = entries.into_values().filter_map(finish).collect();
        findings.sort_by_cached_key(|Finding { diagnostic, .. }| {
            let place = diagnostic.line().map(|(file, line)| (file.to_owned(), line));
            (place, diagnostic.code.name(), diagnostic.message.clone(), diagnostic.field.clone(), diagnostic.origin())
        });
        findings
    }
}

/// Whether the line has a comment `# inlay: ignore CODE`. Commas or spaces separate several codes.
fn has_ignore_comment(location: &SourceLocation, code: Code) -> bool {
    let (before, after) = location.file.bytes.split_at(location.offset.min(location.file.bytes.len()));
    let start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
    let end = before.len() + memchr::memchr(b'\n', after).unwrap_or(after.len());
    let line = String::from_utf8_lossy(&location.file.bytes[start..end]);
    let mut lists = line.split('#').skip(1).filter_map(|comment| comment.trim_start().strip_prefix(IGNORE));
    lists.any(|list| list.split([',', ' ', '\t', '\r']).any(|name| name == code.name()))
}
