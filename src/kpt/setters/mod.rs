//! Writes the values of `--set` into a package's own configs, so that later renders keep them.

mod overridden;
mod set_value;
mod sources;

use std::collections::BTreeSet;
use std::rc::Rc;

use super::package::{self, PackagePipeline};
use super::pipeline::{Pipeline, PipelineStep};
use super::{PackageFiles, StepConfig};
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result, did_you_mean};
use crate::edit::{Cause, Editor, Field};
use crate::functions::setters::{Pattern, values_key};
use crate::krm::{KPTFILE, Resources};
use crate::yaml::{self, NodeId, Path, ScalarKind, Shape, Tree, Value};
use set_value::SetValue;

pub use overridden::keep_set_values;

/// Whether a step may apply setters. With the `inlay` image, that depends on its config.
fn may_apply_setters(step: &PipelineStep) -> bool {
    !step.is_validator && matches!(step.function.name(), "apply-setters" | "inlay")
}

/// Returns the configs of setters that a document is, or holds as the steps of a `Pipeline`. Each comes with the path
/// to its values, which starts with `at`.
fn setter_configs(tree: &Tree, config: NodeId, at: &Path) -> Vec<(NodeId, Path)> {
    let key = yaml::Step::key;
    match tree.get_text(config, "kind").as_deref() {
        Some("ConfigMap" | "ApplySetters") => vec![(config, at.join(key(values_key(tree, config))))],
        Some("Pipeline") => {
            let steps = tree.get(config, "steps").into_iter().flat_map(|steps| tree.items(steps)).enumerate();
            let within =
                |(index, step)| setter_configs(tree, step, &at.join(key("steps")).join(yaml::Step::Index(index)));
            steps.filter(|&(_, step)| !tree.is_alias(step)).flat_map(within).collect()
        }
        _ if tree.get(config, "data").is_some() => vec![(config, at.join(key("data")))],
        _ => Vec::new(),
    }
}

/// Returns the path in a Kptfile to the `configMap` of the mutator at `position`.
fn config_map_path(position: usize) -> Path {
    Path::of_keys(&["pipeline", "mutators"]).join(yaml::Step::Index(position)).join(yaml::Step::key("configMap"))
}

/// Writes a setter's value into a config's mapping of values. Returns the field, and the value as it is spelt there.
fn write_value(editor: &mut Editor, values: &Field, name: &str, text: &str) -> Result<(Field, Value)> {
    let _span = editor.enter_cause(&Rc::new(Cause::new(format!("--set {name}"), "set on the command line")));
    let field = values.child(yaml::Step::key(name));
    let value = spelled_like(editor.tree(), editor.node(&field), text);
    let outcome = match editor.node(values).map(|node| editor.tree().shape(node)) {
        Some(Shape::Map) => editor.set_as_given(&field, &value),
        _ => editor.set_as_given(values, &Value::map([(name, value.clone())])),
    };
    outcome.map_err(|error| editor.locate(error, &field))?;
    Ok((field, value))
}

/// Returns the mappings of setters to values that the step at `position` reads.
fn values_of(
    resources: &Resources,
    files: &PackageFiles,
    current: &PackagePipeline,
    position: usize,
) -> Option<Vec<Field>> {
    let step = current.pipeline.steps.get(position).filter(|step| may_apply_setters(step))?;
    let (_, root) = match &step.config {
        StepConfig::File(path) => package::document(resources, files, current.package, path).ok()?,
        StepConfig::Reference(wanted) => package::referenced(resources, files, current.package, wanted).ok()?,
        _ => {
            let (_, kptfile) = package::document(resources, files, current.package, KPTFILE).ok()?;
            return Some(vec![Field::new(resources.id_of(kptfile)?, config_map_path(position))]);
        }
    };
    let id = resources.id_of(root)?;
    let configs = setter_configs(&resources.tree, root, &Path::default());
    Some(configs.into_iter().map(|(_, path)| Field::new(id, path)).collect())
}

