//! Strings that hold documents. Once parsed, such a document is part of the same tree: its nodes are
//! read and edited like any others, and the writer puts the edited text back into the string.

use std::collections::VecDeque;

use super::limits::MAX_EMBEDDING;
use super::node::{Syntax, flag};
use super::overlay::Edit;
use super::{Error, NodeId, Origin, Shape, SourceId, SyntaxError, Tree};

/// The reason why a node holds no embedded document.
#[derive(Debug)]
pub enum NotEmbedded {
    /// The node is not a string, or its text parses as a scalar.
    NotACollection,
    Syntax(SyntaxError),
    Limit(Error),
}

impl Tree {
    /// Parses a string as YAML, once, and returns the mapping or list that it holds. Several documents
    /// come as a list.
    pub fn embedded(&mut self, id: NodeId) -> Result<NodeId, NotEmbedded> {
        let host = self.resolve(id);
        if let Some(root) = self.opened_embedding(host) {
            return Ok(root);
        }
        let text = self.text(host).filter(|_| self.is_string(host)).ok_or(NotEmbedded::NotACollection)?.into_owned();
        let source = self.add_source(text.into(), host).map_err(|error| match error.limit {
            Some(limit) => NotEmbedded::Limit(limit),
            None => NotEmbedded::Syntax(error),
        })?;
        let roots: VecDeque<NodeId> = self.documents(source).collect();
        if roots.is_empty() || roots.iter().any(|&root| self.shape(root) == Shape::Scalar) {
            self.drop_last_source();
            return Err(NotEmbedded::NotACollection);
        }
        if self.ancestors(host).filter(|&id| self.node(id).syntax == Syntax::Stream).count() > MAX_EMBEDDING {
            self.drop_last_source();
            return Err(NotEmbedded::Limit(Error::TooDeeplyEmbedded));
        }
        let stream = self.stream(source);
        let root = if roots.len() == 1 { roots[0] } else { stream };
        if roots.len() < self.sources[source.0].documents.len() {
            // Paths do not count empty documents. The writer keeps them although this list leaves them
            // out.
            self.store_edit(stream, Edit::Collection { children: roots, map: false, flow: false }, Origin::UNKNOWN);
            self.set_flag(stream, flag::REARRANGED);
        }
        self.embedded.insert(host, (source, root));
        self.set_flag(host, flag::HOST);
        Ok(root)
    }

    fn embedding(&self, host: NodeId) -> Option<(SourceId, NodeId)> {
        if self.node(host).has(flag::HOST) { self.embedded.get(&host).copied() } else { None }
    }

    /// Returns the root of the document in a string, if [`Self::embedded`] has parsed that string.
    pub(super) fn opened_embedding(&self, id: NodeId) -> Option<NodeId> {
        self.embedding(self.resolve(id)).map(|(_, root)| root)
    }

    /// Returns the source of the document in a string, if that document has been edited.
    pub(super) fn edited_embedding(&self, host: NodeId) -> Option<SourceId> {
        self.embedding(host).map(|(source, _)| source).filter(|&source| self.is_edited(self.stream(source)))
    }
}
