//! Reports the images that were asked for and not set.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::Updates;
use super::plan::{ImagePlan, SkipReason};
use super::reference::{ImageChange, Reference, canonical_name, ends_with_path};
use super::search::{ImageFinder, Mention, Syntax};
use super::updates::Update;
use crate::diagnostic::{Code, Diagnostic, Result, did_you_mean, is_typo, listing};
use crate::edit::{Editor, Field};
use crate::krm::ResourceId;

/// The number of misses that get a hint, since each hint takes a pass over all names.
const MAX_HINTS: usize = 20;

/// All images in the documents, for hints about a miss. Those in Secrets are left out.
#[derive(Default)]
pub(super) struct Inventory {
    /// The images of each name, by the name as it is written.
    by_name: BTreeMap<String, BTreeSet<String>>,
    /// The images by their canonical names. `None` stands for an ImageRepository, which never has a version.
    by_canonical_name: FxHashMap<String, Vec<Option<Reference>>>,
}

impl Inventory {
    pub fn new(editor: &mut Editor, ids: &[ResourceId], is_command: bool) -> Self {
        let mut finder = ImageFinder::new(&|_| true);
        let mut inventory = Self::default();
        finder.skips_configs = !is_command;
        for &id in ids {
            // An error here is about an image that was not asked for, so it stops nothing.
            let _ = finder.search(editor, id);
        }
        for occurrence in
            finder.found.iter().filter(|occurrence| !editor.sensitivity(&occurrence.main_field()).is_secret())
        {
            for name in occurrence.names() {
                inventory.add(name, &occurrence.image, occurrence.syntax() == Syntax::ImageRepository);
            }
        }
        inventory
    }

    /// Records `image` under `name`, which is its own name or the one that its entry looks for.
    pub fn add(&mut self, name: &str, image: &Reference, is_versionless: bool) {
        self.by_name.entry(name.into()).or_default().insert(image.to_string());
        let images = self.by_canonical_name.entry(canonical_name(&image.name).into()).or_default();
        images.push((!is_versionless).then(|| image.clone()));
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// Returns whether some image has the name and the version of `new` already, as it does after an earlier run.
    pub fn has_result(&self, new: &Reference) -> bool {
        let mut images = self.by_canonical_name.get(canonical_name(&new.name)).into_iter().flatten();
        images.any(|image| image.as_ref().is_none_or(|image| new.selects_version_of(image)))
    }

    /// Returns the hint for an image of this name that was not found.
    pub fn hint(&self, name: &str) -> String {
        if let Some(images) = self.by_name.get(name) {
            return format!("by that name there is {}", listing(images));
        }
        self.registry_hint(name).unwrap_or_else(|| did_you_mean(name, &Vec::from_iter(self.by_name.keys()), "images"))
    }

    /// Returns a hint if a known name differs from `name` only by a registry or a leading path.
    fn registry_hint(&self, name: &str) -> Option<String> {
        let alike: Vec<_> =
            self.by_name.keys().filter(|known| ends_with_path(known, name) || ends_with_path(name, known)).collect();
        (!alike.is_empty())
            .then(|| format!("a name counts as a whole, with its registry; did you mean {}?", listing(alike)))
    }
}

pub(super) fn not_found(wanted: &str) -> Diagnostic {
    Diagnostic::new(Code::ImageNotFound, format!("the image {wanted:?} is in no image field"))
}

pub(super) fn already_renamed(wanted: &str, new: &Reference) -> Diagnostic {
    Diagnostic::new(
        Code::ImageNotFound,
        format!("the image {wanted:?} is in no image field, but {:?} is there already", new.to_string()),
    )
}

/// Reports a `tagSuffix` for an image with no tag. That is an error if the change also has a new name, since it would
/// be half applied, and a warning otherwise.
pub(super) fn missing_tag(editor: &mut Editor, change: &ImageChange, field: &Field) -> Result<()> {
    let miss = Diagnostic::new(Code::ImageNotSet, "this image has no tag for `tagSuffix` to follow")
        .hint("give it a tag, or use `newTag`");
    if !change.new.name.is_empty() {
        return Err(editor.locate(miss, field));
    }
    editor.warn_at(miss, field);
    Ok(())
}

/// Refuses to add an entry for an image that no document has, if a document has one of nearly that name.
pub(super) fn ensure_no_typo(
    editor: &mut Editor,
    updates: &Updates,
    update: &Update,
    ids: &[ResourceId],
) -> Result<()> {
    let name = &update.wanted.name;
    let new_name = &update.change.new.name;
    if name == new_name {
        return Ok(());
    }
    let inventory = Inventory::new(editor, ids, true);
    let is_near = |known: &str| {
        is_typo(canonical_name(name), canonical_name(known)) || (new_name.is_empty() && ends_with_path(known, name))
    };
    // A user who gives both names means both.
    let Some(near) = inventory.by_name.keys().find(|known| !updates.has_name(known) && is_near(known)) else {
        return Ok(());
    };
    let otherwise = if new_name.is_empty() {
        format!("write its name twice, as in {name}={name}{}", update.change.new)
    } else {
        "add its entry by hand".into()
    };
    Err(Diagnostic::new(
        Code::ImageNotFound,
        format!("the image {name:?} is in no image field, so an entry for it may match nothing"),
    )
    .hint(format!("did you mean {near:?}? If {name:?} is right, {otherwise}")))
}

/// The results of a search, from which the updates that set nothing are explained.
pub(super) struct MissReporter<'s> {
    pub updates: &'s Updates,
    pub ids: &'s [ResourceId],
    pub plans: &'s [ImagePlan<'s>],
    pub mentions: &'s [Mention],
    pub is_command: bool,
}

