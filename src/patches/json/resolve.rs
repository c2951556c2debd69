//! Follows a pointer through a resource, to each place that it names.

use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;

use super::miss::{Miss, Why};
use super::pointer;
use crate::krm::{Diagnostic, Result, Segment};
use crate::patches::editor::Editor;
use crate::schema::Kind;
use crate::yaml::{NodeId, NotEmbedded, Path, Shape, Step, Tree, Value};

/// What the last token may name beyond what exists.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Existing,
    /// A new key, or the position after a list's last item.
    New,
    /// The same, in a list that is made if it is missing.
    NewInAnyList,
}

pub(super) struct Place {
    /// In a list, the last step may be the position after its last item.
    pub path: Path,
    /// What is there now.
    pub node: Option<NodeId>,
    /// The mapping or list that holds it; none for the root.
    pub parent: Option<NodeId>,
}

pub(super) struct Search<'s> {
    pub tokens: &'s [SmolStr],
    pub end: End,
    pub creates_parents: bool,
    /// In document order.
    pub places: Vec<Place>,
    pub misses: Vec<Miss>,
}

impl<'s> Search<'s> {
    pub fn run(editor: &mut Editor, tokens: &'s [SmolStr], end: End, creates_parents: bool) -> Result<Self> {
        let mut search = Self { tokens, end, creates_parents, places: Vec::new(), misses: Vec::new() };
        let mut path = Path(Vec::with_capacity(tokens.len() + 1));
        search.arrive(editor, &mut path, Some(editor.root()), None, 0)?;
        Ok(search)
    }

    /// `path` is where the first `depth` tokens lead, and `node` what is there.
    fn arrive(
        &mut self,
        editor: &mut Editor,
        path: &mut Path,
        node: Option<NodeId>,
        parent: Option<NodeId>,
        depth: usize,
    ) -> Result<()> {
        if depth == self.tokens.len() {
            self.places.push(Place { path: path.clone(), node, parent });
            return Ok(());
        }
        let node = match node.filter(|&node| !editor.tree().is_null(node)) {
            None if self.may_create(depth) && self.can_finish(editor, path, depth)? => {
                Some(self.create(editor, path, depth)?)
            }
            _ => node,
        };
        let Some(node) = node else { return self.miss(path, parent, depth - 1, Why::NoKey) };
        if editor.tree().shape(node) != Shape::Scalar {
            return self.step(editor, path, node, depth);
        }
        match editor.package.tree.embedded(node) {
            Ok(root) => self.descend(path, Step::Inside, |search, path| search.step(editor, path, root, depth)),
            Err(NotEmbedded::Limit(error)) => Err(error.into()),
            Err(NotEmbedded::Syntax(error)) => {
                self.miss(path, Some(node), depth, Why::BrokenDocument(error.to_string()))
            }
            Err(NotEmbedded::JustAValue) => self.miss(path, Some(node), depth, Why::Scalar),
        }
    }

    fn descend(
        &mut self,
        path: &mut Path,
        step: Step,
        then: impl FnOnce(&mut Self, &mut Path) -> Result<()>,
    ) -> Result<()> {
        path.push(step);
        then(self, path)?;
        path.pop();
        Ok(())
    }

    /// Takes the token at `depth` from a collection.
    fn step(&mut self, editor: &mut Editor, path: &mut Path, node: NodeId, depth: usize) -> Result<()> {
        let (tree, token) = (editor.tree(), &self.tokens[depth]);
        let may_be_new = depth + 1 == self.tokens.len() && self.end != End::Existing;
        if tree.shape(node) == Shape::Map {
            let child = tree.get_unique(node, token)?;
            if child.is_none() && depth + 1 == self.tokens.len() && !may_be_new {
                return self.miss(path, Some(node), depth, Why::NoKey);
            }
            return self.descend(path, Step::Key(token.clone()), |search, path| {
                search.arrive(editor, path, child, Some(node), depth + 1)
            });
        }
        let indexes = match positions(tree, node, token, may_be_new) {
            Ok(indexes) => indexes,
            Err(why) => return self.miss(path, Some(node), depth, why),
        };
        indexes.into_iter().try_for_each(|index| {
            let child = editor.tree().item(node, index);
            self.descend(path, Step::Index(index), |search, path| {
                search.arrive(editor, path, child, Some(node), depth + 1)
            })
        })
    }

