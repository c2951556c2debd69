//! Finds the patches and transformers that override a field of a file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path as FilePath, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{Body, Renames, deploys_folder};
use super::{Documents, Impact, TargetBuild};
use crate::diagnostic::{Code, Diagnostic, Result, Severity, bare_listing, plural};
use crate::edit::{Editor, Field, Query};
use crate::krm::image::Image;
use crate::krm::kustomization::Kustomization;
use crate::krm::{ResourceId, Segment};
use crate::kustomize::history::{self, By, Write};
use crate::kustomize::model::Resource;
use crate::kustomize::{SourceLocation, SourceMap};
use crate::yaml::{LineIndex, NodeId, Path, Shape, Step, Tree, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

/// The lines that override one field, each as its file and its number.
type Lines = BTreeSet<(String, usize)>;

/// Whether anything among the editor's documents does more than list files.
pub fn are_possible(editor: &Editor) -> bool {
    let resources = editor.resources();
    resources.ids().map(|id| resources.resource(id)).filter(|resource| resource.file.is_some()).any(|resource| {
        let is_active = || Kustomization::in_tree(editor.tree(), resource.root).0.first_active_key().is_some();
        deploys_folder(&resource.identity) || (resource.is_kustomization() && is_active())
    })
}

impl Impact<'_> {
    /// Returns one diagnostic for all the fields that the same lines override. It must run before they are edited.
    pub(super) fn overrides(
        &self,
        editor: &mut Editor,
        query: &Query,
        fields: &[Field],
        access: Access,
    ) -> Result<Vec<Diagnostic>> {
        let documents = self.documents(editor);
        let mut by_document = FxHashMap::<ResourceId, Vec<usize>>::default();
        for (index, field) in fields.iter().enumerate() {
            by_document.entry(field.resource).or_default().push(index);
        }
        let paths: Vec<PathBuf> =
            by_document.keys().filter_map(|id| Some(documents.places.get(id)?.0.into())).collect();
        let builds = if paths.is_empty() { Vec::new() } else { self.build_readers(editor, &paths)? };
        let mut lines = vec![Lines::new(); fields.len()];
        let finder = Finder { editor, documents: &documents, query, access, folders: self.repositories.paths() };
        let is_patch = |id: &ResourceId| !editor.resources().resource(*id).role().is_resource();
        let patches: Vec<ResourceId> = by_document.keys().copied().filter(is_patch).collect();
        for TargetBuild { deployments, built, .. } in &builds {
            let sources = deployments.builder.sources();
            for resource in built.resources.iter().flatten() {
                let of_kind =
                    patches.iter().copied().filter(|&id| editor.resources().identity(id).kind == resource.id.gvk.kind);
                for id in documents.source_of(sources, resource).into_iter().chain(of_kind) {
                    for &index in by_document.get(&id).into_iter().flatten() {
                        lines[index].extend(finder.line(sources, resource, &fields[index]));
                    }
                }
            }
        }
        let failed: FxHashSet<&FilePath> =
            builds.iter().filter(|it| it.built.resources.is_err()).map(|it| &*it.target.folder).collect();
        if !failed.is_empty() {
            self.add_outlined_overrides(editor, &failed, fields, &by_document, &mut lines)?;
        }
        let mut groups = BTreeMap::<&Lines, Vec<&Field>>::new();
        for (field, lines) in fields.iter().zip(&lines).filter(|(_, lines)| !lines.is_empty()) {
            groups.entry(lines).or_default().push(field);
        }
        Ok(groups.into_iter().map(|(lines, fields)| describe(editor, lines, &fields, access)).collect())
    }

    /// Adds what the patches and transformers of the targets that cannot be built here would override.
    fn add_outlined_overrides(
        &self,
        editor: &mut Editor,
        failed: &FxHashSet<&FilePath>,
        fields: &[Field],
        by_document: &FxHashMap<ResourceId, Vec<usize>>,
        lines: &mut [Lines],
    ) -> Result<()> {
        let outline = self.outline(editor, &Renames::default())?;
        let (resources, tree) = (editor.resources(), editor.tree());
        let mut line_index = LineIndex::default();
        for instance in
            outline.roots.iter().filter(|root| failed.contains(&*root.folder)).flat_map(|root| &root.instances)
        {
            for &index in resources.id_of(instance.document).and_then(|id| by_document.get(&id)).into_iter().flatten() {
                let written = |body| written_by(tree, body, instance.document, &fields[index].path);
                let transformed = |&step: &NodeId| transformed_by(tree, step, instance.document, &fields[index].path);
                let by_transformers = instance.steps.iter().rev().filter_map(transformed);
                let mut nodes = by_transformers.chain(instance.bodies.iter().skip(1).rev().filter_map(written));
                let line = nodes
                    .find(|&node| resources.resource_containing(node).is_some())
                    .and_then(|node| line_index.of(tree, node));
                lines[index]
                    .extend(line.and_then(|(source, line)| Some((resources.sources.name(source)?.to_owned(), line))));
            }
        }
        Ok(())
    }
}

