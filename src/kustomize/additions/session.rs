//! One editor that works on a copy of a build's resources, and the way back from its nodes to the build's values.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::files::ConfigFiles;
use super::source_table::SourceTable;
use super::values::written_scalar;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result, Severity};
use crate::edit::Editor;
use crate::functions::registry::{Step, specs};
use crate::functions::setters::KnownSetters;
use crate::krm::kustomization::Text;
use crate::krm::{Config, ConfigFolder, ResourceId, ResourceList, Role};
use crate::kustomize::context::Context;
use crate::kustomize::load::{Folder, Source, resource_documents};
use crate::kustomize::model::restore_origins;
use crate::kustomize::model::{By, Cause, KnownSecrets, Method, Resource, scalar};
use crate::system::normalize;
use crate::yaml::{Data, Key, NodeId, Origin, Shape, SourceId, Style, Value, canonical};

/// The annotation by which a function knows that kustomize has sent a resource.
const KUSTOMIZE_ID: &str = "kustomize.config.k8s.io/id";

/// What has become of a resource that was loaded.
pub enum Outcome {
    Unchanged,
    Edited(Edit),
    Deleted,
}

/// An edited resource, with what its history needs to know.
pub struct Edit {
    root: Value,
    /// The config or the entry that has made the edit.
    origin: Origin,
    /// The values that the config has copied, into this resource or any other.
    copies: Arc<[Value]>,
}

pub struct Session<'s> {
    context: &'s Context<'s>,
    pub editor: Editor,
    /// The build's files. There are none for the command line's configs, which are no part of the build.
    files: Option<Arc<ConfigFiles>>,
    table: SourceTable<'s>,
    list: Option<ResourceList>,
    /// The loaded resources, in the order in which they were given.
    pub items: Vec<ResourceId>,
    /// Whether the result must be the one that kustomize reads from a function's output.
    pub returns_to_kustomize: bool,
    config_source: Option<SourceId>,
    /// The config's origin, which stands in for any that is unknown.
    origin: Origin,
    /// The build's counterpart of each file and each string that the editor has parsed.
    sources: RefCell<FxHashMap<SourceId, Option<Arc<Source>>>>,
}

/// Returns a resource as kustomize sends it to a function, with its history in its annotations.
pub fn annotated(resource: &Resource) -> Value {
    let mut sent = resource.clone();
    sent.expose_history();
    sent.set_annotation(KUSTOMIZE_ID, Value::string("sent"));
    sent.root
}

/// Returns the resource that an edit has made of `old`. Its history is the one in its annotations.
pub fn edited_resource(
    context: &Context,
    old: &Resource,
    edit: Edit,
    by: By,
    secrets: &KnownSecrets,
) -> Result<Resource> {
    let Edit { root, origin, copies } = edit;
    // The error is given no origin here, since the line to change is the edit's and not the resource's.
    let blame_edit = |error: Diagnostic| match error.code {
        Code::NotAResource => Diagnostic::new(error.code, "the edit leaves a resource without a kind or a name")
            .about_built(&old.id)
            .hint("to delete it, use a merge patch with `$patch: delete`"),
        _ => error,
    };
    let mut new = Resource::new(context, root).map_err(blame_edit)?;
    new.take_annotation(KUSTOMIZE_ID);
    new.vars.clone_from(&old.vars);
    new.inherit_lineage(old);
    secrets.taint_copies(&mut new, Some(&old.root), &copies);
    new.record(Cause { by, origin, method: Method::Edit(copies) });
    Ok(new)
}

impl<'s> Session<'s> {
    /// Starts a session for a config at `origin`, whose paths start at a kustomization's folder.
    pub fn in_folder(context: &'s Context<'s>, folder: &Folder, origin: Origin) -> Self {
        let files = Arc::new(ConfigFiles::new(context, folder));
        let editor = context.options.editing.editor(files.clone());
        Self { files: Some(files), origin, ..Self::new(context, editor) }
    }

    /// Starts a session for the command line's configs.
    pub fn of_command_line(context: &'s Context<'s>) -> Self {
        let editing = &context.options.editing;
        Self::new(context, editing.editor(editing.file_system.clone()))
    }

