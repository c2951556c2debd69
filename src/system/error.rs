//! The error of the system layer, which the layers above turn into a diagnostic.

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kind of a failure, which decides the diagnostic's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Read,
    Write,
    NotUtf8,
    TooLarge,
    InvalidGlob,
    /// There is no git repository, or it has no such revision.
    Revision,
}

/// A failure in words for the user: what went wrong with which file, and what to do.
#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: Option<String>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}
