//! One document of a run: its identity, its role, and where it goes afterwards.

use std::sync::Arc;

use kube::core::GroupVersionKind;
use smol_str::SmolStr;

use super::{FileRef, Identity};
use super::{GROUP, SopsMode, Use, is_kustomization_file};
use crate::yaml::{NodeId, Tree};

pub const CRD: &str = "CustomResourceDefinition";
/// The annotation on a resource that is not to be deployed.
pub const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";

impl Identity {
    /// Reads the identity of a document. A part that is missing is empty.
    pub fn read(tree: &Tree, root: NodeId) -> Self {
        let text = |map: NodeId, key| tree.get_text(map, key).map(SmolStr::new).unwrap_or_default();
        let metadata = tree.get(root, "metadata");
        let in_metadata = |key| metadata.map(|metadata| text(metadata, key)).unwrap_or_default();
        Self {
            api_version: text(root, "apiVersion"),
            kind: text(root, "kind"),
            name: in_metadata("name"),
            namespace: in_metadata("namespace"),
        }
    }

    /// Returns by how many bytes the identity is longer than any that Kubernetes allows. Each result repeats those
    /// bytes.
    pub fn excess(&self) -> usize {
        (self.api_version.len() + self.kind.len() + self.name.len() + self.namespace.len()).saturating_sub(1024)
    }

    pub fn gvk(&self) -> GroupVersionKind {
        GroupVersionKind::gvk(self.group(), self.version(), &self.kind)
    }

    pub fn is_crd(&self) -> bool {
        self.kind == CRD && self.group() == "apiextensions.k8s.io"
    }

    pub fn group(&self) -> &str {
        self.api_version.rsplit_once('/').map_or("", |(group, _)| group)
    }

    pub fn version(&self) -> &str {
        self.api_version.rsplit_once('/').map_or(&self.api_version, |(_, version)| version)
    }
}

/// What a document is for, which decides the selectors that reach it. Setters and `set-image` reach all but the
/// encrypted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A resource that is deployed.
    Ordinary,
    /// A kustomization, or a plugin's config. Only a selector that names its kind, its group or its file edits it.
    Kustomize,
    /// A file that a kustomization names as a patch or an input. Only a selector that names its file edits it.
    Fragment,
    /// A document with no `kind` that was found in a folder. Only a selector that names its file edits it.
    Kindless,
    /// A resource that SOPS has encrypted. It is selected, but an edit to it is refused.
    Encrypted,
    /// A Kptfile, a running config, or a `List` of resources. Only a selector that names its kind selects it.
    Tooling,
    /// A patch file that a running config names. No selector selects it.
    Data,
}

impl Role {
    /// Returns whether a document with this role is deployed to a cluster.
    pub fn is_resource(self) -> bool {
        matches!(self, Self::Ordinary | Self::Encrypted)
    }
}

/// How a document came into the run, and so where it goes afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disposition {
    /// It is written back where it was.
    Item,
    /// A config brought it in, and it goes after all others.
    Generated,
    /// It is read and may be set, but is never written: a config, or a patch file from disk.
    Support,
}

/// Whether a resource has been deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    Present,
    /// The running step has deleted it. A CRD still gives its schema until that step ends.
    RemovedInStep,
    Removed,
}

/// A document, or an item of a `List`, with what the run knows about it.
#[derive(Debug)]
pub struct Resource {
    pub root: NodeId,
    pub identity: Arc<Identity>,
    /// The identities that it had before kustomize or a patch renamed it, oldest first.
    pub previous_identities: Vec<Arc<Identity>>,
    pub file: Option<Arc<FileRef>>,
    pub disposition: Disposition,
    /// Whether it is a `List`, whose items are resources of their own.
    pub is_list: bool,
    /// Whether it is an item of a `List`.
    pub is_member: bool,
    /// Whether its file was named on the command line.
    pub is_named: bool,
    /// Whether a `secretGenerator` reads its file.
    pub feeds_secret: bool,
    /// Whether it holds a value that was copied from a Secret, or has been a Secret itself.
    pub is_tainted: bool,
    /// How SOPS has encrypted it, if at all.
    pub sops_mode: Option<SopsMode>,
    /// How the loaded kustomizations use its file.
    pub(super) used_as: Option<Use>,
    /// The role that it was loaded with, which [`Self::role`] refines.
    pub(super) given_role: Role,
    pub(super) presence: Presence,
}

impl Resource {
    pub fn role(&self) -> Role {
        match (self.given_role, self.used_as) {
            (given @ (Role::Tooling | Role::Data), _) => given,
            _ if self.is_list || self.identity.kind == "Kptfile" => Role::Tooling,
            _ if self.is_kustomization() => Role::Kustomize,
            (_, Some(Use::Config)) => Role::Kustomize,
            (_, Some(Use::Fragment)) => Role::Fragment,
            (Role::Ordinary, _) if self.sops_mode == Some(SopsMode::Whole) => Role::Encrypted,
            (given, _) => given,
        }
    }

    /// Returns whether it is kustomize's own Kustomization or Component, and not Flux's kind of the same name.
    pub fn is_kustomization(&self) -> bool {
        let Identity { api_version, kind, .. } = &*self.identity;
        let is_by_name = || self.file.as_ref().is_some_and(|file| is_kustomization_file(file.path.as_str().as_ref()));
        if api_version.is_empty() {
            !self.is_member && (kind == "Kustomization" || is_by_name())
        } else {
            api_version.strip_prefix(GROUP).is_some_and(|version| version.starts_with('/'))
        }
    }

    /// Returns the identity that kustomize assumes for a kustomization with no `apiVersion`, or with no `kind` either.
    pub(super) fn implied_identity(&self) -> Option<Identity> {
        (self.identity.api_version.is_empty() && self.is_kustomization()).then(|| Identity {
            api_version: format!("{GROUP}/v1beta1").into(),
            kind: if self.identity.kind.is_empty() { "Kustomization".into() } else { self.identity.kind.clone() },
            ..Identity::clone(&self.identity)
        })
    }

    pub fn is_removed(&self) -> bool {
        self.presence != Presence::Present
    }
}
