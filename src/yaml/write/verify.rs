//! The read-back check: parses the writer's output, and compares it with the edited tree.

use crate::yaml::node::{Syntax, flag};
use crate::yaml::{NodeId, Shape, SourceId, Tree};

/// The approximate size of the parts in which a long stream is parsed again, which bounds the memory.
const PART_SIZE: usize = 32 << 10;

impl Tree {
    /// Returns `text` if it parses to the same documents as the edited source has.
    pub(super) fn verified(&self, source: SourceId, text: String) -> Option<String> {
        // A `---` at the start of a line always ends a document, but directives stand before theirs.
        let may_part = memchr::memmem::find(text.as_bytes(), b"\n%").is_none();
        let mut ours = self.documents(source);
        let mut rest = text.as_str();
        loop {
            let marker = rest
                .as_bytes()
                .get(PART_SIZE..)
                .filter(|_| may_part)
                .and_then(|tail| memchr::memmem::find(tail, b"\n---\n"));
            let Some((part, after)) = marker.and_then(|at| rest.split_at_checked(PART_SIZE + at + 1)) else { break };
            self.reread(&mut ours, part.into())?;
            rest = after;
        }
        let text = if rest.len() == text.len() {
            self.reread(&mut ours, text)?
        } else {
            self.reread(&mut ours, rest.into()).and(Some(text))?
        };
        ours.next().is_none().then_some(text)
    }

    /// Returns `text` if its documents equal the next ones of `ours`.
    fn reread(&self, ours: &mut impl Iterator<Item = NodeId>, text: String) -> Option<String> {
        let length = text.len();
        let mut reread = Self::default();
        let copy = reread.parse(text).ok()?;
        let is_same = reread
            .documents(copy)
            .all(|theirs| ours.next().is_some_and(|ours| self.is_written_as(ours, &reread, theirs)));
        reread.text.truncate(length);
        is_same.then_some(reread.text)
    }

    /// Returns whether a node that no edit touched has come out as the same text, and was parsed the
    /// same way.
    fn is_copied_as(&self, ours: NodeId, other: &Self, theirs: NodeId) -> bool {
        let a = self.node(ours);
        let b = other.node(theirs);
        if a.has(flag::DIRTY | flag::EDITED | flag::PROPS)
            || b.has(flag::PROPS)
            || a.syntax != b.syntax
            || a.syntax == Syntax::Inserted
        {
            return false;
        }
        let mine = &self.nodes[ours.index()..a.after(ours.index())];
        let copy = &other.nodes[theirs.index()..b.after(theirs.index())];
        // A block scalar's value also depends on its indentation, and on whether its last line ends.
        let reading = flag::UNTERMINATED | flag::FOLLOWED | flag::PROPS;
        mine.len() == copy.len()
            && self.text.as_bytes().get(a.span()) == other.text.as_bytes().get(b.span())
            && mine.iter().zip(copy).all(|(x, y)| {
                (x.syntax, x.flags & reading) == (y.syntax, y.flags & reading)
                    && (x.start.wrapping_sub(a.start), x.end.wrapping_sub(a.start))
                        == (y.start.wrapping_sub(b.start), y.end.wrapping_sub(b.start))
                    && (!x.syntax.is_block_scalar() || x.link == y.link)
            })
    }

    #[cfg(any(test, fuzzing))]
    pub fn reads_back(&self, source: SourceId, text: &str) -> bool {
        self.verified(source, text.into()).is_some()
    }

    /// Returns whether a node of the reparsed tree `other` equals our node. Aliases are not followed,
    /// which keeps the check linear; their targets are compared where they are written.
    fn is_written_as(&self, ours: NodeId, other: &Self, theirs: NodeId) -> bool {
        if self.is_copied_as(ours, other, theirs) {
            return true;
        }
        let same = |ours, theirs| self.is_written_as(ours, other, theirs);
        let same_key =
            |ours, theirs| self.text(ours).map_or_else(|| same(ours, theirs), |key| Some(key) == other.text(theirs));
        match self.shape(ours) {
            shape if shape != other.shape(theirs) || self.is_alias(ours) != other.is_alias(theirs) => false,
            _ if self.is_alias(ours) => true,
            // JSON has no spelling for `.inf` or a tag, so those may come back as strings.
            Shape::Scalar => {
                (self.text(ours) == other.text(theirs) && (!self.is_string(ours) || other.is_string(theirs)))
                    || self.scalar(ours) == other.scalar(theirs)
            }
            Shape::List => pairwise(self.items(ours), other.items(theirs), same),
            Shape::Map => pairwise(self.written_entries(ours), other.written_entries(theirs), |a, b| {
                same_key(a.0, b.0) && same(a.1, b.1)
            }),
        }
    }
}

fn pairwise<T>(mut a: impl Iterator<Item = T>, mut b: impl Iterator<Item = T>, same: impl Fn(T, T) -> bool) -> bool {
    a.all(|a| b.next().is_some_and(|b| same(a, b))) && b.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_in_any_part_of_a_long_stream_is_seen() {
        let documents: Vec<String> = (0..5000).map(|n| format!("a: {n}\nb: |\n  c\nd: [e, {{f: g}}]\n")).collect();
        let text = documents.join("---\n");
        let mut tree = Tree::default();
        let source = tree.parse(text.clone()).unwrap();
        assert!(text.len() > 4 * PART_SIZE && tree.reads_back(source, &text));
        for at in [0, 2500, 4999] {
            for (old, new) in [("a:", "z:"), ("  c", "  c\n  c"), ("|", "|-"), ("g}", "h}"), ("d:", "---\nd:")] {
                let mut other = documents.clone();
                other[at] = other[at].replace(old, new);
                assert!(!tree.reads_back(source, &other.join("---\n")), "{at}: {new}");
            }
        }
        assert!(!tree.reads_back(source, &documents[..4999].join("---\n")));
    }
}
