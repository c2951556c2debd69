//! What Cluster API's webhook and CRDs refuse in the patches of a class, whether they are enabled or not.

use rustc_hash::FxHashSet;

use super::model::{
    Class, ClassPatch, LocatedText, OperationValue, PatchDefinition, PatchOperation, PatchSelector, WorkerKind,
};
use super::roles::TemplateRole;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result, did_you_mean, listing, nearest};
use crate::functions::patches::matches_class_name;
use crate::go::template::ClusterApiTemplate;

pub const MAX_PATCHES: usize = 1000;
pub const MAX_OPERATIONS: usize = 100;
pub const MAX_CONDITION: usize = 256;
pub const MAX_NAME: usize = 256;
pub const MAX_TEMPLATE: usize = 10_240;
const MAX_DEFINITIONS: usize = 100;
const MAX_WORKER_NAMES: usize = 100;
const MAX_PATH: usize = 512;
const MAX_DESCRIPTION: usize = 1024;

/// The hint for an operation that adds a whole list.
pub const EXPAND: &str = "`inlay cluster expand` rewrites it into operations that add one item each";

const CLUSTER_BUILTINS: &str = "name namespace uid topology topology.version topology.class topology.classNamespace \
    topology.classRef.name topology.classRef.namespace network network.serviceDomain network.services network.pods";
const PLANE_BUILTINS: &str = "name version replicas machineTemplate.infrastructureRef.name";
const WORKER_BUILTINS: &str =
    "name version replicas class topologyName bootstrap.configRef.name infrastructureRef.name";

/// Returns every error for which Cluster API would refuse the class, in the order of the file.
pub fn faults(class: &Class) -> Vec<Diagnostic> {
    let declared = class.variables.iter().map(|variable| variable.name.text.as_str()).collect();
    let mut checks = Vec::new();
    if let Some(location) = &class.patches_location {
        checks.push(check_count(location, class.patches.len(), usize::from(!class.is_v1beta1), MAX_PATCHES, "patches"));
    }
    for patch in &class.patches {
        checks.push(check_patch(patch));
        for PatchDefinition { location, selector, operations } in &patch.definitions {
            checks.push(check_selector(selector, class));
            checks.push(check_count(location, operations.len(), 1, MAX_OPERATIONS, "operations in a definition"));
            checks.extend(operations.iter().map(|operation| check_operation(operation, &declared)));
        }
    }
    checks.into_iter().filter_map(Result::err).collect()
}

fn check_count(location: &ConfigLocation, count: usize, min: usize, max: usize, what: &str) -> Result<()> {
    if count < min {
        return Err(location
            .diagnostic(Code::InvalidClusterClass, format!("Cluster API takes no empty list of {what}"))
            .hint("remove it"));
    }
    if count > max {
        return Err(location.diagnostic(
            Code::InvalidClusterClass,
            format!("there are {count} {what}, and Cluster API takes at most {max}"),
        ));
    }
    Ok(())
}

fn check_length(text: &LocatedText, max: usize, key: &str) -> Result<()> {
    match text.text.chars().count() {
        0 => Err(text
            .location
            .diagnostic(Code::InvalidClusterClass, format!("`{key}` must not be empty"))
            .hint("remove it")),
        length if length > max => Err(text
            .location
            .diagnostic(
                Code::InvalidClusterClass,
                format!("`{key}` has {length} characters, and Cluster API takes at most {max}"),
            )
            .hint("shorten it")),
        _ => Ok(()),
    }
}

pub fn parse_template(text: &LocatedText) -> Result<ClusterApiTemplate> {
    ClusterApiTemplate::parse(&text.text).map_err(|reason| text.location.diagnostic(Code::InvalidTemplate, reason))
}

fn check_patch(patch: &ClassPatch) -> Result<()> {
    check_length(&patch.name, MAX_NAME, "name")?;
    if patch.name.text == "inline" {
        return Err(patch
            .name
            .location
            .diagnostic(Code::InvalidClusterClass, "Cluster API keeps the patch name `inline` for itself")
            .hint("rename it"));
    }
    if let Some(text) = &patch.description {
        check_length(text, MAX_DESCRIPTION, "description")?;
    }
    if let Some(condition) = &patch.enabled_if {
        check_length(condition, MAX_CONDITION, "enabledIf")?;
        parse_template(condition)?;
    }
    check_count(&patch.location, patch.definitions.len(), 0, MAX_DEFINITIONS, "definitions in a patch")
}

