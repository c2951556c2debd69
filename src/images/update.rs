//! What is asked for: images by their whole names, each with its change.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::reference::{Change, Reference};
use crate::edit::Cause;
use crate::krm::image::Image;
use crate::krm::{Diagnostic, Result};
use crate::yaml::Words;

const FORMS: &str = "write NAME:TAG, NAME@sha256:DIGEST or OLD=NEW[:TAG], with commas between images";

pub(super) struct Update {
    /// With a tag or a digest, only that version is meant.
    pub wanted: Reference,
    pub change: Change,
    pub cause: Rc<Cause>,
    /// It is worth an entry in a kustomization that has none.
    pub may_add: bool,
    /// Why it cannot be used, should it be needed.
    pub doubt: Option<Diagnostic>,
    /// The image that the version is from, where an entry puts it in the wanted one's place.
    pub stand_in: Option<SmolStr>,
}

impl Update {
    pub fn new(wanted: Reference, change: Change) -> Self {
        let cause = Rc::new(cause(&wanted.to_string(), &change));
        Self { wanted, change, cause, may_add: true, doubt: None, stand_in: None }
    }

    /// Reads `[NAME=]IMAGE`. As in `kustomize edit set image`, `*` keeps a name or a tag.
    fn parse(text: &str) -> Result<Self> {
        let (old, new) = text.split_once('=').map_or((None, text), |(old, new)| (Some(old), new));
        let mut image = Image::split(new);
        let wanted = Reference::of(old.unwrap_or(image.name));
        if wanted.name.is_empty() {
            return Err(Diagnostic::new(format!("{text:?} names no image")).hint(FORMS));
        }
        image.tag = image.tag.filter(|&tag| tag != "*");
        let keeps_name = old.is_none() || ["", "*"].contains(&image.name);
        // A name that is only looked for may be anything, such as a placeholder.
        let checked = if old.is_some() && keeps_name { Image { name: "image", ..image } } else { image };
        if let Some(fault) = checked.fault() {
            return Err(Diagnostic::new(format!("{new:?} is not an image: {fault}")).hint(FORMS));
        }
        let new = Reference::of(&Image { name: if keeps_name { "" } else { image.name }, ..image }.to_string());
        let change = Change { new, ..Change::default() };
        if change.is_empty() {
            return Err(Diagnostic::new(format!("{text:?} gives no new name, tag or digest")).hint(FORMS));
        }
        Ok(Self::new(wanted, change))
    }

    fn fits_version(&self, image: &Reference) -> bool {
        let fits = |wanted: &SmolStr, given| wanted.is_empty() || wanted == given;
        fits(&self.wanted.tag, &image.tag) && fits(&self.wanted.digest, &image.digest)
    }
}

pub(super) fn cause(wanted: &str, change: &Change) -> Cause {
    let Reference { name, tag, digest } = &change.new;
    let suffix = if change.new.has_version() { "" } else { &change.tag_suffix };
    let parts = [("name", name.as_str()), ("tag", tag), ("digest", digest), ("tag suffix", suffix)];
    let parts: Vec<_> =
        parts.iter().filter(|(_, text)| !text.is_empty()).map(|(part, text)| format!("{part} {text}")).collect();
    Cause::new(format!("image {wanted}"), "set image").quoting(format!("set image {wanted} to {}", parts.join(", ")))
}

fn short_name(name: &str) -> &str {
    let path = ["docker.io/", "index.docker.io/"].iter().find_map(|hub| name.strip_prefix(hub)).unwrap_or(name);
    path.strip_prefix("library/").unwrap_or(path)
}

/// They apply in order, each to the result of those before it.
#[derive(Default)]
pub struct Updates {
    pub(super) all: Vec<Update>,
    by_name: FxHashMap<SmolStr, SmallVec<[usize; 1]>>,
    /// The names by their spellings without Docker Hub's defaults.
    by_short_name: FxHashMap<SmolStr, SmolStr>,
    /// They are the versions of this folder. Few need be found, and an image takes just one.
    pub(super) source: Option<String>,
}

/// The updates that an image meets, and what they make of it.
pub(super) struct Outcome {
    pub applied: SmallVec<[usize; 2]>,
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
                return Err(Diagnostic::new(message).hint("give its new name and tag together, as OLD=NEW:TAG"));
            }
            updates.push(update);
        }
        Ok(updates)
    }

    pub(super) fn push(&mut self, update: Update) {
        self.by_name.entry(update.wanted.name.clone()).or_default().push(self.all.len());
        self.by_short_name.insert(short_name(&update.wanted.name).into(), update.wanted.name.clone());
        self.all.push(update);
    }

    /// The wanted name that means the same image to a container runtime.
    pub(super) fn spelling_of(&self, name: &str) -> Option<&SmolStr> {
        self.by_short_name.get(short_name(name))
    }

    fn named(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.by_name.get(name).into_iter().flatten().copied()
    }

    /// The last part of each name, which every form spells in one piece.
    pub(super) fn words(&self) -> Words<'_> {
        Words::new(self.by_name.keys().filter_map(|name| name.rsplit('/').next()))
    }

    pub(super) fn knows(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// `also` is a second name that the image goes by: that of a kustomization's entry.
    pub(super) fn apply(&self, image: &Reference, also: Option<&str>) -> Outcome {
        let mut outcome = Outcome { applied: SmallVec::new(), image: image.clone() };
        loop {
            let first = |name: &str| {
                let is_later = |index: &usize| outcome.applied.last().is_none_or(|last| index > last);
                self.named(name).filter(is_later).find(|&index| self.all[index].fits_version(&outcome.image))
            };
            let (own, other) = (first(&outcome.image.name), also.and_then(first));
            let next = if self.source.is_some() { own.or(other) } else { own.into_iter().chain(other).min() };
            let Some(index) = next else { return outcome };
            self.all[index].change.apply(&mut outcome.image);
            outcome.applied.push(index);
            if self.source.is_some() {
                return outcome;
            }
        }
    }
}
