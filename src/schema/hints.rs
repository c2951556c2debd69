//! One-line hints: `spec.template: {type: PodTemplateSpec}`, `spec.routes: {mergeKeys: [name]}`.

use std::collections::BTreeMap;

use kube::core::GroupVersionKind;
use schemars::JsonSchema;
use serde::Deserialize;
use smol_str::SmolStr;

use super::openapi::Definitions;
use super::types::{Type, TypeId};
use super::{ListMerge, ValueKind, builtin};
use crate::diagnostic::{Code, ConfigLocation, Result, nearest};
use crate::krm::{FieldPath, Located, Segment};

/// What one field is.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct FieldHint {
    /// A built-in type such as `PodTemplateSpec`; or string, integer, number, boolean or
    /// int-or-string. Beside `mergeKeys`, it is the type of the list's entries.
    r#type: Option<String>,
    /// The keys by which a list's entries are matched. `[]` says that the list is replaced.
    merge_keys: Option<Vec<String>>,
}

/// The type that a hint names: a scalar type, or a built-in definition.
#[derive(Clone, Debug)]
enum HintType {
    ValueKind(ValueKind),
    Builtin(&'static str),
}

/// One entry of a hint's `fields`.
#[derive(Clone, Debug)]
struct HintedField {
    path: FieldPath,
    named: Option<HintType>,
    merge: Option<ListMerge>,
}

/// A hint about the fields of one kind.
#[derive(Clone, Debug)]
pub(super) struct Hint {
    pub location: ConfigLocation,
    /// The kind's group, or none for any group. The same holds for `version`.
    pub group: Option<String>,
    pub version: Option<String>,
    pub kind: String,
    fields: Vec<HintedField>,
}

impl Hint {
    pub fn new(
        location: ConfigLocation,
        of: (Option<String>, Option<String>, String),
        fields: &BTreeMap<String, Located<FieldHint>>,
    ) -> Result<Self> {
        let read = |(path, hint): (&String, &Located<FieldHint>)| {
            HintedField::read(path, &hint.value).map_err(|reason| {
                location.part(format_args!("fields.{path}"), hint.node).diagnostic(Code::InvalidSchema, reason)
            })
        };
        let (group, version, kind) = of;
        Ok(Self { fields: fields.iter().map(read).collect::<Result<_>>()?, location, group, version, kind })
    }

    pub fn applies_to(&self, of: &GroupVersionKind) -> bool {
        let fits = |given: &Option<String>, text: &str| given.as_ref().is_none_or(|given| given == text);
        self.kind == of.kind && fits(&self.group, &of.group) && fits(&self.version, &of.version)
    }

    pub fn compile(&self, definitions: &mut impl Definitions) -> TypeId {
        let all_of = self.fields.iter().map(|field| field.compile(definitions)).collect();
        definitions.add(Type { all_of, ..Type::default() })
    }
}

impl HintedField {
    fn read(path: &str, hint: &FieldHint) -> std::result::Result<Self, String> {
        let merge = hint.merge_keys.as_ref().map(|keys| {
            if keys.is_empty() {
                ListMerge::Replace
            } else {
                ListMerge::ByKeys { keys: keys.iter().map(SmolStr::from).collect(), has_merge_key: false }
            }
        });
        let named = hint.r#type.as_deref().map(named).transpose()?;
        if named.is_none() && merge.is_none() {
            return Err("a hint needs `type` or `mergeKeys`".into());
        }
        Ok(Self { path: FieldPath::parse(&path.replace(".[*]", "[*]"))?, named, merge })
    }

    /// Returns the type of a resource in which only this field is described.
    fn compile(&self, definitions: &mut impl Definitions) -> TypeId {
        let named = self.named.as_ref().and_then(|named| match named {
            HintType::ValueKind(kind) => Some(definitions.add(Type { kind: Some(*kind), ..Type::default() })),
            HintType::Builtin(name) => definitions.named(name),
        });
        let leaf = match &self.merge {
            Some(merge) => {
                Type { kind: Some(ValueKind::List), merge: Some(merge.clone()), items: named, ..Type::default() }
            }
            None => Type { all_of: named.into_iter().collect(), ..Type::default() },
        };
        let leaf = definitions.add(leaf);
        self.path.segments.iter().rev().fold(leaf, |inner, segment| {
            let outer = match segment {
                Segment::Name(name) => {
                    // A path may leave out the lists on its way: `routes.backends` is `routes.*.backends`.
                    let map = Type { fields: [(name.clone(), inner)].into_iter().collect(), ..Type::default() };
                    let items = if name.parse::<usize>().is_ok() { inner } else { definitions.add(map.clone()) };
                    Type { items: Some(items), ..map }
                }
                _ => Type { items: Some(inner), other_fields: Some(inner), ..Type::default() },
            };
            definitions.add(outer)
        })
    }
}

/// Resolves a hint's `type`. A short name that several built-in types share means the one in `core.v1`.
fn named(name: &str) -> std::result::Result<HintType, String> {
    if let Some(kind) = ValueKind::named(name).or((name == "int-or-string").then_some(ValueKind::IntOrString)) {
        return Ok(HintType::ValueKind(kind));
    }
    let suffix = format!(".{name}");
    let names = || builtin::definitions().map(|(full, _)| full);
    let found: Vec<_> = names().filter(|full| *full == name || full.ends_with(&suffix)).collect();
    match (found.as_slice(), found.iter().find(|full| full.contains(".core.v1."))) {
        ([only], _) | (_, Some(only)) => Ok(HintType::Builtin(only)),
        ([], _) => {
            let near = nearest(name, names().filter_map(|full| full.rsplit('.').next()));
            Err(format!(
                "{name:?} is no built-in type{}",
                near.map(|near| format!("; did you mean {near:?}?")).unwrap_or_default()
            ))
        }
        _ => Err(format!("several built-in types are called {name:?}; write one of {}", found.join(", "))),
    }
}
