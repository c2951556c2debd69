//! Follows a query through a resource, and on into the documents in its strings, to each field that it names.

use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;

use super::{Dialect, Field, IfMissing, Miss, MissReason, Query, create};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::krm::{ResourceId, Segment, needs_regex};
use crate::yaml::{NodeId, NotEmbedded, Shape, Step, steps_in};

/// The most fields that one query may reach in one resource.
const MAX_MATCHES: usize = 1_000_000;

pub type Fields = SmallVec<[Field; 1]>;

/// What a query has found in one resource.
#[derive(Default)]
pub struct QueryResult {
    /// The fields that the query names, in document order.
    pub fields: Fields,
    /// The places where the query could not go on.
    pub misses: Vec<Miss>,
}

impl QueryResult {
    /// Says why no field was found, by the miss that came furthest. `fallback_hint` is used if no typo is likely.
    pub fn explain(&self, editor: &Editor, query: &Query, fallback_hint: &str) -> Diagnostic {
        let message = format!("cannot find the field {query}");
        match self.misses.iter().max_by_key(|miss| miss.depth) {
            Some(miss) => miss.explain(editor, query, fallback_hint).prefixed(&format!("{message}: ")),
            None => Diagnostic::new(Code::MissingField, message),
        }
    }
}

impl Editor {
    /// Returns the fields that a query names in one resource, and the places where it stopped short.
    pub fn find(&mut self, id: ResourceId, query: &Query, if_missing: IfMissing) -> Result<QueryResult> {
        let found = self.search(id, query, if_missing)?;
        // The destination of a secret may hold it from an earlier run, even if this run writes nothing there.
        if self.cause.sensitivity.is_secret && !found.fields.is_empty() {
            self.workspace.resources.taint(id);
        }
        Ok(found)
    }

    /// Does the same as [`Self::find`] for a selector's test, whose fields receive no value.
    pub(in crate::edit) fn search(
        &mut self,
        id: ResourceId,
        query: &Query,
        if_missing: IfMissing,
    ) -> Result<QueryResult> {
        let root = self.resources().root(id);
        let current = self.root_field(id);
        let mut search = Search { editor: self, query, if_missing, current, found: QueryResult::default() };
        match search.visit(root, 0) {
            Ok(()) => Ok(search.found),
            Err(error) => Err(search.editor.locate(error, &search.current)),
        }
    }
}

type Indexes = SmallVec<[usize; 2]>;

/// The state of one query's descent through one resource.
struct Search<'s> {
    editor: &'s mut Editor,
    query: &'s Query,
    if_missing: IfMissing,
    /// The field that the search has reached.
    current: Field,
    found: QueryResult,
}

