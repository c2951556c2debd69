//! What the kustomizations around some files mean for a command that reads or edits those files.
//!
//! Such a command works on the files as they are written. It asks the builds only where the files would mislead: for the
//! namespace that `-n` tests, for what overrides a field, for a new `images` entry, and for a rename.

mod image_entries;
mod namespaces;
mod outline;
mod overrides;
mod rename;
mod repositories;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Deployments, Target};
use crate::diagnostic::{Diagnostic, Result};
use crate::edit::{Editor, Field, IfMissing};
use crate::functions::fields::{self, FieldSelection, SetMode, ValueArgument};
use crate::functions::images::CommandOptions;
use crate::krm::{ResourceId, Segment, Selector};
use crate::kustomize::model::Resource;
use crate::kustomize::{Built, SourceMap};
use crate::schema::SchemaSources;
use crate::yaml::{SourceId, Step, Tree};
use image_entries::Trial;
use outline::{Outline, Renames};
use overrides::Access;
use rename::RenamePlan;
use repositories::Repositories;

pub struct Impact<'i> {
    /// The canonical path and the text of each of the command's files. A stream has none.
    files: Vec<(&'i Path, SourceId)>,
    repositories: Rc<Repositories>,
    /// The error for each resource that `-n` can neither select nor leave out. It counts once the resource is used.
    undecided: FxHashMap<ResourceId, Diagnostic>,
}

/// What one target builds from the files as they were read.
struct TargetBuild<'b> {
    deployments: &'b Deployments,
    target: &'b Target,
    built: Built,
}

impl<'i> Impact<'i> {
    /// `paths` are the canonical paths on the command line. Nothing is read until it is needed.
    pub fn new(editor: &Editor, files: Vec<(&'i Path, SourceId)>, paths: Vec<PathBuf>) -> Self {
        Self {
            files,
            repositories: Rc::new(Repositories::new(editor.file_system(), paths)),
            undecided: FxHashMap::default(),
        }
    }

    /// Returns the fields for `inlay get`, and notes what overrides them.
    pub fn read(&mut self, editor: &mut Editor, mut selection: FieldSelection) -> Result<Vec<Field>> {
        self.resolve_namespaces(editor, &mut selection.selector)?;
        let fields = selection.read(editor)?;
        self.ensure_decided(fields.iter().map(|field| field.resource))?;
        if overrides::are_possible(editor) {
            let notes = self.overrides(editor, &selection.query, &fields, Access::Read)?;
            editor.report_all(notes);
        }
        Ok(fields)
    }

    /// Runs `inlay set`. On `metadata.name` that is a rename.
    pub fn set(
        &mut self,
        editor: &mut Editor,
        mut selection: FieldSelection,
        value: &ValueArgument,
        mode: SetMode,
    ) -> Result<()> {
        self.resolve_namespaces(editor, &mut selection.selector)?;
        let may_be_overridden = overrides::are_possible(editor);
        let mut fields = Vec::new();
        if may_reach_name(selection.query.segments()) || may_be_overridden {
            let if_missing = if mode == SetMode::WhereItExists { IfMissing::Skip } else { IfMissing::Create };
            fields = selected_fields(editor, &selection, if_missing)?;
            fields.retain(|field| {
                mode != SetMode::IfAbsent || editor.node(field).is_none_or(|it| editor.tree().is_null(it))
            });
        }
        let renames = renames_in(editor, &fields, value.text());
        if !renames.is_empty() {
            self.repositories.look_for_includers(editor);
        }
        let warnings = if may_be_overridden {
            self.overrides(editor, &selection.query, &fields, Access::Write)?
        } else {
            Vec::new()
        };
        self.ensure_decided(renames.keys().filter_map(|&root| editor.resources().id_of(root)))?;
        // The plan must see the old names. Its error waits, since one about the edit itself explains more.
        let plan =
            (!renames.is_empty()).then(|| self.outline(editor, &renames).and_then(|it| RenamePlan::new(editor, it)));
        fields::set(editor, &selection, value, mode)?;
        self.ensure_changes_are_decided(editor)?;
        if let Some(plan) = plan {
            plan?.apply(editor)?;
            self.check_rename(editor, &renames)?;
        }
        editor.report_all(warnings);
        Ok(())
    }

    pub fn unset(&mut self, editor: &mut Editor, mut selection: FieldSelection) -> Result<()> {
        self.resolve_namespaces(editor, &mut selection.selector)?;
        let mut warnings = Vec::new();
        if overrides::are_possible(editor) {
            let fields = selected_fields(editor, &selection, IfMissing::Skip)?;
            warnings = self.overrides(editor, &selection.query, &fields, Access::Write)?;
        }
        fields::unset(editor, &selection)?;
        editor.report_all(warnings);
        self.ensure_changes_are_decided(editor)
    }

    /// Calls `run` with the options for `inlay set-image`.
    pub fn set_images(
        &mut self,
        editor: &mut Editor,
        mut selector: Option<Selector>,
        run: impl FnOnce(&mut Editor, CommandOptions) -> Result<()>,
    ) -> Result<()> {
        if let Some(selector) = selector.as_mut().filter(|selector| selector.needs_namespaces()) {
            editor.step(false, &SchemaSources::default(), |editor| self.resolve_namespaces(editor, selector))?;
        }
        let files = self.files.iter().map(|&(path, source)| (path.into(), source)).collect();
        let probe = Rc::new(Trial { repositories: self.repositories.clone(), files });
        run(editor, CommandOptions { selector, probe: Some(probe) })?;
        self.ensure_changes_are_decided(editor)
    }

    fn check_rename(&self, editor: &mut Editor, renames: &Renames) -> Result<()> {
        let (repositories @ [_, ..], Some(name)) = (self.repositories.around(editor)?, renames.values().next()) else {
            return Ok(());
        };
        let edited = edited_texts(editor, &self.files);
        repositories
            .iter()
            .try_for_each(|deployments| rename::ensure_builds_are_kept(editor, deployments, &edited, name))
    }

    fn outline(&self, editor: &mut Editor, renames: &Renames) -> Result<Outline> {
        Outline::new(editor, self.repositories.around(editor)?, &self.files, renames)
    }

    /// Builds the targets that may read any of these files.
    fn build_readers(&self, editor: &Editor, paths: &[PathBuf]) -> Result<Vec<TargetBuild<'_>>> {
        let mut builds = Vec::new();
        for deployments in self.repositories.around(editor)? {
            let build = |target| TargetBuild { deployments, target, built: deployments.build(target) };
            builds.extend(deployments.builder.map_in_parallel(deployments.readers_of(paths)?, build));
        }
        Ok(builds)
    }

