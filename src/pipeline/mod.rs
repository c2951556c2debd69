//! Dispatch on a config's kind, and several steps in one process: one parse and one write.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::krm::{Config, Diagnostic, Function, Located, Package, Raw, Report, Result, Role, Site};
use crate::patches::ApplyPatches;
use crate::replacements::ApplyReplacements;
use crate::schema::SchemaSources;
use crate::setters::ApplySetters;
use crate::yaml::{NodeId, Shape};

mod resources;

use resources::Resources;

const KINDS: [&str; 7] = [
    "ApplySetters",
    "ApplyPatches",
    "ApplyReplacements",
    "Pipeline",
    "ConfigMap",
    "PatchTransformer",
    "ReplacementTransformer",
];
/// Pipelines may name each other, and so themselves.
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StepFile {
    path: String,
}

/// A config of any kind, ready to run.
pub struct Step {
    config: Config,
    action: Action,
    is_strict: bool,
    /// The config and the files that it names. Setters in an earlier step may change them.
    inputs: Vec<NodeId>,
}

enum Action {
    Setters(ApplySetters),
    Patches(ApplyPatches),
    Replacements(ApplyReplacements),
    Pipeline(Resources, Vec<Step>),
}

impl Function for Step {
    fn from_config(config: Option<&Config>, package: &mut Package) -> Result<Self> {
        let config = Config::require(config, &KINDS)?;
        let first_named = package.named_documents.len();
        let action = match config.kind() {
            "ApplyPatches" | "PatchTransformer" => Action::Patches(ApplyPatches::from_config(Some(config), package)?),
            "ApplyReplacements" | "ReplacementTransformer" => {
                Action::Replacements(ApplyReplacements::from_config(Some(config), package)?)
            }
            "Pipeline" => pipeline(config, package)?,
            _ => Action::Setters(ApplySetters::from_config(Some(config), package)?),
        };
        let inputs = package.named_documents[first_named..].iter().copied().chain([config.site.node]).collect();
        Ok(Self { config: config.clone(), action, is_strict: config.is_strict(&package.tree)?, inputs })
    }

    fn apply(&self, package: &mut Package, report: &mut Report) -> Result<()> {
        if self.inputs.iter().any(|&input| package.tree.is_edited(input)) {
            return Self::from_config(Some(&self.config), package)?.run(package, report);
        }
        self.run(package, report)
    }
}

impl Step {
    /// The config's own `schemas`.
    pub fn schemas(&self, package: &Package) -> Result<SchemaSources> {
        SchemaSources::from_config(&self.config, package)
    }

    fn run(&self, package: &mut Package, report: &mut Report) -> Result<()> {
        let was_strict = report.strict;
        report.strict |= self.is_strict;
        match &self.action {
            Action::Setters(function) => function.apply(package, report)?,
            Action::Patches(function) => function.apply(package, report)?,
            Action::Replacements(function) => function.apply(package, report)?,
            Action::Pipeline(resources, steps) => {
                resources.add_to(package, &self.config)?;
                steps.iter().try_for_each(|step| step.apply(package, report))?;
            }
        }
        report.strict = was_strict;
        Ok(())
    }
}

fn pipeline(config: &Config, package: &mut Package) -> Result<Action> {
    if std::iter::successors(Some(config), |config| config.parent.as_deref()).count() > MAX_NESTING {
        return Err(config
            .site
            .error(format!("pipelines nest past the limit of {MAX_NESTING} levels"))
            .hint("check for one that names itself"));
    }
    let parsed: PipelineConfig = config.parse(&package.tree)?;
    if config.parent.is_none() {
        // Markers in a later step follow the setters of an earlier one.
        package.add_support(config.site.node, Role::Tooling);
    }
    let parent = Rc::new(config.clone());
    let mut steps = Vec::new();
    for (index, Located { node, .. }) in parsed.steps.into_iter().enumerate() {
        let site = config.site.part(format_args!("steps[{index}]"), node);
        for config in configs_of_step(&parent, &site, package).map_err(|error| error.caused_by(&site))? {
            package.tree.spend(1 << 12)?;
            steps.push(Step::from_config(Some(&Config { parent: Some(parent.clone()), ..config }), package)?);
        }
    }
    Ok(Action::Pipeline(Resources::read(&parsed.resources, config, package)?, steps))
}

fn configs_of_step(parent: &Config, site: &Site, package: &mut Package) -> Result<Vec<Config>> {
    let tree = &package.tree;
    if tree.shape(site.node) != Shape::Map
        || tree.get(site.node, "kind").is_some()
        || tree.get(site.node, "path").is_none()
    {
        return Ok(vec![Config::new(tree, site.clone(), parent.folder.clone())?]);
    }
    let StepFile { path } = site.parse(tree)?;
    let roots = package.support_file(&parent.folder, &path, Role::Tooling)?;
    if roots.is_empty() {
        return Err(Diagnostic::new(format!("{path} holds no config")));
    }
    roots
        .into_iter()
        .map(|root| Config::new(&package.tree, Site::new(&path, root), parent.folder.beside(&path)))
        .collect()
}
