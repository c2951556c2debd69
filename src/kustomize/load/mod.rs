//! Reads the files of a build: the graph of kustomizations, and the documents in each file.

mod chart_namespaces;
mod documents;
mod folder;
mod graph;
mod remote_entry;
mod setters;
mod source_map;

pub use documents::{documents, first_document, kustomization_in, resource_documents};
pub use folder::{Folder, missing_file, no_kustomization, without_links};
pub use graph::{Entry, Graph, Node, NodeIndex};
pub use setters::{SetterConfig, Setters};
pub use source_map::{Source, SourceLocation, SourceMap};
