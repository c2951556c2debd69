//! Lossless YAML: parse, read, edit, write.
//!
//! A [`Tree`] holds every text of a run, and a flat array of nodes that are byte spans into those texts.
//! Edits are stored in an overlay on the nodes, so later reads see them. The writer copies whatever no
//! edit touched. With no edit, the output is therefore the input, byte for byte.
//!
//! This layer alone knows indentation and quoting. It knows nothing of Kubernetes.

pub mod canonical;
mod comments;
mod counter;
mod edit;
mod embedded;
mod error;
mod json_comments;
mod limits;
mod node;
mod overlay;
mod parse;
mod path;
mod read;
mod scalar;
mod source_text;
mod sources;
#[cfg(test)]
mod tests;
mod text;
mod tree;
mod value;
mod work;
mod write;

pub use comments::is_directive;
pub use counter::SharedCounter;
pub use edit::{ArrangedItem, TextEdit};
pub use embedded::NotEmbedded;
pub use error::{Error, SyntaxError};
pub use limits::{MAX_DEPTH, MAX_DOCUMENTS, MAX_INPUT};
pub use node::NodeId;
pub use path::{Path, Step};
pub use read::{Shape, WordFilter};
pub use scalar::{Scalar, ScalarKind, push_json_string, push_string};
pub use source_text::SourceText;
pub use text::{LineIndex, Position};
pub use tree::{SourceId, Tree};
pub use value::{Data, Key, Origin, SharedId, Style, Value};
pub use work::{Budget, steps_in};
