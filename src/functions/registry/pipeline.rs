//! The `Pipeline` kind, which runs several configs with one parse and one write.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::pipeline_resources::PipelineResources;
use super::{FunctionSpec, Step};
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::edit::{Editor, Function};
use crate::krm::{Config, Located, Raw, Role};
use crate::yaml::Shape;

/// The deepest nesting of pipelines. It stops one that names itself.
const MAX_NESTING: usize = 8;

/// Runs several configs in order, each on the result of the one before.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PipelineConfig {
    /// Files, folders or `{inline: TEXT}`, which are added to the items.
    resources: Vec<Raw>,
    /// Configs without apiVersion and metadata, or `{path: FILE}`.
    steps: Vec<Raw>,
}

/// A step that is written as `{path: FILE}`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StepFile {
    path: String,
}

pub struct Pipeline {
    resources: PipelineResources,
    steps: Vec<Step>,
}

impl Function for Pipeline {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        self.resources.add_to(editor)?;
        self.steps.iter().try_for_each(|step| step.apply(editor))
    }
}

impl Pipeline {
    pub fn from_config(specs: &[FunctionSpec], config: &Config, editor: &mut Editor) -> Result<Self> {
        if std::iter::successors(Some(config), |config| config.parent.as_deref()).count() > MAX_NESTING {
            return Err(config
                .location
                .diagnostic(Code::SizeLimit, format!("pipelines nest past the limit of {MAX_NESTING} levels"))
                .hint("check for one that names itself"));
        }
        let parsed: PipelineConfig = config.parse(editor.tree())?;
        if config.parent.is_none() {
            // Markers in a later step follow the setters of an earlier one.
            editor.workspace().add_support(config.location.node, Role::Tooling);
        }
        let parent = Rc::new(config.clone());
        let mut steps = Vec::new();
        for (index, Located { node, .. }) in parsed.steps.into_iter().enumerate() {
            let location = config.location.part(format_args!("steps[{index}]"), node);
            for config in configs_of_step(&parent, &location, editor).map_err(|error| error.caused_by(&location))? {
                editor.tree().spend(1 << 12)?;
                steps.push(Step::new(specs, Some(&Config { parent: Some(parent.clone()), ..config }), editor)?);
            }
        }
        Ok(Self { resources: PipelineResources::read(&parsed.resources, config, editor)?, steps })
    }
}

/// Returns the step itself as a config, or the configs in the file that it names.
fn configs_of_step(parent: &Config, location: &ConfigLocation, editor: &mut Editor) -> Result<Vec<Config>> {
    let tree = editor.tree();
    if tree.shape(location.node) != Shape::Map
        || tree.get(location.node, "kind").is_some()
        || tree.get(location.node, "path").is_none()
    {
        return Ok(vec![Config::new(tree, location.clone(), parent.folder.clone())?]);
    }
    let StepFile { path } = location.parse(tree)?;
    let roots = editor.workspace().support_file(&parent.folder, &path, Role::Tooling)?;
    if roots.is_empty() {
        return Err(Diagnostic::new(Code::InvalidConfig, format!("{path} holds no config")));
    }
    roots
        .into_iter()
        .map(|root| Config::new(editor.tree(), ConfigLocation::new(&path, root), parent.folder.beside(&path)))
        .collect()
}
