//! The typed model of a Kptfile's pipeline.
//!
//! [`Kptfile::parse`] refuses what kpt would refuse, for a render. [`Kptfile::read_mutators`] refuses nothing,
//! for functions that get a Kptfile among their items, perhaps from a newer kpt.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Identity, Located, Raw};
use crate::diagnostic::{Code, ConfigLocation, Result};
use crate::yaml::{NodeId, Path, Tree};

/// The name of the file that makes a folder a kpt package, which is also the `kind` of its document.
pub const KPTFILE: &str = "Kptfile";

const API_VERSION: &str = "kpt.dev/v1";
const PARENTS_FIRST: &str = "kpt.dev/bfs-rendering";
const MIXED_CASE_KEYS: [&str; 5] = ["apiVersion", "upstreamLock", "configMap", "configPath", "configRef"];
/// The top-level keys that a render has no use for, so that any content will do.
const UNUSED_KEYS: &[&str] =
    &["apiVersion", "kind", "metadata", "upstream", "upstreamLock", "info", "inventory", "status"];

/// The pipeline of a Kptfile. Each step comes with its location, for diagnostics.
pub struct Kptfile {
    pub mutators: Vec<(ConfigLocation, KptfileStep)>,
    pub validators: Vec<(ConfigLocation, KptfileStep)>,
    /// Whether a package is rendered before its subpackages. Only the root package's setting counts.
    pub renders_parents_first: bool,
}

/// One mutator or validator, as it is written. A key that is left out is empty.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct KptfileStep {
    pub name: String,
    pub image: String,
    pub tag: String,
    pub exec: String,
    pub config_path: String,
    /// The mapping stays in the tree, where its values have their markers and positions.
    pub config_map: Option<Located<IgnoredAny>>,
    pub config_ref: Option<ConfigRef>,
    pub selectors: Vec<StepSelector>,
    pub exclude: Vec<StepSelector>,
}

/// A step's `configRef`, which names one of the package's resources.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ConfigRef {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub namespace: String,
}

