//! The versions that a folder runs, as updates for another.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::find::{Finder, Spot};
use super::reference::{Change, Reference};
use super::update::{Update, Updates};
use crate::edit::Editor;
use crate::krm::{Diagnostic, Result, listing};

impl Updates {
    /// Tags and digests only, since each stage may have a registry of its own. `editor` holds
    /// the documents of `source`. Those in Secrets are left out, so that none is copied or shown.
    pub fn versions_in(editor: &mut Editor, source: &str) -> Result<Self> {
        let mut finder = Finder::new(&|_| true);
        let ids: Vec<_> = editor.package().ids().collect();
        ids.into_iter().try_for_each(|id| finder.search(editor, id))?;
        let mut by_name = BTreeMap::<&SmolStr, Vec<&Spot>>::new();
        let has_version = |spot: &&Spot| spot.image.has_version() && spot.image.version_fault().is_none();
        for spot in finder.spots.iter().filter(has_version).filter(|spot| !editor.veil(&spot.main_field()).hides()) {
            let other = spot.entry_name.as_ref().filter(|name| **name != spot.image.name);
            other.into_iter().chain([&spot.image.name]).for_each(|name| by_name.entry(name).or_default().push(spot));
        }
        let mut updates = Self::default();
        updates.source = Some(source.into());
        for (name, mut spots) in by_name {
            // What a kustomization's entry says is what runs.
            if spots.iter().any(|spot| spot.entry_name.is_some()) {
                spots.retain(|spot| spot.entry_name.is_some());
            }
            let Some(first) = spots.first() else { continue };
            let new = Reference { name: SmolStr::default(), ..first.image.clone() };
            let mut update = Update::new(
                Reference { name: name.clone(), ..Reference::default() },
                Change { new, ..Change::default() },
            );
            // The version of an image that an entry renames says nothing of where it is to come from.
            update.may_add = first.entry_name.as_ref().is_none_or(|name| *name == first.image.name);
            update.stand_in = (*name != first.image.name).then(|| first.image.name.clone());
            update.doubt = spots
                .iter()
                .any(|spot| !spot.image.has_version_of(&first.image))
                .then(|| disagreement(editor, source, name, &spots));
            updates.push(update);
        }
        if updates.all.is_empty() {
            return Err(Diagnostic::new(format!("{source} holds no image with a tag or a digest"))
                .hint("name the folder that has its kustomization's `images`, or its workloads"));
        }
        Ok(updates)
    }
}

fn disagreement(editor: &Editor, source: &str, name: &str, spots: &[&Spot]) -> Diagnostic {
    let mut files = BTreeMap::new();
    for spot in spots {
        let file = editor.package().resource(spot.holder.resource).file.as_ref();
        files.entry(spot.image.to_string()).or_insert(file.map_or(source, |file| &file.path));
    }
    let versions = listing(files.iter().map(|(image, file)| format!("{image} in {file}")));
    Diagnostic::new(format!("{source} has several versions of {name:?}: {versions}"))
        .hint("give --from a folder or a file that has just one, or give the image itself")
}
