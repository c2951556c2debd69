//! Lossless YAML: parse, read, edit, write.
//!
//! A [`Tree`] holds every text of a run, and a flat array of nodes that are byte spans into it.
//! Edits are laid over the nodes, so later reads see them. The writer copies whatever no edit
//! touched, which makes the invariant: with no edit, the output is the input, byte for byte.
//!
//! This layer alone knows indentation and quoting. It knows nothing of Kubernetes.

mod commented;
mod comments;
mod decode;
mod directive;
mod edit;
mod edits;
mod embed;
mod encode;
mod error;
mod export;
#[cfg(fuzzing)]
pub mod fuzz;
mod jsonc;
mod layout;
mod limits;
mod lookup;
mod merges;
mod node;
mod origin;
mod parse;
mod path;
mod places;
mod position;
mod quote;
mod read;
mod read_ahead;
mod scalar;
mod scan;
mod search;
mod shared_vec;
mod source_text;
mod sources;
#[cfg(test)]
mod tests;
mod tree;
mod value;
mod verify;
mod words;
mod work;
mod write;

pub use directive::is_directive;
pub use edit::Item;
pub use embed::NotEmbedded;
pub use error::{Error, SyntaxError};
pub use limits::{MAX_DEPTH, MAX_DOCUMENTS, MAX_EMBEDDING, MAX_INPUT};
pub use lookup::{Found, is_same};
pub use node::NodeId;
pub use origin::Origin;
pub use path::{Path, Step};
pub use position::{Lines, Position};
pub use quote::{push_json_string, push_string};
pub use read::Shape;
pub use scalar::{Scalar, ScalarKind, all_small, small};
pub use tree::{SourceId, Tree};
pub use value::{Data, Key, Style, Value};
pub use words::Words;
pub use work::steps_in;
