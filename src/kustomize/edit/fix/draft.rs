//! The text of a file while `fix` changes it. Each step parses the text that the one before has left.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kustomize::edit::document::spelling;
use crate::yaml::{NodeId, Path, SourceId, Step, TextEdit, Tree, Value};

pub struct Draft {
    pub tree: Tree,
    pub root: NodeId,
    source: SourceId,
    name: String,
}

impl Draft {
    /// Parses a file. Only its first document counts, as in a build.
    pub fn parse(name: &str, text: String) -> Result<Self> {
        let mut tree = Tree::with_origins();
        let source = tree.parse(text).map_err(|error| Diagnostic::syntax(name, error, true))?;
        let root = tree.documents(source).next();
        let root = root.ok_or_else(|| Diagnostic::new(Code::EmptyInput, format!("{name} is empty")))?;
        Ok(Self { tree, root, source, name: name.into() })
    }

    pub fn text(&self) -> &str {
        self.tree.source_text(self.source)
    }

    /// Returns the path and the node of a key in the mapping at `map`, in any letter case.
    pub fn entry(&self, map: &Path, key: &str) -> Option<(Path, NodeId)> {
        let path = map.join(Step::key(&spelling(&self.tree, self.tree.find(self.root, map)?, key)?));
        self.tree.find(self.root, &path).map(|node| (path, node))
    }

    /// Returns the paths of the items of a top-level list.
    pub fn items(&self, key: &str) -> Vec<Path> {
        let Some((path, list)) = self.entry(&Path::default(), key) else { return Vec::new() };
        (0..self.tree.items(list).count()).map(|index| path.join(Step::Index(index))).collect()
    }

    pub fn edited(&self, edits: &[TextEdit]) -> Result<Self> {
        let text = self.tree.text_after(self.source, edits)?.ok_or_else(|| {
            Diagnostic::new(Code::ReadBackFailed, format!("the edits to {} would not read back as meant", self.name))
        })?;
        Self::parse(&self.name, text)
    }

    /// Takes `text` in place of this draft if it holds the same data.
    pub fn or_spelt_as(self, text: Option<String>) -> Self {
        let data = |draft: &Self| -> Option<Value> { draft.tree.bare_value(draft.root).ok() };
        let other = text.and_then(|text| Self::parse(&self.name, text).ok());
        other.filter(|other| data(other).is_some() && data(other) == data(&self)).unwrap_or(self)
    }

    /// Whether each comment of `old` is here too. Whatever follows a `#` on its line counts as one.
    pub fn has_comments_of(&self, old: &Self) -> bool {
        fn comments(text: &str) -> impl Iterator<Item = &str> {
            text.lines().filter_map(|line| Some(line[line.find('#')?..].trim_end()))
        }
        let mut kept: Vec<&str> = comments(self.text()).collect();
        comments(old.text())
            .all(|comment| kept.iter().position(|it| *it == comment).map(|at| kept.remove(at)).is_some())
    }
}