/// Returns the node of a patch that writes the field at `path` of a document.
fn written_by(tree: &Tree, body: &Body, document: NodeId, path: &[Step]) -> Option<NodeId> {
    let is_token = |(token, step): (&smol_str::SmolStr, &Step)| match step {
        Step::Index(index) => token.parse() == Ok(*index),
        step => step.as_key() == Some(token.as_str()),
    };
    if is_header(path) || !body.path.iter().zip(path).all(is_token) {
        return None;
    }
    path.iter().enumerate().skip(body.path.len()).try_fold(body.node, |node, (depth, step)| match step {
        _ if tree.shape(node) == Shape::Scalar => Some(node),
        Step::Key(key) => tree.get(node, key),
        // An item with no name is in a list that the patch replaces whole.
        _ => match tree.find(document, &path[..=depth]).and_then(|item| tree.get_text(item, "name")) {
            Some(name) => tree.items(node).find(|&item| tree.get_text(item, "name").is_some_and(|own| own == name)),
            None => tree.items(node).next().filter(|&item| tree.shape(item) == Shape::Scalar),
        },
    })
}

/// Returns the node of a kustomization's `namespace`, labels, annotations or `images` that writes the field at `path`.
fn transformed_by(tree: &Tree, kustomization: NodeId, document: NodeId, path: &[Step]) -> Option<NodeId> {
    let entries = |key| tree.get(kustomization, key).into_iter().flat_map(|list| tree.items(list));
    let keys: Vec<&str> = path.iter().map(|step| step.as_key().unwrap_or_default()).collect();
    match keys[..] {
        ["metadata", "namespace"] => tree.get(kustomization, "namespace"),
        ["metadata", "annotations", key] => tree.get(tree.get(kustomization, "commonAnnotations")?, key),
        ["metadata", "labels", key] => {
            let maps = entries("labels").filter_map(|entry| tree.get(entry, "pairs"));
            maps.chain(tree.get(kustomization, "commonLabels")).filter_map(|map| tree.get(map, key)).last()
        }
        [.., "containers" | "initContainers", _, "image"] => {
            let image = tree.text(tree.find(document, path)?)?;
            let name = Image::split(&image).name;
            entries("images").find(|&entry| tree.get_text(entry, "name").is_some_and(|own| own == name))
        }
        _ => None,
    }
}

/// Whether a merge patch has the field only to say which resource or which item it is for.
fn is_header(path: &[Step]) -> bool {
    match path {
        [Step::Key(key)] => key == "apiVersion" || key == "kind",
        [Step::Key(map), Step::Key(key)] => map == "metadata" && (key == "name" || key == "namespace"),
        _ => false,
    }
}

struct Finder<'f> {
    editor: &'f Editor,
    documents: &'f Documents<'f>,
    query: &'f Query,
    access: Access,
    /// The paths on the command line, which also hold files that are not YAML, such as a generator's.
    folders: &'f [PathBuf],
}

