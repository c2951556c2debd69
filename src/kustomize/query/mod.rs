//! Selects built resources and their fields.
//!
//! Selectors and paths must mean the same here as on files, so the resources are loaded into an editor, which finds the
//! paths. The values are then read from the build, where they have their origins.

mod prune;

use std::collections::VecDeque;

use super::history::{self, Write, is_placeholder, value_at};
use super::load::SourceMap;
use super::model::Resource;
use crate::diagnostic::{Code, Diagnostic, FileRef, Result};
use crate::edit::{Destination, Editor, IfMissing, Query};
use crate::functions::fields::FieldSelection;
use crate::krm::{ResourceId, Role, Segment, Selector};
use crate::schema::SchemaSources;
use crate::yaml::{Path, Step, Value, canonical};
use prune::{prune, prune_resource};

/// A field of a built resource.
pub struct Match {
    /// The position of its resource in the build's result.
    pub resource: usize,
    pub path: Path,
    /// There is none if the field does not exist.
    pub value: Option<Value>,
}

/// An editor that holds a copy of a build's resources.
pub struct Loaded {
    pub editor: Editor,
    /// The resources, in the order of the build.
    pub items: Vec<ResourceId>,
}

impl Loaded {
    fn new(roots: Vec<Value>) -> Result<Self> {
        let mut text = String::new();
        let list = Value::map([("kind", Value::string("ResourceList")), ("items", Value::list(roots))]);
        canonical::write_unfolded(&list, &mut text);
        let mut editor = Editor::default();
        editor.workspace().read_resource_list(text).map_err(Self::detach)?;
        editor.workspace().set_destination(Destination::Stdout);
        let resources = editor.resources();
        let items = resources.ids().filter(|&id| !resources.resource(id).is_member).collect();
        Ok(Self { editor, items })
    }

    /// Makes one of the editor's diagnostics fit to be reported elsewhere.
    pub fn detach(diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.without_nodes()
    }

    /// Returns the positions of the resources that match.
    fn select(&mut self, selector: &Selector) -> Result<Vec<usize>> {
        let ids = self.editor.select_ignoring_roles(selector).map_err(Self::detach)?;
        Ok(ids.iter().filter_map(|id| self.items.binary_search(id).ok()).collect())
    }

    fn paths(&mut self, position: usize, query: &Query, if_missing: IfMissing) -> Result<Vec<Path>> {
        let found = self.editor.find(self.items[position], query, if_missing).map_err(Self::detach)?;
        Ok(found.fields.iter().map(|field| Path::clone(&field.path)).collect())
    }
}

/// The result of one build, to be searched.
#[derive(Clone, Copy)]
pub struct Search<'s> {
    sources: &'s SourceMap,
    resources: &'s [Resource],
}

impl<'s> Search<'s> {
    pub fn new(sources: &'s SourceMap, resources: &'s [Resource]) -> Self {
        Self { sources, resources }
    }

    /// Loads the resources whole. The selector's name then matches an earlier name too.
    pub fn open(self, selector: &Selector) -> Result<Loaded> {
        self.load(selector, Value::clone)
    }

    /// Returns the fields that the selection names. It is an error if there are none.
    pub fn find(self, selection: &FieldSelection, if_missing: IfMissing) -> Result<Vec<Match>> {
        let (found, _) = self.search(selection, if_missing)?;
        if found.is_empty() { Err(self.explain_miss(selection)) } else { Ok(found) }
    }

    /// Returns each field with its writes, newest first. A resource that has lost the field counts too.
    pub fn trace(self, selection: &FieldSelection) -> Result<Vec<(Match, Vec<Write>)>> {
        let (found, lacking) = self.search(selection, IfMissing::Skip)?;
        let mut traced = self.removed_fields(&lacking, &selection.query)?;
        traced.extend(found.into_iter().map(|field| {
            let writes = history::writes(self.sources, &self.resources[field.resource], &field.path);
            (field, writes)
        }));
        traced.sort_by_key(|(field, _)| field.resource);
        if traced.is_empty() { Err(self.explain_miss(selection)) } else { Ok(traced) }
    }

    /// Returns the fields, and the positions of the selected resources that have none.
    fn search(self, selection: &FieldSelection, if_missing: IfMissing) -> Result<(Vec<Match>, Vec<usize>)> {
        let FieldSelection { selector, query, .. } = selection;
        // A field test has a path of its own, and a new field depends on its neighbours and on the CRDs.
        let mut loaded = if selector.field_tests().is_empty() && if_missing == IfMissing::Skip {
            self.load(selector, |root| prune_resource(root, query.segments()))?
        } else {
            self.open(selector)?
        };
        let (mut found, mut lacking) = (Vec::new(), Vec::new());
        for resource in loaded.select(selector)? {
            let count = found.len();
            for path in loaded.paths(resource, query, if_missing)? {
                let value = value_at(self.sources, &self.resources[resource].root, &path);
                if value.is_some() || if_missing != IfMissing::Skip {
                    found.push(Match { resource, path, value });
                }
            }
            if found.len() == count {
                lacking.push(resource);
            }
        }
        Ok((found, lacking))
    }

