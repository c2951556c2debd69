//! A compact notation for the types of kinds that have no OpenAPI in the built-in table.

use super::library::Library;
use super::types::{Type, TypeId};
use super::{ListMerge, ValueKind};

/// A type that is written as a constant.
pub(super) enum TypeSpec {
    Any,
    Scalar(ValueKind),
    ListOf(&'static Self),
    MapOf(&'static Self),
    /// A mapping that may have other keys too. Keys of one type are separated by spaces.
    Open(&'static [(&'static str, Self)]),
    /// A mapping that has no other keys.
    Closed(&'static [(&'static str, Self)]),
    /// A built-in definition, by its full name, with further fields.
    Builtin(&'static str, &'static [(&'static str, Self)]),
    /// A list whose only entry may leave out its merge key.
    OptionalMergeKey,
    /// A list that a patch always means as a whole, such as a sequence of steps.
    AtomicListOf(&'static Self),
}

pub(super) const STRING: TypeSpec = TypeSpec::Scalar(ValueKind::String);
pub(super) const INTEGER: TypeSpec = TypeSpec::Scalar(ValueKind::Integer);
pub(super) const BOOLEAN: TypeSpec = TypeSpec::Scalar(ValueKind::Boolean);

impl TypeSpec {
    pub fn compile(&self, library: &mut Library) -> TypeId {
        let map = Type { kind: Some(ValueKind::Map), ..Type::default() };
        let mut compiled = match self {
            Self::Any => Type::default(),
            Self::Scalar(kind) => Type { kind: Some(*kind), ..Type::default() },
            Self::ListOf(item) => {
                Type { kind: Some(ValueKind::List), items: Some(item.compile(library)), ..Type::default() }
            }
            Self::AtomicListOf(item) => Type {
                kind: Some(ValueKind::List),
                items: Some(item.compile(library)),
                merge: Some(ListMerge::Replace),
                ..Type::default()
            },
            Self::MapOf(value) => Type { other_fields: Some(value.compile(library)), ..map },
            Self::Open(_) => map,
            Self::Closed(_) => Type { is_closed: true, ..map },
            Self::Builtin(name, _) => Type { all_of: library.builtin(name).into_iter().collect(), ..map },
            Self::OptionalMergeKey => Type { is_merge_key_optional: true, ..Type::default() },
        };
        if let Self::Open(fields) | Self::Closed(fields) | Self::Builtin(_, fields) = self {
            for (keys, spec) in *fields {
                let id = spec.compile(library);
                compiled.fields.extend(keys.split(' ').map(|key| (key.into(), id)));
            }
        }
        library.add(compiled)
    }
}
