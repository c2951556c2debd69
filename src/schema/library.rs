//! Indexes the schema sources by kind, and compiles a kind's types when they are first needed.

use std::rc::Rc;

use kube::core::GroupVersionKind;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::hints::Hint;
use super::openapi::{Definitions, compile};
use super::sources::{SchemaSource, read_hint};
use super::types::{Rank, Type, TypeId};
use super::{Format, ValueKind, builtin};
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::krm::{CRD, Identity, Resources};
use crate::yaml::{NodeId, NotEmbedded, Shape, Tree};

/// The type that one schema gives a field, with that schema's rank and its name for messages.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Layer {
    pub rank: Rank,
    pub origin: Rc<str>,
    pub id: TypeId,
}

/// An OpenAPI definition or a CRD's schema that is not compiled yet.
#[derive(Clone)]
struct SchemaDefinition {
    rank: Rank,
    /// The file, config entry or CRD that holds it.
    origin: Rc<str>,
    name: SmolStr,
    is_from_crd: bool,
    node: NodeId,
}

/// All compiled types, and the definitions that they are compiled from.
#[derive(Default)]
pub(super) struct Library {
    pub types: Vec<Type>,
    pub hints: Vec<Hint>,
    kinds: FxHashMap<GroupVersionKind, Vec<SchemaDefinition>>,
    /// For each kind that a CRD among the sources defines: whether it is namespaced, and its plural.
    pub crds: FxHashMap<GroupVersionKind, (bool, String)>,
    /// The OpenAPI definitions by name, for resolving a `$ref`.
    named: FxHashMap<SmolStr, Vec<SchemaDefinition>>,
    compiled: FxHashMap<NodeId, TypeId>,
    /// The documents that were loaded as sources. An edit to one of them invalidates the library.
    pub roots: FxHashSet<NodeId>,
    builtins: FxHashMap<&'static str, TypeId>,
    /// Definitions that were referred to and are yet to be compiled.
    queue: Vec<(SchemaDefinition, TypeId)>,
    /// The tree into which the built-in definitions are parsed.
    scratch: Tree,
}

/// Resolves a `$ref` as one document sees it: its own definitions first, then other documents', then the built-in
/// ones.
struct DefinitionScope<'l> {
    library: &'l mut Library,
    /// The document whose references are resolved. The built-in definitions have none, and see only each other.
    origin: Option<&'l str>,
}

impl Definitions for DefinitionScope<'_> {
    fn add(&mut self, new: Type) -> TypeId {
        self.library.add(new)
    }

    fn named(&mut self, name: &str) -> Option<TypeId> {
        let all = self.library.named.get(name).filter(|_| self.origin.is_some() && name != builtin::QUANTITY);
        let Some(all) = all.cloned() else { return self.library.builtin(name) };
        let own = all.iter().find(|definition| Some(&*definition.origin) == self.origin);
        let all_of = own
            .map_or(all.as_slice(), std::slice::from_ref)
            .iter()
            .map(|definition| self.library.enqueue(definition))
            .collect();
        Some(self.add(Type { all_of, ..Type::default() }))
    }
}

impl Library {
    pub fn add(&mut self, new: Type) -> TypeId {
        self.types.push(new);
        TypeId(self.types.len() - 1)
    }

    /// Returns the type of a built-in definition, which is compiled only when it is needed.
    pub fn builtin(&mut self, name: &str) -> Option<TypeId> {
        if let Some(&known) = self.builtins.get(name) {
            return Some(known);
        }
        let (name, raw) = builtin::definition(name)?;
        let id = self.add(Type { builtin: Some(name), raw: Some(raw), ..Type::default() });
        self.builtins.insert(name, id);
        Some(id)
    }

    /// Returns a type, after compiling it if it is a built-in one that is still raw. Its fields stay raw.
    pub fn compile_builtin(&mut self, id: TypeId) -> Result<&Type> {
        if let Type { builtin, raw: Some(raw), .. } = self.types[id.0] {
            let (json, properties) = raw.parts();
            let broken = |reason: String| {
                Diagnostic::new(Code::InvalidSchema, format!("the built-in schema {json} is broken{reason}"))
            };
            let source = self.scratch.parse(json.clone()).map_err(|error| broken(format!(": {error}")))?;
            let root = self.scratch.documents(source).next().ok_or_else(|| broken(String::new()))?;
            let schema = self.scratch.bare_value(root)?;
            let mut compiled =
                compile(&schema, &mut DefinitionScope { library: self, origin: None }).map_err(broken)?;
            if builtin == Some(builtin::QUANTITY) {
                (compiled.kind, compiled.format) = (Some(ValueKind::Quantity), Some(Format::Quantity));
            }
            let field = |(name, raw)| (SmolStr::new_static(name), self.add(Type { raw: Some(raw), ..Type::default() }));
            let fields: FxHashMap<_, _> = properties.map(field).collect();
            self.types[id.0] = Type { builtin, is_closed: builtin.is_some(), fields, ..compiled };
        }
        Ok(&self.types[id.0])
    }

