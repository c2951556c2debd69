//! One resource of a build, with what kustomize remembers about it.

use std::sync::Arc;

use smol_str::SmolStr;

use super::{Id, Lineage, Provenance};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::Gvk;
use crate::kustomize::context::Context;
use crate::yaml::{MAX_DEPTH, Origin, Value};

/// The most keys and values in one resource.
const MAX_SIZE: usize = 4_000_000;

/// What a generated resource does to one of the same name.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Behavior {
    #[default]
    Create,
    Merge,
    Replace,
}

impl Behavior {
    /// kustomize takes any unknown word for `create`.
    pub fn named(word: &str) -> Self {
        match word {
            "merge" => Self::Merge,
            "replace" => Self::Replace,
            _ => Self::Create,
        }
    }
}

/// A list that grows at its front and shares its tail, so that an overlay's step copies none of a base's history.
#[derive(Clone, Debug)]
pub struct Chain<T>(Option<Arc<(T, Chain<T>)>>);

impl<T> Default for Chain<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Chain<T> {
    pub fn push(&mut self, item: T) {
        self.0 = Some(Arc::new((item, std::mem::take(self))));
    }

    /// Iterates from the newest item to the oldest.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::successors(self.0.as_deref(), |(_, rest)| rest.0.as_deref()).map(|(item, _)| item)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }
}

/// Frees the links one by one, since the default would recurse once for each.
impl<T> Drop for Chain<T> {
    fn drop(&mut self) {
        let mut next = self.0.take();
        while let Some((_, mut rest)) = next.and_then(Arc::into_inner) {
            next = rest.0.take();
        }
    }
}

/// A kind, a name and an effective namespace that a resource had before a step that might change them.
#[derive(Clone, Debug, PartialEq)]
pub struct PreviousId {
    pub kind: SmolStr,
    pub name: SmolStr,
    pub namespace: SmolStr,
}

/// What kustomize keeps in a resource's internal annotations.
#[derive(Clone, Debug, Default)]
pub struct History {
    pub previous_ids: Chain<PreviousId>,
    pub prefixes: Chain<SmolStr>,
    pub suffixes: Chain<SmolStr>,
    pub needs_hash: bool,
    /// The behavior of a generated resource.
    pub behavior: Option<Behavior>,
    pub is_from_helm: bool,
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub root: Value,
    /// The identity in `root`. Whoever may have changed that calls [`Self::refresh_id`].
    pub id: Id,
    pub history: History,
    pub lineage: Lineage,
    /// The origins of the keys that one step added in several places, whose values kustomize keeps as one.
    pub shared_keys: Vec<Origin>,
    /// The names of the `vars` that read this resource.
    pub vars: Vec<SmolStr>,
    pub provenance: Option<Arc<Provenance>>,
    /// The transformers that have run while the resource was there, if `buildMetadata` asks for them.
    pub transformers: Vec<Arc<Provenance>>,
    /// At least the number of keys and values in `root`, for the limits on size and work.
    pub size: usize,
}

impl Resource {
    /// Takes a document as a resource. It needs a kind and a name.
    pub fn new(context: &Context, root: Value) -> Result<Self> {
        let mut resource = Self {
            id: Id::of(context, &root),
            size: measure(&root)?,
            root,
            history: History::default(),
            lineage: Lineage::default(),
            shared_keys: Vec::new(),
            vars: Vec::new(),
            provenance: None,
            transformers: Vec::new(),
        };
        resource.ensure_named()?;
        resource.absorb_history();
        Ok(resource)
    }

    pub fn ensure_named(&self) -> Result<()> {
        let missing = match (self.id.gvk.kind.as_str(), self.id.name.as_str()) {
            ("", _) => "kind",
            (kind, "") if !kind.ends_with("List") => "metadata.name",
            _ => return Ok(()),
        };
        Err(Diagnostic::new(Code::NotAResource, format!("this document has no `{missing}`"))
            .at_origin(self.root.origin)
            .hint("kustomize needs a kind and a name, also in a patch that has a `target`"))
    }

    pub fn refresh_id(&mut self, context: &Context) {
        let id = Id::of(context, &self.root);
        self.lineage.note_rename(&self.id, &id);
        self.id = id;
    }

    /// Counts a value that is copied into the resource at `depth`, and fails if the resource grows too large.
    pub fn grow(&mut self, value: &Value, depth: usize) -> Result<()> {
        let mut size = self.size;
        count(value, depth, &mut size)?;
        self.size = size;
        Ok(())
    }

    /// Records the present identity, so that later steps still find the resource by it.
    pub fn remember_id(&mut self) {
        let Id { gvk, name, .. } = &self.id;
        let previous =
            PreviousId { kind: gvk.kind.clone(), name: name.clone(), namespace: self.id.effective_namespace().into() };
        if self.history.previous_ids.iter().next() != Some(&previous) {
            self.history.previous_ids.push(previous);
        }
        self.ensure_annotations();
    }

    /// Makes the `annotations` mapping in which kustomize keeps its own records, so that a patch can add to it.
    pub fn ensure_annotations(&mut self) {
        if self.metadata("annotations").is_none_or(Value::is_null)
            && let Some(metadata) = self.root.get_mut("metadata")
        {
            metadata.insert("annotations", Value::map([]));
        }
    }

    /// Iterates over the present identity, and then the previous ones from the newest.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        let previous = self.previous_ids().map(|previous| self.with_previous(previous));
        std::iter::once(self.id.clone()).chain(previous)
    }

    /// The identity that the resource was loaded with.
    pub fn original_id(&self) -> Id {
        self.previous_ids().last().map_or_else(|| self.id.clone(), |first| self.with_previous(first))
    }

    fn previous_ids(&self) -> impl Iterator<Item = &PreviousId> {
        self.history.previous_ids.iter().chain(self.lineage.final_history.previous_ids.iter())
    }

    fn with_previous(&self, previous: &PreviousId) -> Id {
        Id {
            gvk: Gvk { kind: previous.kind.clone(), ..self.id.gvk.clone() },
            name: previous.name.clone(),
            namespace: previous.namespace.clone(),
            is_cluster_scoped: false,
        }
    }

    pub fn metadata(&self, key: &str) -> Option<&Value> {
        self.root.get("metadata")?.get(key)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.metadata("annotations")?.get(key)?.text()
    }

    /// Where the resource's name was written, for a message about the whole resource.
    pub fn origin(&self) -> Origin {
        let name = self
            .root
            .get("metadata")
            .and_then(|metadata| metadata.as_map()?.iter().find(|(key, _)| key.text == "name"));
        name.map_or(self.root.origin, |(key, _)| key.origin)
    }
}

impl Diagnostic {
    /// Names a resource of a build.
    pub fn about_built(mut self, id: &Id) -> Self {
        self.resource.get_or_insert_with(|| id.identity());
        self
    }
}

/// Returns the number of keys and values in a document, and fails if it is too large or too deep.
fn measure(root: &Value) -> Result<usize> {
    let mut size = 0;
    count(root, 0, &mut size).map(|()| size)
}

fn count(value: &Value, depth: usize, size: &mut usize) -> Result<()> {
    *size += 1 + value.text().map_or(0, |text| text.len() / 64);
    if *size > MAX_SIZE || depth > MAX_DEPTH {
        let message = format!("a resource goes past the limit of {MAX_SIZE} values, or of {MAX_DEPTH} levels");
        return Err(Diagnostic::new(Code::SizeLimit, message).hint("look for a copy that feeds on itself"));
    }
    value.children().try_for_each(|child| count(child, depth + 1, size))
}
