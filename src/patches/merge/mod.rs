//! Strategic merge, as Kubernetes itself does it. `kubectl patch --local` is the reference.

mod directive;
mod keys;
mod list;
mod map;
mod order;

use super::compile::read_value;
use super::config::Options;
use super::editor::Editor;
use crate::krm::{Diagnostic, Identity, LOCAL_CONFIG, Package, ResourceId, Result, Selector, listing};
use crate::yaml::{NodeId, Path, Shape, Value};
use directive::Directive;

pub(super) struct MergePatch {
    /// Without the parts of its identity that it may not change.
    body: Value,
    identity: Identity,
    options: Options,
}

impl MergePatch {
    pub fn read(package: &Package, root: NodeId, options: Options) -> Result<Self> {
        let mut body = read_value(&package.tree, root)?;
        if body.shape() != Shape::Map {
            return Err(Diagnostic::new(format!("a document of the patch is {}, not a mapping", body.describe()))
                .hint("a JSON patch is one list, in one document"));
        }
        if body.get("op").is_some() && body.get("path").is_some() {
            return Err(Diagnostic::new("the patch is one operation, but a JSON patch is a list of them")
                .hint("put `- ` before `op`"));
        }
        directive::check(&body)?;
        body.remove("apiVersion");
        if !options.allow_kind_change {
            body.remove("kind");
        }
        if let Some(metadata) = body.get_mut("metadata") {
            metadata.remove("namespace");
            if !options.allow_name_change {
                metadata.remove("name");
            }
            // These say that the patch's own file is not deployed, and where that file is.
            if package.is_item(root)
                && let Some(annotations) = metadata.get_mut("annotations")
            {
                annotations.remove(LOCAL_CONFIG);
                remove_if_empty(metadata, "annotations");
            }
            remove_if_empty(&mut body, "metadata");
        }
        Ok(Self { body, identity: Identity::read(&package.tree, root), options })
    }

    /// The resource that the patch is for when it has no target.
    pub fn named(&self) -> Result<Identity> {
        if self.identity.kind.is_empty() || self.identity.name.is_empty() {
            return Err(Diagnostic::new("a merge patch with no `target` needs `kind` and `metadata.name`")
                .hint("add them, or add a target"));
        }
        Ok(self.identity.clone())
    }

    pub fn apply(&self, editor: &mut Editor) -> Result<()> {
        let mut path = Path(Vec::with_capacity(8));
        self.merge(editor, &mut path).map_err(|error| editor.locate(error, &path))
    }

    /// After an error, `path` is where it happened.
    fn merge(&self, editor: &mut Editor, path: &mut Path) -> Result<()> {
        if Directive::of(&self.body) == Directive::Delete {
            editor.package.resource_mut(editor.id).is_removed = true;
            editor.record(path);
            return Ok(());
        }
        let before = editor.package.identity(editor.id).clone();
        let schema = editor.schemas.of_resource(editor.package, editor.id)?;
        let could_lose_identity =
            |map: &Value| map.is_null() || map.entries().any(|(key, _)| directive::is_directive(key));
        if !(could_lose_identity(&self.body) || self.body.get("metadata").is_some_and(could_lose_identity)) {
            return map::merge_value(editor, path, Some(editor.root()), schema, &self.body);
        }
        map::merge_value(editor, path, Some(editor.root()), schema, &self.with_identity(&before))?;
        let after = Identity::read(editor.tree(), editor.root());
        if after.namespace != before.namespace
            || (after.name != before.name && (after.name.is_empty() || !self.options.allow_name_change))
        {
            return Err(Diagnostic::new("the patch would remove the resource's name or namespace")
                .hint("`$patch: delete` at the top removes a whole resource"));
        }
        Ok(())
    }

    /// The body with the resource's own identity, for a directive that drops whatever is not named.
    fn with_identity(&self, identity: &Identity) -> Value {
        let mut body = self.body.clone();
        let keep = |map: &mut Value, parts: [(&str, &str); 2]| {
            for (key, text) in parts.into_iter().filter(|(_, text)| !text.is_empty()) {
                if map.get(key).is_none() {
                    map.insert(key, Value::string(text));
                }
                directive::retain(map, key);
            }
        };
        keep(&mut body, [("apiVersion", &identity.api_version), ("kind", &identity.kind)]);
        if body.get("metadata").is_none() && !identity.name.is_empty() {
            body.insert("metadata", Value::map([]));
        }
        directive::retain(&mut body, "metadata");
        if let Some(metadata) = body.get_mut("metadata") {
            keep(metadata, [("name", &identity.name), ("namespace", &identity.namespace)]);
        }
        body
    }
}

fn remove_if_empty(map: &mut Value, key: &str) {
    if map.get(key).and_then(Value::as_map).is_some_and(<[_]>::is_empty) {
        map.remove(key);
    }
}

/// The one resource that has, or once had, the identity.
pub(super) fn find_named(package: &Package, wanted: &Identity) -> Result<ResourceId> {
    let selector =
        Selector::like(&Identity { kind: wanted.kind.clone(), name: wanted.name.clone(), ..Identity::default() });
    let is_wanted = |known: &Identity| {
        let is_near = package.namespace_of(known) == package.namespace_of(wanted) || package.is_cluster_scoped(known);
        (&known.kind, &known.name) == (&wanted.kind, &wanted.name)
            && (wanted.api_version.is_empty() || known.api_version == wanted.api_version)
            && is_near
    };
    let in_namespace = Selector::like(&Identity { api_version: Default::default(), ..wanted.clone() });
    let mut found = package.select(if package.is_cluster_scoped(wanted) { &selector } else { &in_namespace });
    found.retain(|&id| package.resource(id).earlier.iter().chain([package.identity(id)]).any(|known| is_wanted(known)));
    let names = |ids: &[ResourceId]| listing(ids.iter().map(|&id| package.identity(id).to_string()));
    if let [only] = found[..] {
        return Ok(only);
    }
    match (&found[..], package.select(&selector)) {
        ([], alike) if alike.is_empty() => Err(selector.explain_miss(package, "the patch's own name")),
        ([], alike) => {
            let hint =
                format!("there is {}; give the patch the same apiVersion and namespace, or a target", names(&alike));
            Err(Diagnostic::new(format!("the patch is for {wanted}, which is not among the resources")).hint(hint))
        }
        _ => Err(Diagnostic::new(format!(
            "the patch is for one resource, but {} fit it: {}",
            found.len(),
            names(&found)
        ))
        .hint("give it a target to patch them all")),
    }
}