impl MissReporter<'_> {
    /// Reports each update that set no image. Returns, for each update, whether that was a warning or an error.
    pub fn report_unused(&self, editor: &mut Editor, is_used: &[bool]) -> Result<Vec<bool>> {
        let mut is_missed = vec![false; is_used.len()];
        let mut unused: Vec<usize> = (0..is_used.len()).filter(|&index| !is_used[index]).collect();
        if unused.is_empty() {
            return Ok(is_missed);
        }
        let inventory = Inventory::new(editor, self.ids, self.is_command);
        // The plans are reversed so that the map keeps the first place of each update.
        let skipped = self.plans.iter().rev().flat_map(|plan| plan.applied.iter().map(move |&index| (index, plan)));
        let skipped: FxHashMap<usize, &ImagePlan> = skipped.collect();
        if let Some(source) = &self.updates.source {
            if !is_used.contains(&true)
                && let Some((index, plan)) = unused.iter().find_map(|index| Some((*index, skipped.get(index)?)))
            {
                return Err(self.not_set(editor, &self.updates.all[index], plan));
            }
            unused.retain(|index| !skipped.contains_key(index));
            let unused: Vec<_> = unused.into_iter().map(|index| &self.updates.all[index]).collect();
            report_unpromoted(editor, source, &unused, &inventory, is_used.contains(&true))?;
            return Ok(is_missed);
        }
        let mut mentioned = FxHashMap::<usize, &Mention>::default();
        for (mention, &index) in self.mentions.iter().flat_map(|it| it.applied.iter().map(move |index| (it, index))) {
            let best = mentioned.entry(index).or_insert(mention);
            if best.note.is_none() && mention.note.is_some() {
                *best = mention;
            }
        }
        for (position, index) in unused.into_iter().enumerate() {
            let update = &self.updates.all[index];
            let wanted = update.wanted.to_string();
            let name = &update.wanted.name;
            let has_hint = position < MAX_HINTS;
            editor.set_cause(&update.cause);
            let is_done = inventory.has_result(&update.change.new);
            // An image behind a placeholder may be another one, so it does not undo a finished rename.
            let plan = skipped.get(&index).filter(|plan| !is_done || plan.skip != Some(SkipReason::PlaceholderName));
            let miss = if let Some(plan) = plan {
                self.not_set(editor, update, plan)
            } else if is_done {
                // A config is applied again and again, and has nothing to say after its first run.
                let done = already_renamed(&wanted, &update.change.new);
                if self.is_command {
                    editor.note(done)
                } else {
                    editor.info(done)
                }
                continue;
            } else if let Some(mention) = mentioned.get(&index) {
                let hint = has_hint.then(|| inventory.registry_hint(name)).flatten().filter(|_| mention.note.is_none());
                let miss = Diagnostic::new(
                    Code::ImageNotFound,
                    format!("the image {wanted:?} is in no image field, only in this string"),
                )
                .hint(hint.unwrap_or_else(|| "change the string with `inlay set`, or mark it with a setter".into()));
                editor.locate(miss, &mention.field)
            } else if has_hint {
                not_found(&wanted).hint(inventory.hint(name))
            } else {
                not_found(&wanted)
            };
            is_missed[index] = true;
            // A new name with the old version is half of the change, which no config may leave either.
            let is_half_applied = skipped.get(&index).is_some_and(|plan| plan.new != plan.occurrence.image);
            if self.is_command || is_half_applied { editor.fail(miss) } else { editor.warn(miss) }
        }
        Ok(is_missed)
    }

    /// Returns the diagnostic for an image that was found, but keeps its version in every place.
    fn not_set(&self, editor: &Editor, update: &Update, plan: &ImagePlan) -> Diagnostic {
        let wanted = update.wanted.to_string();
        let field = plan.occurrence.main_field();
        let lead = format!("the image {wanted:?} cannot be set");
        let miss = plan.skip.map(|skip| skip.explain(editor, &lead, &field, &plan.occurrence.image, self.is_command));
        editor.locate(miss.unwrap_or_else(|| Diagnostic::new(Code::ImageNotSet, lead)), &field)
    }
}

