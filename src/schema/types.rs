//! The compiled form of one schema's description of one field.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Format;
use super::builtin::RawDefinition;
use crate::yaml::{Scalar, ScalarKind, Shape};

/// The type of a value, as a schema gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ValueKind {
    String,
    Integer,
    Number,
    Boolean,
    IntOrString,
    Quantity,
    List,
    Map,
}

impl ValueKind {
    /// Returns the kind for an OpenAPI `type`.
    pub fn named(name: &str) -> Option<Self> {
        let kinds = [Self::String, Self::Integer, Self::Number, Self::Boolean, Self::List, Self::Map];
        kinds.into_iter().find(|kind| kind.name() == name)
    }

    /// Returns the OpenAPI `type`.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::String | Self::IntOrString | Self::Quantity => "string",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::List => "array",
            Self::Map => "object",
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::String => "a string",
            Self::Integer => "an integer",
            Self::Number => "a number",
            Self::Boolean => "a boolean",
            Self::IntOrString => "an integer or a string",
            Self::Quantity => "a quantity",
            Self::List | Self::Map => self.shape().describe(),
        }
    }

    pub fn shape(self) -> Shape {
        match self {
            Self::List => Shape::List,
            Self::Map => Shape::Map,
            _ => Shape::Scalar,
        }
    }

    /// Whether a field of this kind takes a scalar as it is.
    pub(super) fn admits(self, scalar: ScalarKind) -> bool {
        match scalar {
            ScalarKind::Null => true,
            ScalarKind::Bool => self == Self::Boolean,
            ScalarKind::Int => matches!(self, Self::Integer | Self::Number | Self::IntOrString | Self::Quantity),
            ScalarKind::Float => matches!(self, Self::Number | Self::Quantity),
            ScalarKind::String => matches!(self, Self::String | Self::IntOrString | Self::Quantity),
        }
    }

    /// Whether two schemas mean the same type. A CRD can only spell a quantity as int-or-string.
    pub(super) fn agrees_with(self, other: Self) -> bool {
        self == other || [self, other].iter().all(|kind| matches!(kind, Self::IntOrString | Self::Quantity))
    }
}

/// What a strategic merge patch does with a list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ListMerge {
    Replace,
    Set,
    ByKeys {
        keys: Vec<SmolStr>,
        /// Whether the first of `keys` is a patch merge key, which every entry of a patch must have.
        has_merge_key: bool,
    },
}

impl ListMerge {
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::ByKeys { keys: a, .. }, Self::ByKeys { keys: b, .. }) => {
                a.len() == b.len() && a.iter().all(|key| b.contains(key))
            }
            _ => self == other,
        }
    }

    pub(super) fn describe(&self) -> String {
        match self {
            Self::Replace => "that the list is replaced".into(),
            Self::Set => "that the list is a set".into(),
            Self::ByKeys { keys, .. } => format!("that the list merges by {}", keys.join(" and ")),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct TypeId(pub usize);

/// What one schema says of one field.
#[derive(Clone, Debug, Default)]
pub(super) struct Type {
    pub kind: Option<ValueKind>,
    pub format: Option<Format>,
    pub fields: FxHashMap<SmolStr, TypeId>,
    /// Whether the mapping has no keys but `fields`. That holds for every built-in definition.
    pub is_closed: bool,
    /// The type under any key that is not among `fields`.
    pub other_fields: Option<TypeId>,
    pub items: Option<TypeId>,
    pub merge: Option<ListMerge>,
    /// Whether the only entry of the list may leave out its merge key, as a Knative container may.
    pub is_merge_key_optional: bool,
    /// Whether kustomize, too, would merge the list: it knows only the patch strategy.
    pub has_merge_strategy: bool,
    /// Whether a patch replaces the mapping whole.
    pub is_replaced: bool,
    pub default: Option<Scalar>,
    /// The types that hold as well, by `$ref` or `allOf`.
    pub all_of: Vec<TypeId>,
    /// The name of the built-in definition that this type stands for.
    pub builtin: Option<&'static str>,
    /// The text of a built-in type that no edit has needed yet.
    pub raw: Option<RawDefinition>,
}

impl Type {
    /// Whether the type describes a value's keys or items.
    pub fn has_parts(&self) -> bool {
        !self.fields.is_empty() || self.other_fields.is_some() || self.items.is_some()
    }
}

/// Where a schema comes from. An earlier variant overrides a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Rank {
    Hint,
    /// A file or an inline document under `schemas`, or `--schema`.
    Config,
    /// A CRD among the resources.
    Item,
    Builtin,
    /// Inlay's own table of popular custom kinds.
    WellKnown,
}
