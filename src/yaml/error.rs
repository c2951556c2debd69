//! The errors of the YAML layer. No message holds a value from the document, which may be a secret.

use std::fmt;

use super::limits::{MAX_COPIED, MAX_EMBEDDING, MAX_NODES, MAX_PROPERTIES, MAX_TEXT};
use super::{MAX_DEPTH, MAX_DOCUMENTS, Position};

/// A text could not be parsed.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub message: String,
    pub position: Position,
    /// The limit that was passed, if the text may be valid but does not fit into the tree.
    pub limit: Option<Error>,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.position.line, self.position.column, self.message)
    }
}

/// The reason why an edit or a copy cannot be made.
#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    RepeatedKey(String),
    CollectionAsKey,
    InTemplateAction,
    BeforeMergeKey(String),
    AmongJsonComments,
    NoSuchPath,
    NoRoomForComment,
    NotAListOfDocuments,
    TooDeep,
    TooDeeplyEmbedded,
    /// The growth limit, given in bytes, was passed.
    TooMuchGrowth(usize),
    TooMuchWork(usize),
    TooLargeToCopy,
    UndeclaredHandle(String),
    TooMuchText,
    TooManyNodes,
    TooManyDocuments,
    TooManyAnchors,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RepeatedKey(key) => write!(f, "the key {key:?} is repeated in its mapping; remove all but one"),
            Self::CollectionAsKey => {
                f.write_str("a key here is a mapping or a list, as an unquoted {{ template }} is; put it in quotes")
            }
            Self::InTemplateAction => f.write_str(
                "{{ ... }} is a template's action, not a mapping, so it can be neither edited nor copied; \
                 render the template first, or put the action in quotes",
            ),
            Self::BeforeMergeKey(key) => write!(
                f,
                "the key {key:?} stands before a `<<` that gives it too, so Kubernetes would not see the edit; \
                 move the key below the `<<`"
            ),
            Self::AmongJsonComments => f.write_str(
                "this edit has no safe place among the comments of this JSON; remove the comments, or to add or \
                 remove an entry, write each /* comment */ as a // comment",
            ),
            Self::NoSuchPath => f.write_str("the field does not exist"),
            Self::NoRoomForComment => {
                f.write_str("JSON, or flow style that cannot become a block without loss, has no place for a comment")
            }
            Self::NotAListOfDocuments => f.write_str("several documents can only be replaced by a list of documents"),
            Self::TooDeep => write!(f, "nesting goes past the limit of {MAX_DEPTH} levels"),
            Self::TooDeeplyEmbedded => {
                write!(f, "documents embedded in strings go past the limit of {MAX_EMBEDDING} levels")
            }
            Self::UndeclaredHandle(handle) => {
                write!(
                    f,
                    "the value has a tag with the handle {handle}, which no %TAG declares here; spell the tag in full, as !<...>"
                )
            }
            Self::TooLargeToCopy => {
                write!(
                    f,
                    "this value goes past the limit of {MAX_COPIED} keys and values in one copy; name a part of it"
                )
            }
            Self::TooMuchGrowth(limit) => write!(
                f,
                "aliases, copies or new values go past the growth limit of {} MiB of memory; \
                 edit less in one run, or look for an alias or a copy that feeds on itself",
                limit >> 20
            ),
            Self::TooMuchWork(limit) => write!(
                f,
                "the run goes past the work limit of {limit} steps; select by a plain name or kind, \
                 edit less in one run, or set INLAY_WORK_LIMIT to more"
            ),
            Self::TooMuchText => write!(f, "the inputs together go past the limit of {} MiB", MAX_TEXT >> 20),
            Self::TooManyNodes => write!(f, "the input goes past the limit of {MAX_NODES} keys and values"),
            Self::TooManyDocuments => write!(f, "the input goes past the limit of {MAX_DOCUMENTS} documents"),
            Self::TooManyAnchors => {
                write!(f, "the input goes past the limit of {MAX_PROPERTIES} anchors, tags and merge keys")
            }
        }
    }
}
