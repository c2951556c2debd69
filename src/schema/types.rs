//! One schema's word on one field.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Format;
use super::builtin::RawDefinition;
use crate::yaml::{Scalar, ScalarKind, Shape};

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
    /// From OpenAPI's `type`.
    pub fn named(name: &str) -> Option<Self> {
        let kinds = [Self::String, Self::Integer, Self::Number, Self::Boolean, Self::List, Self::Map];
        kinds.into_iter().find(|kind| kind.name() == name)
    }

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

    pub(super) fn admits(self, scalar: ScalarKind) -> bool {
        match scalar {
            ScalarKind::Null => true,
            ScalarKind::Bool => self == Self::Boolean,
            ScalarKind::Int => matches!(self, Self::Integer | Self::Number | Self::IntOrString | Self::Quantity),
            ScalarKind::Float => matches!(self, Self::Number | Self::Quantity),
            ScalarKind::String => matches!(self, Self::String | Self::IntOrString | Self::Quantity),
        }
    }

    /// A CRD can only spell a quantity as int-or-string.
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
        /// It is the first of `keys`, and every entry of a patch must have it.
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

#[derive(Clone, Debug, Default)]
pub(super) struct Type {
    pub kind: Option<ValueKind>,
    pub format: Option<Format>,
    pub fields: FxHashMap<SmolStr, TypeId>,
    /// The mapping has no keys but `fields`. That holds for every built-in definition too.
    pub is_closed: bool,
    /// The type under any key that is not among `fields`.
    pub other_fields: Option<TypeId>,
    pub items: Option<TypeId>,
    pub merge: Option<ListMerge>,
    /// The only entry of the list may leave out its merge key, as a Knative container may.
    pub is_merge_key_optional: bool,
    /// Whether kustomize, too, would merge the list: it knows only the patch strategy.
    pub has_merge_strategy: bool,
    /// A mapping that a patch replaces whole.
    pub is_replaced: bool,
    pub default: Option<Scalar>,
    /// Types that hold as well, by `$ref` or `allOf`.
    pub all_of: Vec<TypeId>,
    /// The name of a built-in definition, for which this stands.
    pub builtin: Option<&'static str>,
    /// For a built-in type that no edit has needed yet.
    pub raw: Option<RawDefinition>,
}

impl Type {
    /// Whether it says what lies within a value.
    pub fn has_parts(&self) -> bool {
        !self.fields.is_empty() || self.other_fields.is_some() || self.items.is_some()
    }
}

/// Strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Rank {
    Hint,
    Config,
    Item,
    Builtin,
    WellKnown,
}
