//! Keeps every text that a build has read, and turns an [`Origin`] back into a file and a line.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use similar::{Algorithm, capture_diff_slices};

use super::Setters;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::{Kustomization, Text};
use crate::krm::mentions_secrets;
use crate::kustomize::context::lock;
use crate::kustomize::remote::may_hold_credentials;
use crate::yaml::{Origin, Position, Value};

/// The most bytes in all the texts of one build.
const MAX_TEXT: usize = 256 << 20;

/// What a text has been read as, with the problems that each build must report again.
type Parsed<T> = OnceLock<Result<(T, Vec<Diagnostic>)>>;

/// The place in a file that an origin stands for. For a value in an inline patch, it is in the file that holds the patch.
#[derive(Clone)]
pub struct SourceLocation {
    pub file: Arc<Source>,
    pub offset: usize,
    /// The line, from 1.
    pub line: usize,
}

/// A file, or a string in one that holds a document.
pub struct Source {
    /// The path as the user would write it.
    pub name: String,
    /// The canonical path or the URL, if it is a file of a build.
    pub real: Option<PathBuf>,
    pub bytes: Vec<u8>,
    /// The position of its first byte among all the texts.
    pub start: usize,
    /// The string that holds this text, if it is no file.
    host: Option<Text>,
    /// Its documents, so that a file is parsed once however often it is named.
    pub(super) documents: Parsed<Vec<Value>>,
    pub(super) kustomization: Parsed<Arc<Kustomization>>,
    line_breaks: OnceLock<Vec<usize>>,
    /// The file's own bytes, if setters have changed them.
    on_disk: Option<Vec<u8>>,
    /// For each line that the setters have left or made, the index of the file's line that it stands for.
    lines_on_disk: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn origin_at(&self, offset: usize) -> Origin {
        Origin::at(self.start + offset)
    }

    pub fn text(&self) -> Result<&str> {
        str::from_utf8(&self.bytes).map_err(|error| {
            Diagnostic::new(Code::NotUtf8, format!("cannot read {}: the bytes here are not UTF-8", self.name))
                .at_origin(self.origin_at(error.valid_up_to()))
                .hint("save it as UTF-8")
        })
    }

    /// Returns the text from an offset to the end of its line. Only that part is decoded, since files can be large.
    pub fn rest_of_line(&self, offset: usize) -> Option<&str> {
        let end = self.line_start(self.line_index(offset) + 1);
        str::from_utf8(self.bytes.get(offset..end)?).ok()?.lines().next()
    }

    fn line_breaks(&self) -> &[usize] {
        self.line_breaks.get_or_init(|| memchr::memchr_iter(b'\n', &self.bytes).collect())
    }

    /// Returns the line that holds an offset, from 0.
    fn line_index(&self, offset: usize) -> usize {
        self.line_breaks().partition_point(|&at| at < offset)
    }

    /// Returns the number of the line that holds an offset, as the file on disk counts it.
    fn line_number(&self, offset: usize) -> usize {
        let index = self.line_index(offset);
        let Some(on_disk) = &self.on_disk else { return index + 1 };
        let lines = self.lines_on_disk.get_or_init(|| match_lines(on_disk, &self.bytes));
        lines.get(index).map_or(index, |&line| line) + 1
    }

    /// Returns a line with its line break. The index counts from 0.
    fn line(&self, index: usize) -> &[u8] {
        &self.bytes[self.line_start(index)..self.line_start(index + 1)]
    }

    fn line_start(&self, index: usize) -> usize {
        let Some(previous) = index.checked_sub(1) else { return 0 };
        self.line_breaks().get(previous).map_or(self.bytes.len(), |at| at + 1)
    }
}

/// Returns the index of the old line that each new line stands for. Added lines stand for the line before them.
fn match_lines(old: &[u8], new: &[u8]) -> Vec<usize> {
    let [old, new] = [old, new].map(|text| text.split(|&byte| byte == b'\n').collect::<Vec<_>>());
    let mut lines = Vec::with_capacity(new.len());
    for operation in capture_diff_slices(Algorithm::Patience, &old, &new) {
        let old = operation.old_range();
        lines.extend((old.start..).take(operation.new_range().len()).map(|line| line.min(old.end.saturating_sub(1))));
    }
    lines
}

#[derive(Default)]
pub struct SourceMap {
    /// In the order of their starts. A fork shares them, so that an origin means the same in both maps.
    sources: Arc<Mutex<Vec<Arc<Source>>>>,
    /// The files as they are, and the files as setters have left them.
    by_real_path: [Mutex<FxHashMap<PathBuf, Arc<Source>>>; 2],
    /// How many sources, from the first, are known to mention no Secret.
    without_secrets: AtomicUsize,
}

