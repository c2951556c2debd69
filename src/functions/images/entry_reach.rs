//! Tells of an entry of a kustomization's `images` that changes nothing, and says where the image stands.

use std::path::{Path, PathBuf};

use super::not_found::Inventory;
use super::reference::{Reference, canonical_name};
use super::search::{ImageFinder, Occurrence, Syntax};
use crate::diagnostic::{Code, Diagnostic, Result, bare_listing};
use crate::edit::{Editor, Field};
use crate::krm::{FileRef, ResourceId, Role};
use crate::schema::SchemaSources;

/// Finds out what a kustomization builds, which this layer cannot do itself.
pub trait EntryProbe {
    /// Returns what an entry with this `name` would reach, at the end of the `images` of the kustomization `id`.
    fn reach(&self, editor: &Editor, id: ResourceId, name: &str) -> Result<Reach>;

    /// Whether the kustomization `id` was given as a path, and its entry with this `name` is known to reach nothing.
    fn is_unused(&self, editor: &Editor, id: ResourceId, name: &str) -> Result<bool>;
}

pub enum Reach {
    Containers,
    /// The containers had that image, but this command has given them another name.
    Superseded,
    /// The build has no container with that image. It reads these files, each given by its name and its canonical path.
    Nothing(Vec<(String, PathBuf)>),
    /// The kustomization cannot be built, for this reason.
    Unknown(String),
}

/// Warns if all that an update has found are entries of `images` that reach nothing, so that it deploys nothing.
pub(super) fn warn_if_unused(editor: &mut Editor, probe: &dyn EntryProbe, found: &[&Occurrence]) -> Result<()> {
    for occurrence in found {
        let entry = editor.node(&occurrence.parent).filter(|_| occurrence.is_top_level_entry());
        let Some(name) = entry.and_then(|entry| editor.tree().get_text(entry, "name")) else { return Ok(()) };
        if !probe.is_unused(editor, occurrence.parent.resource, &name)? {
            return Ok(());
        }
    }
    for occurrence in found {
        let warning = Diagnostic::new(Code::UnusedImage, "this entry reaches no container, so it deploys nothing")
            .hint("to change the image wherever the build has it, use --in; or remove the entry");
        editor.warn_at(warning, &occurrence.parent);
    }
    Ok(())
}

pub(super) fn note_unchecked(editor: &mut Editor, id: ResourceId, reason: &str) {
    let message = format!("the new entry may reach no container, since this cannot be built here: {reason}");
    editor.note_at(Diagnostic::new(Code::TargetSkipped, message), &Field::root(id));
}

/// Returns the error for an entry that would reach nothing in a build of `files`.
pub(super) fn useless_entry(
    editor: &Editor,
    id: ResourceId,
    wanted: &Reference,
    files: &[(String, PathBuf)],
) -> Diagnostic {
    let file = editor.resources().resource(id).file.as_ref().map(|file| file.path.clone()).unwrap_or_default();
    let folder = Path::new(&*file).parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut built = editor.sibling();
    let ids = load(&mut built, files);
    let explained = built.step(false, &SchemaSources::default(), |built| Ok(explain(built, &ids, wanted, folder)));
    let error = explained.unwrap_or_else(|error| error);
    editor.locate(
        error.prefixed(&format!("an entry for {:?} would reach no container: ", wanted.to_string())),
        &Field::root(id),
    )
}

/// Adds the documents of the files that are YAML.
fn load(editor: &mut Editor, files: &[(String, PathBuf)]) -> Vec<ResourceId> {
    let mut ids = Vec::new();
    for (name, real) in files {
        let Ok(source) = editor.workspace().open(name, real) else { continue };
        for (index, root) in editor.tree().documents(source).enumerate().collect::<Vec<_>>() {
            let file = FileRef { path: name.into(), index, ..FileRef::default() };
            ids.push(editor.workspace().add_item(root, Role::Ordinary, Some(file)));
        }
    }
    ids
}

fn explain(built: &mut Editor, ids: &[ResourceId], wanted: &Reference, folder: &Path) -> Diagnostic {
    let is_wanted = |name: &str| canonical_name(name) == canonical_name(&wanted.name);
    let mut finder = ImageFinder::new(&is_wanted);
    for &id in ids {
        // An error here only makes the explanation shorter.
        let _ = finder.search(built, id);
    }
    let place = |field: &Field| {
        let (source, position) = built.tree().position(built.node(field)?)?;
        Some(format!("{}:{}", built.resources().sources.name(source)?, position.line))
    };
    let is_respelt = |it: &&Occurrence| {
        (it.is_container() || it.syntax() == Syntax::KustomizeEntry)
            && (it.image.name != wanted.name || !wanted.selects_version_of(&it.image))
    };
    // An entry decides what the containers are called, so it explains more than they do.
    let respelt = finder.found.iter().filter(is_respelt).max_by_key(|it| it.syntax() == Syntax::KustomizeEntry);
    if let Some((occurrence, place)) = respelt.and_then(|it| Some((it, place(&it.main_field())?))) {
        let image = built.sensitivity(&occurrence.main_field()).quote(&occurrence.image.to_string());
        return Diagnostic::new(Code::ImageNotSet, format!("{place} makes it {image}"))
            .hint("kustomize matches an entry against the image as it is by then, so give that name");
    }
    let fields = finder.found.iter().map(Occurrence::main_field).chain(finder.mentions.iter().cloned());
    let mut places: Vec<String> = fields.filter_map(|field| place(&field)).collect();
    places.dedup();
    if places.is_empty() {
        return Diagnostic::new(Code::ImageNotFound, "the build has no such image")
            .hint(Inventory::new(built, ids, true).hint(&wanted.name));
    }
    let message = format!("the image stands at {}, which `images` does not change", bare_listing(places.into_iter()));
    Diagnostic::new(Code::ImageNotSet, message).hint(format!(
        "to change it in this overlay alone, use --in {}; to change it for all, give that file as the path",
        folder.display()
    ))
}
