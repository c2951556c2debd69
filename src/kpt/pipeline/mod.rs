//! Turns a Kptfile's steps into what the runner needs: a function, a config and a filter for each.

mod filter;
mod function;

use std::collections::BTreeMap;

use super::paths::normalize_within;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::krm::{Config, ConfigRef, Kptfile, KptfileStep};
use crate::yaml::Tree;

pub use filter::ResourceFilter;
pub use function::{FunctionImage, StepFunction};

/// The checked steps of one Kptfile.
pub(super) struct Pipeline {
    /// The mutators, then the validators.
    pub steps: Vec<PipelineStep>,
    /// Whether a package is rendered before its subpackages. Only the root package's setting counts.
    pub renders_parents_first: bool,
}

/// One function to run, with its config and the resources that it gets.
pub(super) struct PipelineStep {
    /// The step's place in its Kptfile. The function that `eval` runs has none.
    pub location: Option<ConfigLocation>,
    /// The function as the user wrote it, with the step's name if it has one.
    pub title: String,
    pub function: StepFunction,
    pub config: StepConfig,
    pub filter: ResourceFilter,
    /// Whether the function's changes are discarded.
    pub is_validator: bool,
}

/// Where a step's `functionConfig` comes from.
pub enum StepConfig {
    None,
    /// The `data` of a ConfigMap, from a step's `configMap` or the command line.
    Pairs(Vec<(String, String)>),
    /// A file, by its path from the package's folder.
    File(String),
    /// A resource of the package, by its kind and name.
    Reference(ConfigRef),
    /// A document that is no part of the package.
    Document(Box<Config>),
}

impl Pipeline {
    /// Reads the Kptfile at `location`, and checks each of its steps.
    pub fn read(tree: &Tree, location: &ConfigLocation) -> Result<Self> {
        let Kptfile { mutators, validators, renders_parents_first } = Kptfile::parse(tree, location)?;
        let mut steps = Vec::new();
        for (list, is_validator) in [(mutators, false), (validators, true)] {
            for (location, step) in list {
                steps.push(PipelineStep::new(tree, location, step, is_validator)?);
            }
        }
        Ok(Self { steps, renders_parents_first })
    }
}

impl PipelineStep {
    fn new(tree: &Tree, location: ConfigLocation, mut step: KptfileStep, is_validator: bool) -> Result<Self> {
        let function = function_of(&step).map_err(|error| error.caused_by(&location))?;
        let config = take_config(tree, &location, &mut step)?;
        let written = step.image + &step.exec;
        let title = if step.name.is_empty() { written } else { format!("{} ({written})", step.name) };
        let filter = ResourceFilter { selectors: step.selectors, exclusions: step.exclude };
        Ok(Self { location: Some(location), title, function, config, filter, is_validator })
    }

    /// Puts the step's title before an error, and points to the step unless the error points into a config.
    pub fn add_context(&self, error: Diagnostic) -> Diagnostic {
        let error = error.prefixed(&format!("{}: ", self.title));
        match &self.location {
            Some(location) => error.caused_by(location),
            None => error,
        }
    }

    /// Returns the title with the step's place in its Kptfile, for a message that has no other location.
    pub fn title_with_location(&self) -> String {
        match &self.location {
            Some(location) => format!("{} ({location})", self.title),
            None => self.title.clone(),
        }
    }
}

fn function_of(step: &KptfileStep) -> Result<StepFunction> {
    let invalid = |message: &str, hint: &str| Err(Diagnostic::new(Code::InvalidKptfile, message).hint(hint));
    match (step.image.as_str(), step.exec.as_str()) {
        ("", "") => invalid("the step names no function", "give `image` or `exec`"),
        (image, "") => FunctionImage::new(image, &step.tag).map(StepFunction::Image),
        ("", command) => StepFunction::exec(command),
        _ => invalid("the step has both `image` and `exec`", "keep one of them"),
    }
}

fn take_config(tree: &Tree, location: &ConfigLocation, step: &mut KptfileStep) -> Result<StepConfig> {
    let invalid = |message: &str, hint: &str| Err(location.diagnostic(Code::InvalidKptfile, message).hint(hint));
    let pairs: BTreeMap<String, String> = match &step.config_map {
        Some(map) => location.part("configMap", map.node).parse(tree)?,
        None => BTreeMap::new(),
    };
    match (step.config_path.as_str(), pairs.is_empty(), step.config_ref.take()) {
        ("", true, None) => Ok(StepConfig::None),
        ("", false, None) => Ok(StepConfig::Pairs(pairs.into_iter().collect())),
        ("", true, Some(reference)) if reference.kind.is_empty() || reference.name.is_empty() => {
            invalid("a `configRef` needs a `kind` and a `name`", "give both")
        }
        ("", true, Some(reference)) => Ok(StepConfig::Reference(reference)),
        (path, true, None) => normalize_within(path).map(StepConfig::File).ok_or_else(|| {
            location
                .diagnostic(Code::PathOutsideRoot, format!("the configPath {path:?} is not in the package"))
                .hint("move the config into the package, and give its path from the Kptfile's folder")
        }),
        _ => invalid("the step has more than one of `configMap`, `configPath` and `configRef`", "keep one of them"),
    }
}
