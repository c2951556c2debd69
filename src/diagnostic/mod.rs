//! One thing to tell the user: where, why and what to do.

mod code;
mod config_location;
mod render;
mod resource_ref;
mod suggest;
mod typos;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use crate::system;
use crate::yaml::{self, NodeId, Origin, Position, SyntaxError};

pub use code::Code;
pub use config_location::ConfigLocation;
pub use resource_ref::{FileRef, Identity};
pub use suggest::{MAX_CANDIDATES, bare_listing, did_you_mean, inline_suggestion, listing, nearest, plural};
pub use typos::{is_typo, is_typo_in_name};

pub type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Info,
    /// An `info` result that is printed too: what may be meant, but surprises.
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// An error until it is reported as something less. Each part is set once,
/// so the code nearest to the cause has the last word.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Parts>);

/// Behind a pointer, so that a `Result` fits in registers.
#[derive(Clone, Debug)]
pub struct Parts {
    pub severity: Severity,
    pub code: Code,
    pub message: Arc<str>,
    pub resource: Option<Arc<Identity>>,
    pub file: Option<Arc<FileRef>>,
    pub field: Option<Arc<str>>,
    /// Apart, since a run may keep a million results that have none.
    detail: Option<Box<Detail>>,
}

#[derive(Clone, Debug, Default)]
struct Detail {
    location: Option<ConfigLocation>,
    hint: Option<String>,
    node: Option<NodeId>,
    /// For text that did not parse, and so has no nodes.
    place: Option<(String, Position)>,
    /// The value that the diagnostic is about, in a build, whose source map turns it into a `place`.
    origin: Origin,
    hides_line: bool,
}

impl Deref for Diagnostic {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Parts {
        &mut self.0
    }
}

impl From<yaml::Error> for Diagnostic {
    #[cold]
    fn from(error: yaml::Error) -> Self {
        Self::new(Code::from(&error), error.to_string())
    }
}

impl From<system::Error> for Diagnostic {
    #[cold]
    fn from(error: system::Error) -> Self {
        error.hint.into_iter().fold(Self::new(error.kind.into(), error.message), Self::hint)
    }
}

impl Diagnostic {
    #[cold]
    pub fn new(code: Code, message: impl Into<Arc<str>>) -> Self {
        Self(Box::new(Parts {
            severity: Severity::Error,
            code,
            message: message.into(),
            resource: None,
            file: None,
            field: None,
            detail: None,
        }))
    }

    /// `name` is a file, or `<stdin>`.
    pub fn syntax(name: &str, error: SyntaxError, may_hold_secrets: bool) -> Self {
        let mut diagnostic = Self::new(
            error.limit.as_ref().map_or(Code::InvalidYaml, Code::from),
            format!("cannot read {name}: {error}"),
        );
        diagnostic.detail().place = Some((name.into(), error.position));
        diagnostic.hide_source_line(may_hold_secrets)
    }

    fn detail(&mut self) -> &mut Detail {
        self.detail.get_or_insert_default()
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.detail().hint.get_or_insert_with(|| hint.into());
        self
    }

    /// The part of the config that led here.
    pub fn caused_by(mut self, location: &ConfigLocation) -> Self {
        self.detail().location.get_or_insert_with(|| location.clone());
        self
    }

    /// Leaves out the line of source text, where it may hold a value that is meant for a Secret.
    pub fn hide_source_line(mut self, hides_line: bool) -> Self {
        self.detail().hides_line |= hides_line;
        self
    }

    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    /// Puts `prefix` before the message.
    pub fn prefixed(mut self, prefix: &str) -> Self {
        self.message = format!("{prefix}{}", self.message).into();
        self
    }

    /// The node whose line is shown, where its text is a file.
    pub fn at(mut self, node: NodeId) -> Self {
        self.detail().node.get_or_insert(node);
        self
    }

    /// Points at a value of a build, unless the diagnostic points at one already.
    pub fn at_origin(mut self, origin: Origin) -> Self {
        if self.origin() == Origin::UNKNOWN {
            self.detail().origin = origin;
        }
        self
    }

    pub fn origin(&self) -> Origin {
        self.detail.as_ref().map_or(Origin::UNKNOWN, |detail| detail.origin)
    }

    /// Points at a place in a file, unless the diagnostic points at one already.
    pub fn at_position(mut self, file: &str, position: Position) -> Self {
        self.detail().place.get_or_insert_with(|| (file.into(), position));
        self
    }

    pub fn in_field(mut self, field: impl Into<Arc<str>>) -> Self {
        self.field.get_or_insert_with(|| field.into());
        self
    }

    /// The part of the config that led here.
    pub fn config_location(&self) -> Option<&ConfigLocation> {
        self.detail.as_ref()?.location.as_ref()
    }

    pub fn hint_text(&self) -> Option<&str> {
        self.detail.as_ref()?.hint.as_deref()
    }

    /// The file and line of text that did not parse.
    pub fn line(&self) -> Option<(&str, usize)> {
        self.detail.as_ref()?.place.as_ref().map(|(name, position)| (name.as_str(), position.line))
    }

    pub fn node(&self) -> Option<NodeId> {
        self.detail.as_ref()?.node
    }
}

// Files are parsed, and targets built, on several threads.
const _: fn(Diagnostic) -> Box<dyn Send + Sync> = |diagnostic| Box::new(diagnostic);
