//! Matches a patch's selector with a class's template references, and finds the template behind a reference.

use super::model::{Class, PatchSelector, TemplateRef, WorkerKind, whole_resources};
use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::functions::patches::matches_class_name;
use crate::krm::{ResourceId, Resources};

/// The annotation that says which use of its template a rendered copy is for.
pub const USE: &str = "inlay.krm/use";

/// The role in which a class refers to a template.
#[derive(Clone, Copy, PartialEq)]
pub enum TemplateRole<'c> {
    Infrastructure,
    /// The control plane, or its machine infrastructure.
    ControlPlane,
    /// A worker class, with its name.
    Worker(WorkerKind, &'c str),
}

impl Class {
    pub fn references(&self) -> impl Iterator<Item = (TemplateRole<'_>, &TemplateRef)> {
        let plane = [&self.control_plane].into_iter().chain(&self.machine_infrastructure);
        let workers = self.workers.iter().flat_map(|worker| {
            [&worker.bootstrap, &worker.infrastructure]
                .map(|reference| (TemplateRole::Worker(worker.kind, &worker.name.text), reference))
        });
        let plane = plane.map(|reference| (TemplateRole::ControlPlane, reference));
        [(TemplateRole::Infrastructure, &self.infrastructure)].into_iter().chain(plane).chain(workers)
    }
}

impl PatchSelector {
    /// Whether the selector has the reference's apiVersion and kind.
    pub fn fits(&self, reference: &TemplateRef) -> bool {
        self.kind == reference.kind && self.api_version == reference.api_version
    }

    /// Whether the selector takes the reference in that role.
    pub fn selects(&self, role: TemplateRole, reference: &TemplateRef) -> bool {
        self.fits(reference)
            && match role {
                TemplateRole::Infrastructure => self.infrastructure,
                TemplateRole::ControlPlane => self.control_plane,
                TemplateRole::Worker(kind, class) => {
                    self.workers.iter().any(|(own, name)| *own == kind && matches_class_name(&name.text, class))
                }
            }
    }
}

/// Whether an earlier rendering made the resource.
pub fn is_copy(resources: &Resources, id: ResourceId) -> bool {
    let path = ["metadata", "annotations", USE];
    path.into_iter().try_fold(resources.root(id), |node, key| resources.tree.get(node, key)).is_some()
}

/// Keeps the resources in `namespace`, or else those that name none. If `namespace` is empty and all name one, all
/// are kept.
pub fn in_namespace(resources: &Resources, mut ids: Vec<ResourceId>, namespace: &str) -> Vec<ResourceId> {
    let is_named = ids.iter().any(|&id| resources.identity(id).namespace == namespace);
    if is_named || !namespace.is_empty() {
        ids.retain(|&id| resources.identity(id).namespace == if is_named { namespace } else { "" });
    }
    ids
}

/// Returns the only one of `ids`, or else an error that lists what there is of its kind.
pub fn only_one(resources: &Resources, ids: &[ResourceId], wanted: &str, of_kind: &[ResourceId]) -> Result<ResourceId> {
    let names = |ids: &[ResourceId]| listing(ids.iter().map(|&id| resources.identity(id).to_string()));
    match ids {
        [id] => Ok(*id),
        [] if of_kind.is_empty() => {
            Err(Diagnostic::new(Code::NoResource, format!("{wanted} is not among the resources"))
                .hint("name the file that holds it"))
        }
        [] => Err(Diagnostic::new(Code::NoResource, format!("{wanted} is not among the resources"))
            .hint(format!("name the file that holds it; of that kind there are {}", names(of_kind)))),
        _ => Err(Diagnostic::new(
            Code::AmbiguousResource,
            format!("{wanted} stands {} times among the resources", ids.len()),
        )
        .hint(format!("give the files of just one; there are {}", names(ids)))),
    }
}

/// Finds the template that a reference names. `namespace` is that of the class.
pub fn find_template(resources: &Resources, reference: &TemplateRef, namespace: &str) -> Result<ResourceId> {
    let mut of_kind = whole_resources(resources, &reference.kind);
    of_kind.retain(|&id| !is_copy(resources, id));
    let is_named = |id: &ResourceId| {
        let identity = resources.identity(*id);
        identity.name == reference.name && identity.api_version == reference.api_version
    };
    let named = in_namespace(resources, of_kind.iter().copied().filter(is_named).collect(), namespace);
    let wanted = format!("the template {} {} {}", reference.api_version, reference.kind, reference.name);
    only_one(resources, &named, &wanted, &of_kind).map_err(|error| error.caused_by(&reference.location))
}
