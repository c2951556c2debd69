//! Lists each use that a Cluster makes of a template, in the order in which they are printed.

use rustc_hash::FxHashMap;

use super::builtins::{Builtins, Namespaces};
use crate::diagnostic::{Code, Result, did_you_mean};
use crate::functions::cluster_api::model::{
    Class, Cluster, MachineSettings, Metadata, TemplateRef, WorkerClass, WorkerKind,
};
use crate::functions::cluster_api::roles::TemplateRole;

/// One place in a Cluster that gets its own copy of a template.
pub struct TemplateUse<'c> {
    /// The name of the use, such as `machineDeployments/web/bootstrap`.
    pub name: String,
    pub reference: &'c TemplateRef,
    /// The metadata that Cluster API puts under `spec.template.metadata` before the patches run. There is none where
    /// it makes another template, and not an object.
    pub generated: Option<Metadata>,
    /// The part of `generated` that Cluster API puts back after the patches.
    pub restored: Metadata,
    pub is_control_plane: bool,
}

/// The uses that share their variables: those of the infrastructure, the control plane or one worker.
pub struct UseGroup<'c> {
    pub role: TemplateRole<'c>,
    pub settings: Option<&'c MachineSettings>,
    pub builtins: Builtins,
    pub uses: Vec<TemplateUse<'c>>,
}

impl<'c> TemplateUse<'c> {
    fn of_template(name: String, reference: &'c TemplateRef) -> Self {
        Self { name, reference, generated: None, restored: Metadata::default(), is_control_plane: false }
    }

    fn of_object(name: String, reference: &'c TemplateRef, owner_metadata: &Metadata) -> Self {
        let mut restored = owner_metadata.clone();
        let origin =
            [("name", reference.name.clone()), ("groupkind", format!("{}.{}", reference.kind, reference.group()))];
        restored.annotations.extend(origin.map(|(key, text)| (format!("cluster.x-k8s.io/cloned-from-{key}"), text)));
        Self { generated: Some(restored.clone()), restored, ..Self::of_template(name, reference) }
    }
}

/// Returns all uses, grouped by their variables. `plane_template` is the `spec.template.metadata` of the control
/// plane's template.
pub fn groups<'c>(
    class: &'c Class,
    cluster: &'c Cluster,
    namespaces: &Namespaces,
    plane_template: Metadata,
) -> Result<Vec<UseGroup<'c>>> {
    let labels = [("cluster.x-k8s.io/cluster-name", cluster.name.as_str()), ("topology.cluster.x-k8s.io/owned", "")];
    let owner_metadata =
        Metadata { labels: labels.map(|(key, text)| (key.into(), text.into())).into(), ..Metadata::default() };
    let shared = Builtins::of_cluster(cluster, namespaces, &cluster.metadata.clone().under(&owner_metadata));

    let mut plane = TemplateUse::of_object("controlPlane".into(), &class.control_plane, &owner_metadata);
    let given = class.control_plane_metadata.clone().under(&cluster.control_plane.metadata).under(&plane.restored);
    let metadata = plane_template.under(&given);
    (plane.generated, plane.is_control_plane) = (Some(given), true);
    let machines = class.machine_infrastructure.as_ref();
    let machines =
        machines.map(|reference| TemplateUse::of_template("controlPlane/machineInfrastructure".into(), reference));
    let mut groups = vec![
        UseGroup {
            role: TemplateRole::Infrastructure,
            settings: None,
            builtins: shared.clone(),
            uses: vec![TemplateUse::of_object("infrastructure".into(), &class.infrastructure, &owner_metadata)],
        },
        UseGroup {
            role: TemplateRole::ControlPlane,
            settings: Some(&cluster.control_plane),
            builtins: shared.with_control_plane(cluster, machines.is_some(), &metadata),
            uses: [plane].into_iter().chain(machines).collect(),
        },
    ];

    let classes: FxHashMap<_, &WorkerClass> =
        class.workers.iter().map(|worker| ((worker.kind, worker.name.text.as_str()), worker)).collect();
    for worker in &cluster.workers {
        let kind = worker.kind;
        let name = &worker.class.text;
        let Some(of_class) = classes.get(&(kind, name)) else {
            let known: Vec<_> = class.workers.iter().filter(|own| own.kind == kind).map(|own| &own.name.text).collect();
            let message = format!("the ClusterClass has no class {name:?} under `workers.{}`", kind.list_key());
            return Err(worker
                .class
                .location
                .diagnostic(Code::InvalidClusterClass, message)
                .hint(did_you_mean(name, &known, "classes")));
        };
        let mut owner_metadata = owner_metadata.clone();
        owner_metadata.labels.insert(kind.name_label().into(), worker.name.text.clone());
        let uses = [("bootstrap", &of_class.bootstrap), ("infrastructure", &of_class.infrastructure)];
        let uses = uses.map(|(part, reference)| {
            let name = format!("{}/{}/{part}", kind.list_key(), worker.name.text);
            match kind {
                WorkerKind::Deployment => TemplateUse::of_template(name, reference),
                WorkerKind::Pool => TemplateUse::of_object(name, reference, &owner_metadata),
            }
        });
        let metadata = of_class.metadata.clone().under(&worker.settings.metadata).under(&owner_metadata);
        groups.push(UseGroup {
            role: TemplateRole::Worker(kind, name),
            settings: Some(&worker.settings),
            builtins: shared.with_worker(cluster, worker, &metadata),
            uses: uses.into(),
        });
    }
    Ok(groups)
}
