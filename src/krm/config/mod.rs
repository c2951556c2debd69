//! A function's config: the fields that all kinds share, and typed reading of the rest.

mod de;
mod files;
mod located;

use super::Identity;
use crate::diagnostic::{ConfigLocation, Diagnostic, Result};
use crate::yaml::{Shape, Tree};

use std::rc::Rc;

use serde::de::DeserializeOwned;

pub use files::{Folder, Location};
pub use located::{Located, Raw};

pub const API_VERSION: &str = "inlay.krm/v1";

/// Read here or by the schema layer, so no kind's own type lists them.
pub const SHARED_KEYS: &[&str] = &["apiVersion", "kind", "metadata", "strict", "schemas"];

impl ConfigLocation {
    /// Reads this part. An unknown key is an error that names the nearest known one.
    pub fn parse<T: DeserializeOwned>(&self, tree: &Tree) -> Result<T> {
        self.parse_without(tree, &[])
    }

    pub fn parse_without<T: DeserializeOwned>(&self, tree: &Tree, keys: &'static [&'static str]) -> Result<T> {
        de::read(tree, self, keys)
    }
}

#[derive(Clone, Debug)]
pub struct Config {
    pub site: ConfigLocation,
    pub identity: Identity,
    pub folder: Folder,
    /// The pipeline that this is a step of.
    pub parent: Option<Rc<Self>>,
}

impl Config {
    pub fn new(tree: &Tree, site: ConfigLocation, folder: Folder) -> Result<Self> {
        if tree.shape(site.node) != Shape::Map {
            return Err(site.error(format!("a config is a mapping with a `kind`, not {}", tree.describe(site.node))));
        }
        Ok(Self {
            identity: Identity::read(tree, site.node),
            site: site.in_folder(folder.of_globs()),
            folder,
            parent: None,
        })
    }

    pub fn kind(&self) -> &str {
        &self.identity.kind
    }

    /// Reads the fields that are the kind's own.
    pub fn parse<T: DeserializeOwned>(&self, tree: &Tree) -> Result<T> {
        self.site.parse_without(tree, SHARED_KEYS)
    }

    /// One of the config's top-level fields, unless it is missing or null.
    pub fn field(&self, tree: &Tree, key: &str) -> Result<Option<ConfigLocation>> {
        let node =
            tree.get_unique(self.site.node, key).map_err(|error| Diagnostic::from(error).caused_by(&self.site))?;
        Ok(node.filter(|&node| !tree.is_null(node)).map(|node| self.site.part(key, node)))
    }

    pub fn is_strict(&self, tree: &Tree) -> Result<bool> {
        self.field(tree, "strict")?.map_or(Ok(false), |site| site.parse(tree))
    }
}
