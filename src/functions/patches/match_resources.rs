//! `matchResources`: selects templates by the roles in which a ClusterClass refers to them.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::edit::Editor;
use crate::krm::{ResourceId, Resources, Selector};
use crate::yaml::{NodeId, Path};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct MatchResources {
    control_plane: bool,
    infrastructure_cluster: bool,
    machine_deployment_class: Option<WorkerClasses>,
    machine_pool_class: Option<WorkerClasses>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Classes")]
struct WorkerClasses {
    /// Each may begin or end with `*`.
    names: Vec<String>,
}

/// Whether a name in a selector, which may begin or end with `*`, matches a worker class.
pub fn matches_class_name(name: &str, class: &str) -> bool {
    name == class
        || name.strip_prefix('*').is_some_and(|end| class.ends_with(end))
        || name.strip_suffix('*').is_some_and(|start| class.starts_with(start))
}

/// A ClusterClass's reference to a template.
struct TemplateReference {
    class: ResourceId,
    node: NodeId,
    /// The role of the template, spelt as in `matchResources`.
    role: String,
    is_selected: bool,
}

impl TemplateReference {
    /// Whether this refers to the resource.
    fn names(&self, resources: &Resources, id: ResourceId) -> bool {
        let template = resources.identity(id);
        let namespace = &resources.identity(self.class).namespace;
        let has = |key, text: &str| resources.tree.get_text(self.node, key).is_some_and(|found| found == text);
        let is_near = namespace.is_empty() || template.namespace.is_empty() || *namespace == template.namespace;
        has("kind", &template.kind) && has("name", &template.name) && is_near
    }
}

impl MatchResources {
    /// Keeps the resources that have one of the selected roles. A patch edits a template in place, so it is an error
    /// if a role that is not selected shares that template.
    pub fn filter(&self, editor: &mut Editor, ids: &mut Vec<ResourceId>) -> Result<()> {
        let resources = editor.resources();
        let classes = resources.select(&Selector::of_kind("ClusterClass"))?;
        if classes.is_empty() && ids.len() > 1 {
            let names = listing(ids.iter().map(|&id| &resources.identity(id).name));
            let message =
                format!("matchResources cannot choose among {names}, because no ClusterClass is among the items");
            return Err(Diagnostic::new(Code::AmbiguousResource, message)
                .hint("add the ClusterClass; or drop matchResources to patch them all, or name one in a `target`"));
        }
        if classes.is_empty() {
            let warning = Diagnostic::new(
                Code::SkippedResource,
                "matchResources is ignored, because no ClusterClass is among the items",
            );
            editor.warn(warning.hint(
                "the patch goes to every resource of the selector's kind; add the ClusterClass, or drop matchResources",
            ));
            return Ok(());
        }
        let references: Vec<_> = classes.into_iter().flat_map(|class| self.references(resources, class)).collect();
        ids.retain(|&id| references.iter().any(|reference| reference.is_selected && reference.names(resources, id)));
        for &id in ids.iter() {
            let others = references.iter().filter(|reference| !reference.is_selected && reference.names(resources, id));
            let roles: BTreeSet<&str> = others.map(|reference| reference.role.as_str()).collect();
            if !roles.is_empty() {
                let message = format!(
                    "the patch would also reach {}, which it does not select, as they share this template",
                    listing(&roles)
                );
                let hint = "give each role its own template, or select them all in matchResources; \
                            `inlay cluster render` patches a copy for each use, as Cluster API does";
                return Err(Diagnostic::new(Code::AmbiguousResource, message).hint(hint).about(resources, id));
            }
        }
        if ids.is_empty() {
            let warning = Diagnostic::new(Code::NoResource, "matchResources selects no resource");
            editor.warn(warning.hint("no ClusterClass names a template of the selector's kind in those roles"));
        }
        Ok(())
    }

    /// Returns every template reference of a class, in v1beta1 or v1beta2.
    fn references(&self, resources: &Resources, class: ResourceId) -> Vec<TemplateReference> {
        let tree = &resources.tree;
        let find = |keys: &[&str]| tree.find(resources.root(class), &Path::of_keys(keys));
        let mut parents = vec![
            (find(&["spec", "controlPlane"]), "controlPlane".to_owned(), self.control_plane),
            (find(&["spec", "controlPlane", "machineInfrastructure"]), "controlPlane".into(), self.control_plane),
            (find(&["spec", "infrastructure"]), "infrastructureCluster".into(), self.infrastructure_cluster),
        ];
        for (key, role, classes) in [
            ("machineDeployments", "machineDeploymentClass", &self.machine_deployment_class),
            ("machinePools", "machinePoolClass", &self.machine_pool_class),
        ] {
            for worker in find(&["spec", "workers", key]).into_iter().flat_map(|list| tree.items(list)) {
                let Some(name) = tree.get_text(worker, "class") else { continue };
                let is_selected =
                    classes.iter().flat_map(|classes| &classes.names).any(|own| matches_class_name(own, &name));
                // v1beta1 has these under `template`, and calls a reference `ref`.
                let worker = tree.get(worker, "template").unwrap_or(worker);
                let parent = |part| (tree.get(worker, part), format!("{role} {name}"), is_selected);
                parents.extend(["bootstrap", "infrastructure"].map(parent));
            }
        }
        let reference = |(parent, role, is_selected): (Option<NodeId>, String, bool)| {
            let node = tree.get(parent?, "templateRef").or_else(|| tree.get(parent?, "ref"))?;
            Some(TemplateReference { class, node, role, is_selected })
        };
        parents.into_iter().filter_map(reference).collect()
    }
}
