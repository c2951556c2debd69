//! Turns an `ApplyPatches` or `PatchTransformer` config into patches that are ready to run.

use std::rc::Rc;

use super::config::{Definition, PatchEntry, read_value};
use super::json::Operation;
use super::merge::MergePatch;
use super::patch::{ApplyPatches, Patch, PatchBody, PatchTarget};
use super::{ApplyPatchesConfig, PatchTransformerConfig};
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::edit::{Cause, Editor, Exclusion, Rejects};
use crate::functions::variables::{Declaration, Variables};
use crate::go::template::Template;
use crate::krm::{Config, Identity, Located, Matching, Role, Selector};
use crate::yaml::{NodeId, NotEmbedded, Shape, Tree, Value};

/// Reads and checks a whole config, with its variables and the patch files that it names.
pub fn compile(config: &Config, editor: &mut Editor) -> Result<ApplyPatches> {
    let (entries, parameters) = if config.kind() == "PatchTransformer" {
        let entry = PatchEntry::from(config.parse::<PatchTransformerConfig>(editor.tree())?);
        (vec![(config.location.clone(), entry)], ApplyPatchesConfig::default())
    } else {
        let mut parsed: ApplyPatchesConfig = config.parse(editor.tree())?;
        let entries =
            std::mem::take(&mut parsed.patches).into_iter().enumerate().map(|(index, Located { node, value })| {
                let name = if value.name.is_empty() { String::new() } else { format!(" ({})", value.name) };
                (config.location.part(format_args!("patches[{index}]{name}"), node), value)
            });
        (entries.collect(), parsed)
    };
    let (variables, warnings) =
        variables(&parameters, &config.location, editor.tree()).map_err(|error| error.hide_source_line(true))?;
    let mut compiler = Compiler { config, variables, warnings, patches: Vec::new() };
    for (location, entry) in entries {
        let targets_secret = entry.target.as_ref().is_some_and(|target| target.value.kind.contains("Secret"));
        compiler
            .entry(editor, &location, entry)
            .map_err(|error| error.caused_by(&location).hide_source_line(targets_secret))?;
    }
    compiler
        .variables
        .ensure_no_typos()
        .map_err(|reason| config.location.diagnostic(Code::InvalidVariable, reason).hide_source_line(true))?;
    Ok(ApplyPatches { patches: compiler.patches, warnings: compiler.warnings })
}

/// Resolves the config's `values` against its `variables`, and returns them with any warnings.
fn variables(
    config: &ApplyPatchesConfig,
    location: &ConfigLocation,
    tree: &Tree,
) -> Result<(Variables, Vec<Diagnostic>)> {
    let location =
        config.values.as_ref().map_or_else(|| location.clone(), |values| location.part("values", values.node));
    let read = |node| read_value(tree, node).map_err(|error| error.caused_by(&location));
    let values = config.values.as_ref().map_or(Ok(Value::map([])), |values| read(values.node))?;
    if values.shape() != Shape::Map {
        return Err(location.diagnostic(
            Code::InvalidVariable,
            format!("expected a mapping of variables to values, but found {}", values.describe()),
        ));
    }
    let declarations = config.variables.iter().map(|variable| {
        let schema = variable.schema.as_ref().map(|schema| read(schema.open_api.node)).transpose()?;
        Ok(Declaration { name: variable.name.clone(), required: variable.required, schema })
    });
    let (variables, warnings) = Variables::resolve(tree, &declarations.collect::<Result<Vec<_>>>()?, &values)
        .map_err(|reason| location.diagnostic(Code::InvalidVariable, reason))?;
    Ok((
        variables,
        warnings
            .into_iter()
            .map(|reason| location.diagnostic(Code::InvalidVariable, reason).hide_source_line(true))
            .collect(),
    ))
}

/// Fails if a JSON patch has `options.ifAbsent`, which only merge patches take.
fn refuse_if_absent(json_patch: &PatchEntry) -> Result<()> {
    if json_patch.options.if_absent {
        return Err(Diagnostic::new(Code::InvalidConfig, "`ifAbsent` among the options is for a merge patch")
            .hint("in a JSON patch, write `ifAbsent: true` in each add or addAll"));
    }
    Ok(())
}