impl Search<'_> {
    /// Goes on from `node`, to which the first `depth` segments have led.
    fn visit(&mut self, node: NodeId, depth: usize) -> Result<()> {
        let tree = self.editor.tree();
        tree.budget.charge(2)?;
        let Some(segment) = self.query.segments().get(depth) else {
            if tree.shape(node) == Shape::Scalar {
                // The caller is about to read the text.
                tree.budget.charge(steps_in(tree.parsed_len(node)))?;
            }
            let mut field = self.current.clone();
            field.lookups.node = Some((Some(node), self.editor.version));
            return self.add_match(field, node);
        };
        match self.editor.tree().shape(node) {
            Shape::Map => self.in_map(node, segment, depth),
            Shape::List => match self.indexes(node, segment, depth)? {
                Ok(indexes) => {
                    for index in indexes {
                        if let Some(item) = self.editor.tree().item(node, index) {
                            self.descend(Step::Index(index), item, depth + 1)?;
                        }
                    }
                    Ok(())
                }
                Err(reason) => self.add_miss(node, depth, reason),
            },
            Shape::Scalar => match self.editor.embedded(node) {
                Ok(root) => self.descend(Step::Inside, root, depth),
                Err(NotEmbedded::Limit(error)) => Err(error.into()),
                Err(NotEmbedded::Syntax(error)) => {
                    self.add_miss(node, depth, MissReason::BrokenDocument(error.to_string()))
                }
                Err(NotEmbedded::NotACollection) => self.add_miss(node, depth, MissReason::Scalar),
            },
        }
    }

    fn descend(&mut self, step: Step, node: NodeId, depth: usize) -> Result<()> {
        self.current.path.push(step);
        self.visit(node, depth)?;
        self.current.path.pop();
        Ok(())
    }

    /// Applies a segment to a mapping.
    fn in_map(&mut self, map: NodeId, segment: &Segment, depth: usize) -> Result<()> {
        let tree = self.editor.tree();
        let query = self.query;
        if let Some(bracketed) = query.path.bracketed_keys.iter().find(|key| key.segments.start == depth)
            && let Some(child) = tree.get_unique(map, &bracketed.key)?
        {
            return self.descend(Step::Key(bracketed.key.clone()), child, bracketed.segments.end);
        }
        if query.dialect == Dialect::Pointer || matches!(segment, Segment::Name(_)) {
            let key = segment.text();
            let would_add = self.if_missing != IfMissing::Skip && depth + 1 == query.segments().len();
            match tree.get_unique(map, &key)? {
                Some(child) => return self.descend(Step::Key(key), child, depth + 1),
                None if *segment != Segment::Every || would_add => return self.add_miss(map, depth, MissReason::NoKey),
                None => {}
            }
        }
        if *segment != Segment::Every {
            return self.add_miss(map, depth, MissReason::NotAList);
        }
        let keys: Vec<SmolStr> = tree.entries(map).filter_map(|(key, _)| Some(tree.text(key)?.into())).collect();
        if keys.is_empty() {
            return self.add_miss(map, depth, MissReason::Empty);
        }
        for key in keys {
            if let Some(child) = self.editor.tree().get_unique(map, &key)? {
                self.descend(Step::Key(key), child, depth + 1)?;
            }
        }
        Ok(())
    }

    /// Returns the positions of the items that a segment names, or as the inner error the reason why there are none.
    fn indexes(
        &mut self,
        list: NodeId,
        segment: &Segment,
        depth: usize,
    ) -> Result<std::result::Result<Indexes, MissReason>> {
        let length = || self.editor.tree().len(list);
        let (key, value) = match segment {
            Segment::Every if length() == 0 => return Ok(Err(MissReason::Empty)),
            Segment::Every => return Ok(Ok((0..length()).collect())),
            Segment::Match { key, value } => (key, value),
            Segment::Name(name) => {
                let index = match (name == "-", self.query.dialect) {
                    (true, Dialect::Pointer) => return Ok(Err(MissReason::PastTheEnd)),
                    (true, Dialect::Equal) => Some(length().saturating_sub(1)),
                    _ => self.query.index(name),
                };
                let Some(index) = index else { return Ok(Err(MissReason::NoIndex)) };
                return Ok(self
                    .editor
                    .tree()
                    .item(list, index)
                    .map(|_| smallvec![index])
                    .ok_or(MissReason::PastTheEnd));
            }
        };
        let mut found = self.editor.tree().items_with(list, key, value)?;
        if self.query.dialect == Dialect::RegexFallback {
            found = self.equal_or_regex_matches(found, list, depth, (key, value))?;
        }
        Ok(if found.is_empty() { Err(MissReason::NoMatch) } else { Ok(found.into()) })
    }

    /// Returns the `equal` items, or else those that kustomize's regex would find. It reports where the two readings
    /// differ.
    fn equal_or_regex_matches(
        &mut self,
        equal: Vec<usize>,
        list: NodeId,
        depth: usize,
        (key, value): (&str, &str),
    ) -> Result<Vec<usize>> {
        let tree = self.editor.tree();
        // The regex can only match a text that contains this word and has at least this length.
        let (word, length) = match value.split('.').max_by_key(|word| word.len()) {
            Some(word) if !needs_regex(value) => (word, value.len() + usize::from(word == value)),
            _ => ("", 0),
        };
        let mut regex_matches = Vec::new();
        let mut texts = Vec::new();
        for index in tree.items_containing(list, key, word, length)? {
            let Some(text) =
                tree.item(list, index).and_then(|item| tree.get_dotted_text(item, key)).filter(|text| text != value)
            else {
                continue;
            };
            tree.budget.charge(self.query.regex(depth).map_or(text.len() / 8, |regex| regex.effort(&text)))?;
            if self.query.regex_finds(depth, value, &text) {
                regex_matches.push(index);
                texts.push(text);
            }
        }
        let is_plain_word = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_./-".contains(&byte));
        let is_exact = !equal.is_empty() || (is_plain_word && self.if_missing == IfMissing::Create);
        if !regex_matches.is_empty() && (is_exact || is_plain_word) {
            let others = self.editor.sensitivity_of_items(&self.current, list, key).list(&texts, "other item");
            let for_all = format!("[{key}=.*{value}.*]");
            if is_exact {
                let message =
                    format!("[{key}={value}] takes only what is equal; kustomize would also have changed {others}");
                let hint = format!("write [{key}=^{value}$] to say that this is meant, or {for_all} for all");
                self.editor.warn_at(Diagnostic::new(Code::InexactMatch, message).hint(hint), &self.current);
            } else if !key.is_empty() {
                let message =
                    format!("no item equals [{key}={value}]; kustomize would take it as a regex, and change {others}");
                let hint = format!(
                    "write the whole text, or {for_all} if those are meant, or [{key}=^{value}$] if they are not"
                );
                return Err(Diagnostic::new(Code::InexactMatch, message).hint(hint));
            }
        }
        Ok(if is_exact { equal } else { regex_matches })
    }

    fn add_match(&mut self, field: Field, nearest: NodeId) -> Result<()> {
        self.found.fields.push(field);
        self.check_limits(nearest)
    }

    /// Records that the segment at `depth` leads nowhere from `node`. If the field may be created, it is a match
    /// instead.
    fn add_miss(&mut self, node: NodeId, depth: usize, reason: MissReason) -> Result<()> {
        let miss = Miss { field: self.current.clone(), node, depth, reason };
        if let Some(field) = create::plan_field(self.editor, self.query, self.if_missing, &miss)? {
            return self.add_match(field, node);
        }
        self.found.misses.push(miss);
        self.check_limits(node)
    }

    /// Counts one more match or miss. Through aliases or under a long path, a few lines can yield more than memory
    /// holds.
    fn check_limits(&self, node: NodeId) -> Result<()> {
        let tree = self.editor.tree();
        let path = &self.current.path;
        tree.budget.charge(1)?;
        tree.spend(path.excess() + if tree.is_shared(node) { size_of::<Miss>() + size_of_val(&*path.0) } else { 0 })?;
        if self.found.fields.len() + self.found.misses.len() > MAX_MATCHES {
            let message = format!("the path goes past the limit of {MAX_MATCHES} fields in one resource");
            return Err(Diagnostic::new(Code::SizeLimit, message).hint("name keys or items in place of some `*`"));
        }
        Ok(())
    }
}
