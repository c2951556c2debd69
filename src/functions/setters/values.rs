//! The values that setters are given.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;
use smol_str::SmolStr;

use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::edit::Cause;
use crate::functions::variables::Variable;
use crate::krm::{API_VERSION, Config, Raw};
use crate::schema::ValueKind;
use crate::yaml::{NodeId, Shape, Tree, Value};

/// Writes values into the fields that `# kpt-set:` comments mark.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApplySettersConfig {
    /// Each setter's value: a scalar, or a list for a marked list.
    #[serde(default, rename = "setters")]
    #[schemars(with = "Option<std::collections::BTreeMap<String, Raw>>")]
    _setters: Option<Raw>,
    /// Declarations, as in a ClusterClass: whether a setter is required, and its type, default and limits.
    #[serde(default, rename = "variables")]
    #[schemars(with = "Option<Vec<Variable>>")]
    _variables: Option<Raw>,
}

/// The catalog's way to give setters. Only `data` counts.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConfigMap {
    #[serde(rename = "data")]
    #[schemars(with = "Option<std::collections::BTreeMap<String, Raw>>")]
    _data: Option<Raw>,
    #[serde(rename = "immutable")]
    _immutable: Option<bool>,
}

/// Where a step's value comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ValueSource {
    /// The step's own values.
    #[default]
    Step,
    /// The `default` of a declaration.
    Default,
    /// `--set`, in the place of what the step's config gives or declares.
    CommandLine,
}

/// The value of one setter, as a config, a default or the command line gives it.
#[derive(Clone, Debug, Default)]
pub struct SetterValue {
    pub name: SmolStr,
    /// A scalar's source text, or a list as messages show it.
    pub text: String,
    /// The list, if the config holds a real one rather than text.
    pub list: Option<Value>,
    /// Whether the config holds null. The text is then empty.
    pub is_null: bool,
    pub source: ValueSource,
    /// The type that a declaration gives the value.
    pub kind: Option<ValueKind>,
    /// The type that a declaration gives the items of a list.
    pub item_kind: Option<ValueKind>,
    /// The cause of the changes that this setter makes alone, built at the first such change.
    pub cause: OnceCell<Cause>,
}

impl SetterValue {
    pub(super) fn text(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into(), ..Self::default() }
    }

    /// Returns the text read as YAML, or `None` if it holds no document.
    pub fn parsed(&self) -> std::result::Result<Option<Value>, String> {
        if self.list.is_some() {
            return Ok(self.list.clone());
        }
        let mut tree = Tree::default();
        let source = tree.parse(self.text.clone()).map_err(|error| error.to_string())?;
        let roots: Vec<_> = tree.documents(source).collect();
        if roots.len() > 1 {
            return Err("it holds several documents".into());
        }
        let mut value = roots.first().map(|&root| tree.value(root)).transpose().map_err(|error| error.to_string())?;
        if let Some(value) = &mut value {
            value.forget_style();
        }
        Ok(value)
    }
}

/// The values of a step's setters, in the order in which they were given.
#[derive(Clone, Debug, Default)]
pub struct SetterValues {
    pub(super) all: Vec<SetterValue>,
    positions: FxHashMap<SmolStr, usize>,
}

impl SetterValues {
    /// Collects pairs of a name and a text. A later value for a name replaces an earlier one.
    pub fn from_pairs(pairs: &[(String, String)]) -> Self {
        let mut values = Self::default();
        for (name, text) in pairs {
            values.add(SetterValue::text(name, text));
        }
        values
    }

    /// Reads the `setters` of an `ApplySetters`, or the `data` of any other kind.
    pub fn from_config(config: &Config, tree: &Tree) -> Result<Self> {
        let key = values_key(tree, config.location.node);
        if key == "setters" {
            config.parse::<ApplySettersConfig>(tree)?;
        } else if config.kind() == "ConfigMap" {
            config.parse::<ConfigMap>(tree)?;
        }
        config
            .field(tree, key)?
            .map_or(Ok(Self::default()), |location| Self::read(&location, tree))
            .map_err(|error| error.hide_source_line(true))
    }

    /// Reads the mapping of names to values at `location`.
    pub(super) fn read(location: &ConfigLocation, tree: &Tree) -> Result<Self> {
        if tree.shape(location.node) != Shape::Map {
            return Err(location.error(format!(
                "expected a mapping of setters to values, but found {}",
                tree.describe(location.node)
            )));
        }
        let mut values = Self::default();
        for (key, node) in tree.entries(location.node) {
            let name = tree.text(key).unwrap_or_default();
            let locate = |error: Diagnostic| error.caused_by(&location.part(&name, node));
            tree.get_unique(location.node, &name).map_err(|error| locate(error.into()))?;
            let (text, list) = match tree.shape(node) {
                Shape::Scalar => (tree.text_unless_null(node).unwrap_or_default().into_owned(), None),
                Shape::List => {
                    let mut list = tree.value(node).map_err(|error| locate(error.into()))?;
                    list.forget_style();
                    (show(&list), Some(list))
                }
                Shape::Map => {
                    return Err(locate(
                        Diagnostic::new(Code::InvalidConfig, "a setter's value is a scalar or a list, not a mapping")
                            .hint("put it in quotes if it is text"),
                    ));
                }
            };
            values.add(SetterValue { list, is_null: tree.is_null(node), ..SetterValue::text(&name, &text) });
        }
        Ok(values)
    }

    pub(super) fn add(&mut self, given: SetterValue) {
        match self.position(&given.name) {
            Some(position) => self.all[position] = given,
            None => {
                self.positions.insert(given.name.clone(), self.all.len());
                self.all.push(given);
            }
        }
    }

    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    pub(super) fn get(&self, name: &str) -> Option<&SetterValue> {
        self.position(name).map(|position| &self.all[position])
    }
}

/// Returns the key that holds a config's values. The catalog's function reads `data`, whatever the kind.
pub fn values_key(tree: &Tree, config: NodeId) -> &'static str {
    let is_ours = tree.get_text(config, "kind").is_some_and(|kind| kind == "ApplySetters")
        && tree.get_text(config, "apiVersion").is_none_or(|version| version.is_empty() || version == API_VERSION);
    if is_ours { "setters" } else { "data" }
}

/// Returns whether two texts give a setter the same value, as `[a,b]` and `[a, b]` do.
pub fn is_same_value(one: &str, other: &str) -> bool {
    let list =
        |text| SetterValue::text("", text).parsed().ok()?.filter(|it| it.shape() == Shape::List).map(|it| show(&it));
    one == other || list(one).is_some_and(|items| Some(items) == list(other))
}

/// Returns a value on one line, as the catalog's functions show it: `[dev, stage]`.
pub(super) fn show(value: &Value) -> String {
    match value.shape() {
        Shape::Scalar => value.text().unwrap_or_default().into(),
        Shape::List => format!("[{}]", value.items().iter().map(show).collect::<Vec<_>>().join(", ")),
        Shape::Map => format!(
            "{{{}}}",
            value.entries().map(|(key, value)| format!("{key}: {}", show(value))).collect::<Vec<_>>().join(", ")
        ),
    }
}
