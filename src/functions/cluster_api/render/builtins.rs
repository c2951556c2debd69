//! Builds the variable `builtin`. Empty fields are absent, and what only a live cluster knows is a placeholder.

use crate::functions::cluster_api::model::{Cluster, MachineSettings, Metadata, Worker};
use crate::go::template::Placeholder;
use crate::yaml::Value;

/// The placeholder for the five random characters at the end of a generated name.
const RANDOM: &str = "xxxxx";
const UID: &str = "00000000-0000-0000-0000-000000000000";

/// The namespaces of the Cluster and of its class.
pub struct Namespaces {
    pub namespace: String,
    pub class_namespace: String,
}

/// The value of `builtin` for one group of uses, and the placeholders in it.
#[derive(Clone)]
pub struct Builtins {
    pub value: Value,
    pub placeholders: Vec<Placeholder>,
}

impl Builtins {
    pub fn of_cluster(cluster: &Cluster, namespaces: &Namespaces, metadata: &Metadata) -> Self {
        let mut builtins = Self { value: Value::map([]), placeholders: Vec::new() };
        for (path, text) in [
            ("name", &cluster.name),
            ("namespace", &namespaces.namespace),
            ("topology.version", &cluster.version),
            ("topology.class", &cluster.class.text),
            ("topology.classNamespace", &namespaces.class_namespace),
            ("topology.classRef.name", &cluster.class.text),
            ("topology.classRef.namespace", &namespaces.class_namespace),
        ] {
            builtins.set("cluster", path, Value::string(text));
        }
        builtins.set_placeholder("cluster", "uid", UID.into());
        builtins.set("cluster", "metadata", metadata.to_value());
        if let Some(domain) = &cluster.service_domain {
            builtins.set("cluster", "network.serviceDomain", Value::string(domain));
        }
        for (path, blocks) in [("network.services", &cluster.services), ("network.pods", &cluster.pods)] {
            if !blocks.is_empty() {
                builtins.set("cluster", path, Value::list(blocks.iter().map(|block| Value::string(block))));
            }
        }
        builtins
    }

    pub fn with_control_plane(&self, cluster: &Cluster, has_machines: bool, metadata: &Metadata) -> Self {
        let mut builtins = self.with_settings("controlPlane", cluster, &cluster.control_plane, metadata);
        builtins.set_placeholder("controlPlane", "name", format!("{}-{RANDOM}", cluster.name));
        if has_machines {
            let name = format!("{}-infra-{RANDOM}", cluster.name);
            builtins.set_placeholder("controlPlane", "machineTemplate.infrastructureRef.name", name);
        }
        builtins
    }

    pub fn with_worker(&self, cluster: &Cluster, worker: &Worker, metadata: &Metadata) -> Self {
        let group = worker.kind.builtin_key();
        let mut builtins = self.with_settings(group, cluster, &worker.settings, metadata);
        builtins.set(group, "class", Value::string(&worker.class.text));
        builtins.set(group, "topologyName", Value::string(&worker.name.text));
        for (path, part) in
            [("name", ""), ("bootstrap.configRef.name", "bootstrap-"), ("infrastructureRef.name", "infra-")]
        {
            builtins.set_placeholder(group, path, format!("{}-{}-{part}{RANDOM}", cluster.name, worker.name.text));
        }
        builtins
    }

    fn with_settings(&self, group: &str, cluster: &Cluster, settings: &MachineSettings, metadata: &Metadata) -> Self {
        let mut builtins = self.clone();
        builtins.set(group, "version", Value::string(&cluster.version));
        builtins.set(group, "metadata", metadata.to_value());
        if let Some(replicas) = settings.replicas {
            builtins.set(group, "replicas", Value::plain(&replicas.to_string()));
        }
        builtins
    }

    fn set(&mut self, group: &str, path: &str, value: Value) {
        put(&mut self.value, &format!("{group}.{path}"), value);
    }

    fn set_placeholder(&mut self, group: &str, path: &str, text: String) {
        self.set(group, path, Value::string(&text));
        self.placeholders.push(Placeholder { path: format!("builtin.{group}.{path}"), text });
    }
}

fn put(map: &mut Value, path: &str, value: Value) {
    let Some((key, rest)) = path.split_once('.') else { return map.insert(path, value) };
    let mut inner = map.remove(key).unwrap_or_else(|| Value::map([]));
    put(&mut inner, rest, value);
    map.insert(key, inner);
}