/// Replaces each `kind: List` by its items, as kustomize does. A custom kind may end in `List` too, but has a name.
fn flatten_lists(tree: &Tree, documents: Vec<NodeId>) -> Result<Vec<NodeId>> {
    let mut patches = Vec::with_capacity(documents.len());
    for root in documents {
        let is_list =
            |kind: &str| kind == "List" || (kind.ends_with("List") && Identity::read(tree, root).name.is_empty());
        let items = tree.get_text(root, "kind").filter(|kind| is_list(kind)).and_then(|_| tree.get(root, "items"));
        match items.filter(|&items| tree.shape(items) == Shape::List) {
            Some(items) => {
                // Through aliases, a few nested Lists could stand for more patches than memory holds.
                tree.spend(tree.len(items) * size_of::<Patch>())?;
                patches.extend(flatten_lists(tree, tree.all_items(items))?);
            }
            None => patches.push(root),
        }
    }
    Ok(patches)
}

/// Collects the patches of one config, entry by entry.
struct Compiler<'c> {
    config: &'c Config,
    variables: Variables,
    warnings: Vec<Diagnostic>,
    patches: Vec<Patch>,
}

impl Compiler<'_> {
    /// Adds the patches of one entry of `patches`, unless its `enabledIf` is false.
    fn entry(&mut self, editor: &mut Editor, location: &ConfigLocation, mut entry: PatchEntry) -> Result<()> {
        // A disabled entry is compiled too, so that its errors are found, and is then dropped.
        let first = self.patches.len();
        if entry.target.is_none() && !entry.reject.is_empty() {
            return Err(Diagnostic::new(Code::InvalidConfig, "`reject` narrows a `target`, and there is none")
                .hint("add one; `target: {}` selects every resource"));
        }
        match entry.definitions.take() {
            Some(_) if entry.target.is_some() || entry.patch.is_some() || entry.path.is_some() => {
                return Err(Diagnostic::new(
                    Code::InvalidConfig,
                    "a patch has either `definitions`, or `patch` or `path` with a `target`",
                ));
            }
            Some(definitions) => {
                refuse_if_absent(&entry)?;
                for (index, Located { node, value }) in definitions.into_iter().enumerate() {
                    self.definition(editor.tree(), location.part(format_args!("definitions[{index}]"), node), value)?;
                }
            }
            None => self.kustomize_patch(editor, location, &entry)?,
        }
        if let Some(condition) = &entry.enabled_if {
            self.variables.mark_used_in(&condition.value);
            let rendered = Template::parse(&condition.value)
                .and_then(|template| template.render(self.variables.dot(), &editor.tree().budget.template_steps));
            if rendered
                .map_err(|reason| location.part("enabledIf", condition.node).diagnostic(Code::InvalidTemplate, reason))?
                .trim()
                != "true"
            {
                self.patches.truncate(first);
            }
        }
        Ok(())
    }

    /// Adds one of the `definitions` of an entry that is written as in a ClusterClass.
    fn definition(
        &mut self,
        tree: &Tree,
        location: ConfigLocation,
        Definition { selector, json_patches }: Definition,
    ) -> Result<()> {
        let list = location.part("jsonPatches", json_patches.node);
        if tree.shape(list.node) != Shape::List {
            return Err(list.error(format!("expected a list, but found {}", tree.describe(list.node))));
        }
        let cause = Rc::new(Cause::patch(location));
        let body = PatchBody::Json(self.operations(tree, &list, &cause)?);
        let kind =
            Identity { api_version: selector.api_version.into(), kind: selector.kind.into(), ..Identity::default() };
        self.patches.push(Patch {
            cause,
            target: PatchTarget::Selected(
                Box::new(Selector::from_identity(&kind)),
                Rejects::default(),
                selector.match_resources,
            ),
            body,
        });
        Ok(())
    }

    fn operations(&self, tree: &Tree, list: &ConfigLocation, cause: &Cause) -> Result<Box<[Operation]>> {
        let read =
            |(index, node)| Operation::read(tree, list.part(format_args!("[{index}]"), node), cause, &self.variables);
        tree.items(list.node).enumerate().map(read).collect()
    }

    /// Adds an entry that is written as in a kustomization, with `patch` or `path`.
    fn kustomize_patch(&mut self, editor: &mut Editor, location: &ConfigLocation, entry: &PatchEntry) -> Result<()> {
        let selector = entry.target.as_ref().map(|target| {
            Selector::compile(
                editor.tree(),
                &target.value,
                Matching::PatchTarget,
                &location.part("target", target.node),
            )
        });
        let rejects = Rejects::compile(editor.tree(), &entry.reject, Matching::PatchTarget, location)?;
        let mut selected =
            selector.transpose()?.map(|selector| PatchTarget::Selected(Box::new(selector), rejects, None));
        let (key, mut documents) = self.documents(editor, entry)?;
        // A patch that is aimed at a List is about that list's own items.
        if entry.target.as_ref().is_none_or(|target| !target.value.kind.contains("List")) {
            documents = flatten_lists(editor.tree(), documents)?;
        }
        let tree = editor.tree();
        let exclusion = if entry.target.is_some() { Exclusion::Reject } else { Exclusion::FileOnly };
        let cause = Rc::new(Cause::patch(location.clone()).with_exclusion(exclusion));
        match documents[..] {
            [] => return Err(Diagnostic::new(Code::InvalidPatch, "the patch is empty")),
            [list] if tree.shape(list) == Shape::List => {
                refuse_if_absent(entry)?;
                let target = selected.ok_or_else(|| {
                    Diagnostic::new(Code::InvalidPatch, "a JSON patch needs a `target`")
                        .hint("add one, such as target: {kind: Deployment, name: web}")
                })?;
                let body = PatchBody::Json(self.operations(tree, &location.part(key, list), &cause)?);
                self.patches.push(Patch { cause, target, body });
                return Ok(());
            }
            [_, _, ..] if selected.is_some() => {
                let hint = "drop the target, so that each document finds its resource by kind and name, or give each its own entry";
                return Err(
                    Diagnostic::new(Code::InvalidPatch, "a patch with a `target` must be one document").hint(hint)
                );
            }
            _ => {}
        }
        for root in documents {
            let patch = MergePatch::read(editor.resources(), root, entry.options).map_err(|error| error.at(root))?;
            let target = selected
                .take()
                .map_or_else(|| patch.named().map(PatchTarget::Named), Ok)
                .map_err(|error| error.at(root))?;
            self.patches.push(Patch { cause: cause.clone(), target, body: PatchBody::Merge(patch) });
        }
        Ok(())
    }

    /// Returns the name of the key that holds the patch, for messages, and the patch's documents.
    fn documents(&self, editor: &mut Editor, entry: &PatchEntry) -> Result<(String, Vec<NodeId>)> {
        // A `PatchTransformer` may have an empty `patch` beside its `path`, or the reverse.
        let inline = entry
            .patch
            .as_ref()
            .filter(|patch| editor.tree().text(patch.node).is_none_or(|text| !text.trim().is_empty()));
        let node = match (inline, entry.path.as_deref().filter(|path| !path.is_empty())) {
            (Some(patch), None) => patch.node,
            (None, Some(path)) => {
                return Ok((
                    format!("path ({path})"),
                    editor.workspace().support_file(&self.config.folder, path, Role::Data)?,
                ));
            }
            _ => return Err(Diagnostic::new(Code::InvalidConfig, "a patch needs just one of `patch` and `path`")),
        };
        let embedded = editor.embedded(node);
        let tree = editor.tree();
        let documents = match embedded {
            _ if tree.shape(node) != Shape::Scalar => vec![node],
            Ok(root) if tree.is_stream(root) => tree.items(root).collect(),
            Ok(root) => vec![root],
            Err(NotEmbedded::Syntax(error)) => {
                return Err(Diagnostic::new(
                    Code::InvalidPatch,
                    format!("the patch is not YAML or JSON: in its text, {error}"),
                ));
            }
            Err(NotEmbedded::Limit(error)) => return Err(error.into()),
            Err(NotEmbedded::NotACollection) => {
                return Err(Diagnostic::new(
                    Code::InvalidPatch,
                    "the patch is neither a list of operations nor a mapping",
                )
                .hint("name a file with `path`, not `patch`"));
            }
        };
        Ok(("patch".into(), documents))
    }
}