    /// Looks for the field in the earlier revisions of resources that lack it, and takes the newest that has it.
    fn removed_fields(self, lacking: &[usize], query: &Query) -> Result<Vec<(Match, Vec<Write>)>> {
        let (mut candidates, mut roots) = (Vec::new(), Vec::new());
        for &resource in lacking {
            let mut newer = None;
            for (age, revision) in self.resources[resource].lineage.revisions().enumerate() {
                let pruned = prune(&revision.root, query.segments());
                if let Some(root) = pruned.as_ref().filter(|_| age > 0 && pruned != newer) {
                    candidates.push((resource, age, &revision.root));
                    roots.push(root.clone());
                }
                newer = pruned;
            }
        }
        let mut loaded = Loaded::new(roots)?;
        let mut removed: Vec<(Match, Vec<Write>)> = Vec::new();
        for (position, (resource, age, root)) in candidates.into_iter().enumerate() {
            if removed.last().is_some_and(|(field, _)| field.resource == resource) {
                continue;
            }
            for path in loaded.paths(position, query, IfMissing::Skip)? {
                if value_at(self.sources, root, &path).is_some_and(|value| !is_placeholder(&path, &value)) {
                    let writes = history::writes_to_removed(self.sources, &self.resources[resource], age, &path);
                    removed.push((Match { resource, path, value: None }, writes));
                }
            }
        }
        Ok(removed)
    }

    /// Returns the error that `get` gives on files, which suggests the nearest field or name.
    fn explain_miss(self, selection: &FieldSelection) -> Diagnostic {
        let read = |mut loaded: Loaded| {
            loaded.editor.step(false, &SchemaSources::default(), |editor| selection.read(editor)).map(drop)
        };
        let missing = || Diagnostic::new(Code::MissingField, format!("cannot find the field {}", selection.query));
        let outcome = match self.path_to_key(selection) {
            Some(path) => {
                Err(missing().hint(format!("a path starts at the top of the resource; did you mean {path}?")))
            }
            None => self.open(&selection.selector).and_then(read),
        };
        match outcome {
            // The error lists keys and names, in which a Flux variable may have put a secret.
            Err(error) => self.resources.iter().fold(Loaded::detach(error), |error, it| it.without_secrets(error)),
            Ok(()) => missing(),
        }
    }

    /// Returns the shortest path to a key of the selected resources, if the query is that key alone.
    fn path_to_key(self, FieldSelection { selector, query, .. }: &FieldSelection) -> Option<Path> {
        let [Segment::Name(wanted)] = query.segments() else { return None };
        let selected = self.open(selector).ok()?.select(selector).ok()?;
        let mut pending: VecDeque<_> = selected.iter().map(|&at| (Path::default(), &self.resources[at].root)).collect();
        while let Some((path, value)) = pending.pop_front() {
            if value.get(wanted).is_some() {
                return Some(path.join(Step::key(wanted)));
            }
            let items = value.items().iter().enumerate().map(|(index, item)| (Step::Index(index), item));
            let children = value.entries().map(|(key, child)| (Step::key(key), child)).chain(items);
            pending.extend(children.map(|(step, child)| (path.join(step), child)));
        }
        None
    }

    /// Loads the part of each resource that `part_of` returns.
    fn load(self, selector: &Selector, part_of: impl Fn(&Value) -> Value) -> Result<Loaded> {
        let roots =
            self.resources.iter().map(|resource| with_earlier_name(part_of(&resource.root), resource, selector));
        let mut loaded = Loaded::new(roots.collect())?;
        for (&id, resource) in loaded.items.iter().zip(self.resources) {
            let root = loaded.editor.resources().root(id);
            let path = self.sources.file_name(resource.root.origin);
            let file = path.map(|path| FileRef { path: path.into(), ..FileRef::default() });
            loaded.editor.workspace().add_item(root, Role::Ordinary, file);
            if resource.is_tainted() {
                loaded.editor.workspace().taint(id);
            }
        }
        Ok(loaded)
    }
}

/// Adds the annotations by which kustomize tells a function of an earlier name, if the selector matches only that name.
fn with_earlier_name(mut root: Value, resource: &Resource, selector: &Selector) -> Value {
    let (wanted, id) = (selector.name(), &resource.id);
    let earlier = resource.lineage.earlier_names().find(|name| wanted.is_match(name));
    if let Some(name) = earlier.filter(|_| !wanted.is_match(&id.name))
        && let Some(metadata) = root.get_mut("metadata")
    {
        let mut annotations = metadata.remove("annotations").unwrap_or_else(|| Value::map([]));
        for (key, text) in [("Kinds", id.gvk.kind.as_str()), ("Names", name), ("Namespaces", &id.namespace)] {
            annotations.insert(&format!("internal.config.kubernetes.io/previous{key}"), Value::string(text));
        }
        metadata.insert("annotations", annotations);
    }
    root
}
