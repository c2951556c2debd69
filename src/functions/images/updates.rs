//! The changes that a run is asked to make, each for an image of one name.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::{SmolStr, format_smolstr};

use super::reference::{
    ImageChange, Reference, canonical_name, ends_with_path, last_segment, path_after_placeholder, split_registry,
};
use super::search::OCI_SCHEME;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Cause;
use crate::krm::Image;
use crate::yaml::WordFilter;

/// The hint for a malformed argument.
const ARGUMENT_HINT: &str = "write NAME:TAG, NAME@sha256:DIGEST or OLD=NEW[:TAG], with commas between images";

/// A change to the images of one name.
#[derive(Clone)]
pub(super) struct Update {
    /// The image to look for. If it has a tag or a digest, only that version matches.
    pub wanted: Reference,
    pub change: ImageChange,
    pub cause: Rc<Cause>,
    /// Whether a kustomization whose file is named gets an entry for the image, if it has none.
    pub may_add: bool,
    /// Under `--from`, the error to give if the update is ever applied: the source has several versions of the image.
    pub conflict: Option<Diagnostic>,
    /// Under `--from`, whether the version comes from an entry that renames the image.
    pub is_renamed: bool,
    /// Under `--from`, the name that such an entry gives the wanted image.
    pub replacement: Option<SmolStr>,
}

impl Update {
    pub fn new(wanted: Reference, change: ImageChange) -> Self {
        let cause = Rc::new(cause(&wanted.to_string(), &change));
        let change = ImageChange { unpins: !wanted.digest.is_empty(), ..change };
        Self { wanted, change, cause, may_add: true, conflict: None, is_renamed: false, replacement: None }
    }

    /// Reads `[NAME=]IMAGE`. As in `kustomize edit set image`, `*` keeps a name or a tag.
    fn parse(text: &str) -> Result<Self> {
        // The old image may hold a `=`, as in `web:${TAG:=1}`.
        let (old, new) = text.rsplit_once('=').map_or((None, text), |(old, new)| (Some(old), new));
        let old = old.map(|old| old.trim_start_matches(OCI_SCHEME));
        let new = new.trim_start_matches(OCI_SCHEME);
        let mut image = Image::split(new);
        let wanted = Reference::parse(old.unwrap_or(image.name));
        if wanted.name.is_empty() {
            return Err(Diagnostic::new(Code::InvalidArgument, format!("{text:?} names no image")).hint(ARGUMENT_HINT));
        }
        image.tag = image.tag.filter(|&tag| tag != "*");
        let keeps_name = old.is_none() || ["", "*"].contains(&image.name);
        // A name that is only looked for may be anything, such as a placeholder.
        let checked = if old.is_some() && keeps_name { Image { name: "image", ..image } } else { image };
        if let Some(reason) = checked.validation_error() {
            return Err(Diagnostic::new(Code::InvalidArgument, format!("{new:?} is not an image: {reason}"))
                .hint(ARGUMENT_HINT));
        }
        let new = Reference::parse(&Image { name: if keeps_name { "" } else { image.name }, ..image }.to_string());
        let change = ImageChange { new, ..ImageChange::default() };
        if change.is_empty() {
            return Err(Diagnostic::new(Code::InvalidArgument, format!("{text:?} gives no new name, tag or digest"))
                .hint(ARGUMENT_HINT));
        }
        Ok(Self::new(wanted, change))
    }

    /// Applies the change. An image that spells out Docker Hub's host keeps it, unless the new name has a registry.
    fn apply(&self, image: &mut Reference) {
        let old_name = image.name.clone();
        self.change.apply(image);
        let new_name = &self.change.new.name;
        if new_name.is_empty()
            || old_name == self.wanted.name
            || canonical_name(&old_name) != canonical_name(&self.wanted.name)
        {
            return;
        }
        if *new_name == self.wanted.name {
            image.name = old_name;
        } else if let (Some((host, _)), None) = (split_registry(&old_name), split_registry(new_name)) {
            let library = if new_name.contains('/') { "" } else { "library/" };
            image.name = format_smolstr!("{host}/{library}{new_name}");
        }
    }
}