    /// Reserves a type for a definition and queues it, so that a cyclic `$ref` needs no recursion.
    fn enqueue(&mut self, definition: &SchemaDefinition) -> TypeId {
        if let Some(&known) = self.compiled.get(&definition.node) {
            return known;
        }
        let id = self.add(Type::default());
        self.compiled.insert(definition.node, id);
        self.queue.push((definition.clone(), id));
        id
    }

    /// Returns a kind's schema from a CRD among the sources, or else from one of `crds`.
    pub fn crd_schema(
        &self,
        tree: &Tree,
        kind: &GroupVersionKind,
        crds: impl Iterator<Item = NodeId>,
    ) -> Option<NodeId> {
        let given = self.kinds.get(kind).into_iter().flatten().filter(|definition| definition.is_from_crd);
        let items = crds.flat_map(|crd| definitions_in(tree, Rank::Item, None, crd)).filter(|(of, _)| of == kind);
        given.map(|definition| definition.node).chain(items.map(|(_, definition)| definition.node)).next()
    }

    /// Compiles what the hints, the sources and `crds` say of a kind, with all that they refer to.
    pub fn layers_of(&mut self, tree: &Tree, identity: &GroupVersionKind, crds: &[NodeId]) -> Result<Vec<Layer>> {
        let mut layers = Vec::new();
        // CRDs among the resources may be edited, so their compiled types are not cached.
        for (_, definition) in
            crds.iter().flat_map(|&crd| definitions_in(tree, Rank::Item, None, crd)).filter(|(of, _)| of == identity)
        {
            let id = self.add(Type::default());
            layers.push(Layer { id, rank: definition.rank, origin: definition.origin.clone() });
            self.queue.push((definition, id));
        }
        for hint in self.hints.iter().filter(|hint| hint.applies_to(identity)).cloned().collect::<Vec<_>>() {
            let id = hint.compile(&mut DefinitionScope { library: self, origin: None });
            layers.push(Layer { rank: Rank::Hint, origin: hint.location.to_string().into(), id });
        }
        for definition in self.kinds.get(identity).cloned().unwrap_or_default() {
            layers.push(Layer { id: self.enqueue(&definition), rank: definition.rank, origin: definition.origin });
        }
        while let Some((SchemaDefinition { origin, name, node, .. }, id)) = self.queue.pop() {
            let broken = |reason: String| {
                Diagnostic::new(Code::InvalidSchema, format!("the schema in {origin} is broken: {name}{reason}"))
                    .at(node)
            };
            let schema = tree.bare_value(node).map_err(|error| broken(format!(": {error}")))?;
            self.types[id.0] =
                compile(&schema, &mut DefinitionScope { library: self, origin: Some(&origin) }).map_err(broken)?;
        }
        Ok(layers)
    }

    /// Returns the kinds that the sources describe.
    pub fn kinds(&self) -> impl Iterator<Item = &GroupVersionKind> {
        self.kinds.keys()
    }

    /// Forgets the loaded sources. The types stay, since schemas that were handed out refer to them.
    pub fn clear_sources(&mut self) {
        let Self { types, builtins, scratch, .. } = std::mem::take(self);
        *self = Self { types, builtins, scratch, ..Self::default() };
    }

    /// Indexes the definitions and hints of a source, without compiling them.
    pub fn load(&mut self, resources: &mut Resources, source: &SchemaSource) -> Result<()> {
        let (origin, roots) = match source {
            SchemaSource::Hint(hint) => {
                self.hints.push(hint.clone());
                return Ok(());
            }
            SchemaSource::File { name, resolved, location } => {
                let roots = resources.documents(resolved).map_err(|error| match location {
                    Some(location) => error.caused_by(location),
                    None => error,
                })?;
                (name.clone(), roots)
            }
            SchemaSource::Inline(location) => match resources.tree.embedded(location.node) {
                Ok(root) => (location.to_string(), vec![root]),
                Err(NotEmbedded::Syntax(error)) => {
                    return Err(
                        location.diagnostic(Code::InvalidSchema, format!("the schema is not YAML or JSON: {error}"))
                    );
                }
                Err(_) => (location.to_string(), vec![location.node]),
            },
        };
        let mut is_schema = false;
        for root in roots {
            is_schema |= self.document(&resources.tree, &origin.as_str().into(), root, 0)?;
        }
        let hint = "expected CustomResourceDefinitions, OpenAPI with `definitions` or `components.schemas`, or hints";
        if is_schema {
            Ok(())
        } else {
            Err(Diagnostic::new(Code::InvalidSchema, format!("{origin} holds no schema")).hint(hint))
        }
    }

