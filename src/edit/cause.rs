//! Why a change is made.

use std::rc::Rc;

use super::Sensitivity;
use crate::diagnostic::ConfigLocation;

/// The means that a function or a command offers for keeping one resource out of its edits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exclusion {
    /// There is no selector, so only a whole file can be left out.
    FileOnly,
    /// The config takes a `reject` list here.
    Reject,
    /// The command takes `--field-selector`.
    FieldSelectorFlag,
    /// The function is a step of a Kptfile, which takes `exclude`.
    KptfileStep,
}

/// The patch, setter or command that makes a change, and how reports describe that change.
#[derive(Clone, Debug)]
pub struct Cause {
    name: Rc<str>,
    location: Option<ConfigLocation>,
    is_patch: bool,
    /// The result for each changed field. A patch has none, since it gets one result for each resource.
    message: Option<Rc<str>>,
    /// Replaces `message` for the fields whose values may be shown.
    detailed_message: Option<Rc<str>>,
    /// Whether later selectors still find a resource by the name that it had before this cause renamed it.
    pub(super) keeps_old_names: bool,
    /// The sensitivity of the value that is being copied.
    pub(super) sensitivity: Sensitivity,
    /// How the user can keep a resource out of this edit.
    pub(super) exclusion: Exclusion,
}

impl Cause {
    /// Creates a cause that reports `message` for each field that it changes. The message quotes no value.
    pub fn new(name: impl Into<Rc<str>>, message: impl Into<Rc<str>>) -> Self {
        Self {
            name: name.into(),
            location: None,
            is_patch: false,
            message: Some(message.into()),
            detailed_message: None,
            keeps_old_names: false,
            sensitivity: Sensitivity::default(),
            exclusion: Exclusion::FileOnly,
        }
    }

    /// Creates the cause for a patch. As in kustomize, later patches find what it renames by the old name too.
    pub fn patch(location: ConfigLocation) -> Self {
        Self {
            name: location.short().into(),
            location: Some(location),
            is_patch: true,
            message: None,
            detailed_message: None,
            keeps_old_names: true,
            sensitivity: Sensitivity::default(),
            exclusion: Exclusion::FileOnly,
        }
    }

    /// Adds a message that may quote values. It is used only for fields that are not secret.
    pub fn with_detailed_message(self, message: String) -> Self {
        Self { detailed_message: Some(message.into()), ..self }
    }

    /// Returns the same cause, located at this part of a config.
    pub fn at(&self, location: ConfigLocation) -> Self {
        Self { location: Some(location), ..self.clone() }
    }

    /// Marks what this cause writes with the sensitivity that [`Editor::copy`](super::Editor::copy) returned.
    pub fn with_sensitivity(self, sensitivity: Sensitivity) -> Self {
        Self { sensitivity: self.sensitivity.and(sensitivity), ..self }
    }

    /// Sets how the user can keep a resource out of the edit, which hints then advise.
    pub fn with_exclusion(self, exclusion: Exclusion) -> Self {
        Self { exclusion, ..self }
    }

    /// The patch, setter or command, as the user would call it. Copies of one cause share this `Rc`.
    pub fn name(&self) -> &Rc<str> {
        &self.name
    }

    pub fn location(&self) -> Option<&ConfigLocation> {
        self.location.as_ref()
    }

    /// Whether the cause is a patch, whose config spells out each value that it writes.
    pub fn is_patch(&self) -> bool {
        self.is_patch
    }

    /// The result for one changed field, or `None` for a patch.
    pub fn message(&self, is_secret: bool) -> Option<&str> {
        self.detailed_message.as_deref().filter(|_| !is_secret).or(self.message.as_deref())
    }
}