fn check_selector(selector: &PatchSelector, class: &Class) -> Result<()> {
    if !selector.infrastructure && !selector.control_plane && selector.workers.is_empty() {
        return Err(selector.location.diagnostic(Code::InvalidClusterClass, "the selector names no role").hint(
            "under `matchResources`, set `infrastructureCluster` or `controlPlane`, or list a worker class's name",
        ));
    }
    let check_role = |location: &ConfigLocation, what: &str, is_in_role: &dyn Fn(TemplateRole) -> bool| {
        let references = || class.references().filter(|(role, _)| is_in_role(*role)).map(|(_, reference)| reference);
        if references().any(|reference| selector.fits(reference)) {
            return Ok(());
        }
        let kinds = listing(references().map(|reference| format!("{} {}", reference.api_version, reference.kind)));
        let message = format!("the selector's {} {} is no template of {what}", selector.api_version, selector.kind);
        Err(location.diagnostic(Code::InvalidClusterClass, message).hint(format!("the class has {kinds} there")))
    };
    if selector.infrastructure {
        check_role(&selector.location, "the infrastructure", &|role| role == TemplateRole::Infrastructure)?;
    }
    if selector.control_plane {
        check_role(&selector.location, "the control plane", &|role| role == TemplateRole::ControlPlane)?;
    }
    for kind in WorkerKind::ALL {
        let names: Vec<&LocatedText> =
            selector.workers.iter().filter(|(own, _)| *own == kind).map(|(_, name)| name).collect();
        check_count(&selector.location, names.len(), 0, MAX_WORKER_NAMES, "names in a selector")?;
        let classes: Vec<&str> =
            class.workers.iter().filter(|worker| worker.kind == kind).map(|worker| &*worker.name.text).collect();
        for LocatedText { text: name, location } in names {
            if name.strip_prefix('*').or(name.strip_suffix('*')).unwrap_or(name).contains('*') {
                return Err(
                    location.diagnostic(Code::InvalidClusterClass, "a name may have one `*`, at its start or its end")
                );
            }
            if !classes.iter().any(|class| matches_class_name(name, class)) {
                let message = format!("{name:?} names no class under `workers.{}`", kind.list_key());
                return Err(location
                    .diagnostic(Code::InvalidClusterClass, message)
                    .hint(did_you_mean(name, &classes, "classes")));
            }
            let is_named = |role: TemplateRole| matches!(role, TemplateRole::Worker(own, class) if own == kind && matches_class_name(name, class));
            check_role(location, &format!("the worker class {name:?}"), &is_named)?;
        }
    }
    Ok(())
}

fn check_operation(operation: &PatchOperation, declared: &FxHashSet<&str>) -> Result<()> {
    let LocatedText { text: op, location } = &operation.op;
    if !["add", "replace", "remove"].contains(&op.as_str()) {
        let hint = if op == "addAll" { EXPAND } else { "it has only `add`, `replace` and `remove`" };
        return Err(location
            .diagnostic(Code::InvalidClusterClass, format!("Cluster API has no operation {op:?}"))
            .hint(hint));
    }
    check_path(&operation.path, op == "add")?;
    match &operation.source {
        Some(OperationValue::Variable(variable)) => check_variable(variable, declared),
        Some(OperationValue::Template(template)) => {
            check_length(template, MAX_TEMPLATE, "template")?;
            parse_template(template).map(drop)
        }
        Some(OperationValue::Literal(..)) | None => Ok(()),
    }
}

/// Checks that a path starts with `/spec`, and has no index but a 0 in an `add`.
pub fn check_path(path: &LocatedText, adds: bool) -> Result<()> {
    check_length(path, MAX_PATH, "path")?;
    if !path.text.starts_with("/spec") {
        let hint = "a template's labels and annotations are under /spec/template/metadata";
        return Err(path
            .location
            .diagnostic(Code::InvalidClusterClass, "Cluster API takes only a path that starts with /spec")
            .hint(hint));
    }
    let is_refused = |index: &i64| !adds || *index != 0;
    match path.text.split('/').filter_map(|token| token.parse().ok()).find(is_refused) {
        None => Ok(()),
        Some(index) => Err(path
            .location
            .diagnostic(Code::InvalidClusterClass, format!("Cluster API takes no index {index} in this path"))
            .hint(if adds {
                "`add` takes only 0, to prepend, and `-`, to append"
            } else {
                "`replace` and `remove` take no index; replace the whole list"
            })),
    }
}

fn check_variable(variable: &LocatedText, declared: &FxHashSet<&str>) -> Result<()> {
    check_length(variable, MAX_NAME, "variable")?;
    let LocatedText { text, location } = variable;
    if text.starts_with("builtin.") {
        let known = builtin_paths();
        if known.contains(text) {
            return Ok(());
        }
        let hint = match nearest(text, &known) {
            Some(near) if !text.contains('[') => format!("did you mean {near:?}?"),
            _ => "a `template` can read an item of a builtin list, or one label".into(),
        };
        return Err(location
            .diagnostic(Code::InvalidVariable, format!("Cluster API has no builtin variable {text:?}"))
            .hint(hint));
    }
    let name = text.split(['.', '[']).next().unwrap_or_default();
    if declared.contains(name) {
        return Ok(());
    }
    let mut names: Vec<&str> = declared.iter().copied().collect();
    names.sort_unstable();
    Err(location
        .diagnostic(Code::InvalidVariable, format!("the class declares no variable {name:?}"))
        .hint(did_you_mean(name, &names, "variables")))
}

/// Returns every path under `builtin` that `valueFrom.variable` may name.
fn builtin_paths() -> Vec<String> {
    let workers = WorkerKind::ALL.map(|kind| (kind.builtin_key(), WORKER_BUILTINS));
    let groups = [("cluster", CLUSTER_BUILTINS), ("controlPlane", PLANE_BUILTINS)].into_iter().chain(workers);
    let paths = groups.flat_map(|(group, fields)| {
        let fields = fields.split(' ').chain(["metadata.labels", "metadata.annotations"]);
        fields.map(move |field| format!("builtin.{group}.{field}")).chain([format!("builtin.{group}")])
    });
    paths.collect()
}
