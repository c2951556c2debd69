//! A function's config: the fields that all kinds share, and typed reading of the rest.

mod de;
mod located;

use std::fmt::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::de::DeserializeOwned;

use super::{Diagnostic, Folder, Identity, Result};
use crate::yaml::{NodeId, Shape, Tree};
pub use located::{Located, Raw};

pub const API_VERSION: &str = "inlay.krm/v1";

/// Read here or by the schema layer, so no kind's own type lists them.
pub const SHARED_KEYS: &[&str] = &["apiVersion", "kind", "metadata", "strict", "schemas"];

/// A part of a config, as in `functionConfig, patches[0].target`.
#[derive(Clone, Debug)]
pub struct Site {
    pub node: NodeId,
    origin: Rc<SiteOrigin>,
    path: String,
}

#[derive(Debug)]
struct SiteOrigin {
    /// The config, or a file that it names.
    name: Box<str>,
    /// Where a selector's `file` starts.
    folder: PathBuf,
}

impl Site {
    pub fn new(origin: &str, node: NodeId) -> Self {
        Self { node, origin: Rc::new(SiteOrigin { name: origin.into(), folder: PathBuf::new() }), path: String::new() }
    }

    /// The same part, of a config that lies in `folder`.
    pub fn in_folder(self, folder: &Folder) -> Self {
        Self {
            origin: Rc::new(SiteOrigin { name: self.origin.name.clone(), folder: folder.of_globs().into() }),
            ..self
        }
    }

    pub(super) fn folder(&self) -> &Path {
        &self.origin.folder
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

    pub fn error(&self, message: impl Into<Rc<str>>) -> Diagnostic {
        Diagnostic::new(message).caused_by(self)
    }

    /// Reads this part. An unknown key is an error that names the nearest known one.
    pub fn parse<T: DeserializeOwned>(&self, tree: &Tree) -> Result<T> {
        self.parse_without(tree, &[])
    }

    pub fn parse_without<T: DeserializeOwned>(&self, tree: &Tree, keys: &'static [&'static str]) -> Result<T> {
        de::read(tree, self, keys)
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_empty() {
            f.write_str(&self.origin.name)
        } else {
            write!(f, "{}, {}", self.origin.name, self.path)
        }
    }
}

#[derive(Clone, Debug)]
pub struct Config {
    pub site: Site,
    pub identity: Identity,
    pub folder: Folder,
    /// The pipeline that this is a step of.
    pub parent: Option<Rc<Self>>,
}

impl Config {
    pub fn new(tree: &Tree, site: Site, folder: Folder) -> Result<Self> {
        if tree.shape(site.node) != Shape::Map {
            return Err(site.error(format!("a config is a mapping with a `kind`, not {}", tree.describe(site.node))));
        }
        Ok(Self { identity: Identity::read(tree, site.node), site: site.in_folder(&folder), folder, parent: None })
    }

    pub fn kind(&self) -> &str {
        &self.identity.kind
    }

    /// Reads the fields that are the kind's own.
    pub fn parse<T: DeserializeOwned>(&self, tree: &Tree) -> Result<T> {
        self.site.parse_without(tree, SHARED_KEYS)
    }

    /// One of the config's top-level fields, unless it is missing or null.
    pub fn field(&self, tree: &Tree, key: &str) -> Result<Option<Site>> {
        let node =
            tree.get_unique(self.site.node, key).map_err(|error| Diagnostic::from(error).caused_by(&self.site))?;
        Ok(node.filter(|&node| !tree.is_null(node)).map(|node| self.site.part(key, node)))
    }

    pub fn is_strict(&self, tree: &Tree) -> Result<bool> {
        self.field(tree, "strict")?.map_or(Ok(false), |site| site.parse(tree))
    }
}
