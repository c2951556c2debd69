//! Reads the files of a build: the graph of kustomizations, and the documents in each file.

mod documents;
mod folder;
mod graph;
mod source_map;

pub use documents::{documents, first_document, resource_documents};
pub use folder::Folder;
pub use graph::{Entry, Graph, Node, NodeIndex};
pub use source_map::{Source, SourceMap};
