//! A Kptfile's pipeline, read and checked before anything runs.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::choice::{Choice, Selector};
use super::function::{Function, Image};
use super::paths::inside;
use crate::krm::{Config, Diagnostic, Identity, Raw, Result, Site};
use crate::yaml::{NodeId, Path, Tree};

pub(super) const KPTFILE: &str = "Kptfile";
const API_VERSION: &str = "kpt.dev/v1";
const PARENTS_FIRST: &str = "kpt.dev/bfs-rendering";
const MIXED_CASE_KEYS: [&str; 4] = ["apiVersion", "upstreamLock", "configMap", "configPath"];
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
    selectors: Vec<Selector>,
    exclude: Vec<Selector>,
}

pub(super) struct Kptfile {
    /// The mutators, then the validators.
    pub steps: Vec<Step>,
    /// Counts only in the root package.
    pub renders_parents_first: bool,
}

pub(super) struct Step {
    /// None for the function that `eval` is given.
    pub site: Option<Site>,
    /// The function as the user wrote it, with the step's name if it has one.
    pub title: String,
    pub function: Function,
    pub config: StepConfig,
    pub choice: Choice,
    pub is_validator: bool,
}

pub enum StepConfig {
    None,
    Pairs(Vec<(String, String)>),
    /// A file, from the package's folder.
    File(String),
    /// A document that is no part of the package.
    Document(Box<Config>),
}

impl Kptfile {
    pub fn read(tree: &Tree, site: &Site) -> Result<Self> {
        let identity = Identity::read(tree, site.node);
        if identity.api_version != API_VERSION || identity.kind != KPTFILE {
            let message = format!("a Kptfile must have apiVersion {API_VERSION} and kind {KPTFILE}, but is {identity}");
            return Err(site.error(message));
        }
        let Lists { mutators, validators } = site.parse_without::<Written>(tree, OTHER_KEYS)?.pipeline;
        insist_on_case(tree, site, site.node)?;
        let mut steps = Vec::new();
        for (list, written) in [("mutators", mutators), ("validators", validators)] {
            for (index, step) in written.iter().enumerate() {
                let site = site.part(format_args!("pipeline.{list}[{index}]"), step.node);
                steps.push(Step::read(tree, site, list == "validators")?);
            }
        }
        let order = tree.find(site.node, &Path::of_keys(&["metadata", "annotations", PARENTS_FIRST]));
        Ok(Self {
            steps,
            renders_parents_first: order.and_then(|node| tree.text(node)).is_some_and(|text| text == "true"),
        })
    }
}

/// Configs take keys in any case, as kustomize does, but kpt does not.
fn insist_on_case(tree: &Tree, site: &Site, node: NodeId) -> Result<()> {
    tree.items(node)
        .enumerate()
        .try_for_each(|(at, item)| insist_on_case(tree, &site.part(format_args!("[{at}]"), item), item))?;
    for (key, value) in tree.entries(node) {
        let name = tree.text(key).unwrap_or_default();
        let known = MIXED_CASE_KEYS.iter().find(|known| known.eq_ignore_ascii_case(&name));
        let (right, site) = (known.map_or(name.to_lowercase(), |known| known.to_string()), site.part(&name, value));
        if name != right {
            return Err(site.error(format!("unknown key {name:?}")).hint(format!("write {right}")));
        }
        if ["pipeline", "mutators", "validators", "selectors", "exclude"].contains(&&*name) {
            insist_on_case(tree, &site, value)?;
        }
    }
    Ok(())
}

impl Step {
    /// Names the step in an error that names no part of a config yet.
    pub fn blame(&self, error: Diagnostic) -> Diagnostic {
        self.site.iter().fold(error.prefixed(&format!("{}: ", self.title)), Diagnostic::caused_by)
    }

    /// What follows the title where nothing else names the Kptfile.
    pub fn place(&self) -> String {
        self.site.as_ref().map(|site| format!(" ({site})")).unwrap_or_default()
    }

    fn read(tree: &Tree, site: Site, is_validator: bool) -> Result<Self> {
        let step: WrittenStep = site.parse(tree)?;
        let function = match (step.image.as_str(), step.exec.as_str()) {
            ("", "") => Err(site.error("the step names no function").hint("give `image` or `exec`")),
            (image, "") => Image::new(image, &step.tag).map(Function::Image),
            ("", command) => Function::exec(command),
            _ => Err(site.error("the step has both `image` and `exec`").hint("keep one of them")),
        };
        let function = function.map_err(|error| error.caused_by(&site))?;
        let config = match (step.config_path.as_str(), step.config_map.is_empty()) {
            ("", true) => StepConfig::None,
            ("", false) => StepConfig::Pairs(step.config_map.into_iter().collect()),
            (path, true) => StepConfig::File(inside(path).ok_or_else(|| {
                site.error(format!("the configPath {path:?} is not in the package"))
                    .hint("move the config into the package, and give its path from the Kptfile's folder")
            })?),
            _ => return Err(site.error("the step has both `configMap` and `configPath`").hint("keep one of them")),
        };
        let written = step.image + &step.exec;
        let title = if step.name.is_empty() { written } else { format!("{} ({written})", step.name) };
        let choice = Choice { selectors: step.selectors, exclusions: step.exclude };
        Ok(Self { site: Some(site), title, function, config, choice, is_validator })
    }
}
