//! One document of a package, and what identifies it.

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

    /// The bytes of its texts beyond what Kubernetes allows. Each result repeats them.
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

/// Decides who reaches a document. Setters and `set-image` reach all but the encrypted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Ordinary,
    /// A kustomization, or a plugin's config. Selected only by its kind, its group or its file.
    Kustomize,
    /// A kustomization names it as a patch or an input. Selected only by its file.
    Fragment,
    /// It lay in a folder, and is no resource. Selected only by its file.
    Kindless,
    /// By SOPS. It is selected, but no edit is made to it.
    Encrypted,
    /// Selected only by naming its kind: a Kptfile, a running config, or a `List` of resources.
    Tooling,
    /// Never selected: a patch file that a config names.
    Data,
}

impl Role {
    /// Whether a cluster would take it.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    Present,
    /// The running step has deleted it. If it is a CRD, it counts until that step ends.
    RemovedInStep,
    Removed,
}

#[derive(Debug)]
pub struct Resource {
    pub root: NodeId,
    pub identity: Arc<Identity>,
    /// What it was called before, oldest first, by kustomize's record and by our patches.
    pub previous_identities: Vec<Arc<Identity>>,
    pub file: Option<Arc<FileRef>>,
    pub disposition: Disposition,
    /// It is a `List`, whose items are resources of their own.
    pub is_list: bool,
    /// It is an item of a `List`.
    pub is_member: bool,
    /// Its file was named on the command line.
    pub is_named: bool,
    /// A `secretGenerator` takes its file.
    pub feeds_secret: bool,
    /// Whether it holds a value that was copied from a Secret, or has been a Secret itself.
    pub is_tainted: bool,
    pub sops_mode: Option<SopsMode>,
    /// What the kustomizations that were read take its file for.
    pub(super) used_as: Option<Use>,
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

    /// Whether it is a kustomization or a component. Flux's kind of that name may lie in a file of that name.
    pub fn is_kustomization(&self) -> bool {
        let Identity { api_version, kind, .. } = &*self.identity;
        let is_by_name = || self.file.as_ref().is_some_and(|file| is_kustomization_file(file.path.as_str().as_ref()));
        match api_version.is_empty() {
            true => !self.is_member && (kind == "Kustomization" || is_by_name()),
            false => api_version.strip_prefix(GROUP).is_some_and(|version| version.starts_with('/')),
        }
    }

    /// What kustomize takes a kustomization for that leaves out its apiVersion, or its kind too.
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
