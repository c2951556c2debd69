//! Tells of the images that were asked for and not found.

use std::collections::{BTreeMap, BTreeSet};

use super::find::{Finder, Spot};
use super::reference::Reference;
use super::update::{Update, Updates};
use crate::edit::{Editor, is_slip};
use crate::krm::{Diagnostic, ResourceId, Result, did_you_mean, listing};

/// Each hint takes a pass over all names.
const MAX_HINTS: usize = 20;

/// The images that there are, by name, but for those in Secrets.
#[derive(Default)]
pub(super) struct Known(BTreeMap<String, BTreeSet<String>>);

impl Known {
    pub fn add(&mut self, name: &str, image: &Reference) {
        self.0.entry(name.into()).or_default().insert(image.to_string());
    }

    /// Whether an earlier run has given some image just that name and version.
    pub fn has_result(&self, new: &Reference) -> bool {
        self.0.get(new.name.as_str()).is_some_and(|images| !new.has_version() || images.contains(&new.to_string()))
    }

    pub fn hint(&self, name: &str) -> String {
        if let Some(images) = self.0.get(name) {
            return format!("by that name there is {}", listing(images));
        }
        let ends_in = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with('/'));
        let names: Vec<&String> = self.0.keys().collect();
        let alike: Vec<_> = names.iter().filter(|known| ends_in(known, name) || ends_in(name, known)).collect();
        match alike[..] {
            [] => did_you_mean(name, &names, "images"),
            _ => format!("a name counts as a whole, with its registry; did you mean {}?", listing(alike)),
        }
    }
}

pub(super) fn nowhere(wanted: &str) -> Diagnostic {
    Diagnostic::new(format!("the image {wanted:?} is in no image field"))
}

pub(super) fn already_renamed(wanted: &str, new: &Reference) -> Diagnostic {
    Diagnostic::new(format!("the image {wanted:?} is in no image field, but {:?} is there already", new.to_string()))
}

pub(super) fn lacks_tag() -> Diagnostic {
    Diagnostic::new("this image has no tag for `tagSuffix` to follow").hint("give it a tag, or use `newTag`")
}

pub(super) fn tell_of_unused(
    editor: &mut Editor,
    updates: &Updates,
    is_used: &[bool],
    ids: &[ResourceId],
    is_command: bool,
) -> Result<()> {
    let unused: Vec<&Update> =
        updates.all.iter().zip(is_used).filter(|(_, is_used)| !**is_used).map(|(update, _)| update).collect();
    if unused.is_empty() {
        return Ok(());
    }
    let known = known(editor, ids, is_command);
    if let Some(source) = &updates.source {
        return tell_of_unpromoted(editor, source, &unused, &known, is_used.contains(&true));
    }
    for (position, update) in unused.into_iter().enumerate() {
        let wanted = update.wanted.to_string();
        editor.resume(&update.cause);
        if known.has_result(&update.change.new) {
            editor.note(already_renamed(&wanted, &update.change.new));
            continue;
        }
        let hint = (position < MAX_HINTS).then(|| known.hint(&update.wanted.name));
        let miss = hint.into_iter().fold(nowhere(&wanted), Diagnostic::hint);
        if is_command { editor.fail(miss) } else { editor.warn(miss) }
    }
    Ok(())
}

/// Before an entry is added for an image that is nowhere else.
pub(super) fn warn_of_slip(editor: &mut Editor, name: &str, ids: &[ResourceId]) {
    let known = known(editor, ids, true);
    if let Some(near) = known.0.keys().find(|known| *known != name && is_slip(name, known)) {
        let warning = Diagnostic::new(format!("the image {name:?} is in no image field, so it only gets an entry"));
        editor.warn(warning.hint(format!("did you mean {near:?}?")));
    }
}

fn known(editor: &mut Editor, ids: &[ResourceId], is_command: bool) -> Known {
    let (mut finder, mut known) = (Finder::new(&|_| true), Known::default());
    finder.skips_configs = !is_command;
    // What cannot be read there stands in the way of no edit.
    ids.iter().for_each(|&id| drop(finder.search(editor, id)));
    for spot in finder.spots.iter().filter(|spot| !editor.veil(&spot.main_field()).hides()) {
        spot.entry_name.iter().chain([&spot.image.name]).for_each(|name| known.add(name, &spot.image));
    }
    known
}

fn tell_of_unpromoted(
    editor: &mut Editor,
    source: &str,
    unused: &[&Update],
    known: &Known,
    has_any: bool,
) -> Result<()> {
    let (plain, renamed): (Vec<&Update>, Vec<_>) = unused.iter().partition(|update| update.may_add);
    // An entry that renames gives an update under each of its names, and either may be used here.
    let unused: BTreeSet<_> = unused.iter().map(|update| &update.wanted.name).collect();
    let pairs = renamed.iter().filter_map(|update| Some((&update.wanted.name, update.stand_in.as_ref()?)));
    let pairs: Vec<_> =
        pairs.filter(|(_, new)| unused.contains(new)).map(|(old, new)| format!("{old}={new}")).collect();
    let for_renamed =
        "an image that an entry renames gets no entry here; give it by hand, with the name that it is to have";
    let for_plain = "to give a kustomization entries for them, name its file";
    if !has_any {
        let message =
            format!("none of the images of {source} is here; the images here are {}", listing(known.0.keys()));
        return Err(Diagnostic::new(message).hint(if plain.is_empty() { for_renamed } else { for_plain }));
    }
    let names = plain.iter().map(|update| update.wanted.name.to_string()).collect();
    for (names, hint) in [(names, for_plain), (pairs, for_renamed)].into_iter().filter(|(names, _)| !names.is_empty()) {
        editor.note(
            Diagnostic::new(format!("{source} also has {}, which nothing here names", listing(names))).hint(hint),
        );
    }
    Ok(())
}

/// Tells of a place that is about a wanted image, but is not set.
pub(super) fn tell_of_spared(editor: &mut Editor, updates: &Updates, spot: &Spot) {
    let is_known = spot.entry_name.iter().chain([&spot.image.name]).any(|name| updates.knows(name));
    let note = match updates.spelling_of(&spot.image.name) {
        _ if spot.image.is_pattern() => Diagnostic::new("this image's tag is a pattern, and is left as it is"),
        Some(wanted) if !is_known && updates.source.is_none() => {
            let name = editor.veil(&spot.main_field()).quote(&spot.image.name);
            Diagnostic::new(format!("this spells the image {wanted:?} as {name}, and is left as it is"))
                .hint("a name counts as a whole, so give this spelling too")
        }
        _ => return,
    };
    editor.note_at(note, &spot.main_field());
}
