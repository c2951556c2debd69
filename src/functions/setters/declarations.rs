//! Declared setters: the `variables` of an `ApplySetters`. No message holds a value.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::values::{SetterValue, ValueSource, show};
use super::{SetterValues, values_key};
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result, nearest};
use crate::edit::Editor;
use crate::functions::setters::KnownSetters;
use crate::functions::variables::{Variable, misspelt_properties};
use crate::krm::Located;
use crate::schema::validation::{ValidationBudget, Validator};
use crate::schema::{ValueKind, is_placeholder};
use crate::yaml::{NodeId, ScalarKind, Shape, Tree, Value};

/// The most names that get a hint, since each hint takes a pass over all the names.
pub(super) const MAX_HINTS: usize = 100;

/// One item of `variables`: a setter's name, default and schema.
pub(super) struct Declaration {
    pub name: SmolStr,
    pub is_required: bool,
    pub default: Option<SetterValue>,
    location: ConfigLocation,
    /// The `openAPIV3Schema` as it is written.
    source: Value,
    /// The same schema, compiled for checking values.
    rules: Validator,
}

/// Reads the declarations of one config.
pub(super) fn read(tree: &Tree, config: &ConfigLocation) -> Result<Vec<Declaration>> {
    let is_ours = values_key(tree, config.node) == "setters";
    let Some(node) = tree.get(config.node, "variables").filter(|&node| is_ours && !tree.is_null(node)) else {
        return Ok(Vec::new());
    };
    let list = config.part("variables", node);
    let mut budget = ValidationBudget::new(tree);
    let mut names = FxHashSet::default();
    let variables: Vec<Located<Variable>> = list.parse(tree).map_err(|error| error.hide_source_line(true))?;
    let read = |(index, Located { node, value }): (usize, Located<Variable>)| {
        let location = list.part(format_args!("[{index}]"), node);
        let declared = if names.insert(value.name.clone()) {
            Declaration::read(tree, &value, &location, &mut budget)
        } else {
            Err(Diagnostic::new(Code::InvalidConfig, format!("the setter {:?} is declared twice", value.name))
                .hint("remove one"))
        };
        declared.map_err(|error| error.caused_by(&location).hide_source_line(true))
    };
    variables.into_iter().enumerate().map(read).collect()
}

/// Returns the `ApplySetters` that a document is, or those that it holds as a pipeline's steps.
pub(super) fn configs_in(tree: &Tree, root: NodeId) -> Vec<NodeId> {
    match tree.get_text(root, "kind").as_deref() {
        Some("ApplySetters") => vec![root],
        Some("Pipeline") => {
            let steps = tree.get(root, "steps").into_iter().flat_map(|steps| tree.items(steps));
            steps.filter(|&step| !tree.is_alias(step)).flat_map(|step| configs_in(tree, step)).collect()
        }
        _ => Vec::new(),
    }
}

/// Adds the defaults to a step's values, and checks each value against its declaration.
pub(super) fn resolve(all: &[Declaration], mut values: SetterValues, editor: &mut Editor) -> Result<SetterValues> {
    let names = values.all.iter().map(|given| given.name.clone());
    let undeclared: Vec<SmolStr> =
        names.filter(|name| !KnownSetters::of(editor).declares(name)).take(MAX_HINTS).collect();
    let mut errors = Vec::new();
    for declared in all {
        let has_other_source = declared.is_required || declared.default.is_some();
        let given = values.get(&declared.name).filter(|given| !(given.is_null && has_other_source));
        match given.or(declared.default.as_ref()).cloned() {
            Some(given) => {
                errors.extend(declared.check(&given, editor).err());
                let item_kind = declared.source.get("items").and_then(kind_of);
                values.add(SetterValue { kind: declared.kind(), item_kind, ..given });
            }
            None if declared.is_required => errors.push(declared.missing(&undeclared)),
            None => {}
        }
    }
    // Every error is reported, so that one run shows all the bad values.
    let last = errors.pop();
    for error in errors {
        editor.fail(error);
    }
    last.map_or(Ok(values), Err)
}

/// Returns the name and text of each default in `config` and each entry of its mapping `values`. Where a name repeats,
/// the last value is the one in force.
pub fn configured_values(tree: &Tree, config: NodeId, values: Option<NodeId>) -> Result<Vec<(String, String)>> {
    let defaults = read(tree, &ConfigLocation::new("", config))?.into_iter().filter_map(|declared| declared.default);
    let values =
        values.filter(|&node| !tree.is_null(node)).map(|node| SetterValues::read(&ConfigLocation::new("", node), tree));
    let written = values.transpose()?.unwrap_or_default().all.into_iter();
    // A default wins over null.
    let (nulls, written): (Vec<_>, Vec<_>) = written.partition(|given| given.is_null);
    Ok(nulls.into_iter().chain(defaults).chain(written).map(|given| (given.name.into(), given.text)).collect())
}

/// Fails if the config in `file` declares the setter, and the value breaks that declaration.
pub fn ensure_declaration_allows(
    editor: &mut Editor,
    file: &str,
    config: NodeId,
    name: &str,
    text: &str,
) -> Result<()> {
    let all = read(editor.tree(), &ConfigLocation::new(file, config))?;
    for declaration in all.iter().filter(|declaration| declaration.name == name) {
        declaration.check(&SetterValue::text(name, text), editor)?;
    }
    Ok(())
}