/// Writes each value into every config that has or declares the setter, or else into the first that can take it.
pub(super) fn write(
    editor: &mut Editor,
    files: &PackageFiles,
    root: &mut PackagePipeline,
    pairs: &[(String, String)],
) -> Result<Vec<SetValue>> {
    editor.find_secret_setters()?;
    let positions = 0..root.pipeline.steps.len();
    let of_step =
        |at| values_of(editor.resources(), files, root, at).into_iter().flatten().map(move |field| (at, field));
    let configs: Vec<(usize, Field)> = positions.flat_map(of_step).collect();
    let mut set_values: Vec<SetValue> = Vec::new();
    for (name, text) in pairs {
        let field_in = |values: &Field| values.child(yaml::Step::key(name));
        let declares = |values: &Field| {
            let variables = editor.node(&values.parent().child(yaml::Step::key("variables")));
            let tree = editor.tree();
            variables.is_some_and(|list| {
                tree.items(list).any(|item| tree.get_text(item, "name").is_some_and(|text| text == *name))
            })
        };
        let has_setter = |values| editor.node(&field_in(values)).is_some() || declares(values);
        let mut chosen: Vec<_> = configs.iter().filter(|(_, values)| has_setter(values)).collect();
        if chosen.is_empty() {
            let widest = configs.iter().min_by_key(|(at, _)| !root.pipeline.steps[*at].filter.selectors.is_empty());
            chosen.push(widest.ok_or_else(|| no_setter_step_error(files, root))?);
            ensure_marker(editor, files, name, &configs)?;
        }
        let mut set_value = SetValue::new(name, text);
        for (position, values) in chosen {
            set_value.write(editor, *position, values)?;
        }
        set_values.retain(|earlier| earlier.name != *name);
        set_values.push(set_value);
    }
    if !pairs.is_empty() {
        let (file, document) = package::document(editor.resources(), files, root.package, KPTFILE)?;
        root.pipeline = Pipeline::read(editor.tree(), &ConfigLocation::new(&files.all[file].name, document))?;
    }
    Ok(set_values)
}

fn no_setter_step_error(files: &PackageFiles, root: &PackagePipeline) -> Diagnostic {
    let kptfile = files.name_of(root.package, KPTFILE.as_ref());
    Diagnostic::new(Code::OverriddenSetter, format!("{kptfile} has no apply-setters step for --set to write to"))
        .hint("add one, or use `inlay apply --set`")
}

/// Fails unless some marker names the setter, so that a misspelt name does not end up in the config.
fn ensure_marker(editor: &Editor, files: &PackageFiles, name: &str, configs: &[(usize, Field)]) -> Result<()> {
    let tree = editor.tree();
    let spellings = [format!("${{{name}}}"), format!("\"{name}\""), format!("\"{name}:")];
    let is_marker =
        |line: &str| line.split_once('#').is_some_and(|(_, rest)| spellings.iter().any(|it| rest.contains(it)));
    if files.all.iter().any(|file| tree.source_text(file.source).lines().any(is_marker)) {
        return Ok(());
    }
    let keys = configs.iter().filter_map(|(_, values)| editor.node(values)).flat_map(|values| tree.entries(values));
    let mut names: BTreeSet<String> = keys.filter_map(|(key, _)| Some(tree.text(key)?.into())).collect();
    for line in files.all.iter().flat_map(|file| tree.source_text(file.source).lines()) {
        let marker = line.rfind('#').and_then(|at| Pattern::in_comment(&line[at..])?.ok());
        names.extend(marker.iter().flat_map(Pattern::setters).map(String::from));
    }
    let names = Vec::from_iter(names);
    let error =
        Diagnostic::new(Code::UnusedSetter, format!("no config or marker in the package names the setter {name:?}"));
    Err(if names.is_empty() { error } else { error.hint(did_you_mean(name, &names, "setters")) })
}

/// Returns `text` as a value in the form of the `old` one: a bare number or boolean stays bare, and a list stays a
/// list.
fn spelled_like(tree: &Tree, old: Option<NodeId>, text: &str) -> Value {
    let is_typed = |kind| !matches!(kind, ScalarKind::String | ScalarKind::Null);
    let list = || {
        let mut scratch = Tree::default();
        let source = scratch.parse(text.into()).ok()?;
        let mut list = scratch.value(scratch.documents(source).next()?).ok()?;
        list.forget_style();
        (list.shape() == Shape::List).then_some(list)
    };
    match old.map(|old| tree.kind(old)) {
        Some(Some(kind)) if is_typed(kind) && is_typed(ScalarKind::of_plain(text)) => Value::plain(text),
        Some(None) => list().unwrap_or_else(|| Value::string(text)),
        _ => Value::string(text),
    }
}
