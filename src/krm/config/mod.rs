//! A function's config: the fields that all kinds share, and typed reading of the rest.

mod de;
mod files;
mod located;

use super::Identity;
use crate::diagnostic::{ConfigLocation, Diagnostic, Result};
use crate::yaml::{Shape, Tree};

use std::rc::Rc;

use serde::de::DeserializeOwned;

pub use files::{ConfigFolder, ResolvedPath};
pub use located::{Located, Raw};

pub const API_VERSION: &str = "inlay.krm/v1";

/// The keys that every kind of config has. They are read here or by `schema`, so no kind's own type lists them.
pub const SHARED_KEYS: &[&str] = &["apiVersion", "kind", "metadata", "strict", "schemas"];

impl ConfigLocation {
    /// Deserializes this part of the config. An unknown key is an error that names the nearest known one.
    pub fn parse<T: DeserializeOwned>(&self, tree: &Tree) -> Result<T> {
        self.parse_without(tree, &[])
    }

    /// Does the same as [`Self::parse`], but ignores `keys` at the top level.
    pub fn parse_without<T: DeserializeOwned>(&self, tree: &Tree, keys: &'static [&'static str]) -> Result<T> {
        de::read(tree, self, keys)
    }
}

/// A function's config, of which only the identity has been read so far.
#[derive(Clone, Debug)]
pub struct Config {
    pub location: ConfigLocation,
    pub identity: Identity,
    pub folder: ConfigFolder,
    /// The pipeline that this config is a step of.
    pub parent: Option<Rc<Self>>,
}

impl Config {
    pub fn new(tree: &Tree, location: ConfigLocation, folder: ConfigFolder) -> Result<Self> {
        if tree.shape(location.node) != Shape::Map {
            return Err(
                location.error(format!("a config is a mapping with a `kind`, not {}", tree.describe(location.node)))
            );
        }
        Ok(Self {
            identity: Identity::read(tree, location.node),
            location: location.in_folder(folder.glob_base()),
            folder,
            parent: None,
        })
    }

    pub fn kind(&self) -> &str {
        &self.identity.kind
    }

    /// Deserializes the fields that are not among [`SHARED_KEYS`].
    pub fn parse<T: DeserializeOwned>(&self, tree: &Tree) -> Result<T> {
        self.location.parse_without(tree, SHARED_KEYS)
    }

    /// Returns the location of a top-level field, unless it is missing or null.
    pub fn field(&self, tree: &Tree, key: &str) -> Result<Option<ConfigLocation>> {
        let node = tree
            .get_unique(self.location.node, key)
            .map_err(|error| Diagnostic::from(error).caused_by(&self.location))?;
        Ok(node.filter(|&node| !tree.is_null(node)).map(|node| self.location.part(key, node)))
    }

    pub fn is_strict(&self, tree: &Tree) -> Result<bool> {
        self.field(tree, "strict")?.map_or(Ok(false), |location| location.parse(tree))
    }
}
