//! What can go wrong in this layer. No message holds a value from the document.

use std::fmt;

use super::{MAX_DEPTH, MAX_EMBEDDING, Position};

/// Text that is not YAML.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub message: String,
    pub position: Position,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.position.line, self.position.column, self.message)
    }
}

/// An edit or a copy that cannot be made.
#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    RepeatedKey(String),
    CollectionAsKey,
    NoSuchPath,
    NoRoomForComment,
    NotAListOfDocuments,
    TooDeep,
    TooDeeplyEmbedded,
    TooMuchGrowth,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RepeatedKey(key) => write!(f, "the key {key:?} is repeated in its mapping; remove all but one"),
            Self::CollectionAsKey => {
                f.write_str("a key here is a mapping or a list, as in an unquoted {{ placeholder }}; put it in quotes")
            }
            Self::NoSuchPath => f.write_str("the field does not exist"),
            Self::NoRoomForComment => {
                f.write_str("JSON, or YAML that is all in flow style, has no place for a comment")
            }
            Self::NotAListOfDocuments => f.write_str("several documents can only be replaced by a list of documents"),
            Self::TooDeep => write!(f, "nesting goes past the limit of {MAX_DEPTH} levels"),
            Self::TooDeeplyEmbedded => {
                write!(f, "documents embedded in strings go past the limit of {MAX_EMBEDDING} levels")
            }
            Self::TooMuchGrowth => f.write_str(
                "the growth limit is reached: aliases, copies or new values add far more than the input holds; \
                 look for one that feeds on itself",
            ),
        }
    }
}
