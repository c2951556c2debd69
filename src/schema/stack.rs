//! Combines all the schemas that describe a field, by rank, to answer questions about it.

use std::collections::BTreeMap;

use kube::core::GroupVersionKind;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::library::{Layer, Library};
use super::sources::SchemaSource;
use super::types::{Rank, Type, TypeId};
use super::{Format, ListMerge, SchemaSources, ValueKind, builtin, kustomization, well_known};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::{Identity, ResourceId, Resources, Role};
use crate::yaml::{NodeId, Scalar, Step, Tree};

/// A handle to all that is known of one field. [`Schemas`] answers questions about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Schema(usize);

impl Schema {
    /// The schema of a field that nothing describes.
    pub const UNKNOWN: Self = Self(0);
}

/// The layers behind a [`Schema`], with a cache of its children's schemas.
#[derive(Default)]
struct Stack {
    /// The types that describe the field, strongest first.
    layers: Vec<Layer>,
    fields: FxHashMap<SmolStr, Schema>,
    other_fields: Option<Schema>,
    items: Option<Schema>,
    /// Whether some layer describes the field's keys or items.
    has_parts: bool,
}

/// The schemas that are in force for a run.
pub struct Schemas {
    pub(super) library: Library,
    /// The sources of the running step, and of the pipelines around it.
    sources: Vec<SchemaSource>,
    /// The outcome of loading the sources, or none until something needs them.
    loaded: Option<Result<()>>,
    stacks: Vec<Stack>,
    /// The schema for each set of layers, so that equal sets share one.
    known: FxHashMap<Vec<Layer>, Schema>,
    /// The schemas of whole resources, by kind and apiVersion.
    roots: FxHashMap<SmolStr, BTreeMap<SmolStr, Schema>>,
    /// A copy of the first few `roots`. The commonest kinds show up early, and a short search is quicker than
    /// hashing.
    first_roots: Vec<(SmolStr, SmolStr, Schema)>,
}

impl Default for Schemas {
    fn default() -> Self {
        Self {
            library: Library::default(),
            sources: Vec::new(),
            loaded: None,
            stacks: vec![Stack::default()],
            known: [(Vec::new(), Schema::UNKNOWN)].into_iter().collect(),
            roots: FxHashMap::default(),
            first_roots: Vec::new(),
        }
    }
}

impl Schemas {
    /// Puts more sources in force.
    pub fn push(&mut self, sources: &SchemaSources) {
        self.sources.extend(sources.0.iter().cloned());
        self.invalidate_if(!sources.0.is_empty());
    }

    /// Undoes the last [`Self::push`], which must have been given the same sources.
    pub fn pop(&mut self, sources: &SchemaSources) {
        self.sources.truncate(self.sources.len().saturating_sub(sources.0.len()));
        self.invalidate_if(!sources.0.is_empty());
    }

    /// Reloads the sources on their next use, if the edited document is one of them.
    pub fn invalidate_source(&mut self, root: NodeId) {
        self.invalidate_if(self.library.roots.contains(&root));
    }

    /// Forgets a kind's schema, after an edit to its CRD.
    pub fn invalidate_kind(&mut self, kind: &str) {
        self.roots.remove(kind);
        self.first_roots.retain(|(known, ..)| known != kind);
    }

    fn invalidate_if(&mut self, is_outdated: bool) {
        if is_outdated && self.loaded.take().is_some() {
            self.library.clear_sources();
            self.roots.clear();
            self.first_roots.clear();
        }
    }

    /// Loads the sources unless that is done, and tells `resources` which kinds have no namespace.
    pub fn load_sources(&mut self, resources: &mut Resources) -> Result<()> {
        let outcome = self.loaded.get_or_insert_with(|| {
            let outcome = self.sources.iter().try_for_each(|source| self.library.load(resources, source));
            let kinds = self.library.crds.iter().filter(|(_, (is_namespaced, _))| !is_namespaced);
            resources.declare_cluster_scoped(kinds.map(|(of, _)| ((&of.group).into(), (&of.kind).into())).collect());
            outcome
        });
        outcome.clone()
    }