/// Reports the images of the `--from` folder that the targets lack. That is an error unless `has_any` was promoted.
fn report_unpromoted(
    editor: &mut Editor,
    source: &str,
    unused: &[&Update],
    inventory: &Inventory,
    has_any: bool,
) -> Result<()> {
    let (renamed, plain): (Vec<&Update>, Vec<_>) = unused.iter().partition(|update| update.is_renamed);
    // An entry that renames gives an update under each of its names, and either may be used here.
    let unused: BTreeSet<_> = unused.iter().map(|update| &update.wanted.name).collect();
    let pairs = renamed.iter().filter_map(|update| Some((&update.wanted.name, update.replacement.as_ref()?)));
    let pairs: Vec<_> =
        pairs.filter(|(_, new)| unused.contains(new)).map(|(old, new)| format!("{old}={new}")).collect();
    let for_renamed =
        "an image that an entry renames gets no entry here; give it by hand, with the name that it is to have";
    let for_plain = "to give a kustomization entries for them, name its file";
    if !has_any {
        let here = match listing(inventory.by_name.keys()) {
            _ if inventory.by_name.is_empty() => String::new(),
            names => format!("; the images here are {names}"),
        };
        let error = Diagnostic::new(Code::ImageNotFound, format!("none of the images of {source} is here{here}"));
        return Err(error.hint(if plain.is_empty() { for_renamed } else { for_plain }));
    }
    let names = plain.iter().map(|update| update.wanted.name.to_string()).collect();
    for (names, hint) in [(names, for_plain), (pairs, for_renamed)].into_iter().filter(|(names, _)| !names.is_empty()) {
        editor.note(
            Diagnostic::new(
                Code::ImageNotFound,
                format!("{source} also has {}, which nothing here names", listing(names)),
            )
            .hint(hint),
        );
    }
    Ok(())
}
