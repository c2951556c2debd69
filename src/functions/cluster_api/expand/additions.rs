//! Lists the items that one operation adds, each with the condition under which it does.

use super::bounds::{Bounds, is_array};
use super::guard::{Guard, expression};
use super::template::{Content, ListItem, dropped_comments, split};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::functions::cluster_api::admission::{MAX_NAME, MAX_TEMPLATE};
use crate::functions::cluster_api::json::read_as_written;
use crate::functions::cluster_api::model::{Class, LocatedText, OperationValue};
use crate::functions::variables::VariablePath;
use crate::go::template::{ClusterApiTemplate, Template};
use crate::yaml::{Shape, Tree, Value};

/// One item, which becomes one `add` operation.
pub struct Addition {
    pub guard: Guard,
    /// The operation's key, `value` or `valueFrom`, and what it holds.
    pub entry: (&'static str, Value),
    /// Whether the item is a list itself.
    pub is_list: bool,
    /// The item's comments in a template, which go above its operation.
    pub comments: Vec<String>,
}

impl Addition {
    fn from(guard: Guard, key: &str, text: &str, is_list: bool) -> Self {
        Self { guard, entry: ("valueFrom", Value::map([(key, Value::string(text))])), is_list, comments: Vec::new() }
    }

    pub fn of_item(guard: Guard, name: &str, variable: &VariablePath, index: usize) -> Self {
        let (key, text) = item_source(name, variable, index);
        Self::from(guard, key, &text, false)
    }

    /// Adds a literal. A null goes through a template, because Cluster API takes no `value: null`.
    fn of_value(guard: Guard, value: Value) -> Self {
        if value.is_null() {
            Self::from(guard, "template", "null", false)
        } else {
            Self { guard, is_list: value.shape() == Shape::List, entry: ("value", value), comments: Vec::new() }
        }
    }
}

/// Returns the key and the text under `valueFrom` that read one item of a list variable.
pub fn item_source(name: &str, variable: &VariablePath, index: usize) -> (&'static str, String) {
    let item = format!("{name}[{index}]");
    // A `variable` takes one index after each name.
    if item.contains("][") || item.len() > MAX_NAME {
        ("template", format!("{{{{ index {} {index} | toJson }}}}", expression(variable)))
    } else {
        ("variable", item)
    }
}

fn split_template(tree: &Tree, class: &Class, text: &str) -> std::result::Result<Option<Vec<ListItem>>, &'static str> {
    // A template that was written for `ApplyPatches` may have `toYaml` where its list variable goes.
    let parses = ClusterApiTemplate::parse(text).is_ok() || Template::parse(text).is_ok();
    if parses { split(text, &|path| class.is_list(path), &tree.budget.template_steps) } else { Ok(None) }
}

/// Whether an operation's value is plainly a list.
pub fn is_list(tree: &Tree, class: &Class, source: &OperationValue) -> bool {
    match source {
        OperationValue::Literal(value, _) => value.shape() == Shape::List,
        OperationValue::Variable(variable) => class.is_list(&variable.text),
        OperationValue::Template(template) => !matches!(split_template(tree, class, &template.text), Ok(None)),
    }
}

/// Returns one addition for each item that the value may have, in the order of the list.
pub fn additions(tree: &Tree, class: &Class, source: &OperationValue, bounds: &mut Bounds) -> Result<Vec<Addition>> {
    match source {
        OperationValue::Literal(_, location) => Ok(tree
            .value(location.node)?
            .items()
            .iter()
            .map(|item| Addition::of_value(Guard::default(), item.clone()))
            .collect()),
        OperationValue::Variable(LocatedText { text, location }) => {
            of_variable(class, text, &Guard::default(), bounds).map_err(|error| error.caused_by(location))
        }
        OperationValue::Template(LocatedText { text, location }) => {
            of_template(tree, class, text, bounds).map_err(|error| error.caused_by(location))
        }
    }
}

fn of_variable(class: &Class, name: &str, within: &Guard, bounds: &mut Bounds) -> Result<Vec<Addition>> {
    let variable = VariablePath::parse(name).map_err(|reason| Diagnostic::new(Code::CannotExpand, reason))?;
    let found = class.schema_at(&variable).ok_or_else(|| {
        Diagnostic::new(
            Code::CannotExpand,
            format!("`{name}` is a builtin list, which has no `maxItems` and takes no index"),
        )
        .hint("add its items one by one, with a `template` such as `{{ index .builtin.cluster.network.pods 0 }}`")
    })?;
    let is_list = found.schema.get("items").is_some_and(is_array);
    let addition = |index| {
        let guard = Guard::of_item(&variable, index).and(within);
        Addition { is_list, ..Addition::of_item(guard, name, &variable, index) }
    };
    Ok((0..bounds.of(name, &variable, &found)?).map(addition).collect())
}

fn of_template(tree: &Tree, class: &Class, text: &str, bounds: &mut Bounds) -> Result<Vec<Addition>> {
    let items = split_template(tree, class, text)
        .map_err(|reason| Diagnostic::new(Code::CannotExpand, format!("the template renders a list, but {reason}")))?;
    let mut additions = Vec::new();
    for ListItem { guard, content, mut comments } in items.unwrap_or_default() {
        let first = additions.len();
        match content {
            Content::Variable(name) => additions.extend(of_variable(class, &name, &guard, bounds)?),
            Content::Template(body) if !body.contains("{{") => {
                let value =
                    read_as_written(body.clone()).map_err(|reason| Diagnostic::new(Code::CannotExpand, reason))?;
                comments.extend(dropped_comments(&body, &value)?);
                additions.push(Addition::of_value(guard, value));
            }
            Content::Template(body) if body.chars().count() > MAX_TEMPLATE => {
                return Err(Diagnostic::new(
                    Code::CannotExpand,
                    format!("an item's template is past Cluster API's limit of {MAX_TEMPLATE} characters"),
                ));
            }
            Content::Template(body) => {
                ClusterApiTemplate::parse(&body)
                    .map_err(|reason| Diagnostic::new(Code::InvalidTemplate, reason).prefixed("in an item, "))?;
                let is_list = !matches!(split_template(tree, class, &body), Ok(None));
                additions.push(Addition::from(guard, "template", &body, is_list));
            }
        }
        if let Some(addition) = additions.get_mut(first) {
            addition.comments = comments;
        }
    }
    Ok(additions)
}
