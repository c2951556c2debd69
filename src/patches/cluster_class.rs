//! `matchResources`: the templates that a ClusterClass names in given roles.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::krm::{Diagnostic, Package, ResourceId, Selector};
use crate::yaml::{NodeId, Path, Tree};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "MatchResources")]
pub(super) struct Roles {
    control_plane: bool,
    infrastructure_cluster: bool,
    machine_deployment_class: Option<Classes>,
    machine_pool_class: Option<Classes>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Classes {
    /// Each may begin or end with `*`.
    names: Vec<String>,
}

impl Classes {
    fn holds(&self, class: &str) -> bool {
        self.names.iter().any(|name| {
            name == class
                || name.strip_prefix('*').is_some_and(|end| class.ends_with(end))
                || name.strip_suffix('*').is_some_and(|start| class.starts_with(start))
        })
    }
}

impl Roles {
    /// Keeps the resources that are in one of the roles. The error is a warning.
    pub fn narrow(&self, package: &Package, ids: &mut Vec<ResourceId>) -> Result<(), Diagnostic> {
        let classes = package.select(&Selector::of_kind("ClusterClass"));
        if classes.is_empty() {
            let warning = Diagnostic::new("matchResources is ignored, because no ClusterClass is among the items");
            return Err(warning.hint(
                "the patch goes to every resource of the selector's kind; add the ClusterClass, or drop matchResources",
            ));
        }
        let tree = &package.tree;
        let references =
            |class| self.references(tree, package.root(class)).into_iter().map(move |reference| (class, reference));
        let references: Vec<_> = classes.into_iter().flat_map(references).collect();
        ids.retain(|&id| {
            let template = package.identity(id);
            references.iter().any(|&(class, reference)| {
                let has = |key, text: &str| tree.get_text(reference, key).is_some_and(|found| found == text);
                let namespace = &package.identity(class).namespace;
                let is_near = namespace.is_empty() || template.namespace.is_empty() || *namespace == template.namespace;
                has("kind", &template.kind) && has("name", &template.name) && is_near
            })
        });
        let miss = || {
            Diagnostic::new("matchResources selects no resource")
                .hint("no ClusterClass names a template of the selector's kind in those roles")
        };
        if ids.is_empty() { Err(miss()) } else { Ok(()) }
    }

    fn references(&self, tree: &Tree, class: NodeId) -> Vec<NodeId> {
        let find = |from, keys: &[&str]| tree.find(from, &Path::of_keys(keys));
        let mut holders = Vec::new();
        if self.control_plane {
            holders.extend([
                find(class, &["spec", "controlPlane"]),
                find(class, &["spec", "controlPlane", "machineInfrastructure"]),
            ]);
        }
        if self.infrastructure_cluster {
            holders.push(find(class, &["spec", "infrastructure"]));
        }
        for (key, classes) in
            [("machineDeployments", &self.machine_deployment_class), ("machinePools", &self.machine_pool_class)]
        {
            let is_named = |worker: &NodeId| {
                tree.get_text(*worker, "class").is_some_and(|name| classes.iter().any(|classes| classes.holds(&name)))
            };
            for worker in
                find(class, &["spec", "workers", key]).into_iter().flat_map(|list| tree.items(list)).filter(is_named)
            {
                // v1beta1 has these under `template`, and calls a reference `ref`.
                let worker = tree.get(worker, "template").unwrap_or(worker);
                holders.extend([tree.get(worker, "bootstrap"), tree.get(worker, "infrastructure")]);
            }
        }
        holders
            .into_iter()
            .flatten()
            .filter_map(|holder| tree.get(holder, "templateRef").or_else(|| tree.get(holder, "ref")))
            .collect()
    }
}