    /// Whether the collection that the token at `depth` is taken from may be made.
    fn may_create(&self, depth: usize) -> bool {
        let rest = &self.tokens[depth..];
        // Under kpt and kustomize there are always annotations, so patches count on them.
        let is_annotations = self.tokens[..depth] == ["metadata", "annotations"] && rest.len() == 1;
        let is_wanted = self.creates_parents
            || is_annotations
            || (self.end == End::NewInAnyList && matches!(rest, [last] if last == "-" || last == "0"));
        self.end != End::Existing && is_wanted && rest.iter().all(|token| Segment::selecting(token).is_none())
    }

    /// Whether the path can be followed to its end through new, empty collections. If not, none is
    /// made, since `optional` would leave them behind.
    fn can_finish(&self, editor: &mut Editor, path: &Path, depth: usize) -> Result<bool> {
        let mut schema = editor.schema_at(path)?;
        for (depth, token) in self.tokens.iter().enumerate().skip(depth) {
            if self.makes_list(editor.schemas.kind(schema)?, depth) {
                return Ok(depth + 1 == self.tokens.len() && (token == "-" || token == "0"));
            }
            schema = editor.schemas.field(schema, token)?;
        }
        Ok(true)
    }

    fn makes_list(&self, kind: Option<Kind>, depth: usize) -> bool {
        let (token, is_last) = (&self.tokens[depth], depth + 1 == self.tokens.len());
        kind.map_or_else(
            || token == "-" || (is_last && self.end == End::NewInAnyList && token == "0"),
            |kind| kind == Kind::List,
        )
    }

    fn create(&self, editor: &mut Editor, path: &mut Path, depth: usize) -> Result<NodeId> {
        let schema = editor.schema_at(path)?;
        let (kind, token) = (editor.schemas.kind(schema)?, &self.tokens[depth]);
        let is_list = self.makes_list(kind, depth);
        if kind.is_none() && !is_list && pointer::index(token).is_some() {
            let warning =
                format!("no schema says that {path} is a list, so it is made as a mapping with the key {token:?}");
            editor.warn(Diagnostic::new(warning).hint("for a list, add the whole item at `-`"), path);
        }
        let hint = |error: Diagnostic| error.hint("if a key has a `/` in it, write that as `~1`");
        editor.set(schema, path, &if is_list { Value::list([]) } else { Value::map([]) }).map_err(hint)?;
        editor.tree().find(editor.root(), path).ok_or_else(|| crate::yaml::Error::NoSuchPath.into())
    }

    fn miss(&mut self, path: &Path, node: Option<NodeId>, depth: usize, why: Why) -> Result<()> {
        self.misses.push(Miss { path: path.clone(), node, depth, why });
        Ok(())
    }
}

/// The indexes that a token names in a list.
fn positions(
    tree: &Tree,
    list: NodeId,
    token: &str,
    may_be_new: bool,
) -> std::result::Result<SmallVec<[usize; 2]>, Why> {
    let length = tree.len(list);
    let found = match (pointer::index(token).or((token == "-").then_some(length)), Segment::selecting(token)) {
        (Some(index), _) if index < length || (index == length && may_be_new) => smallvec![index],
        (Some(_), _) => return Err(Why::PastTheEnd),
        (_, Some(Segment::Match { key, value })) => tree.items_with(list, &key, &value).into(),
        (_, Some(_)) if length == 0 => return Err(Why::EmptyList),
        (_, Some(_)) => (0..length).collect(),
        (None, None) => return Err(Why::NoIndex),
    };
    if found.is_empty() { Err(Why::NoMatch) } else { Ok(found) }
}