/// An entry of a step's `selectors` or `exclude`. It compares exact text, and takes no patterns.
#[derive(Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct StepSelector {
    api_version: String,
    kind: String,
    name: String,
    namespace: String,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct KptfileKeys {
    pipeline: PipelineKeys,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct PipelineKeys {
    mutators: Vec<Raw>,
    validators: Vec<Raw>,
}

impl Kptfile {
    /// Reads a Kptfile. A wrong `apiVersion`, an unknown or misspelt key and a `when` condition are errors.
    pub fn parse(tree: &Tree, location: &ConfigLocation) -> Result<Self> {
        let identity = Identity::read(tree, location.node);
        if identity.api_version != API_VERSION || identity.kind != KPTFILE {
            let message = format!("a Kptfile must have apiVersion {API_VERSION} and kind {KPTFILE}, but is {identity}");
            return Err(location.diagnostic(Code::InvalidKptfile, message));
        }
        let pipeline = location.parse_without::<KptfileKeys>(tree, UNUSED_KEYS)?.pipeline;
        let parse_steps = |list: &str, steps: &[Raw]| {
            let parse = |(index, step): (usize, &Raw)| {
                let location = location.part(format_args!("pipeline.{list}[{index}]"), step.node);
                KptfileStep::parse(tree, &location).map(|step| (location, step))
            };
            steps.iter().enumerate().map(parse).collect::<Result<Vec<_>>>()
        };
        let mutators = parse_steps("mutators", &pipeline.mutators)?;
        let validators = parse_steps("validators", &pipeline.validators)?;
        // Unknown keys have been refused by now, so each spelling that this check advises is a real key.
        ensure_case(tree, location, location.node)?;
        let order = tree.find(location.node, &Path::of_keys(&["metadata", "annotations", PARENTS_FIRST]));
        let order = order.and_then(|node| tree.text(node));
        let renders_parents_first = order.is_some_and(|text| text.eq_ignore_ascii_case("true"));
        Ok(Self { mutators, validators, renders_parents_first })
    }

    /// Reads the function and the config of each mutator, and ignores all other keys.
    pub fn read_mutators(tree: &Tree, root: NodeId) -> Vec<KptfileStep> {
        let text = |map, key| tree.get_text(map, key).unwrap_or_default().into_owned();
        let read = |step| KptfileStep {
            image: text(step, "image"),
            exec: text(step, "exec"),
            config_path: text(step, "configPath"),
            config_map: tree.get(step, "configMap").map(|node| Located { node, value: IgnoredAny }),
            config_ref: tree.get(step, "configRef").filter(|&node| !tree.is_null(node)).map(|reference| ConfigRef {
                api_version: text(reference, "apiVersion"),
                kind: text(reference, "kind"),
                name: text(reference, "name"),
                namespace: text(reference, "namespace"),
            }),
            ..KptfileStep::default()
        };
        let mutators = tree.find(root, &Path::of_keys(&["pipeline", "mutators"]));
        mutators.into_iter().flat_map(|list| tree.items(list)).map(read).collect()
    }
}

impl KptfileStep {
    fn parse(tree: &Tree, location: &ConfigLocation) -> Result<Self> {
        let Some(condition) = tree.get(location.node, "when") else { return location.parse(tree) };
        if !tree.is_null(condition) && tree.text(condition).as_deref() != Some("") {
            let message = "the step's `when` is a CEL condition, which Inlay cannot evaluate";
            let hint = "remove `when` and limit the step with `selectors`, or render this package with kpt";
            return Err(location.part("when", condition).diagnostic(Code::InvalidKptfile, message).hint(hint));
        }
        location.parse_without(tree, &["when"])
    }
}

/// Refuses a key in the wrong case. Configs take keys in any case, as kustomize does, but kpt does not.
fn ensure_case(tree: &Tree, location: &ConfigLocation, node: NodeId) -> Result<()> {
    for (index, item) in tree.items(node).enumerate() {
        ensure_case(tree, &location.part(format_args!("[{index}]"), item), item)?;
    }
    for (key, value) in tree.entries(node) {
        let name = tree.text(key).unwrap_or_default();
        let known = MIXED_CASE_KEYS.iter().find(|known| known.eq_ignore_ascii_case(&name));
        let expected = known.map_or(name.to_lowercase(), |known| known.to_string());
        let location = location.part(&name, value);
        if name != expected {
            let error = location.diagnostic(Code::InvalidKptfile, format!("unknown key {name:?}"));
            return Err(error.hint(format!("write {expected}")));
        }
        if ["pipeline", "mutators", "validators", "configRef", "selectors", "exclude"].contains(&&*name) {
            ensure_case(tree, &location, value)?;
        }
    }
    Ok(())
}

impl ConfigRef {
    /// Whether the reference names this resource. A part that it leaves out matches any.
    pub fn matches(&self, identity: &Identity) -> bool {
        matches_identity([&self.api_version, &self.kind, &self.name, &self.namespace], identity)
    }
}

impl StepSelector {
    /// Whether the resource has the `apiVersion`, `kind`, `name` and `namespace`, as far as those are given.
    pub fn matches_identity(&self, identity: &Identity) -> bool {
        matches_identity([&self.api_version, &self.kind, &self.name, &self.namespace], identity)
    }
}

fn matches_identity(wanted: [&str; 4], Identity { api_version, kind, name, namespace }: &Identity) -> bool {
    let mut parts = wanted.into_iter().zip([api_version, kind, name, namespace]);
    parts.all(|(wanted, actual)| wanted.is_empty() || wanted == actual)
}

impl fmt::Display for ConfigRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { api_version, kind, name, namespace } = self;
        let slash = if namespace.is_empty() { "" } else { "/" };
        f.write_str(format!("{api_version} {kind} {namespace}{slash}{name}").trim_start())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_a_render_refuses_does_not_hide_the_mutators_from_a_function() {
        let text = "apiVersion: kpt.dev/v1\nkind: Kptfile\npipeline:\n  mutators:\n  \
                    - {image: a, configRef: {kind: K, name: k}, future: true}\n";
        let mut tree = Tree::default();
        let source = tree.parse(text.into()).unwrap();
        let root = tree.documents(source).next().unwrap();
        let error = Kptfile::parse(&tree, &ConfigLocation::new(KPTFILE, root)).err().unwrap();
        assert!(error.message.contains("future"), "{}", error.message);
        let steps = Kptfile::read_mutators(&tree, root);
        assert_eq!((&*steps[0].image, steps[0].config_ref.as_ref().unwrap().to_string()), ("a", "K k".into()));
    }
}
