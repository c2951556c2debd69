//! Moving parsed documents within a source and between sources.

use crate::yaml::{Error, NodeId, SourceId, Tree};

impl Tree {
    /// Makes a source hold exactly these documents, besides its empty ones. A document from another
    /// source comes with its text and its edits, and that source must then be given its own new list.
    ///
    /// With the second root and then the first:
    ///
    /// ```text
    /// a: 1   ->   b: 2
    /// ---         ---
    /// b: 2        a: 1
    /// ```
    pub fn arrange_documents(&mut self, source: SourceId, roots: &[NodeId]) -> Result<(), Error> {
        if self.documents(source).eq(roots.iter().copied()) {
            return Ok(());
        }
        let stream = self.stream(source);
        for (position, &root) in roots.iter().enumerate() {
            let was_here = std::mem::replace(&mut self.nodes[root.index()].parent, stream) == stream;
            if !was_here || position + 1 < roots.len() {
                self.about_to_follow(root);
            }
        }
        *self.children_mut(stream)? = roots.iter().copied().collect();
        Ok(())
    }
}
