//! A Kptfile's pipeline, read and checked before anything runs.

mod filter;
mod function;

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;

use super::paths::inside;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::krm::{Config, Identity, Raw};
use crate::yaml::{NodeId, Path, Tree};
use filter::StepSelector;

pub use filter::ResourceFilter;
pub use function::{FunctionImage, StepFunction};

pub(super) const KPTFILE: &str = "Kptfile";
const API_VERSION: &str = "kpt.dev/v1";
const PARENTS_FIRST: &str = "kpt.dev/bfs-rendering";
const MIXED_CASE_KEYS: [&str; 5] = ["apiVersion", "upstreamLock", "configMap", "configPath", "configRef"];
/// Keys that rendering has no use for, so any content will do.
const OTHER_KEYS: &[&str] =
    &["apiVersion", "kind", "metadata", "upstream", "upstreamLock", "info", "inventory", "status"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    pipeline: Lists,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Lists {
    mutators: Vec<Raw>,
    validators: Vec<Raw>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct WrittenStep {
    name: String,
    image: String,
    tag: String,
    exec: String,
    config_path: String,
    config_map: BTreeMap<String, String>,
    config_ref: Option<ConfigRef>,
    selectors: Vec<StepSelector>,
    exclude: Vec<StepSelector>,
}

/// A step's `configRef`, which names one of the package's resources.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ConfigRef {
    api_version: String,
    kind: String,
    name: String,
    namespace: String,
}

impl ConfigRef {
    /// An `apiVersion` or a `namespace` that the reference leaves out matches any.
    pub(super) fn matches(&self, identity: &Identity) -> bool {
        let fits = |wanted: &str, found: &str| wanted.is_empty() || wanted == found;
        identity.kind == self.kind
            && identity.name == self.name
            && fits(&self.api_version, &identity.api_version)
            && fits(&self.namespace, &identity.namespace)
    }
}

impl fmt::Display for ConfigRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { api_version, kind, name, namespace } = self;
        let slash = if namespace.is_empty() { "" } else { "/" };
        f.write_str(format!("{api_version} {kind} {namespace}{slash}{name}").trim_start())
    }
}

pub(super) struct Kptfile {
    /// The mutators, then the validators.
    pub steps: Vec<PipelineStep>,
    /// Counts only in the root package.
    pub renders_parents_first: bool,
}

pub(super) struct PipelineStep {
    /// None for the function that `eval` is given.
    pub location: Option<ConfigLocation>,
    /// The function as the user wrote it, with the step's name if it has one.
    pub title: String,
    pub function: StepFunction,
    pub config: StepConfig,
    pub filter: ResourceFilter,
    pub is_validator: bool,
}

pub enum StepConfig {
    None,
    Pairs(Vec<(String, String)>),
    /// A file, from the package's folder.
    File(String),
    /// A resource of the package, by its kind and name.
    Reference(ConfigRef),
    /// A document that is no part of the package.
    Document(Box<Config>),
}

impl Kptfile {
    pub fn read(tree: &Tree, location: &ConfigLocation) -> Result<Self> {
        let identity = Identity::read(tree, location.node);
        if identity.api_version != API_VERSION || identity.kind != KPTFILE {
            let message = format!("a Kptfile must have apiVersion {API_VERSION} and kind {KPTFILE}, but is {identity}");
            return Err(location.diagnostic(Code::InvalidKptfile, message));
        }
        let Lists { mutators, validators } = location.parse_without::<Written>(tree, OTHER_KEYS)?.pipeline;
        let mut steps = Vec::new();
        for (list, written) in [("mutators", mutators), ("validators", validators)] {
            for (index, step) in written.iter().enumerate() {
                let location = location.part(format_args!("pipeline.{list}[{index}]"), step.node);
                steps.push(PipelineStep::read(tree, location, list == "validators")?);
            }
        }
        // Unknown keys have been refused by now, so each spelling that this check advises is a real key.
        ensure_case(tree, location, location.node)?;
        let order = tree.find(location.node, &Path::of_keys(&["metadata", "annotations", PARENTS_FIRST]));
        Ok(Self {
            steps,
            renders_parents_first: order
                .and_then(|node| tree.text(node))
                .is_some_and(|text| text.eq_ignore_ascii_case("true")),
        })
    }
}

