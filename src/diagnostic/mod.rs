//! Errors, warnings and notes: what happened, where, and what to do about it.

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
    /// A result that is not printed on stderr.
    Info,
    /// A result that is right, but may surprise. It is printed, and a ResourceList has it as `info`.
    Note,
    /// A miss after which nothing wrong is written.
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

/// One message to the user. It is an error until it is reported with another severity.
///
/// The methods that add a hint or a location keep an earlier one, so the code nearest to the cause decides.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<DiagnosticData>);

/// The fields of a [`Diagnostic`]. They are boxed so that a `Result` stays small.
#[derive(Clone, Debug)]
pub struct DiagnosticData {
    pub severity: Severity,
    pub code: Code,
    pub message: Arc<str>,
    pub resource: Option<Arc<Identity>>,
    pub file: Option<Arc<FileRef>>,
    pub field: Option<Arc<str>>,
    /// The rarer fields. They are boxed apart, since a run may keep a million results that have none of them.
    detail: Option<Box<Detail>>,
}

#[derive(Clone, Debug, Default)]
struct Detail {
    location: Option<ConfigLocation>,
    hint: Option<String>,
    node: Option<NodeId>,
    /// The file and the position in text that has no nodes, such as text that did not parse.
    place: Option<(String, Position)>,
    /// The value that the diagnostic is about, in a build, whose source map turns it into a `place`.
    origin: Origin,
    hides_line: bool,
}

impl Deref for Diagnostic {
    type Target = DiagnosticData;

    fn deref(&self) -> &DiagnosticData {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut DiagnosticData {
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
        Self::new(error.kind.into(), error.message).optional_hint(error.hint)
    }
}

impl Diagnostic {
    #[cold]
    pub fn new(code: Code, message: impl Into<Arc<str>>) -> Self {
        Self(Box::new(DiagnosticData {
            severity: Severity::Error,
            code,
            message: message.into(),
            resource: None,
            file: None,
            field: None,
            detail: None,
        }))
    }

    /// Creates the error for text that did not parse. `name` is a file, or `<stdin>`.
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

    /// Says what the user can do about it, unless the diagnostic has a hint already.
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.detail().hint.get_or_insert_with(|| hint.into());
        self
    }

    pub fn optional_hint(self, hint: Option<impl Into<String>>) -> Self {
        match hint {
            Some(hint) => self.hint(hint),
            None => self,
        }
    }

    /// Names the part of the config that led to the diagnostic.
    pub fn caused_by(mut self, location: &ConfigLocation) -> Self {
        self.detail().location.get_or_insert_with(|| location.clone());
        self
    }

    /// If `hides_line`, leaves out the line of source text, which may hold a secret.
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

    /// Points at the node whose file and line are shown.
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

    /// Drops what points into an editor's tree, for a diagnostic that outlives that editor.
    pub fn without_nodes(mut self) -> Self {
        self.detail().node = None;
        self.detail().location = None;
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

    /// Returns the part of the config that led to the diagnostic.
    pub fn config_location(&self) -> Option<&ConfigLocation> {
        self.detail.as_ref()?.location.as_ref()
    }

    pub fn hint_text(&self) -> Option<&str> {
        self.detail.as_ref()?.hint.as_deref()
    }

    /// Returns the file and the line of a diagnostic that has a position instead of a node.
    pub fn line(&self) -> Option<(&str, usize)> {
        self.detail.as_ref()?.place.as_ref().map(|(name, position)| (name.as_str(), position.line))
    }

    pub fn node(&self) -> Option<NodeId> {
        self.detail.as_ref()?.node
    }
}

// Files are parsed, and targets built, on several threads.
const _: fn(Diagnostic) -> Box<dyn Send + Sync> = |diagnostic| Box::new(diagnostic);