    /// Returns a kind's `openAPIV3Schema`. `crds` are those among the items. Call [`Self::load_sources`] first.
    pub fn crd_schema(
        &self,
        tree: &Tree,
        kind: &GroupVersionKind,
        crds: impl Iterator<Item = NodeId>,
    ) -> Option<NodeId> {
        self.library.crd_schema(tree, kind, crds)
    }

    /// Returns the schema of a whole resource.
    pub fn of_resource(&mut self, resources: &mut Resources, id: ResourceId) -> Result<Schema> {
        match self.known_root(resources.identity(id)) {
            Some(Schema::UNKNOWN) if resources.resource(id).role() == Role::Kustomize => {
                self.of_kind(resources, &kustomization::identity())
            }
            Some(known) => Ok(known),
            None => self.of_kind(resources, &resources.identity(id).clone()),
        }
    }

    fn known_root(&self, identity: &Identity) -> Option<Schema> {
        let is_it =
            |(kind, version, _): &&(SmolStr, SmolStr, _)| *kind == identity.kind && *version == identity.api_version;
        if let Some((.., schema)) = self.first_roots.iter().find(is_it) {
            return Some(*schema);
        }
        let Some(versions) = self.roots.get(&identity.kind) else {
            return identity.kind.is_empty().then_some(Schema::UNKNOWN);
        };
        versions.get(&identity.api_version).copied()
    }

    pub(super) fn of_kind(&mut self, resources: &mut Resources, identity: &Identity) -> Result<Schema> {
        if let Some(known) = self.known_root(identity) {
            return Ok(known);
        }
        self.load_sources(resources)?;
        let crds = resources.crds_of(identity).map(|(id, _)| resources.resource(id));
        let crds = crds.filter(|crd| crd.identity.is_crd() && crd.role() == Role::Ordinary).map(|crd| crd.root);
        let kind = identity.gvk();
        let mut layers = self.library.layers_of(&resources.tree, &kind, &crds.collect::<Vec<_>>())?;
        let base = builtin::definition_of(&kind)
            .and_then(|name| self.library.builtin(name))
            .unwrap_or_else(|| self.any_kind());
        let layer = |rank, id| Layer { rank, origin: "the built-in types".into(), id };
        layers.push(layer(Rank::Builtin, base));
        if let Some(spec) = well_known::type_of(identity) {
            layers.push(layer(Rank::WellKnown, spec.compile(&mut self.library)));
        }
        let schema = self.stack(layers)?;
        self.roots.entry(identity.kind.clone()).or_default().insert(identity.api_version.clone(), schema);
        if self.first_roots.len() < 8 {
            self.first_roots.push((identity.kind.clone(), identity.api_version.clone(), schema));
        }
        Ok(schema)
    }

    /// Returns the type that every kind has: `apiVersion`, `kind` and `metadata`.
    fn any_kind(&mut self) -> TypeId {
        let string = self.library.add(Type { kind: Some(ValueKind::String), ..Type::default() });
        let metadata = self.library.builtin(builtin::OBJECT_META).map(|id| ("metadata", id));
        let fields =
            [("apiVersion", string), ("kind", string)].into_iter().chain(metadata).map(|(name, id)| (name.into(), id));
        self.library.add(Type { fields: fields.collect(), ..Type::default() })
    }

    /// Returns the schema of the field at `path`, which need not exist, under a `root` that has `schema`. The flag
    /// is false if the result depends on what `root` holds.
    pub fn at(
        &mut self,
        resources: &mut Resources,
        mut schema: Schema,
        root: NodeId,
        path: &[Step],
    ) -> Result<(Schema, bool)> {
        // Nodes are looked up only where they may be resources of their own.
        let mut last_lookup = (Some(root), 0);
        for (depth, step) in path.iter().enumerate() {
            schema = match step {
                Step::Key(key) => self.field(schema, key)?,
                Step::Index(_) => self.item(schema)?,
                Step::Inside => Schema::UNKNOWN,
            };
            if depth + 1 < path.len() && self.is_free_form(schema) {
                last_lookup =
                    (last_lookup.0.and_then(|node| resources.tree.find(node, &path[last_lookup.1..=depth])), depth + 1);
                schema = last_lookup.0.map_or(Ok(schema), |node| self.refine(resources, schema, node))?;
            }
        }
        Ok((schema, last_lookup.1 == 0))
    }