    fn new(context: &'s Context<'s>, editor: Editor) -> Self {
        Self {
            context,
            editor,
            files: None,
            table: SourceTable::default(),
            list: None,
            items: Vec::new(),
            returns_to_kustomize: false,
            config_source: None,
            origin: Origin::UNKNOWN,
            sources: RefCell::default(),
        }
    }

    /// Loads resources as the items of a ResourceList. `printed` has the types that the function is to see in `roots`.
    pub fn load(&mut self, roots: &'s [Value], printed: Vec<Value>) -> Result<()> {
        let mut text = String::new();
        canonical::write(
            &Value::map([("kind", Value::string("ResourceList")), ("items", Value::list(printed))]),
            &mut text,
        );
        self.context.charge(text.len() / 4)?;
        let known = self.editor.resources().ids().count();
        self.list = Some(self.editor.workspace().read_resource_list(text)?);
        let resources = self.editor.resources();
        self.items = resources.ids().skip(known).filter(|&id| !resources.resource(id).is_member).collect();
        for (&id, root) in self.items.iter().zip(roots) {
            self.table.add(&resources.tree, resources.root(id), root);
        }
        // The editor cannot know which values an earlier step has copied from a Secret.
        if self.context.sources.may_hold_secrets() {
            for &id in &self.items {
                self.editor.workspace().taint(id);
            }
        }
        Ok(())
    }

    /// Runs a config on the loaded resources. `text` is the config as YAML.
    pub fn run_config(&mut self, config: &'s Value, text: String) -> Result<()> {
        let editor = &mut self.editor;
        let source = editor.workspace().parse_unnamed("the config", text)?;
        let Some(root) = editor.tree().documents(source).next() else { return Ok(()) };
        self.table.add(editor.tree(), root, config);
        self.config_source = Some(source);
        let folder = self.files.as_ref().map(|files| files.start.clone()).unwrap_or_default();
        let location = ConfigLocation::new("the config", root);
        let config = Config::new(editor.tree(), location, ConfigFolder::unrestricted(&folder))?;
        for id in editor.resources().identical_to(&config.identity) {
            let root = editor.resources().root(id);
            editor.workspace().add_support(root, Role::Tooling);
        }
        editor.enable_strict(config.is_strict(editor.tree())?);
        // A setter from the command line wins over the value in a config.
        KnownSetters::update(editor, |setters| setters.given.clone_from(&self.context.options.editing.setters));
        Step::new(&specs(), Some(&config), editor)?.apply(editor)
    }

