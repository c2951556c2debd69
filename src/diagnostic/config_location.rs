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
    origin: Arc<ConfigFile>,
    path: String,
}

#[derive(Debug)]
struct ConfigFile {
    /// The config, or a file that it names.
    name: Box<str>,
    /// Where a selector's `file` starts.
    folder: PathBuf,
}

impl ConfigLocation {
    pub fn new(origin: &str, node: NodeId) -> Self {
        Self { node, origin: Arc::new(ConfigFile { name: origin.into(), folder: PathBuf::new() }), path: String::new() }
    }

    /// The same part, of a config that lies in `folder`.
    pub fn in_folder(self, folder: &Path) -> Self {
        Self { origin: Arc::new(ConfigFile { name: self.origin.name.clone(), folder: folder.into() }), ..self }
    }

    pub fn folder(&self) -> &Path {
        &self.origin.folder
    }

    /// The same part, pointing at another of its nodes.
    pub fn at(&self, node: NodeId) -> Self {
        Self { node, ..self.clone() }
    }

    /// A part of this part, such as `targets[1]`.
    pub fn part(&self, path: impl fmt::Display, node: NodeId) -> Self {
        let mut whole = String::with_capacity(self.path.len() + 16);
        whole.push_str(&self.path);
        let _ = write!(whole, "{path}");
        if !self.path.is_empty() && !whole[self.path.len()..].starts_with('[') {
            whole.insert(self.path.len(), '.');
        }
        Self { node, origin: self.origin.clone(), path: whole }
    }

    /// Without the config's name, where that is plain from the context.
    pub fn short(&self) -> &str {
        if self.path.is_empty() { &self.origin.name } else { &self.path }
    }

    /// An error in this part of the config itself.
    pub fn error(&self, message: impl Into<Arc<str>>) -> Diagnostic {
        self.diagnostic(Code::InvalidConfig, message)
    }

    /// A diagnostic that is due to this part of the config.
    pub fn diagnostic(&self, code: Code, message: impl Into<Arc<str>>) -> Diagnostic {
        Diagnostic::new(code, message).caused_by(self)
    }
}

impl fmt::Display for ConfigLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_empty() {
            f.write_str(&self.origin.name)
        } else {
            write!(f, "{}, {}", self.origin.name, self.path)
        }
    }
}
