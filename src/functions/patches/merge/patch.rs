//! One document of a merge patch, and what it may do to a resource's identity.

use schemars::JsonSchema;
use serde::Deserialize;

use super::MergeContext;
use super::directive::{self, Directive};
use super::map::merge_value;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::functions::patches::config::read_value;
use crate::krm::{Disposition, Identity, LOCAL_CONFIG, ResourceId, Resources};
use crate::yaml::{NodeId, Shape, Value};

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "PatchOptions")]
pub struct MergeOptions {
    pub allow_name_change: bool,
    pub allow_kind_change: bool,
    /// A merge patch writes only what is missing.
    pub if_absent: bool,
}

/// One document of a strategic merge patch, ready to run.
pub struct MergePatch {
    /// The document, without the parts of its identity that it may not write.
    body: Value,
    /// The kind, name and namespace that the document itself has.
    identity: Identity,
    options: MergeOptions,
}

impl MergePatch {
    pub fn read(resources: &Resources, root: NodeId, options: MergeOptions) -> Result<Self> {
        let mut body = read_value(&resources.tree, root)?;
        if body.shape() != Shape::Map {
            return Err(Diagnostic::new(
                Code::InvalidPatch,
                format!("a document of the patch is {}, not a mapping", body.describe()),
            )
            .hint("a JSON patch is one list, in one document"));
        }
        if body.get("op").is_some() && body.get("path").is_some() {
            return Err(Diagnostic::new(
                Code::InvalidPatch,
                "the patch is one operation, but a JSON patch is a list of them",
            )
            .hint("put `- ` before `op`"));
        }
        directive::check(&body)?;
        if let Some(key) = options.if_absent.then(|| directive::first_destructive(&body)).flatten() {
            return Err(Diagnostic::new(
                Code::InvalidPatch,
                format!("`ifAbsent` only adds, but `{key}` changes what is there"),
            )
            .hint("move that part to a patch of its own"));
        }
        body.remove("apiVersion");
        if !options.allow_kind_change {
            body.remove("kind");
        }
        if let Some(metadata) = body.get_mut("metadata") {
            metadata.remove("namespace");
            if !options.allow_name_change {
                metadata.remove("name");
            }
            // This annotation says that the patch's own file is not deployed, so it must not reach the target.
            if resources.id_of(root).is_some_and(|id| resources.resource(id).disposition != Disposition::Support)
                && let Some(annotations) = metadata.get_mut("annotations")
            {
                annotations.remove(LOCAL_CONFIG);
                remove_if_empty(metadata, "annotations");
            }
            remove_if_empty(&mut body, "metadata");
        }
        Ok(Self { body, identity: Identity::read(&resources.tree, root), options })
    }

    /// Returns the identity of the resource that the patch is for when it has no target.
    pub fn named(&self) -> Result<Identity> {
        if self.identity.kind.is_empty() || self.identity.name.is_empty() {
            return Err(Diagnostic::new(
                Code::InvalidPatch,
                "a merge patch with no `target` needs `kind` and `metadata.name`",
            )
            .hint("add them, or add a target"));
        }
        Ok(self.identity.clone())
    }

    pub fn apply(&self, editor: &mut Editor, context: &mut MergeContext, id: ResourceId) -> Result<()> {
        let mut root = editor.root_field(id);
        context.if_absent = self.options.if_absent;
        self.check_header(editor, &root).map_err(|error| editor.locate(error, &root))?;
        self.merge(editor, context, &mut root).map_err(|error| editor.locate(error, &root))
    }

    /// Fails if the patch plainly means to set a name or a namespace, which it would not write.
    ///
    /// kustomize wants a name in every patch, so one with a target often has a made-up name and namespace. They
    /// count as meant only if the patch says nothing else, or has a namespace but no name.
    fn check_header(&self, editor: &mut Editor, root: &Field) -> Result<()> {
        let own = &self.identity;
        let is_empty = self.body.entries().next().is_none();
        if (own.namespace.is_empty() && !is_empty) || Directive::of(&self.body) == Directive::Delete {
            return Ok(());
        }
        let resources = editor.resources();
        let resource = editor.resources().resource(root.resource);
        let known = || resource.previous_identities.iter().chain([&resource.identity]);
        let is_moved = !own.namespace.is_empty()
            && !resources.is_cluster_scoped(&resource.identity)
            && known().all(|known| resources.namespace_of(known) != own.namespace.as_str());
        if is_moved && (own.name.is_empty() || is_empty) {
            let message =
                format!("a merge patch never sets the namespace, so {:?} would not be written", own.namespace);
            return Err(Diagnostic::new(Code::IdentityChange, message).hint(
                "use a JSON patch: {op: add, path: /metadata/namespace, value: ...}; to select by it, put it in the `target`",
            ));
        }
        if is_empty && !own.name.is_empty() && known().all(|known| known.name != own.name) {
            let unwritten = Diagnostic::new(
                Code::IdentityChange,
                format!("the patch changes nothing, as its name {:?} is not written", own.name),
            )
            .hint("to rename, set `options: {allowNameChange: true}`");
            // A whole header with nothing else may be a placeholder for a patch.
            if own.kind.is_empty() {
                return Err(unwritten);
            }
            editor.note_at(unwritten, root);
        }
        Ok(())
    }

    fn merge(&self, editor: &mut Editor, context: &mut MergeContext, root: &mut Field) -> Result<()> {
        if Directive::of(&self.body) == Directive::Delete {
            return editor.delete(root.resource);
        }
        let could_lose_identity =
            |map: &Value| map.is_null() || map.entries().any(|(key, _)| directive::is_directive(key));
        if !(could_lose_identity(&self.body) || self.body.get("metadata").is_some_and(could_lose_identity)) {
            return merge_value(editor, context, root, &self.body);
        }
        let before = editor.resources().identity(root.resource).clone();
        merge_value(editor, context, root, &self.with_identity(&before))?;
        let after = editor.resources().identity(root.resource);
        if after.namespace != before.namespace
            || (after.name != before.name && (after.name.is_empty() || !self.options.allow_name_change))
        {
            return Err(Diagnostic::new(
                Code::IdentityChange,
                "the patch would remove the resource's name or namespace",
            )
            .hint("`$patch: delete` at the top removes a whole resource"));
        }
        Ok(())
    }

    /// Returns the body with the resource's own identity added, so that `$patch: replace` and `$retainKeys` keep it.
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
