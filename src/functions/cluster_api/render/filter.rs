//! Reverts the changes that Cluster API would drop in silence, and warns of each.

use super::apply::{METADATA, is_map, put};
use super::operands::ResolvedOperation;
use super::resolved_cluster::ResolvedCluster;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::functions::cluster_api::model::Metadata;
use crate::krm::ResourceId;
use crate::yaml::{Path, Value};

const SPEC: [&str; 3] = ["spec", "template", "spec"];
/// The parts of a template in which Cluster API keeps a patch's changes.
const PATCHABLE: [&[&str]; 3] =
    [&SPEC, &["spec", "template", "metadata", "labels"], &["spec", "template", "metadata", "annotations"]];
const NOT_PATCHABLE: &str =
    "it takes only spec.template.spec, and the labels and annotations of spec.template.metadata";
const NOT_REMOVED: &str = "it never removes this whole; replace it with {}";
const MANAGED: &str = "it sets this field itself, from the template, the class or the Cluster's topology";

/// Returns the fields under `spec.template.spec` that Cluster API may set in a control plane, each with whether the
/// class or the topology gives it.
pub fn controlled_fields(ResolvedCluster { class, cluster, .. }: &ResolvedCluster) -> Vec<(String, bool)> {
    let is_given = |path: &str| {
        let find = |fields| path.split('.').try_fold(fields, Value::get).is_some_and(|value| !value.is_null());
        find(&class.control_plane_fields) || find(&cluster.control_plane_fields)
    };
    let has_machines = class.machine_infrastructure.is_some();
    let mut fields = vec![("version".into(), true), ("machineTemplate.metadata".into(), has_machines)];
    fields.extend(["replicas", "rollout.after"].map(|path| (path.into(), is_given(path))));
    // The provider's contract decides which form is written, so both count.
    for parent in ["machineTemplate", "machineTemplate.spec"] {
        fields.push((format!("{parent}.infrastructureRef"), has_machines));
        fields.extend(["readinessGates", "taints"].map(|key| (format!("{parent}.{key}"), is_given(key))));
    }
    for phase in ["Drain", "VolumeDetach", "Deletion"] {
        let old = format!("node{phase}Timeout");
        let new = format!("deletion.node{phase}TimeoutSeconds");
        let is_given = is_given(&old) || is_given(&new);
        fields
            .extend([(format!("machineTemplate.{old}"), is_given), (format!("machineTemplate.spec.{new}"), is_given)]);
    }
    fields
}

/// Compares a patched copy with its template, and reverts what Cluster API would not keep.
pub struct ChangeFilter<'f> {
    pub editor: &'f mut Editor,
    pub template: ResourceId,
    pub copy: ResourceId,
    pub edits: &'f [ResolvedOperation<'f>],
    pub warnings: &'f mut Vec<Diagnostic>,
}

impl ChangeFilter<'_> {
    pub fn run(&mut self, restored: &Metadata, controlled: &[(String, bool)]) -> Result<()> {
        self.keep_patchable(&[])?;
        for (key, map) in restored.maps() {
            for name in map.keys() {
                self.revert(&[&METADATA[..], &[key, name]].concat(), MANAGED)?;
            }
        }
        for (path, is_given) in controlled {
            let keys: Vec<&str> = SPEC.into_iter().chain(path.split('.')).collect();
            if *is_given || self.editor.node(&Field::new(self.template, Path::of_keys(&keys))).is_some() {
                self.revert(&keys, MANAGED)?;
            }
        }
        for keys in [PATCHABLE[1], PATCHABLE[2], &METADATA] {
            let [old, new] = [self.template, self.copy].map(|id| Field::new(id, Path::of_keys(keys)));
            let is_empty =
                self.editor.node(&new).is_some_and(|node| self.editor.tree().has_value(node, &Value::map([])));
            if is_empty && self.editor.node(&old).is_none() {
                self.editor.remove(&new)?;
            }
        }
        Ok(())
    }

    /// Reverts every change under `keys` that lies outside the [`PATCHABLE`] parts.
    fn keep_patchable(&mut self, keys: &[&str]) -> Result<()> {
        let tree = self.editor.tree();
        let maps = [self.copy, self.template].map(|id| self.editor.node(&Field::new(id, Path::of_keys(keys))));
        let names = maps.into_iter().flatten().flat_map(|map| tree.entries(map)).filter_map(|(key, _)| tree.text(key));
        for name in names.map(String::from).collect::<std::collections::BTreeSet<_>>() {
            let keys = [keys, &[&name]].concat();
            let field = Field::new(self.copy, Path::of_keys(&keys));
            match PATCHABLE.iter().find(|taken| taken.starts_with(&keys)) {
                Some(taken) if **taken == keys && self.editor.node(&field).is_some() => {}
                Some(_) if is_map(self.editor, &field) => self.keep_patchable(&keys)?,
                Some(_) => self.revert(&keys, NOT_REMOVED)?,
                None => self.revert(&keys, NOT_PATCHABLE)?,
            }
        }
        Ok(())
    }

    /// Makes a field of the copy what it is in the template.
    fn revert(&mut self, keys: &[&str], reason: &str) -> Result<()> {
        let Some(last) = self.edits.iter().rfind(|edit| edit.operation.meets(keys)) else { return Ok(()) };
        let [old, new] = [self.template, self.copy].map(|id| Field::new(id, Path::of_keys(keys)));
        let has_changed = match (self.editor.node(&old), self.editor.node(&new)) {
            (Some(old), _) => put(self.editor, self.copy, keys, self.editor.tree().value(old)?)?,
            (None, Some(_)) => self.editor.remove(&new).map(|()| true)?,
            (None, None) => last.operation.is_within(keys),
        };
        if has_changed {
            let message = format!("Cluster API drops the change to {}", new.path);
            self.warnings.push(last.operation.location.diagnostic(Code::ClusterApiQuirk, message).hint(reason));
        }
        Ok(())
    }
}