    /// Ends the edits, given how they went. Returns the warnings and notes, or else the first error.
    pub fn finish(&mut self, outcome: Result<()>) -> Result<Vec<Diagnostic>> {
        let diagnostics = self.finish_with_all_errors(outcome);
        match diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error) {
            Some(error) => Err(error.clone()),
            None => Ok(diagnostics),
        }
    }

    /// Ends the edits, given how they went. Returns all errors, warnings and notes, located in the build.
    pub fn finish_with_all_errors(&mut self, outcome: Result<()>) -> Vec<Diagnostic> {
        let outcome = outcome.and_then(|()| {
            self.editor.report_violations();
            let Some(list) = &self.list else { return Ok(()) };
            let diagnostics = self.editor.workspace().finish_resource_list(list)?;
            self.editor.report_all(diagnostics);
            Ok(())
        });
        if let Err(error) = outcome {
            self.editor.fail(error);
        }
        if let Err(error) = self.ensure_files_are_allowed() {
            return vec![error];
        }
        let diagnostics = self.editor.journal().diagnostics().into_iter().filter(|it| it.severity != Severity::Info);
        diagnostics.map(|diagnostic| self.located(diagnostic)).collect()
    }

    /// Fails if the build itself could not read each file that the config has named, as under its load restrictor.
    fn ensure_files_are_allowed(&self) -> Result<()> {
        let Some(files) = &self.files else { return Ok(()) };
        for real in files.take_read_paths() {
            let names_it = |path: &str| {
                let named = normalize(&files.folder.real.join(path));
                !files.folder.real.starts_with(&named) && real.starts_with(named)
            };
            let origin = || self.table.last_text_where(names_it).unwrap_or(self.origin);
            files.folder.read_resolved(self.context, &real).map_err(|error| error.at_origin(origin()))?;
        }
        Ok(())
    }

    /// Points a diagnostic at the config's line, since that must change, and names the resource's line beside the field.
    fn located(&self, diagnostic: &Diagnostic) -> Diagnostic {
        let tree = self.editor.tree();
        let in_config = |node| tree.ancestors(node).find_map(|node| self.config_origin(tree.origin(node), false));
        let is_in_resource = |node: &NodeId| {
            let resources = self.editor.resources();
            resources.resource_containing(*node).is_some_and(|id| resources.resource(id).role().is_resource())
        };
        let field_node = diagnostic.node().filter(is_in_resource);
        let field_origin = field_node.and_then(|node| {
            let in_table = tree.ancestors(node).find_map(|node| self.table.of_node(node));
            in_table.map(|row| row.origin).or_else(|| in_config(node))
        });
        let cause = diagnostic.node().filter(|_| field_node.is_none()).and_then(in_config);
        let cause = cause.or_else(|| in_config(diagnostic.config_location()?.node));
        let mut located = diagnostic.clone().without_nodes();
        located.file = None;
        if located.line().is_some() {
            return located;
        }
        if let Some(line) =
            field_origin.filter(|_| cause.is_some()).and_then(|it| self.context.sources.file_and_line(it))
            && let Some(field) = &mut located.field
        {
            *field = format!("{field} ({line})").into();
        }
        located.at_origin(cause.or(field_origin).unwrap_or(self.origin))
    }

    /// Turns an origin in the editor's tree into the build's, if it lies in the config or in a file that the config names.
    fn config_origin(&self, position: Origin, is_key: bool) -> Option<Origin> {
        let (source, offset, host) = self.editor.tree().source_offset(position)?;
        if Some(source) == self.config_source {
            let row = self.table.at(position, is_key).or_else(|| self.table.at(position, !is_key))?;
            return Some(row.origin).filter(|&origin| origin != Origin::UNKNOWN);
        }
        let known = self.sources.borrow().get(&source).cloned();
        let counterpart = known.unwrap_or_else(|| {
            let counterpart = host.map_or_else(|| self.file_source(source), |host| self.string_source(source, host));
            self.sources.borrow_mut().insert(source, counterpart.clone());
            counterpart
        });
        Some(counterpart?.origin_at(offset))
    }

    fn file_source(&self, source: SourceId) -> Option<Arc<Source>> {
        let sources = &self.editor.resources().sources;
        let real = sources.files_of(&[source].into_iter().collect()).next()?.to_owned();
        if let Some(files) = &self.files {
            return files.folder.read_resolved(self.context, &real).ok();
        }
        let text = self.editor.tree().source_text(source);
        self.context.sources.outside_build(sources.name(source)?, text).ok()
    }

    fn string_source(&self, source: SourceId, host: NodeId) -> Option<Arc<Source>> {
        let tree = self.editor.tree();
        let origin = self.config_origin(tree.origin(host), false)?;
        let style = self.table.of_node(host).and_then(|row| row.value).map_or(tree.style(host), |value| value.style);
        let text = Text { is_literal: style == Style::Literal, ..Text::new(tree.source_text(source), origin) };
        self.context.sources.inline("the string", &text).ok()
    }

    /// Returns what has become of each loaded resource.
    pub fn outcomes(&self) -> Result<Vec<Outcome>> {
        let resources = self.editor.resources();
        let mut causes = FxHashMap::default();
        for change in self.editor.journal().changes() {
            causes.extend(change.cause.location().map(|location| (change.resource, location.node)));
        }
        let loaded = |node| self.table.of_node(node)?.value.cloned();
        let copies: Arc<[Value]> = self.editor.journal().copied_nodes().into_iter().filter_map(loaded).collect();
        let outcome = |&id: &ResourceId| {
            let resource = resources.resource(id);
            if resource.is_removed() {
                return Ok(Outcome::Deleted);
            }
            if !resources.tree.is_edited(resource.root) {
                return Ok(Outcome::Unchanged);
            }
            // A kustomization's entry or a plugin's config has one origin, but the command line has several configs.
            let cause = causes.get(&id).filter(|_| self.origin == Origin::UNKNOWN);
            let cause = cause.and_then(|&node| self.config_origin(resources.tree.origin(node), false));
            let origin = cause.unwrap_or(self.origin);
            let root = self.edited_value(id, resource.root, origin)?;
            Ok(Outcome::Edited(Edit { root, origin, copies: copies.clone() }))
        };
        self.items.iter().map(outcome).collect()
    }

    /// Copies a node of the resource `id`. What no edit has reached is the very value that was loaded.
    fn edited_value(&self, id: ResourceId, node: NodeId, fallback: Origin) -> Result<Value> {
        let tree = self.editor.tree();
        let loaded = self.table.of_node(node).and_then(|row| row.value);
        if let Some(loaded) = loaded.filter(|_| !tree.is_edited(node)) {
            return Ok(loaded.clone());
        }
        let position = tree.origin(node);
        let written_at = self.config_origin(position, false);
        // A value that has only moved within its resource keeps its origin.
        let moved = self
            .table
            .at(position, false)
            .filter(|row| written_at.is_none() && self.editor.resources().resource_containing(row.node) == Some(id));
        let moved = moved.and_then(|row| row.value);
        let fallback = written_at.unwrap_or(fallback);
        let data = match tree.shape(node) {
            Shape::Scalar => {
                let written = tree.scalar(node).ok_or(crate::yaml::Error::NoSuchPath)?;
                if self.returns_to_kustomize && scalar::kind_of(&written) != written.kind {
                    let message = "kustomize reads this word as a string in a function's output, and not as a boolean";
                    let hazard = Diagnostic::new(Code::ValueChanged, message).at_origin(fallback);
                    self.context.hazard(hazard.hint("write `true` or `false`, or put it in quotes"));
                    return Ok(scalar::string(&written.text, fallback));
                }
                let same = moved
                    .filter(|value| value.as_scalar() == Some(&written) && scalar::kind_of(&written) == written.kind);
                return Ok(same.cloned().unwrap_or_else(|| written_scalar(written, tree.style(node), fallback)));
            }
            Shape::List => {
                let items = tree.items(node).map(|item| self.edited_value(id, item, fallback));
                Data::List(items.collect::<Result<Vec<_>>>()?.into())
            }
            Shape::Map => {
                let entry = |(key, value)| {
                    let value = self.edited_value(id, value, fallback)?;
                    let scalar = tree.scalar(key).ok_or(crate::yaml::Error::CollectionAsKey)?;
                    let origin = self.table.of_node(key).map_or(value.origin, |row| row.origin);
                    Ok((Key { scalar, origin }, value))
                };
                Data::Map(tree.written_entries(node).map(entry).collect::<Result<Vec<_>>>()?.into())
            }
        };
        Ok(match moved.filter(|value| value.shape() == tree.shape(node)) {
            Some(old) => old.with_data(data),
            None => scalar::at_origin(data.into(), fallback),
        })
    }

    /// Returns the resources that the configs have added, as kustomize would read them from a function's output.
    pub fn generated(&self, secrets: &KnownSecrets) -> Result<Vec<Resource>> {
        let tree = self.editor.tree();
        let mut resources = Vec::new();
        for root in self.editor.resources().generated() {
            let mut value = tree.value(root)?;
            let text = value.to_yaml()?;
            self.translate_origins(&mut value, self.origin);
            let source = self.context.sources.generated("the output", text.into(), &Text::new("", value.origin))?;
            let documents = resource_documents(self.context, &source)?;
            for (index, mut document) in documents.into_iter().enumerate() {
                let item = value.get("items").filter(|_| value.get("kind") != document.get("kind"));
                let known = item.and_then(|items| items.child(index)).unwrap_or(&value);
                restore_origins(known, &mut document, value.origin);
                let mut resource = Resource::new(self.context, document)?;
                secrets.taint_copies(&mut resource, None, &[]);
                resources.push(resource);
            }
        }
        Ok(resources)
    }

    /// Replaces the tree's origins in a value by the build's.
    fn translate_origins(&self, value: &mut Value, fallback: Origin) {
        let origin = self.config_origin(value.origin, false).unwrap_or(fallback);
        value.origin = origin;
        match &mut value.data {
            Data::Scalar(_) => {}
            Data::List(items) => {
                for item in items {
                    self.translate_origins(item, origin);
                }
            }
            Data::Map(entries) => {
                for (key, child) in entries {
                    key.origin = self.config_origin(key.origin, true).unwrap_or(origin);
                    self.translate_origins(child, key.origin);
                }
            }
        }
    }
}
