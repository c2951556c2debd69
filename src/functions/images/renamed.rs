//! Lets an update find an image in a build by the name that an `images` entry has replaced.
//!
//! Each rename is a pair of the earlier name and the built one.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::Updates;
use super::reference::{Reference, canonical_name};
use super::search::ImageFinder;
use super::updates::Update;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;

impl Update {
    /// Returns the same update for the image of another name.
    fn named(&self, name: &SmolStr) -> Self {
        Self { wanted: Reference { name: name.clone(), ..self.wanted.clone() }, ..self.clone() }
    }
}

impl Updates {
    fn emptied(&self) -> Self {
        let mut updates = Self::default();
        updates.source.clone_from(&self.source);
        updates
    }

    /// Offers each version that was read from a build under the image's earlier names too, since another overlay may
    /// give it another registry.
    pub fn with_earlier_names(self, renames: &[(SmolStr, SmolStr)]) -> Self {
        let mut all: Vec<Update> = self.all.clone();
        for (earlier, built) in renames {
            let Some(position) = self.all.iter().position(|update| update.wanted.name == *built) else { continue };
            (all[position].is_renamed, all[position].may_add) = (true, false);
            let alias = Update { replacement: Some(built.clone()), ..all[position].named(earlier) };
            match all.iter_mut().find(|known| known.wanted.name == *earlier) {
                None => all.push(alias),
                Some(known) if known.change.new == alias.change.new => {}
                Some(known) => {
                    let source = self.source.as_deref().unwrap_or_default();
                    let message = format!("{source} has several versions of {earlier:?}, one of them as {built:?}");
                    known.conflict =
                        Some(Diagnostic::new(Code::VersionsUnusable, message).hint("give the image itself"));
                }
            }
        }
        let mut updates = self.emptied();
        for update in all {
            updates.push(update);
        }
        updates
    }

    /// Returns the updates for the built resources in `editor`. One for an earlier name goes to the built name.
    pub fn for_build(&self, editor: &mut Editor, renames: &[(SmolStr, SmolStr)]) -> Result<Self> {
        let mut finder = ImageFinder::new(&|_| true);
        for id in editor.resources().ids().filter(|_| !renames.is_empty()).collect::<Vec<_>>() {
            finder.search(editor, id)?;
        }
        let present: FxHashSet<&str> = finder.found.iter().map(|found| canonical_name(&found.image.name)).collect();
        let mut updates = self.emptied();
        for update in &self.all {
            let name = canonical_name(&update.wanted.name);
            let built = renames.iter().filter(|(earlier, _)| canonical_name(earlier) == name).map(|(_, built)| built);
            let built: Vec<_> = built.filter(|it| present.contains(canonical_name(it))).collect();
            if built.is_empty() || present.contains(name) {
                updates.push(update.clone());
            }
            for built in built {
                if self.has_name(built) || updates.has_name(built) {
                    continue;
                }
                // The version is one of the image that was asked for, which `ensure_same_image` goes by.
                let source = Some(update.wanted.name.clone()).filter(|name| name.contains('/'));
                updates.push(Update { replacement: update.replacement.clone().or(source), ..update.named(built) });
            }
        }
        Ok(updates)
    }
}
