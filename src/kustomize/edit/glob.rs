//! Go's file patterns: `*`, `?` and `[a-z]`, none of which matches a `/`.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobMatcher};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::system::{FileSystem, normalize};

pub struct Pattern<'t> {
    text: &'t str,
    /// The parts between the slashes. A part with no wildcard has no matcher.
    parts: Vec<(&'t str, Option<GlobMatcher>)>,
}

impl<'t> Pattern<'t> {
    pub fn new(text: &'t str) -> Result<Self> {
        let compile = |part: &str| {
            // Go's patterns have no alternatives in braces.
            let glob = Glob::new(&part.replace('{', "[{]").replace('}', "[}]")).map_err(|error| {
                Diagnostic::new(Code::InvalidArgument, format!("{text:?} is not a pattern: {}", error.kind()))
                    .hint("put a backslash before a `[` that is part of the name")
            })?;
            Ok(glob.compile_matcher())
        };
        let parts = text.split('/').map(|part| {
            let matcher: Result<_> = part.contains(['*', '?', '[', '\\']).then(|| compile(part)).transpose();
            Ok((part, matcher?))
        });
        Ok(Self { text, parts: parts.collect::<Result<_>>()? })
    }

    pub fn matches(&self, path: &str) -> bool {
        path.split('/').count() == self.parts.len()
            && path
                .split('/')
                .zip(&self.parts)
                .all(|(name, (part, matcher))| matcher.as_ref().map_or(name == *part, |matcher| matcher.is_match(name)))
    }

    /// Returns the existing paths that match, sorted. A path with no wildcard keeps its spelling.
    pub fn expand(&self, files: &dyn FileSystem) -> Vec<String> {
        if self.parts.iter().all(|(_, matcher)| matcher.is_none()) {
            return Vec::from_iter(files.exists(Path::new(self.text)).then(|| self.text.into()));
        }
        let mut paths = vec![PathBuf::from(if self.text.starts_with('/') { "/" } else { "." })];
        for (part, matcher) in &self.parts {
            let children = |folder: &PathBuf| match matcher {
                None => vec![folder.join(part)],
                Some(matcher) => (files.read_dir(folder).unwrap_or_default().into_iter())
                    .filter(|entry| matcher.is_match(&entry.name))
                    .map(|entry| folder.join(entry.name))
                    .collect(),
            };
            paths = paths.iter().flat_map(children).collect();
        }
        let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        paths.retain(|path| files.exists(path) && (!is_hidden(path) || is_hidden(Path::new(self.text))));
        paths.iter().map(|path| normalize(path).to_string_lossy().into_owned()).collect()
    }
}

/// Returns the error for a path or a pattern that names nothing.
pub fn not_found(files: &dyn FileSystem, pattern: &str) -> Diagnostic {
    let path = Path::new(pattern);
    let entries = files.read_dir(&Path::new(".").join(path.parent().unwrap_or(path))).unwrap_or_default();
    let names = entries.iter().filter_map(|entry| entry.name.to_str());
    let near = path.file_name().and_then(|name| crate::diagnostic::nearest(name.to_str()?, names));
    Diagnostic::new(Code::MissingFile, format!("there is no file or folder {pattern:?}"))
        .optional_hint(near.map(|name| format!("did you mean {:?}?", path.with_file_name(name))))
}