impl SourceMap {
    /// Returns a map for another version of the files. It reads again those for which `keeps` is false.
    pub fn fork(&self, keeps: impl Fn(&Path) -> bool) -> Self {
        let mut files = lock(&self.by_real_path[0]).clone();
        files.retain(|real, _| keeps(real));
        Self { sources: self.sources.clone(), by_real_path: [files.into(), Mutex::default()], ..Self::default() }
    }

    /// Returns the file at a canonical path. Only the first call for that path reads it.
    pub fn file(
        &self,
        real: &Path,
        setters: Option<&Setters>,
        read: impl FnOnce() -> Result<(String, Vec<u8>)>,
    ) -> Result<Arc<Source>> {
        let by_real_path = &self.by_real_path[usize::from(setters.is_some())];
        if let Some(known) = lock(by_real_path).get(real) {
            return Ok(known.clone());
        }
        let (name, bytes) = read()?;
        let source = match setters.map(|setters| setters.apply(&name, &bytes)).transpose()?.flatten() {
            Some(set) => self.add(name, Some(real), set.into(), None, Some(bytes))?,
            None => self.add(name, Some(real), bytes, None, None)?,
        };
        Ok(lock(by_real_path).entry(real.into()).or_insert(source).clone())
    }

    /// Adds a file that is no input of the kustomization, such as a config from the command line.
    pub fn outside_build(&self, name: &str, text: &str) -> Result<Arc<Source>> {
        self.add(name.into(), None, text.into(), None, None)
    }

    /// Adds the text of a string, such as an inline patch. Its lines map to those of the string.
    pub fn inline(&self, name: &str, string: &Text) -> Result<Arc<Source>> {
        self.generated(name, string.as_bytes().into(), string)
    }

    /// Adds a text that is in no file, such as a program's output. All of it is blamed on `cause`.
    pub fn generated(&self, name: &str, bytes: Vec<u8>, cause: &Text) -> Result<Arc<Source>> {
        let is_literal = cause.is_literal && cause.as_bytes() == bytes;
        self.add(name.into(), None, bytes, Some(Text { is_literal, ..Text::new("", cause.origin) }), None)
    }

    fn add(
        &self,
        name: String,
        real: Option<&Path>,
        bytes: Vec<u8>,
        host: Option<Text>,
        on_disk: Option<Vec<u8>>,
    ) -> Result<Arc<Source>> {
        let mut sources = lock(&self.sources);
        // The gap is for the line break that the parser adds to a text that lacks one.
        let start = sources.last().map_or(0, |last| last.start + last.bytes.len() + 2);
        if start + bytes.len() > MAX_TEXT {
            let message = format!("with {name}, the build's inputs go past the limit of {} MiB", MAX_TEXT >> 20);
            return Err(Diagnostic::new(Code::SizeLimit, message));
        }
        let source = Source {
            name,
            real: real.map(PathBuf::from),
            bytes,
            start,
            host,
            documents: OnceLock::new(),
            kustomization: OnceLock::new(),
            line_breaks: OnceLock::new(),
            on_disk,
            lines_on_disk: OnceLock::new(),
        };
        let source = Arc::new(source);
        sources.push(source.clone());
        Ok(source)
    }

    /// Returns the innermost text that holds an origin, and the offset in it.
    fn innermost(&self, origin: Origin) -> Option<(Arc<Source>, usize)> {
        let position = origin.position()?;
        let source = {
            let sources = lock(&self.sources);
            sources[..sources.partition_point(|source| source.start <= position)].last()?.clone()
        };
        let offset = (position - source.start).min(source.bytes.len());
        Some((source, offset))
    }

    /// Returns the file that holds an origin, and the offsets that lead to it: in the file, and then in each string
    /// that holds a document.
    pub fn offsets(&self, origin: Origin) -> Option<(Arc<Source>, Vec<usize>)> {
        let (source, offset) = self.innermost(origin)?;
        let Some(host) = &source.host else { return Some((source, vec![offset])) };
        let (file, mut offsets) = self.offsets(host.origin)?;
        offsets.push(offset);
        Some((file, offsets))
    }

    /// Returns the file that holds an origin, and the offset in it.
    fn resolve(&self, origin: Origin) -> Option<(Arc<Source>, usize)> {
        let (source, offset) = self.innermost(origin)?;
        let Some(host) = &source.host else { return Some((source, offset)) };
        let (file, host_offset) = self.resolve(host.origin)?;
        if !host.is_literal {
            return Some((file, host_offset));
        }
        // A line of a `|` block ends where its line in the file does.
        let line = source.line_index(offset);
        let rest = source.bytes[offset..].iter().take_while(|&&byte| byte != b'\n').count();
        let line_in_file = file.line_index(host_offset) + 1 + line;
        let start = file.line_start(line_in_file);
        let length = file.bytes[start..].iter().take_while(|byte| !b"\r\n".contains(byte)).count();
        Some((file, start + length.saturating_sub(rest)))
    }

