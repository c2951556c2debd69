//! The place in a config that a change or a diagnostic is due to.

use std::fmt::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Diagnostic;
use crate::diagnostic::Code;
use crate::yaml::NodeId;

/// A part of a config, as in `functionConfig, patches[0].target`.
#[derive(Clone, Debug)]
pub struct ConfigLocation {
    pub node: NodeId,
    file: Arc<ConfigFile>,
    /// The path from the config's root, such as `patches[0].target`. It is empty for the whole config.
    path: String,
}

#[derive(Debug)]
struct ConfigFile {
    /// The name of the config, or of a file that it refers to.
    name: Box<str>,
    /// The folder that a selector's `file` is relative to.
    folder: PathBuf,
}

impl ConfigLocation {
    /// Returns the location of a whole config, which messages call `name`.
    pub fn new(name: &str, node: NodeId) -> Self {
        Self { node, file: Arc::new(ConfigFile { name: name.into(), folder: PathBuf::new() }), path: String::new() }
    }

    /// Returns the same location in a config that lies in `folder`.
    pub fn in_folder(self, folder: &Path) -> Self {
        Self { file: Arc::new(ConfigFile { name: self.file.name.clone(), folder: folder.into() }), ..self }
    }

    pub fn folder(&self) -> &Path {
        &self.file.folder
    }

    /// Returns the same location, with the line of another node.
    pub fn at(&self, node: NodeId) -> Self {
        Self { node, ..self.clone() }
    }

    /// Returns the location of a key or an item within this one, such as `targets[1]`.
    pub fn part(&self, path: impl fmt::Display, node: NodeId) -> Self {
        let mut whole = String::with_capacity(self.path.len() + 16);
        whole.push_str(&self.path);
        let _ = write!(whole, "{path}");
        if !self.path.is_empty() && !whole[self.path.len()..].starts_with('[') {
            whole.insert(self.path.len(), '.');
        }
        Self { node, file: self.file.clone(), path: whole }
    }

    /// Returns the path without the config's name, or that name for a whole config.
    pub fn short(&self) -> &str {
        if self.path.is_empty() { &self.file.name } else { &self.path }
    }

    /// Creates an `invalid-config` error at this location.
    pub fn error(&self, message: impl Into<Arc<str>>) -> Diagnostic {
        self.diagnostic(Code::InvalidConfig, message)
    }

    /// Creates an error that is caused by this part of the config.
    pub fn diagnostic(&self, code: Code, message: impl Into<Arc<str>>) -> Diagnostic {
        Diagnostic::new(code, message).caused_by(self)
    }
}

impl fmt::Display for ConfigLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_empty() { f.write_str(&self.file.name) } else { write!(f, "{}, {}", self.file.name, self.path) }
    }
}