    /// Whether nothing describes the field's keys or items.
    pub fn is_free_form(&self, schema: Schema) -> bool {
        !self.stacks[schema.0].has_parts
    }

    /// Returns the schema of a free-form mapping's own kind if the mapping is a resource, and otherwise `schema`.
    pub fn refine(&mut self, resources: &mut Resources, schema: Schema, node: NodeId) -> Result<Schema> {
        let has = |key| resources.tree.get(node, key).is_some();
        // A mere reference to a resource has its name beside its kind.
        if !(self.is_free_form(schema) && has("apiVersion") && has("kind") && !has("name")) {
            return Ok(schema);
        }
        self.of_kind(resources, &Identity::read(&resources.tree, node))
    }

    /// Returns the schema of a mapping's key.
    pub fn field(&mut self, schema: Schema, name: &str) -> Result<Schema> {
        self.stacks[schema.0].fields.get(name).copied().map_or_else(|| self.new_field(schema, name), Ok)
    }

    fn new_field(&mut self, schema: Schema, name: &str) -> Result<Schema> {
        if !self.declares(schema, name) {
            return self.other_fields(schema);
        }
        let found = self.descend(schema, |of| of.fields.get(name).copied().or(of.other_fields))?;
        self.stacks[schema.0].fields.insert(name.into(), found);
        Ok(found)
    }

    pub(super) fn other_fields(&mut self, schema: Schema) -> Result<Schema> {
        let found =
            self.stacks[schema.0].other_fields.map_or_else(|| self.descend(schema, |of| of.other_fields), Ok)?;
        Ok(*self.stacks[schema.0].other_fields.insert(found))
    }

    /// Returns the schema of a list's items.
    pub fn item(&mut self, schema: Schema) -> Result<Schema> {
        let found = self.stacks[schema.0].items.map_or_else(|| self.descend(schema, |of| of.items), Ok)?;
        Ok(*self.stacks[schema.0].items.insert(found))
    }

    fn descend(&mut self, schema: Schema, pick: impl Fn(&Type) -> Option<TypeId>) -> Result<Schema> {
        let layers =
            self.types(schema).filter_map(|(layer, of)| Some(Layer { id: pick(of)?, ..layer.clone() })).collect();
        self.stack(layers)
    }

    /// Returns the schema for some layers and all that they refer to. Each is taken once, which makes a cyclic
    /// `$ref` work.
    fn stack(&mut self, mut pending: Vec<Layer>) -> Result<Schema> {
        let mut seen = FxHashSet::default();
        while let Some(layer) = pending.pop() {
            if seen.insert(layer.clone()) {
                pending.extend(
                    self.library.compile_builtin(layer.id)?.all_of.iter().map(|&id| Layer { id, ..layer.clone() }),
                );
            }
        }
        let mut layers: Vec<Layer> = seen.into_iter().collect();
        layers.sort_unstable();
        Ok(*self.known.entry(layers).or_insert_with_key(|layers| {
            let has_parts = layers.iter().any(|layer| self.library.types[layer.id.0].has_parts());
            self.stacks.push(Stack { layers: layers.clone(), has_parts, ..Stack::default() });
            Schema(self.stacks.len() - 1)
        }))
    }

    pub(super) fn types(&self, schema: Schema) -> impl Iterator<Item = (&Layer, &Type)> {
        self.stacks[schema.0].layers.iter().map(|layer| (layer, &self.library.types[layer.id.0]))
    }