/// Returns the description of a change that results and `--explain` show.
pub(super) fn cause(wanted: &str, change: &ImageChange) -> Cause {
    let Reference { name, tag, digest } = &change.new;
    let suffix = if change.new.has_version() { "" } else { &change.tag_suffix };
    let parts = [("name", name.as_str()), ("tag", tag), ("digest", digest), ("tag suffix", suffix)];
    let parts: Vec<_> =
        parts.iter().filter(|(_, text)| !text.is_empty()).map(|(part, text)| format!("{part} {text}")).collect();
    Cause::new(format!("image {wanted}"), "set image")
        .with_detailed_message(format!("set image {wanted} to {}", parts.join(", ")))
}

/// Positions in [`Updates::all`], in ascending order.
pub(super) type UpdateIndexes = SmallVec<[usize; 2]>;

/// The updates of a run. They apply in order, each to the result of those before it.
#[derive(Clone, Default)]
pub struct Updates {
    pub(super) all: Vec<Update>,
    by_name: FxHashMap<SmolStr, UpdateIndexes>,
    by_canonical_name: FxHashMap<SmolStr, UpdateIndexes>,
    by_last_segment: FxHashMap<SmolStr, UpdateIndexes>,
    /// The folder after `--from`. If it is set, an update may go unused, and each image takes just one update.
    pub(super) source: Option<String>,
}

/// The updates that matched an image, and the image after all of them.
pub(super) struct UpdateResult {
    pub applied: UpdateIndexes,
    pub image: Reference,
}

impl Updates {
    /// Reads `[NAME=]IMAGE[,...]`.
    pub fn parse(argument: &str) -> Result<Self> {
        let mut updates = Self::default();
        for text in argument.split(',').map(str::trim) {
            let update = Update::parse(text)?;
            if updates.named(&update.wanted.name).any(|index| updates.all[index].wanted == update.wanted) {
                let message = format!("the image {:?} is given twice", update.wanted.to_string());
                return Err(Diagnostic::new(Code::InvalidArgument, message)
                    .hint("give its new name and tag together, as OLD=NEW:TAG"));
            }
            updates.push(update);
        }
        Ok(updates)
    }

    pub(super) fn push(&mut self, update: Update) {
        self.by_name.entry(update.wanted.name.clone()).or_default().push(self.all.len());
        self.by_canonical_name.entry(canonical_name(&update.wanted.name).into()).or_default().push(self.all.len());
        self.by_last_segment.entry(last_segment(&update.wanted.name).into()).or_default().push(self.all.len());
        self.all.push(update);
    }

    /// Returns the updates for this exact name, or else those for Docker Hub's other spellings of it.
    fn named(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.by_name
            .get(name)
            .or_else(|| self.by_canonical_name.get(canonical_name(name)))
            .into_iter()
            .flatten()
            .copied()
    }

    /// Returns the last segment of each wanted name. Every form has that segment in one string, so a search can skip
    /// text that has none of them.
    pub(super) fn words(&self) -> WordFilter<'_> {
        WordFilter::new(self.by_name.keys().map(|name| last_segment(name)))
    }

    /// Returns whether any update is for this name, in any of its spellings.
    pub(super) fn has_name(&self, name: &str) -> bool {
        self.by_canonical_name.contains_key(canonical_name(name))
    }

    /// Returns the wanted name that a name such as `${REGISTRY}/shop/web` may turn out to be.
    pub(super) fn name_behind_placeholder(&self, name: &str) -> Option<&SmolStr> {
        let path = canonical_name(path_after_placeholder(name)?);
        let mut names = self.by_last_segment.get(last_segment(path))?.iter().map(|&index| &self.all[index].wanted.name);
        names.find(|name| *name == path || ends_with_path(name, path))
    }

    /// Applies the matching updates in order. `entry_name` is the name that a kustomization's entry looks for, which an
    /// update may match too.
    pub(super) fn apply(&self, image: &Reference, entry_name: Option<&str>) -> UpdateResult {
        let mut result = UpdateResult { applied: SmallVec::new(), image: image.clone() };
        loop {
            let first = |name: &str| {
                let is_later = |index: &usize| result.applied.last().is_none_or(|last| index > last);
                self.named(name)
                    .filter(is_later)
                    .find(|&index| self.all[index].wanted.selects_version_of(&result.image))
            };
            let own = first(&result.image.name);
            let other = entry_name.and_then(first);
            let next = if self.source.is_some() { own.or(other) } else { own.into_iter().chain(other).min() };
            let Some(index) = next else { return result };
            self.all[index].apply(&mut result.image);
            result.applied.push(index);
            if self.source.is_some() {
                return result;
            }
        }
    }
}