/// Configs take keys in any case, as kustomize does, but kpt does not.
fn ensure_case(tree: &Tree, location: &ConfigLocation, node: NodeId) -> Result<()> {
    tree.items(node)
        .enumerate()
        .try_for_each(|(at, item)| ensure_case(tree, &location.part(format_args!("[{at}]"), item), item))?;
    for (key, value) in tree.entries(node) {
        let name = tree.text(key).unwrap_or_default();
        let known = MIXED_CASE_KEYS.iter().find(|known| known.eq_ignore_ascii_case(&name));
        let (right, location) =
            (known.map_or(name.to_lowercase(), |known| known.to_string()), location.part(&name, value));
        if name != right {
            return Err(location
                .diagnostic(Code::InvalidKptfile, format!("unknown key {name:?}"))
                .hint(format!("write {right}")));
        }
        if ["pipeline", "mutators", "validators", "configRef", "selectors", "exclude"].contains(&&*name) {
            ensure_case(tree, &location, value)?;
        }
    }
    Ok(())
}

impl PipelineStep {
    /// Names the step in an error that names no part of a config yet.
    pub fn add_context(&self, error: Diagnostic) -> Diagnostic {
        self.location.iter().fold(error.prefixed(&format!("{}: ", self.title)), Diagnostic::caused_by)
    }

    /// What follows the title where nothing else names the Kptfile.
    pub fn place(&self) -> String {
        self.location.as_ref().map(|location| format!(" ({location})")).unwrap_or_default()
    }

    fn read(tree: &Tree, location: ConfigLocation, is_validator: bool) -> Result<Self> {
        let condition = tree.get(location.node, "when");
        if let Some(node) = condition.filter(|&node| !tree.is_null(node) && tree.text(node).as_deref() != Some("")) {
            let error = location
                .part("when", node)
                .diagnostic(Code::InvalidKptfile, "the step's `when` is a CEL condition, which Inlay cannot evaluate");
            return Err(
                error.hint("remove `when` and limit the step with `selectors`, or render this package with kpt")
            );
        }
        let step: WrittenStep = location.parse_without(tree, if condition.is_some() { &["when"] } else { &[] })?;
        let function = match (step.image.as_str(), step.exec.as_str()) {
            ("", "") => Err(location
                .diagnostic(Code::InvalidKptfile, "the step names no function")
                .hint("give `image` or `exec`")),
            (image, "") => FunctionImage::new(image, &step.tag).map(StepFunction::Image),
            ("", command) => StepFunction::exec(command),
            _ => Err(location
                .diagnostic(Code::InvalidKptfile, "the step has both `image` and `exec`")
                .hint("keep one of them")),
        };
        let function = function.map_err(|error| error.caused_by(&location))?;
        let config = match (step.config_path.as_str(), step.config_map.is_empty(), step.config_ref) {
            ("", true, None) => StepConfig::None,
            ("", false, None) => StepConfig::Pairs(step.config_map.into_iter().collect()),
            ("", true, Some(reference)) if reference.kind.is_empty() || reference.name.is_empty() => {
                return Err(location
                    .diagnostic(Code::InvalidKptfile, "a `configRef` needs a `kind` and a `name`")
                    .hint("give both"));
            }
            ("", true, Some(reference)) => StepConfig::Reference(reference),
            (path, true, None) => StepConfig::File(inside(path).ok_or_else(|| {
                location
                    .diagnostic(Code::PathOutsideRoot, format!("the configPath {path:?} is not in the package"))
                    .hint("move the config into the package, and give its path from the Kptfile's folder")
            })?),
            _ => {
                let error = location.diagnostic(
                    Code::InvalidKptfile,
                    "the step has more than one of `configMap`, `configPath` and `configRef`",
                );
                return Err(error.hint("keep one of them"));
            }
        };
        let written = step.image + &step.exec;
        let title = if step.name.is_empty() { written } else { format!("{} ({written})", step.name) };
        let filter = ResourceFilter { selectors: step.selectors, exclusions: step.exclude };
        Ok(Self { location: Some(location), title, function, config, filter, is_validator })
    }
}
