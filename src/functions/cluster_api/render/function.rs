//! `RenderCluster`: its config, and the order of its work.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;

use super::copies::CopyRenderer;
use super::operands::{OperationResolver, PatchInputs};
use super::resolved_cluster::ResolvedCluster;
use super::uses::groups;
use super::variables::{VariableSchemas, VariableValues};
use crate::diagnostic::{Code, ConfigLocation, Result};
use crate::edit::{Editor, Function};
use crate::functions::cluster_api::admission;
use crate::functions::cluster_api::expand::last_items;
use crate::functions::cluster_api::lints::misspelt_conditions;
use crate::functions::cluster_api::model::{Class, FieldReader, LocatedText, Metadata, VariableValue};
use crate::krm::{Config, Raw};
use crate::yaml::{SourceId, Tree};

/// Adds one patched copy of each template for each use that a Cluster makes of it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RenderClusterConfig {
    /// The Cluster's name, or `namespace/name`. Needed if there are several.
    cluster: Option<String>,
    /// By variable, in place of the Cluster's own.
    values: BTreeMap<String, Raw>,
}

/// The function that renders one Cluster.
pub struct RenderCluster {
    cluster: Option<String>,
    /// The variables that the config or the command line sets: each name, and the location of its value.
    values: Vec<(String, ConfigLocation)>,
}

impl RenderCluster {
    pub fn new(cluster: Option<String>, values: Vec<(String, ConfigLocation)>) -> Self {
        Self { cluster, values }
    }

    pub fn from_config(config: &Config, tree: &Tree) -> Result<Self> {
        let RenderClusterConfig { cluster, values } = config.parse(tree)?;
        let value = |(name, raw): (String, Raw)| {
            let location = config.location.part(format_args!("values.{name}"), raw.node);
            (name, location)
        };
        Ok(Self::new(cluster.filter(|name| !name.is_empty()), values.into_iter().map(value).collect()))
    }

    /// Returns the name of each use and the text of its copy, for printing without the other resources.
    pub fn render(&self, editor: &mut Editor) -> Result<Vec<(String, SourceId)>> {
        self.make_copies(editor, false)
    }

    fn make_copies(&self, editor: &mut Editor, is_added_to_items: bool) -> Result<Vec<(String, SourceId)>> {
        let resolved = ResolvedCluster::find(editor.resources(), self.cluster.as_deref())?;
        let ResolvedCluster { cluster, class, namespaces, .. } = &resolved;
        let mut faults = admission::faults(class);
        if let Some(last) = faults.pop() {
            for fault in faults {
                editor.fail(fault.about(editor.resources(), class.id));
            }
            return Err(last.about(editor.resources(), class.id));
        }
        let declared = VariableSchemas::read(editor.tree(), class)?;
        let values = self.values(editor.tree(), &resolved, &declared)?;
        let last_items = last_items(editor.tree(), class)?;
        warn_of_misses(editor, class);

        let mut copies = CopyRenderer::new(editor, &resolved, is_added_to_items)?;
        let plane = copies.template(editor, &class.control_plane)?;
        let plane = FieldReader::of_template(editor.resources(), plane).at(&["spec", "template"])?;
        let groups = groups(class, cluster, namespaces, Metadata::read(plane.as_ref())?)?;
        let mut operands = OperationResolver::new(editor.tree(), class, &last_items);
        let mut warned = FxHashSet::default();
        let mut rendered = Vec::new();
        for group in &groups {
            let mut values = values.clone();
            values
                .extend(declared.check(editor.tree(), group.settings.iter().flat_map(|settings| &settings.overrides))?);
            let inputs = PatchInputs::new(values, &group.builtins);
            for template_use in &group.uses {
                editor.tree().budget.charge(class.patches.len() + 2 * class.variables.len())?;
                let copy = operands
                    .edits(group.role, template_use.reference, &inputs)
                    .and_then(|edits| copies.make(editor, template_use, &edits, &mut operands.warnings));
                // A thousand workers would each give the same warning.
                for warning in operands.warnings.drain(..) {
                    if warned.insert((warning.message.clone(), warning.config_location().map(|location| location.node)))
                    {
                        editor.warn(warning.prefixed(&format!("for {}, ", template_use.name)));
                    }
                }
                let copy = copy.map_err(|error| error.prefixed(&format!("for {}, ", template_use.name)))?;
                rendered.push((template_use.name.clone(), copy));
            }
        }
        // This comes last, since a list that does have more items is an error that says the same.
        for last in last_items.values().filter(|last| last.max_items.is_none_or(|max| max > last.count)) {
            editor.warn(last.too_few_patches("may have more items"));
        }
        Ok(rendered)
    }

    /// Returns the Cluster's variables, overridden by those given here, with defaults for the rest.
    fn values(&self, tree: &Tree, resolved: &ResolvedCluster, declared: &VariableSchemas) -> Result<VariableValues> {
        let mut settings: BTreeMap<&str, VariableValue> =
            resolved.cluster.variables.iter().map(|setting| (setting.name.text.as_str(), setting.clone())).collect();
        for (name, location) in &self.values {
            let value = FieldReader { tree, location: location.clone(), is_v1beta1: false }.value()?;
            settings.insert(
                name,
                VariableValue { name: LocatedText { text: name.clone(), location: location.clone() }, value },
            );
        }
        declared.complete(tree, declared.check(tree, settings.values())?, &resolved.cluster.location)
    }
}

/// Warns of external patches, which cannot run here, and of misspelt conditions.
fn warn_of_misses(editor: &mut Editor, class: &Class) {
    for patch in class.patches.iter().filter(|patch| patch.external.is_some()) {
        let warning = patch
            .location
            .diagnostic(Code::NeedsCluster, format!("the patch {:?} is external, so it is skipped", patch.name.text));
        editor.warn(warning.hint("only the runtime extension knows what it changes or refuses"));
    }
    if !class.patches.iter().filter_map(|patch| patch.external.as_ref()).any(|it| it.discovers_variables) {
        for warning in misspelt_conditions(class) {
            editor.warn(warning);
        }
    }
}

impl Function for RenderCluster {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        self.make_copies(editor, true).map(drop)
    }
}
