//! What Inlay remembers about a resource beyond what kustomize does: its earlier names, and its state after each step.
//!
//! A revision shares all unchanged collections with the one before it, so a step costs only the paths that it writes.

use std::sync::Arc;

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::resource::Chain;
use super::{History, Id, Resource};
use crate::kustomize::context::Context;
use crate::yaml::{Origin, Value};

/// The kind of step that writes a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum By {
    Resource,
    Patch,
    Generator,
    Namespace,
    NamePrefix,
    NameSuffix,
    Labels,
    Annotations,
    Replicas,
    Images,
    Replacement,
    Reference,
    Hash,
    Var,
    Setter,
    Function,
    Helm,
    Flux,
    Argocd,
}

impl By {
    pub fn name(self) -> &'static str {
        match self {
            Self::Resource => "resource",
            Self::Patch => "patch",
            Self::Generator => "generator",
            Self::Namespace => "namespace",
            Self::NamePrefix => "namePrefix",
            Self::NameSuffix => "nameSuffix",
            Self::Labels => "labels",
            Self::Annotations => "annotations",
            Self::Replicas => "replicas",
            Self::Images => "images",
            Self::Replacement => "replacement",
            Self::Reference => "reference",
            Self::Hash => "hash",
            Self::Var => "var",
            Self::Setter => "setter",
            Self::Function => "function",
            Self::Helm => "helm",
            Self::Flux => "flux",
            Self::Argocd => "argocd",
        }
    }
}

/// One step of a build.
#[derive(Clone, Debug)]
pub struct Cause {
    pub by: By,
    /// The entry or the operation that ran. It is blamed for removals, and for values with no origin of their own.
    pub origin: Origin,
    pub method: Method,
}

/// How a step writes, which decides the lines that its writes are shown with.
#[derive(Clone, Debug)]
pub enum Method {
    /// It writes whole values.
    Set,
    /// It merges this patch, which has a line for each field that it removes.
    Merge(Value),
    /// It copies these values, or else values of the resource itself.
    Copy(SmallVec<[Value; 1]>),
    /// It runs on the editor, so it may change just a part of a string. It has copied these values.
    Edit(Arc<[Value]>),
}

impl Cause {
    /// Returns the values that the step has copied, as far as they are known.
    pub fn sources(&self) -> &[Value] {
        match &self.method {
            Method::Copy(sources) => sources,
            Method::Edit(sources) => sources,
            Method::Set | Method::Merge(_) => &[],
        }
    }

    pub fn new(by: By, origin: Origin) -> Self {
        Self { by, origin, method: Method::Set }
    }

    pub fn merge(patch: &Value) -> Self {
        Self { by: By::Patch, origin: patch.origin, method: Method::Merge(patch.clone()) }
    }

    pub fn copy(by: By, origin: Origin, sources: impl IntoIterator<Item = Value>) -> Self {
        Self { by, origin, method: Method::Copy(sources.into_iter().collect()) }
    }
}

/// A resource as one step has left it.
#[derive(Clone, Debug)]
pub struct Revision {
    pub cause: Cause,
    pub root: Value,
}

#[derive(Clone, Debug, Default)]
pub struct Lineage {
    /// There are none unless the build keeps its history.
    revisions: Chain<Revision>,
    earlier_names: Chain<SmolStr>,
    /// What kustomize remembered of the resource until the end of the build, such as whether it got a hash.
    pub final_history: History,
    /// The texts that were copied into the resource from a Secret.
    pub(super) secret_texts: Chain<SmolStr>,
    pub(super) was_secret: bool,
}

impl Lineage {
    /// Iterates from the newest revision to the one that was loaded or generated.
    pub fn revisions(&self) -> impl Iterator<Item = &Revision> {
        self.revisions.iter()
    }

    /// Iterates over the names that the resource no longer has, from the newest.
    pub fn earlier_names(&self) -> impl Iterator<Item = &str> {
        self.earlier_names.iter().map(SmolStr::as_str)
    }

    /// Iterates over the texts that were copied into the resource from a Secret.
    pub fn secret_texts(&self) -> impl Iterator<Item = &str> {
        self.secret_texts.iter().map(SmolStr::as_str)
    }

    pub(super) fn note_rename(&mut self, old: &Id, new: &Id) {
        if old.name != new.name {
            self.earlier_names.push(old.name.clone());
        }
        self.was_secret |= old.gvk.kind == "Secret";
    }
}

impl Resource {
    /// Records the present state if the build keeps its history. Unlike [`Self::record`], it takes a new resource too.
    pub fn start_history(&mut self, context: &Context, cause: Cause) {
        if context.options.keeps_history {
            self.add_revision(cause);
        }
    }

    /// Blames `cause` for all that has changed since the last revision. It does nothing if no history is kept.
    pub fn record(&mut self, cause: Cause) {
        if !self.lineage.revisions.is_empty() {
            self.add_revision(cause);
        }
    }

    fn add_revision(&mut self, cause: Cause) {
        if !self.lineage.revisions().next().is_some_and(|last| last.root.is_shared_with(&self.root)) {
            self.lineage.revisions.push(Revision { cause, root: self.root.clone() });
        }
    }

    /// Makes this resource the successor of `old`. The step that has made it becomes the newest in their history.
    pub fn inherit_lineage(&mut self, old: &Self) {
        let own = std::mem::replace(&mut self.lineage, old.lineage.clone());
        self.lineage.note_rename(&old.id, &self.id);
        if let Some(Revision { cause, .. }) = own.revisions().next() {
            self.record(cause.clone());
        }
    }
}
