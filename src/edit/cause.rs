//! Why a change is made, and whether its value may be shown.

use std::rc::Rc;

use crate::diagnostic::{ConfigLocation, listing, plural};

pub(super) const HIDDEN: &str = "<hidden>";
const REJECT: &str = "`reject: [{fieldSelector: sops}]` or --exclude";

/// Knows whether a value was read at or under a Secret. Values reach messages only through this.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sensitivity {
    pub(super) is_secret: bool,
}

impl Sensitivity {
    /// For a value that is made of two.
    pub fn and(self, other: Self) -> Self {
        Self { is_secret: self.is_secret || other.is_secret }
    }

    /// For leaving a value out of a list that others are chosen from.
    pub fn is_secret(self) -> bool {
        self.is_secret
    }

    pub fn show(self, text: &str) -> &str {
        if self.is_secret { HIDDEN } else { text }
    }

    pub fn quote(self, text: &str) -> String {
        if self.is_secret { HIDDEN.into() } else { format!("{text:?}") }
    }

    /// The texts in quotes, or else how many of `noun` there are.
    pub fn list<T: AsRef<str>>(self, texts: &[T], noun: &str) -> String {
        if self.is_secret { plural(texts.len(), noun) } else { listing(texts) }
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
    pub(super) location: Option<ConfigLocation>,
    pub(super) wording: Wording,
    /// Of the value that is being copied.
    pub(super) sensitivity: Sensitivity,
    /// How a resource is kept from it.
    pub(super) exclude_hint: &'static str,
}

impl Cause {
    /// `result` is the message for each field that changes, and quotes no value.
    pub fn new(name: impl Into<Rc<str>>, result: impl Into<Rc<str>>) -> Self {
        Self {
            name: name.into(),
            location: None,
            wording: Wording::Each { result: result.into(), fuller: None },
            sensitivity: Sensitivity::default(),
            exclude_hint: REJECT,
        }
    }

    pub fn patch(location: ConfigLocation) -> Self {
        Self {
            name: location.short().into(),
            location: Some(location),
            wording: Wording::Patch,
            sensitivity: Sensitivity::default(),
            exclude_hint: REJECT,
        }
    }

    /// A fuller message, for the fields whose values may be shown.
    pub fn with_detailed_message(mut self, result: String) -> Self {
        if let Wording::Each { fuller, .. } = &mut self.wording {
            *fuller = Some(result);
        }
        self
    }

    /// The same cause, from this part of a config.
    pub fn at(&self, location: ConfigLocation) -> Self {
        Self { name: self.name.clone(), location: Some(location), wording: self.wording.clone(), ..*self }
    }

    /// For writing what [`Editor::copy`](super::Editor::copy) gave.
    pub fn with_sensitivity(self, sensitivity: Sensitivity) -> Self {
        Self { sensitivity: self.sensitivity.and(sensitivity), ..self }
    }

    /// For a function that has no `reject`.
    pub fn exclude_hint(self, exclude_hint: &'static str) -> Self {
        Self { exclude_hint, ..self }
    }

    pub fn location(&self) -> Option<&ConfigLocation> {
        self.location.as_ref()
    }
}
