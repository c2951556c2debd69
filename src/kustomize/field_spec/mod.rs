//! Field specs, which say where a transformer writes, and the one walker that follows them.

mod config;
mod crds;
mod defaults;

use std::sync::Arc;

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::model::{Location, Resource, scalar};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::{FieldSpecConfig, Gvk};
use crate::yaml::{Data, Origin, Scalar, Value};

pub use config::{FieldSpecs, NameReference, Section, TransformerConfig};
pub use crds::read_crds;

/// The fields at one path, in the resources of some kinds.
#[derive(Clone, Debug)]
pub struct FieldSpec {
    pub gvk: Gvk,
    /// Keys between slashes. A list on the way is entered without being named.
    pub path: SmolStr,
    pub creates: bool,
    pub origin: Origin,
    segments: Arc<[Segment]>,
}

#[derive(Debug)]
struct Segment {
    key: SmolStr,
    /// The key is written `key[]`, so it is never created, but a null there becomes an empty list.
    is_list: bool,
}

/// What a transformer makes at the end of a path that is missing, if its field spec has `create`.
#[derive(Clone, Copy)]
pub enum Create {
    Nothing,
    Scalar(Origin),
    Map(Origin),
}

pub type Locations = SmallVec<[Location; 2]>;

impl FieldSpec {
    pub fn new(gvk: Gvk, path: &str, creates: bool) -> Self {
        let segment = |key: String| Segment {
            is_list: key.ends_with("[]"),
            key: key.strip_suffix("[]").unwrap_or(&key).trim().into(),
        };
        let segments = split_escaped(path.strip_prefix('/').unwrap_or(path), '/').into_iter().map(segment).collect();
        Self { gvk, path: path.into(), creates, origin: Origin::UNKNOWN, segments }
    }

    pub fn from_config(config: &FieldSpecConfig) -> Self {
        Self { origin: config.path.origin, ..Self::new(config.gvk.clone(), &config.path, config.create) }
    }

    /// Returns the fields that this names in a resource, and first creates what is to be created.
    pub fn locate(&self, resource: &mut Resource, create: Create) -> Result<Locations> {
        if !self.gvk.selects(&resource.id.gvk) {
            return Ok(Locations::new());
        }
        loop {
            let create = if self.creates { create } else { Create::Nothing };
            let mut walk = Walk { spec: self, create, found: Locations::new(), gaps: Vec::new() };
            walk.descend(&resource.root, &Location::default(), 0).map_err(|error| error.about_built(&resource.id))?;
            if walk.gaps.is_empty() {
                return Ok(walk.found);
            }
            for (map, depth, value) in walk.gaps {
                if let Some(map) = map.get_mut(&mut resource.root) {
                    let key = &self.segments[depth].key;
                    match map.get_mut(key) {
                        Some(null) => *null = value,
                        None => map.push_entry(Scalar::string(key).into(), value),
                    }
                }
            }
        }
    }
}

/// Splits at each separator that has no backslash before it, and drops the backslash from the others.
pub fn split_escaped(path: &str, separator: char) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for part in path.split(separator) {
        match parts.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => {
                last.pop();
                last.push(separator);
                last.push_str(part);
            }
            None => parts.push(part.into()),
        }
    }
    parts
}

/// One pass along a path, which only reads.
struct Walk<'s> {
    spec: &'s FieldSpec,
    create: Create,
    found: Locations,
    /// The mappings that lack the key at some depth of the path, each with the value to put there.
    gaps: Vec<(Location, usize, Value)>,
}

impl Walk<'_> {
    fn descend(&mut self, value: &Value, location: &Location, depth: usize) -> Result<()> {
        let Some(segment) = self.spec.segments.get(depth) else {
            self.found.push(location.clone());
            return Ok(());
        };
        match &value.data {
            Data::Scalar(_) if value.is_null() => Ok(()),
            Data::Scalar(_) => {
                let message =
                    format!("the path {} goes on below this value, which is {}", self.spec.path, value.describe());
                Err(Diagnostic::new(Code::TypeMismatch, message)
                    .at_origin(value.origin)
                    .hint("make it a mapping or a list"))
            }
            Data::List(items) => {
                items.iter().enumerate().try_for_each(|(at, item)| self.descend(item, &location.child(at), depth))
            }
            Data::Map(_) if segment.key.is_empty() => {
                let message = format!("the path {:?} has an empty key", self.spec.path);
                Err(Diagnostic::new(Code::InvalidPath, message).at_origin(self.spec.origin))
            }
            Data::Map(entries) => {
                let position = entries.iter().position(|(key, _)| key.text == segment.key);
                let child = position.map(|position| &entries[position].1);
                if child.is_none_or(Value::is_null)
                    && let Some(filler) = self.filler(child, depth)
                {
                    self.gaps.push((location.clone(), depth, filler));
                    return Ok(());
                }
                position.zip(child).map_or(Ok(()), |(at, child)| self.descend(child, &location.child(at), depth + 1))
            }
        }
    }

    /// Returns what takes the place of a null or a missing key at this depth, if anything does.
    fn filler(&self, null: Option<&Value>, depth: usize) -> Option<Value> {
        let is_last = depth + 1 == self.spec.segments.len();
        match self.create {
            _ if self.spec.segments[depth].is_list => null.map(|null| scalar::at_origin(Value::list([]), null.origin)),
            Create::Nothing => None,
            Create::Scalar(origin) if is_last => Some(scalar::string("", origin)),
            Create::Scalar(origin) | Create::Map(origin) => Some(scalar::at_origin(Value::map([]), origin)),
        }
    }
}