impl Finder<'_> {
    /// Returns the last line among the files that writes over a field in one built resource.
    fn line(&self, sources: &SourceMap, resource: &Resource, field: &Field) -> Option<(String, usize)> {
        let is_own = |location: &SourceLocation| self.holds(field.resource, location);
        let is_patch = !self.editor.resources().resource(field.resource).role().is_resource();
        let writes = self.writes(sources, resource, field);
        let own = writes.iter().position(|write| sources.locate(write.origin).is_some_and(|at| is_own(&at)));
        let newer = if is_patch { &writes[..own?] } else { &writes[..] };
        let mut locations =
            newer.iter().filter(|write| self.overrides(write, field)).filter_map(|write| sources.locate(write.origin));
        let is_among_files = |real: &FilePath| {
            let is_manifest = real.extension().is_some_and(|it| it == "yaml" || it == "yml" || it == "json");
            self.documents.by_file.contains_key(real)
                || (!is_manifest && self.folders.iter().any(|it| real.starts_with(it)))
        };
        let found = locations.find(|at| !is_own(at) && at.file.real.as_deref().is_some_and(is_among_files))?;
        Some((found.file.name.clone(), found.line))
    }

    /// Whether a location is in the text of a document.
    fn holds(&self, id: ResourceId, location: &SourceLocation) -> bool {
        let tree = self.editor.tree();
        self.documents.places.get(&id).is_some_and(|(path, _)| location.file.real.as_deref() == Some(*path))
            && tree.span(self.editor.resources().root(id)).contains(&location.offset)
    }

    fn overrides(&self, write: &Write, field: &Field) -> bool {
        let is_unchanged = || {
            write
                .value
                .as_ref()
                .zip(self.editor.node(field))
                .is_some_and(|(new, old)| self.editor.tree().has_value(old, new))
        };
        let is_item_name = matches!(&field.path[..], [.., Step::Index(_), Step::Key(key)] if key == "name");
        match write.by {
            // These steps go by the value that is there, so an edit to it takes effect.
            By::Resource | By::Reference | By::Hash | By::Var | By::Setter => false,
            By::NamePrefix | By::NameSuffix => self.access == Access::Read,
            By::Patch | By::Generator if is_header(&field.path) => !is_unchanged(),
            By::Patch if is_item_name && self.access == Access::Read => !is_unchanged(),
            _ => true,
        }
    }

    /// Returns the writes to a field of a file, wherever the build has moved it, and even if the build has removed it.
    fn writes(&self, sources: &SourceMap, resource: &Resource, field: &Field) -> Vec<Write> {
        // A field that is yet to be made was never removed.
        let ages = if self.editor.node(field).is_some() { usize::MAX } else { 1 };
        let mut revisions = resource.lineage.revisions().take(ages).enumerate();
        match revisions.find_map(|(age, revision)| Some((age, self.path_in(sources, &revision.root, field)?))) {
            Some((0, path)) => history::writes(sources, resource, &path),
            Some((age, path)) => history::writes_to_removed(sources, resource, age, &path),
            None => Vec::new(),
        }
    }

    /// Returns the path that a field has in one revision of its resource, if it is there.
    fn path_in(&self, sources: &SourceMap, root: &Value, field: &Field) -> Option<Path> {
        let tree = self.editor.tree();
        let mut path = Path::default();
        let mut value = root;
        for (depth, step) in field.path.iter().enumerate() {
            let Step::Index(index) = step else {
                let Some(key) = step.as_key() else {
                    path.0.extend_from_slice(&field.path[depth..]);
                    return history::value_at(sources, root, &path).map(|_| path);
                };
                value = value.get(key)?;
                path.push(step.clone());
                continue;
            };
            let items = value.items();
            let position = match (
                tree.find(self.editor.resources().root(field.resource), &field.path[..=depth]),
                self.query.segments().get(depth),
            ) {
                (Some(item), _) => self.position_of(sources, field.resource, tree.resolve(item), *index, items),
                (None, Some(Segment::Match { key, value })) => {
                    let text_of = |item: &'_ Value| {
                        if key.is_empty() {
                            item.text().map(String::from)
                        } else {
                            item.get_text(key).map(String::from)
                        }
                    };
                    items.iter().position(|item| text_of(item).as_deref() == Some(value.as_str()))
                }
                _ => None,
            }?;
            value = items.get(position)?;
            path.push(Step::Index(position));
        }
        Some(path)
    }

    /// Finds a file's list item among built ones: by where it was written, else by its name, else by its position.
    fn position_of(
        &self,
        sources: &SourceMap,
        id: ResourceId,
        item: NodeId,
        index: usize,
        items: &[Value],
    ) -> Option<usize> {
        let tree = self.editor.tree();
        let own_location = |built: &Value| sources.locate(built.origin).filter(|at| self.holds(id, at));
        let by_origin =
            items.iter().position(|built| own_location(built).is_some_and(|at| at.offset == tree.span(item).start));
        by_origin.or_else(|| match tree.get_text(item, "name") {
            Some(name) => items.iter().position(|built| built.get_text("name") == Some(&name)),
            None => items.get(index).filter(|built| own_location(built).is_none()).map(|_| index),
        })
    }
}

fn describe(editor: &Editor, lines: &Lines, fields: &[&Field], access: Access) -> Diagnostic {
    let is_collection = editor.node(fields[0]).is_some_and(|node| editor.tree().shape(node) != Shape::Scalar);
    let places = bare_listing(lines.iter().map(|(file, line)| format!("{file}:{line}")));
    let verb =
        format!("{}{}", if is_collection { "change" } else { "override" }, if lines.len() == 1 { "s" } else { "" });
    let others = if fields.len() > 1 {
        format!(", and {} like it", plural(fields.len() - 1, "more field"))
    } else {
        String::new()
    };
    let diagnostic = match access {
        // Notes with one hint are printed as one, so the advice is a part of the message.
        Access::Read => Diagnostic::new(
            Code::OverriddenField,
            format!("{places} {verb} this field{others}; --in gives what an overlay builds"),
        ),
        Access::Write => Diagnostic::new(Code::OverriddenField, format!("{places} {verb} this field{others}"))
            .hint("to change what an overlay builds, name it with --in"),
    };
    let severity = if access == Access::Read { Severity::Note } else { Severity::Warning };
    editor.locate(diagnostic.with_severity(severity), fields[0])
}