impl Declaration {
    fn read(
        tree: &Tree,
        variable: &Variable,
        location: &ConfigLocation,
        budget: &mut ValidationBudget,
    ) -> Result<Self> {
        let name = SmolStr::from(&variable.name);
        let source = variable.schema.as_ref().map_or(Ok(Value::map([])), |it| tree.bare_value(it.open_api.node))?;
        let rules =
            Validator::read(&source, &name, budget).map_err(|reason| Diagnostic::new(Code::InvalidSchema, reason))?;
        let mut default =
            rules.with_defaults(None, budget).map_err(|reason| Diagnostic::new(Code::InvalidSchema, reason))?;
        if source.get_text("type") == Some("object") || default.as_ref().is_some_and(|it| it.shape() == Shape::Map) {
            return Err(Diagnostic::new(Code::InvalidConfig, format!("the setter {name:?} is declared as a mapping"))
                .hint("a setter's value is a scalar or a list; declare one for each field"));
        }
        if let Some(default) = &mut default {
            default.forget_style();
        }
        let default = default.map(|value| SetterValue {
            source: ValueSource::Default,
            list: (value.shape() == Shape::List).then(|| value.clone()),
            ..SetterValue::text(&name, &show(&value))
        });
        Ok(Self { name, is_required: variable.required, default, location: location.clone(), source, rules })
    }

    pub fn description(&self) -> Option<&str> {
        self.source.get_text("description")
    }

    pub fn kind(&self) -> Option<ValueKind> {
        kind_of(&self.source)
    }

    /// Checks a value against the schema. A placeholder passes, since another tool replaces it.
    fn check(&self, given: &SetterValue, editor: &mut Editor) -> Result<()> {
        let locate = |message: String| self.location.diagnostic(Code::InvalidVariable, message).hide_source_line(true);
        let mut value = read_as(&given.text, &self.source);
        let mut warnings = Vec::new();
        if self.kind() == Some(ValueKind::List) || given.list.is_some() {
            value = given.parsed().map_or(value, |parsed| parsed.unwrap_or_else(|| Value::list([])));
        }
        if let (Some(items), Some(schema)) = (value.as_list(), self.source.get("items")) {
            let read = |item: &Value| item.text().map_or_else(|| item.clone(), |text| read_as(text, schema));
            value = Value::list(items.iter().map(read));
        }
        // On the command line, an empty value is often a shell variable that was not set.
        if self.is_required && given.text.is_empty() && given.source == ValueSource::CommandLine {
            let note = locate(format!("the setter {:?} is required, and its value is empty", self.name));
            editor.note(note.hint("give its schema `minLength: 1` to refuse that"));
        }
        if let Some(typo) = misspelt_properties(&self.source, &value, &self.name).into_iter().next() {
            return Err(locate(format!("the setter {}", typo.message)));
        }
        match self.rules.check(&value, &self.name, Some(&mut warnings)) {
            Err(_) if is_placeholder(&given.text) => editor.info(locate(format!(
                "the value of the setter {:?} is a placeholder, so its declaration goes unchecked",
                self.name
            ))),
            Err(reason) => return Err(locate(format!("the setter {reason}"))),
            Ok(()) => {
                for reason in warnings {
                    editor.warn(locate(reason));
                }
            }
        }
        Ok(())
    }

    /// Returns the error for a required setter with no value. One of the `undeclared` names may be its misspelling.
    fn missing(&self, undeclared: &[SmolStr]) -> Diagnostic {
        let name = &self.name;
        let about = self.description().map(|text| format!(" ({})", text.trim()));
        let hint = match nearest(name, undeclared) {
            Some(near) => format!("is it misspelt as {near:?}?"),
            None => format!("give it under `setters`, or with --set {name}=VALUE"),
        };
        let message = format!("the setter {name:?}{} is required, but has no value", about.unwrap_or_default());
        self.location.diagnostic(Code::InvalidVariable, message).hint(hint).hide_source_line(true)
    }
}

fn kind_of(schema: &Value) -> Option<ValueKind> {
    let is_either = schema.get("x-kubernetes-int-or-string").is_some_and(Value::is_true);
    if is_either { Some(ValueKind::IntOrString) } else { ValueKind::named(schema.get_text("type")?) }
}

/// Returns a setter's text as the string, number or boolean that its schema calls for.
fn read_as(text: &str, schema: &Value) -> Value {
    let string = Value::string(text);
    let bare = Value::plain(text);
    let is_string = match kind_of(schema) {
        _ if bare.is_null() => true,
        Some(ValueKind::IntOrString) => bare.as_scalar().is_none_or(|bare| bare.kind != ScalarKind::Int),
        Some(kind) => kind == ValueKind::String,
        None => {
            schema.get("enum").is_some_and(|choices| choices.items().contains(&string))
                || ["pattern", "minLength", "maxLength"].iter().any(|rule| schema.get(rule).is_some())
        }
    };
    if is_string { string } else { bare }
}
