//! Says which lists a merge patch merges, and by which keys: from a kustomization's `openapi` file, and
//! from the types that are built into kustomize.

mod builtin;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use smol_str::SmolStr;

use crate::krm::kustomization::Gvk;
use crate::yaml::Value;
use builtin::Type;

/// A chain of `$ref`s that is longer than this is taken for a circle.
const MAX_REFERENCES: usize = 32;
const GVK: &str = "x-kubernetes-group-version-kind";

/// A Swagger 2 document. It adds to the built-in types, and wins where both describe a kind.
#[derive(Default)]
pub struct OpenApi {
    definitions: FxHashMap<SmolStr, Value>,
    kinds: FxHashMap<Gvk, SmolStr>,
    cluster_scoped: FxHashSet<Gvk>,
}

impl OpenApi {
    pub fn new(document: &Value) -> Self {
        let gvk_of = |value: &Value| {
            let part = |key| value.get_text(key).unwrap_or_default().into();
            Gvk { group: part("group"), version: part("version"), kind: part("kind") }
        };
        let mut api = Self::default();
        for (name, definition) in document.get("definitions").into_iter().flat_map(Value::entries) {
            for kind in definition.get(GVK).map_or(&[][..], Value::items) {
                api.kinds.insert(gvk_of(kind), name.into());
            }
            api.definitions.insert(name.into(), definition.clone());
        }
        let mut namespaced = FxHashSet::default();
        for (path, operations) in document.get("paths").into_iter().flat_map(Value::entries) {
            if let Some(kind) = operations.get("get").and_then(|get| get.get(GVK)) {
                let scope =
                    if path.contains("namespaces/{namespace}") { &mut namespaced } else { &mut api.cluster_scoped };
                scope.insert(gvk_of(kind));
            }
        }
        api.cluster_scoped.retain(|kind| !namespaced.contains(kind) && builtin::of_kind(kind).is_none());
        api
    }

    pub fn is_cluster_scoped(&self, kind: &Gvk) -> bool {
        self.cluster_scoped.contains(kind)
    }

    fn resolve<'s>(&'s self, mut schema: &'s Value) -> Schema<'s> {
        for _ in 0..MAX_REFERENCES {
            let Some(reference) = schema.get_text("$ref") else { return Schema::Custom(self, schema) };
            let name = reference.strip_prefix("#/definitions/").unwrap_or(reference);
            match self.definitions.get(name) {
                Some(definition) => schema = definition,
                None => return builtin::named(name).map_or(Schema::Unknown, Schema::Builtin),
            }
        }
        Schema::Unknown
    }
}

/// The type of one field.
#[derive(Clone, Copy)]
pub enum Schema<'s> {
    Unknown,
    Builtin(&'static Type),
    Custom(&'s OpenApi, &'s Value),
}

impl<'s> Schema<'s> {
    /// Returns the type that a mapping's own `apiVersion` and `kind` name.
    pub fn of_object(api: Option<&'s OpenApi>, object: &Value) -> Option<Self> {
        let kind = Gvk::from_api_version(object.get_text("apiVersion")?, object.get_text("kind")?);
        let custom = api.and_then(|api| Some(api.resolve(api.definitions.get(api.kinds.get(&kind)?)?)));
        custom.or_else(|| builtin::of_kind(&kind).map(Self::Builtin))
    }

    pub fn field(self, name: &str) -> Self {
        match self {
            Self::Unknown => self,
            Self::Builtin(own) => own.field(name).map_or(Self::Unknown, Self::Builtin),
            Self::Custom(api, schema) => {
                let listed = schema.get("properties").and_then(|properties| properties.get(name));
                let field = listed.or_else(|| schema.get("additionalProperties").filter(|it| it.as_map().is_some()));
                field.map_or(Self::Unknown, |field| api.resolve(field))
            }
        }
    }

    /// Returns the type of a list's items.
    pub fn items(self) -> Self {
        match self {
            Self::Custom(api, schema) => {
                let items = schema.get("items").filter(|_| schema.get_text("type") == Some("array"));
                items.map_or(Self::Unknown, |items| api.resolve(items))
            }
            // One built-in type describes both a list and its items.
            _ => self,
        }
    }

    /// Returns the keys by which a list merges, which are none for a set of scalars. Any other list is replaced.
    pub fn merge_keys(self) -> Option<SmallVec<[&'s str; 2]>> {
        match self {
            Self::Unknown => None,
            Self::Builtin(own) => own.merge_keys.map(SmallVec::from_slice),
            Self::Custom(_, schema) => {
                schema.get_text("x-kubernetes-patch-strategy")?.split(',').find(|&strategy| strategy == "merge")?;
                Some(match schema.get("x-kubernetes-list-map-keys") {
                    Some(keys) => keys.items().iter().filter_map(Value::text).collect(),
                    None => schema.get_text("x-kubernetes-patch-merge-key").into_iter().collect(),
                })
            }
        }
    }
}
