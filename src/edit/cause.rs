//! Why a change is made, and whether its value may be shown.

use std::rc::Rc;

use crate::diagnostic::{Site, listing, plural};

pub(super) const HIDDEN: &str = "<hidden>";
const REJECT: &str = "`reject: [{fieldSelector: sops}]` or --exclude";

/// Knows whether a value was read at or under a Secret. Values reach messages only through this.
#[derive(Clone, Copy, Debug, Default)]
pub struct Veil {
    pub(super) hides: bool,
}

impl Veil {
    /// For a value that is made of two.
    pub fn and(self, other: Self) -> Self {
        Self { hides: self.hides || other.hides }
    }

    /// For leaving a value out of a list that others are chosen from.
    pub fn hides(self) -> bool {
        self.hides
    }

    pub fn show(self, text: &str) -> &str {
        if self.hides { HIDDEN } else { text }
    }

    pub fn quote(self, text: &str) -> String {
        if self.hides { HIDDEN.into() } else { format!("{text:?}") }
    }

    /// The texts in quotes, or else how many of `noun` there are.
    pub fn list<T: AsRef<str>>(self, texts: &[T], noun: &str) -> String {
        if self.hides { plural(texts.len(), noun) } else { listing(texts) }
    }
}

/// How changes are told among the results.
#[derive(Clone, Debug)]
pub(super) enum Wording {
    /// A result for each field. A `fuller` one is for the fields whose values may be shown.
    Each { result: Rc<str>, fuller: Option<String> },
    /// One result for each resource, which names its patches.
    Patch,
}

#[derive(Clone, Debug)]
pub struct Cause {
    /// A patch, a setter or a command, as the user would call it.
    pub(super) name: Rc<str>,
    pub(super) site: Option<Site>,
    pub(super) wording: Wording,
    /// Of the value that is being copied.
    pub(super) veil: Veil,
    /// How a resource is kept from it.
    pub(super) spared_by: &'static str,
}

impl Cause {
    /// `result` is the message for each field that changes, and quotes no value.
    pub fn new(name: impl Into<Rc<str>>, result: impl Into<Rc<str>>) -> Self {
        Self {
            name: name.into(),
            site: None,
            wording: Wording::Each { result: result.into(), fuller: None },
            veil: Veil::default(),
            spared_by: REJECT,
        }
    }

    pub fn patch(site: Site) -> Self {
        Self {
            name: site.short().into(),
            site: Some(site),
            wording: Wording::Patch,
            veil: Veil::default(),
            spared_by: REJECT,
        }
    }

    /// A fuller message, for the fields whose values may be shown.
    pub fn quoting(mut self, result: String) -> Self {
        if let Wording::Each { fuller, .. } = &mut self.wording {
            *fuller = Some(result);
        }
        self
    }

    /// The same cause, from this part of a config.
    pub fn at(&self, site: Site) -> Self {
        Self { name: self.name.clone(), site: Some(site), wording: self.wording.clone(), ..*self }
    }

    /// For writing what [`Editor::copy`](super::Editor::copy) gave.
    pub fn carrying(self, veil: Veil) -> Self {
        Self { veil: self.veil.and(veil), ..self }
    }

    /// For a function that has no `reject`.
    pub fn spared_by(self, spared_by: &'static str) -> Self {
        Self { spared_by, ..self }
    }

    pub fn site(&self) -> Option<&Site> {
        self.site.as_ref()
    }
}
