//! Finds the Cluster that is to be rendered, and its class.

use super::builtins::Namespaces;
use crate::diagnostic::{Code, Diagnostic, Result, did_you_mean, listing};
use crate::functions::cluster_api::model::{Class, Cluster, find_all};
use crate::functions::cluster_api::roles::{in_namespace, only_one};
use crate::krm::{ResourceId, Resources};

/// A Cluster with its class.
pub struct ResolvedCluster {
    pub cluster: Cluster,
    pub class: Class,
    pub namespaces: Namespaces,
    /// The namespace of the templates. It is empty if nothing names one.
    pub template_namespace: String,
}

impl ResolvedCluster {
    /// Finds the Cluster that `wanted` names, as `name` or `namespace/name`, or else the only one.
    pub fn find(resources: &Resources, wanted: Option<&str>) -> Result<Self> {
        let id = find_cluster(resources, wanted)?;
        let cluster = Cluster::read(resources, id).map_err(|error| error.about(resources, id))?;
        let classes = find_all(resources, "ClusterClass");
        let named = classes.iter().copied().filter(|&id| resources.identity(id).name == cluster.class.text).collect();
        let wanted = match cluster.class_namespace.as_str() {
            "" => format!("the ClusterClass {}", cluster.class.text),
            namespace => format!("the ClusterClass {namespace}/{}", cluster.class.text),
        };
        let class_id =
            only_one(resources, &in_namespace(resources, named, &cluster.class_namespace), &wanted, &classes)
                .map_err(|error| error.caused_by(&cluster.class.location))?;
        let class = Class::read(resources, class_id).map_err(|error| error.about(resources, class_id))?;

        let first = |names: &[&str]| names.iter().find(|name| !name.is_empty()).map_or("", |name| name).to_owned();
        let own = &resources.identity(id).namespace;
        let of_class = &resources.identity(class_id).namespace;
        let template_namespace = first(&[&cluster.class_namespace, of_class]);
        let beside_class = if cluster.class_namespace.is_empty() { of_class.as_str() } else { "" };
        let namespaces = Namespaces {
            namespace: first(&[own, beside_class, "default"]),
            class_namespace: first(&[&template_namespace, "default"]),
        };
        Ok(Self { cluster, class, namespaces, template_namespace })
    }
}

fn find_cluster(resources: &Resources, wanted: Option<&str>) -> Result<ResourceId> {
    let mut all = find_all(resources, "Cluster");
    all.retain(|&id| Cluster::has_topology(resources, id));
    let in_full = |id: &ResourceId| format!("{}/{}", resources.identity(*id).namespace, resources.identity(*id).name);
    let is_wanted =
        |id: &ResourceId| wanted.is_none_or(|name| resources.identity(*id).name == name || in_full(id) == name);
    match (&all.iter().copied().filter(is_wanted).collect::<Vec<_>>()[..], wanted) {
        ([id], _) => Ok(*id),
        ([], Some(name)) if !all.is_empty() => {
            let names: Vec<&str> = all.iter().map(|&id| resources.identity(id).name.as_str()).collect();
            Err(Diagnostic::new(Code::NoResource, format!("there is no Cluster {name:?}"))
                .hint(did_you_mean(name, &names, "Clusters")))
        }
        ([], _) => Err(Diagnostic::new(Code::NoResource, "no Cluster with a `spec.topology` is among the resources")
            .hint("name the files of the Cluster, its ClusterClass and the templates")),
        (several, _) => {
            let names = listing(several.iter().map(|id| in_full(id).trim_start_matches('/').to_owned()));
            Err(Diagnostic::new(Code::AmbiguousResource, format!("there are several Clusters: {names}"))
                .hint("choose one with --cluster, or with `cluster` in a config"))
        }
    }
}
