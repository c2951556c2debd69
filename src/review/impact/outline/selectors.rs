//! The entries that select resources by name: patches, replacements, `replicas` and `vars`.

use std::path::Path;

use smol_str::SmolStr;

use super::{Body, Form, Instance, Mention, Name, Presence, Walker, or_default};
use crate::diagnostic::Result;
use crate::krm::kustomization::Gvk;
use crate::krm::{Identity, LabelSelector, Pattern};
use crate::yaml::NodeId;

const SCALABLE: [&str; 4] = ["Deployment", "ReplicaSet", "ReplicationController", "StatefulSet"];

impl Walker<'_> {
    /// Runs the selectors of a builtin transformer, or of one of Inlay's configs.
    pub(super) fn select_in_config(
        &mut self,
        folder: &Path,
        config: NodeId,
        instances: &mut Vec<Instance>,
    ) -> Result<()> {
        match &*self.files.text(config, "kind") {
            "PatchTransformer" | "PatchJson6902Transformer" => return self.patch(folder, config, instances),
            "PatchStrategicMergeTransformer" => {
                let mut entries =
                    self.files.items(config, "paths").into_iter().chain(self.files.get(config, "patches"));
                return entries.try_for_each(|entry| self.strategic_patch(folder, entry, instances));
            }
            _ => {}
        }
        for step in [vec![config], self.files.items(config, "steps")].concat() {
            for entry in self.files.items(step, "patches") {
                self.patch(folder, entry, instances)?;
            }
            for entry in self.files.items(step, "replacements") {
                self.replacement(folder, entry, instances)?;
            }
        }
        self.files.get(config, "replica").map_or(Ok(()), |entry| self.replicas(entry, instances))
    }

    /// Runs an entry of `patchesStrategicMerge`, which is a path or a patch.
    pub(super) fn strategic_patch(
        &mut self,
        folder: &Path,
        entry: NodeId,
        instances: &mut Vec<Instance>,
    ) -> Result<()> {
        let patches = if self.files.is_inline(entry) {
            self.files.documents_in(entry)
        } else {
            self.files.documents_at(folder, entry)
        };
        patches.into_iter().try_for_each(|patch| self.patch_by_header(patch, false, instances))
    }

    pub(super) fn patch(&mut self, folder: &Path, entry: NodeId, instances: &mut Vec<Instance>) -> Result<()> {
        let inline = self.files.get(entry, "patch").or_else(|| self.files.get(entry, "jsonOp"));
        let parts = match (inline, self.files.get(entry, "path")) {
            (Some(inline), _) => self.files.documents_in(inline),
            (None, Some(path)) => self.files.documents_at(folder, path),
            (None, None) => return self.strategic_patch(folder, entry, instances),
        };
        let may_rename = self.files.text(entry, "options.allowNameChange") == "true";
        let Some(target) = self.files.get(entry, "target") else {
            return parts.into_iter().try_for_each(|patch| self.patch_by_header(patch, may_rename, instances));
        };
        let mut positions = self.select(target, Form::Regex, instances)?;
        if positions.is_empty() {
            let [kind, name, namespace] = ["kind", "name", "namespace"].map(|key| self.files.text(target, key));
            let identity = Identity { api_version: self.gvk_in(target).api_version().into(), kind, name, namespace };
            positions.push(self.assume(entry, &identity, instances));
        }
        for reject in self.files.items(entry, "reject") {
            let rejected = self.select(reject, Form::Regex, instances)?;
            positions.retain(|position| rejected.binary_search(position).is_err());
        }
        for part in parts {
            if self.files.get(part, "op").is_some() {
                self.apply_operation(part, &positions, instances)?;
                continue;
            }
            if let Some(name) = self.files.get(part, "metadata.name").filter(|_| !may_rename) {
                self.add_mention(name, Form::Ignored, &positions, instances);
            }
            self.merge(part, may_rename, &positions, instances)?;
        }
        Ok(())
    }

    fn patch_by_header(&mut self, patch: NodeId, may_rename: bool, instances: &mut Vec<Instance>) -> Result<()> {
        let Some(name) = self.files.get(patch, "metadata.name") else { return Ok(()) };
        let identity = Identity::read(self.files.tree(), patch);
        let mut positions = self.select_by_identity(name, &identity, instances)?;
        if positions.is_empty() {
            positions.push(self.assume(patch, &identity, instances));
        }
        self.merge(patch, may_rename, &positions, instances)
    }

    /// Adds the resource that a patch is for, so that the references in the patch are found. Returns its position.
    fn assume(&self, patch: NodeId, identity: &Identity, instances: &mut Vec<Instance>) -> usize {
        let mut assumed =
            Instance { bodies: Vec::new(), presence: Presence::Assumed, ..self.instance(patch, identity) };
        assumed.names = [Name { renamed: None, ..assumed.first().clone() }].into();
        instances.push(assumed);
        instances.len() - 1
    }

    fn merge(
        &mut self,
        patch: NodeId,
        may_rename: bool,
        positions: &[usize],
        instances: &mut [Instance],
    ) -> Result<()> {
        let deletes = self.files.text(patch, "$patch") == "delete";
        let name = self.files.text(patch, "metadata.name");
        let retargets = ["spec.targetNamespace", "spec.destination.namespace"].map(|keys| self.files.get(patch, keys));
        for &position in positions {
            self.write(Body::whole(patch), retargets.iter().any(Option::is_some), &mut instances[position])?;
            if may_rename && !instances[position].names.iter().any(|own| own.name == name) {
                instances[position].replace_name(&name);
            }
            if deletes && instances[position].is_present() {
                instances[position].presence = Presence::Deleted;
            }
        }
        Ok(())
    }

    fn apply_operation(&mut self, operation: NodeId, positions: &[usize], instances: &mut [Instance]) -> Result<()> {
        let [op, pointer] = ["op", "path"].map(|key| self.files.text(operation, key));
        let value = self.files.get(operation, "value");
        if op == "test" && pointer == "/metadata/name" {
            if let Some(name) = value {
                self.add_mention(name, Form::Exact, positions, instances);
            }
            return Ok(());
        }
        let tokens = pointer.split('/').skip(1).map(|token| SmolStr::from(token.replace("~1", "/").replace("~0", "~")));
        // An operation with no value stands for itself, as the cause of a removal or a copy.
        let body = Body {
            node: value.unwrap_or_else(|| self.files.get(operation, "op").unwrap_or(operation)),
            path: tokens.collect(),
        };
        let text = value.map(|value| self.files.text_of(value));
        for &position in positions {
            let instance = &mut instances[position];
            self.write(body.clone(), is_about_destination(&pointer), instance)?;
            match (&*pointer, &text) {
                _ if op == "test" => {}
                ("/metadata/name", Some(name)) => instance.replace_name(name),
                ("/metadata/namespace", Some(namespace)) => instance.set_namespace(namespace),
                ("/metadata" | "/metadata/namespace", _) => instance.is_namespace_known = false,
                _ => {}
            }
        }
        Ok(())
    }

    fn write(&mut self, body: Body, retargets: bool, instance: &mut Instance) -> Result<()> {
        if retargets {
            self.retargeted.insert(instance.document);
        }
        instance.steps.extend(self.files.tree().document_of(body.node));
        instance.bodies.push(body);
        Ok(self.files.tree().budget.charge(4)?)
    }

    pub(super) fn replicas(&mut self, entry: NodeId, instances: &mut [Instance]) -> Result<()> {
        let Some(node) = self.files.get(entry, "name") else { return Ok(()) };
        let name = self.files.text_of(node);
        let is_named = |instance: &Instance| instance.names.iter().any(|own| own.name == name);
        let mut positions = self.positions(instances, |it| SCALABLE.contains(&&*it.gvk.kind) && is_named(it))?;
        if positions.is_empty() {
            // The entry must reach something, so `configurations` have added a kind that has replicas.
            let has_replicas = |instance: &Instance| self.files.get(instance.document, "spec.replicas").is_some();
            positions = self.positions(instances, |it| is_named(it) && has_replicas(it))?;
        }
        self.add_mention(node, Form::Exact, &positions, instances);
        let Some(count) = self.files.get(entry, "count") else { return Ok(()) };
        let body = Body { node: count, path: ["spec".into(), "replicas".into()].into() };
        positions.into_iter().try_for_each(|position| self.write(body.clone(), false, &mut instances[position]))
    }

    pub(super) fn replacement(&mut self, folder: &Path, entry: NodeId, instances: &mut [Instance]) -> Result<()> {
        let in_file = self.files.get(entry, "path").map(|path| self.files.documents_at(folder, path));
        for entry in in_file.unwrap_or_else(|| vec![entry]) {
            for source in self.files.get(entry, "source").into_iter().chain(self.files.items(entry, "sources")) {
                self.select(source, Form::Exact, instances)?;
            }
            for target in self.files.items(entry, "targets") {
                let Some(select) = self.files.get(target, "select") else { continue };
                let selected = self.select(select, Form::Regex, instances)?;
                for reject in self.files.items(target, "reject") {
                    let mut rejected = self.matching(reject, Form::Regex, instances)?;
                    rejected.retain(|position| selected.binary_search(position).is_ok());
                    self.add_mention_in(reject, Form::Regex, &rejected, instances);
                }
                for path in self.files.items(target, "fieldPaths").into_iter().map(|path| self.files.text_of(path)) {
                    for &position in &selected {
                        instances[position].is_namespace_known &= path.trim_start_matches('.') != "metadata.namespace";
                        self.retargeted.extend(is_about_destination(&path).then_some(instances[position].document));
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn var(&mut self, entry: NodeId, instances: &[Instance]) -> Result<()> {
        self.files
            .get(entry, "objref")
            .map_or(Ok(()), |selector| self.select(selector, Form::Exact, instances).map(drop))
    }

    /// Returns the positions of the resources that a header names. `name` is the node of its name.
    pub(super) fn select_by_identity(
        &mut self,
        name: NodeId,
        identity: &Identity,
        instances: &[Instance],
    ) -> Result<Vec<usize>> {
        let gvk = Gvk::from_api_version(&identity.api_version, &identity.kind);
        let positions =
            self.positions(instances, |it| gvk.selects(&it.gvk) && it.has_had(&identity.name, &identity.namespace))?;
        self.add_mention(name, Form::Exact, &positions, instances);
        Ok(positions)
    }

    /// Returns the positions of the resources that a selector matches, and records its name as a mention of them.
    pub(super) fn select(&mut self, selector: NodeId, form: Form, instances: &[Instance]) -> Result<Vec<usize>> {
        let positions = self.matching(selector, form, instances)?;
        self.add_mention_in(selector, form, &positions, instances);
        Ok(positions)
    }

    fn matching(&self, selector: NodeId, form: Form, instances: &[Instance]) -> Result<Vec<usize>> {
        let tree = self.files.tree();
        let Gvk { group, version, kind } = self.gvk_in(selector);
        let [name, namespace] = ["name", "namespace"].map(|key| self.files.text(selector, key));
        let [group, version, kind, name, namespace] = [group, version, kind, name, namespace].map(|text| {
            let regex = (form == Form::Regex).then(|| Pattern::regex(&text, &tree.budget.regex_bytes).ok());
            regex.flatten().unwrap_or_else(|| Pattern::exact(&text))
        });
        let mut positions = self.positions(instances, |Instance { gvk, names, .. }| {
            (kind.is_match(&gvk.kind) && group.is_match(&gvk.group) && version.is_match(&gvk.version))
                && names.iter().any(|own| name.is_match(&own.name))
                && names.iter().any(|own| namespace.is_match(or_default(&own.namespace)))
        })?;
        for (key, path) in [("labelSelector", "metadata.labels"), ("annotationSelector", "metadata.annotations")] {
            let Ok(labels) = LabelSelector::parse(&self.files.text(selector, key)) else { continue };
            let has_labels =
                |&position: &usize| labels.matches(tree, self.files.get(instances[position].document, path));
            // If no document has the labels, an earlier step may have added them.
            if !labels.is_empty() && positions.iter().any(has_labels) {
                positions.retain(has_labels);
            }
        }
        Ok(positions)
    }

    fn positions(&self, instances: &[Instance], test: impl Fn(&Instance) -> bool) -> Result<Vec<usize>> {
        self.files.tree().budget.charge(1 + instances.len() / 4)?;
        Ok((0..instances.len()).filter(|&at| instances[at].is_present() && test(&instances[at])).collect())
    }

    /// Reads the `group`, `version` and `kind` of a selector. A var's may have an `apiVersion` instead.
    pub(super) fn gvk_in(&self, selector: NodeId) -> Gvk {
        let [api_version, group, version, kind] =
            ["apiVersion", "group", "version", "kind"].map(|key| self.files.text(selector, key));
        if api_version.is_empty() { Gvk { group, version, kind } } else { Gvk::from_api_version(&api_version, &kind) }
    }

    fn add_mention_in(&mut self, selector: NodeId, form: Form, positions: &[usize], instances: &[Instance]) {
        if let Some(name) = self.files.get(selector, "name") {
            self.add_mention(name, form, positions, instances);
        }
    }

    fn add_mention(&mut self, node: NodeId, form: Form, positions: &[usize], instances: &[Instance]) {
        let meant = positions.iter().map(|&position| &instances[position]).filter(|instance| instance.is_present());
        let meant = meant.map(|instance| instance.names.clone()).collect();
        self.outline.mentions.push(Mention { node, form, meant, is_unused: self.is_in_unused });
    }
}

/// Whether a path leads to the namespace that a Flux Kustomization or an Argo CD Application deploys to.
fn is_about_destination(path: &str) -> bool {
    path.ends_with("targetNamespace") || path.contains("destination")
}