    /// Returns what `get` gives for the strongest rank for which it gives anything. Within that rank, all layers
    /// must agree.
    fn strongest<'s, T: Ord>(
        &'s self,
        schema: Schema,
        get: impl Fn(&'s Type) -> Option<T>,
        agree: impl Fn(&T, &T) -> bool,
        describe: impl Fn(&T) -> String,
    ) -> Result<Option<T>> {
        let mut candidates = self.types(schema).filter_map(|(layer, of)| Some((layer, get(of)?)));
        let Some((first, mut strongest)) = candidates.next() else { return Ok(None) };
        for (layer, other) in candidates.take_while(|(layer, _)| layer.rank == first.rank) {
            if !agree(&strongest, &other) {
                let a = describe(&strongest);
                let b = describe(&other);
                let message = format!("two schemas disagree: {} says {a}, but {} says {b}", first.origin, layer.origin);
                let hint = if first.rank == Rank::Hint {
                    "remove one of the hints"
                } else {
                    "remove one, or settle it with a hint under `schemas`"
                };
                return Err(Diagnostic::new(Code::SchemaConflict, message).hint(hint));
            }
            strongest = strongest.min(other);
        }
        Ok(Some(strongest))
    }

    pub fn kind(&self, schema: Schema) -> Result<Option<ValueKind>> {
        self.strongest(schema, |of| of.kind, |a, b| a.agrees_with(*b), |kind| kind.describe().into())
    }

    pub fn merge(&self, schema: Schema) -> Result<Option<&ListMerge>> {
        self.strongest(schema, |of| of.merge.as_ref(), |a, b| a.agrees_with(b), |merge| merge.describe())
    }

    pub fn default_of(&self, schema: Schema) -> Result<Option<Scalar>> {
        let default = self.strongest(
            schema,
            |of| of.default.as_ref().map(|default| default.text.as_str()),
            PartialEq::eq,
            |text| format!("that the default is {text}"),
        )?;
        Ok(self
            .types(schema)
            .filter_map(|(_, of)| of.default.clone())
            .find(|found| Some(found.text.as_str()) == default))
    }

    /// Returns the full names of the built-in types that the field has.
    pub fn builtin_names(&self, schema: Schema) -> impl Iterator<Item = &'static str> {
        self.types(schema).filter_map(|(_, of)| of.builtin)
    }

    /// Whether some schema lists this key among the mapping's fields.
    pub fn declares(&self, schema: Schema, name: &str) -> bool {
        self.types(schema).any(|(_, of)| of.fields.contains_key(name))
    }

    pub fn format(&self, schema: Schema) -> Option<Format> {
        self.types(schema).find_map(|(_, of)| of.format)
    }

    /// Whether the list's only entry may leave out its merge key.
    pub fn is_merge_key_optional(&self, schema: Schema) -> bool {
        self.types(schema).any(|(_, of)| of.is_merge_key_optional)
    }

    /// Whether the user has said with `mergeKeys: []` that a patch is meant to replace the list.
    pub fn is_replaced_by_hint(&self, schema: Schema) -> bool {
        self.types(schema).any(|(layer, of)| layer.rank == Rank::Hint && of.merge == Some(ListMerge::Replace))
    }

    /// Returns the keys of a mapping that takes no others.
    pub fn closed_keys(&self, schema: Schema) -> Option<Vec<&str>> {
        let is_closed = self.types(schema).any(|(_, of)| of.is_closed)
            && self.types(schema).all(|(_, of)| of.other_fields.is_none());
        let keys: Vec<&str> = self.types(schema).flat_map(|(_, of)| of.fields.keys().map(SmolStr::as_str)).collect();
        (is_closed && !keys.is_empty()).then_some(keys)
    }

    /// Whether a patch replaces the mapping whole.
    pub fn is_replaced(&self, schema: Schema) -> bool {
        self.types(schema).any(|(_, of)| of.is_replaced)
    }

    /// Whether kustomize would merge the list too, with no schema from the user.
    pub fn merges_everywhere(&self, schema: Schema) -> bool {
        self.types(schema).any(|(layer, of)| layer.rank == Rank::Builtin && of.has_merge_strategy)
    }
}