    /// Returns the command's resources by the place at which a build finds each.
    fn documents(&self, editor: &Editor) -> Documents<'i> {
        let (resources, tree) = (editor.resources(), editor.tree());
        let paths: FxHashMap<SourceId, &Path> = self.files.iter().map(|&(path, source)| (source, path)).collect();
        let place = |id| {
            let root = resources.root(id);
            let path = *paths.get(&tree.document_span(tree.document_of(root)?).0)?;
            Some((id, (path, tree.span(tree.resolve(root)).start)))
        };
        let places: FxHashMap<_, _> = resources.ids().filter_map(place).collect();
        let mut by_file = FxHashMap::<_, FxHashMap<_, _>>::default();
        for (&id, &(path, offset)) in &places {
            by_file.entry(path).or_default().insert(offset, id);
        }
        Documents { places, by_file }
    }
}

struct Documents<'i> {
    /// Each resource's file, and the offset of its root.
    places: FxHashMap<ResourceId, (&'i Path, usize)>,
    by_file: FxHashMap<&'i Path, FxHashMap<usize, ResourceId>>,
}

impl Documents<'_> {
    /// Returns the document that a built resource was loaded from.
    fn source_of(&self, sources: &SourceMap, resource: &Resource) -> Option<ResourceId> {
        let loaded = resource.lineage.revisions().last().map_or(&resource.root, |revision| &revision.root);
        let location = sources.locate(loaded.origin)?;
        self.by_file.get(location.file.real.as_deref()?)?.get(&location.offset).copied()
    }
}

fn selected_fields(editor: &mut Editor, selection: &FieldSelection, if_missing: IfMissing) -> Result<Vec<Field>> {
    let mut fields = Vec::new();
    for id in editor.select(&selection.selector)? {
        fields.extend(editor.find(id, &selection.query, if_missing)?.fields);
    }
    Ok(fields)
}

/// Returns the path and the present text of each of the files that has been edited.
fn edited_texts(editor: &Editor, files: &[(impl AsRef<Path>, SourceId)]) -> Vec<(PathBuf, Vec<u8>)> {
    let tree = editor.tree();
    let edited = files.iter().filter(|(_, source)| tree.is_edited(tree.stream(*source)));
    edited.map(|(path, source)| (path.as_ref().into(), tree.write(*source).into_bytes())).collect()
}

/// Whether a path may lead to `metadata.name`, or to the mapping that holds it.
fn may_reach_name(segments: &[Segment]) -> bool {
    let may_be = |(segment, key): (&Segment, &str)| !matches!(segment, Segment::Name(name) if name != key);
    segments.len() <= 2 && segments.iter().zip(["metadata", "name"]).all(may_be)
}

/// Returns the resources that get another name once `text` is written to the fields.
fn renames_in(editor: &Editor, fields: &[Field], text: &str) -> Renames {
    let rename = |field: &Field| {
        let new: SmolStr = match &field.path[..] {
            [Step::Key(map), Step::Key(key)] if map == "metadata" && key == "name" => text.into(),
            [Step::Key(map)] if map == "metadata" => name_in(text)?,
            _ => return None,
        };
        let resource = editor.resources().resource(field.resource);
        (!resource.identity.name.is_empty() && resource.identity.name != new).then_some((resource.root, new))
    };
    fields.iter().filter_map(rename).collect()
}

/// Returns the `name` of a mapping that is given as text.
fn name_in(text: &str) -> Option<SmolStr> {
    let mut tree = Tree::default();
    let source = tree.parse(text.to_owned()).ok()?;
    let root = tree.documents(source).next()?;
    tree.get_text(root, "name").map(SmolStr::new)
}