    pub fn locate(&self, origin: Origin) -> Option<SourceLocation> {
        self.resolve(origin).map(|(file, offset)| SourceLocation { line: file.line_number(offset), file, offset })
    }

    /// Returns a function from an offset in a string's text to its origin, if that line stands in a file as it is.
    ///
    /// That is so for a `|` block, and for a whole file that a generator has read. `origin` is the string's.
    pub fn origins_within<'t>(&self, origin: Origin, text: &'t str) -> impl Fn(usize) -> Option<Origin> + use<'t> {
        let host = self.resolve(origin).map(|(file, offset)| {
            let is_whole_file = offset == 0 && file.bytes == text.as_bytes();
            (file.line_index(offset) + usize::from(!is_whole_file), file)
        });
        let line_breaks: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        move |offset| {
            let (first_line, file) = host.as_ref()?;
            let index = line_breaks.partition_point(|&at| at < offset);
            let start = index.checked_sub(1).map_or(0, |previous| line_breaks[previous] + 1);
            let line = text.get(start..*line_breaks.get(index).unwrap_or(&text.len()))?.trim_end();
            let in_file = file.line(first_line + index).trim_ascii_end();
            let indent = in_file.strip_suffix(line.as_bytes()).filter(|indent| indent.trim_ascii().is_empty())?;
            Some(file.origin_at(file.line_start(first_line + index) + indent.len() + offset - start))
        }
    }

    /// Whether a setter from the command line has changed the line of an origin.
    pub fn is_changed_by_setter(&self, origin: Origin) -> bool {
        self.resolve(origin).is_some_and(|(file, offset)| {
            let Some(on_disk) = &file.on_disk else { return false };
            let old = on_disk.split_inclusive(|&byte| byte == b'\n').nth(file.line_number(offset) - 1);
            old != Some(file.line(file.line_index(offset)))
        })
    }

    /// Returns `FILE:LINE` for an origin.
    pub fn file_and_line(&self, origin: Origin) -> Option<String> {
        self.resolve(origin).map(|(file, offset)| format!("{}:{}", file.name, file.line_number(offset)))
    }

    /// Returns the name of the file that holds an origin.
    pub fn file_name(&self, origin: Origin) -> Option<String> {
        self.resolve(origin).map(|(file, _)| file.name.clone())
    }

    /// Whether any text so far mentions a Secret, so that any value may have been copied from one.
    pub fn may_hold_secrets(&self) -> bool {
        let sources = lock(&self.sources);
        let known = self.without_secrets.load(Ordering::Relaxed);
        let mentions = |source: &Arc<Source>| mentions_secrets(&String::from_utf8_lossy(&source.bytes));
        // The largest count stands for a mention that has been found.
        let has_found = sources.get(known..).is_none_or(|rest| rest.iter().any(mentions));
        self.without_secrets.store(if has_found { usize::MAX } else { sources.len() }, Ordering::Relaxed);
        has_found
    }

    /// Gives each diagnostic its file and line, sorts them by those, and keeps one for each code and place.
    pub fn locate_all(&self, diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        if diagnostics.is_empty() {
            return diagnostics;
        }
        let may_hold_secrets = self.may_hold_secrets();
        let locate = |diagnostic: Diagnostic| {
            let Some((file, offset)) = self.resolve(diagnostic.origin()) else { return diagnostic };
            let start = file.line_start(file.line_index(offset));
            let end = file.line_start(file.line_index(offset) + 1);
            let line = String::from_utf8_lossy(&file.bytes[start..end]);
            let position = Position::in_text(&line, offset - start);
            let diagnostic = diagnostic.hide_source_line(may_hold_credentials(&line));
            diagnostic.at_position(&file.name, Position { line: file.line_number(offset), ..position })
        };
        let mut located: Vec<Diagnostic> =
            diagnostics.into_iter().map(|diagnostic| locate(diagnostic).hide_source_line(may_hold_secrets)).collect();
        let order = |it: &Diagnostic| (it.line().map(|(file, line)| (file.to_owned(), line)), it.code.name());
        located.sort_by_cached_key(|it| (order(it), it.resource.as_ref().map(ToString::to_string), it.message.clone()));
        located.dedup_by(|a, b| order(a) == order(b) && (a.line().is_some() || a.message == b.message));
        located
    }
}