    /// Indexes a document, and returns whether it is any form of schema.
    fn document(&mut self, tree: &Tree, origin: &Rc<str>, root: NodeId, depth: usize) -> Result<bool> {
        self.roots.insert(root);
        let v3 = || tree.get(tree.get(root, "components")?, "schemas");
        if tree.get_text(root, "kind").is_some_and(|kind| kind == CRD) {
            self.crd(tree, origin, root);
        } else if let Some(definitions) = tree.get(root, "definitions").or_else(v3) {
            self.openapi(tree, origin, definitions)?;
        } else if tree.get(root, "fields").is_some() {
            self.hints.push(read_hint(tree, ConfigLocation::new(origin, root))?);
        } else {
            let list = tree.get(root, "items").or_else(|| tree.get(root, "schemas")).unwrap_or(root);
            // `kubectl get crd -o yaml` gives an empty List in a cluster that has none.
            let mut is_schema = list != root && tree.shape(list) == Shape::List && tree.len(list) == 0;
            for item in tree.items(list).filter(|_| depth < 2) {
                is_schema |= self.document(tree, origin, item, depth + 1)?;
            }
            return Ok(is_schema);
        }
        Ok(true)
    }

    fn openapi(&mut self, tree: &Tree, origin: &Rc<str>, definitions: NodeId) -> Result<()> {
        let broken = |reason: String, node| {
            Err(Diagnostic::new(Code::InvalidSchema, format!("the schema in {origin} is broken: {reason}")).at(node))
        };
        if tree.shape(definitions) != Shape::Map {
            return broken(format!("its definitions are {}, not a mapping", tree.describe(definitions)), definitions);
        }
        for (name, node) in tree.entries(definitions) {
            let name: SmolStr = tree.text(name).unwrap_or_default().into();
            if tree.shape(node) != Shape::Map {
                return broken(format!("{name} is {}, not a mapping", tree.describe(node)), node);
            }
            let definition = SchemaDefinition {
                rank: Rank::Config,
                origin: origin.clone(),
                name: name.clone(),
                is_from_crd: false,
                node,
            };
            let listed = tree.get(node, "x-kubernetes-group-version-kind");
            for listed in listed
                .into_iter()
                .flat_map(|list| tree.items(list).chain([list]).filter(|&id| tree.shape(id) != Shape::List))
            {
                let [group, version, kind] =
                    ["group", "version", "kind"].map(|key| tree.get_text(listed, key).unwrap_or_default());
                if version.is_empty() || kind.is_empty() {
                    return broken(
                        format!("the x-kubernetes-group-version-kind of {name} needs a version and a kind"),
                        listed,
                    );
                }
                self.kinds.entry(GroupVersionKind::gvk(&group, &version, &kind)).or_default().push(definition.clone());
            }
            self.named.entry(name).or_default().push(definition);
        }
        Ok(())
    }

    fn crd(&mut self, tree: &Tree, file: &str, root: NodeId) {
        let text = |key| tree.get_dotted(root, key).and_then(|node| tree.text_unless_null(node)).unwrap_or_default();
        for (of, definition) in definitions_in(tree, Rank::Config, Some(file), root) {
            self.kinds.entry(of).or_default().push(definition);
        }
        for (of, _) in versions_in(tree, root).unwrap_or_default() {
            self.crds.insert(of, (text("spec.scope") != "Cluster", text("spec.names.plural").into()));
        }
    }
}

/// Returns the schema of each version of a CRD.
fn definitions_in(
    tree: &Tree,
    rank: Rank,
    file: Option<&str>,
    crd: NodeId,
) -> Vec<(GroupVersionKind, SchemaDefinition)> {
    let name = Identity::read(tree, crd).name;
    let origin: Rc<str> =
        file.map_or_else(|| format!("the CRD {name}"), |file| format!("{file} (the CRD {name})")).into();
    let define = |node| SchemaDefinition {
        rank,
        origin: origin.clone(),
        name: "openAPIV3Schema".into(),
        is_from_crd: true,
        node,
    };
    versions_in(tree, crd).into_iter().flatten().filter_map(|(of, schema)| Some((of, define(schema?)))).collect()
}

/// Returns each version of a CRD with its schema. A CRD that lacks its names describes no kind; it may be a patch
/// for one.
fn versions_in(tree: &Tree, crd: NodeId) -> Option<Vec<(GroupVersionKind, Option<NodeId>)>> {
    let spec = tree.get(crd, "spec")?;
    let group = tree.get_text(spec, "group")?;
    let kind = tree.get_text(tree.get(spec, "names")?, "kind")?;
    let versions = tree.get(spec, "versions").into_iter().flat_map(|versions| tree.items(versions));
    let versions = versions.map(|version| (tree.get_text(version, "name"), tree.get(version, "schema")));
    // apiextensions.k8s.io/v1beta1 has one `validation` for all versions, and maybe one `version`.
    let versions = versions.chain([(tree.get_text(spec, "version"), None)]).filter_map(|(version, schema)| {
        let schema = schema.or_else(|| tree.get(spec, "validation"));
        Some((GroupVersionKind::gvk(&group, &version?, &kind), schema.and_then(|it| tree.get(it, "openAPIV3Schema"))))
    });
    Some(versions.collect())
}
