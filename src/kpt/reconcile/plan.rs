//! Plans the smallest edits that make a document mean what a function's output for it means. Nothing here writes.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::{flags, pair_items, scalar_eq};
use crate::yaml::{ArrangedItem, Data, Key, Path, ScalarKind, Step, Value};

/// The words that make a comment a marker: kpt's and Flux's.
pub(super) const MARKERS: [&str; 2] = ["kpt-set", "$imagepolicy"];

/// One edit at a path. Edits are made in order, and each path is still valid then, since a list is rearranged after
/// its items are edited.
#[derive(Debug)]
pub(super) struct PlannedEdit {
    pub path: Path,
    pub action: EditAction,
}

#[derive(Debug)]
pub(super) enum EditAction {
    Set(Value),
    /// Quotes that the function's library may have added unasked. This becomes a `Set` if the schema wants a string,
    /// and is otherwise ignored.
    Quote(Value),
    Remove,
    /// Reorders, adds and removes the items of a list.
    Arrange(Vec<ArrangedItem>),
    CommentBeside(String),
    CommentsAbove(Vec<String>),
}

/// Returns the edits that turn `old` into `new`. `merge_keys` names the fields that tell apart the items of the list
/// at a path.
pub(super) fn edits(old: &Value, new: &Value, merge_keys: &mut dyn FnMut(&Path) -> Vec<SmolStr>) -> Vec<PlannedEdit> {
    let mut plan = Planner {
        path: Path::default(),
        ancestors: Vec::new(),
        edits: Vec::new(),
        removed: Vec::new(),
        surplus: FxHashMap::default(),
        merge_keys,
    };
    plan.count_comments(new, 1);
    if !plan.surplus.is_empty() {
        plan.count_comments(old, -1);
    }
    plan.compare(old, new);
    plan.drop_shifted_comments()
}

/// The state of one comparison of an old document with a new one.
struct Planner<'a> {
    path: Path,
    /// The old values along the path, from the document down.
    ancestors: Vec<&'a Value>,
    edits: Vec<PlannedEdit>,
    /// The old values that are removed or replaced, with their comments.
    removed: Vec<&'a Value>,
    /// How many more times the output has each comment than the input. One that a library only shifted is not new.
    surplus: FxHashMap<&'a str, isize>,
    merge_keys: &'a mut dyn FnMut(&Path) -> Vec<SmolStr>,
}

impl<'a> Planner<'a> {
    fn count_comments(&mut self, value: &'a Value, weight: isize) {
        for comment in value.comments_above().iter().map(String::as_str).chain(value.comment()) {
            *self.surplus.entry(comment).or_default() += weight;
        }
        for child in value.children() {
            self.count_comments(child, weight);
        }
    }

    /// Whether the output has a comment once more than has been accounted for. That one then counts as used.
    fn take_if_added(&mut self, comment: &str) -> bool {
        self.surplus.get_mut(comment).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }

    /// Returns the edits, with the comments that a library merely shifted taken off the new values. A new value keeps
    /// a comment that is new or whose old place is gone. A marker on the wrong field would set that field in the next
    /// render.
    fn drop_shifted_comments(mut self) -> Vec<PlannedEdit> {
        for value in std::mem::take(&mut self.removed) {
            self.count_comments(value, 1);
        }
        let mut edits = std::mem::take(&mut self.edits);
        let mut drop_shifted = |value: &mut Value| value.retain_comments(&mut |comment| self.take_if_added(comment));
        for edit in &mut edits {
            match &mut edit.action {
                EditAction::Set(value) => drop_shifted(value),
                EditAction::Arrange(items) => {
                    for item in items {
                        if let ArrangedItem::New(new) = item {
                            drop_shifted(new);
                        }
                    }
                }
                _ => {}
            }
        }
        edits
    }

    fn push(&mut self, action: EditAction) {
        self.edits.push(PlannedEdit { path: self.path.clone(), action });
    }

    fn under(&mut self, step: Step, work: impl FnOnce(&mut Self)) {
        self.path.push(step);
        work(self);
        self.path.pop();
    }

    fn compare(&mut self, old: &'a Value, new: &Value) {
        self.ancestors.push(old);
        let is_retagged = new.tag().is_some() && new.tag() != old.tag();
        match (&old.data, &new.data) {
            (Data::Map(old), Data::Map(new)) if !is_retagged => self.compare_entries(old, new),
            (Data::List(old), Data::List(new)) if !is_retagged => self.compare_items(old, new),
            _ if scalar_eq::is_same(old, new) => {
                if scalar_eq::adds_quotes(old, new) {
                    self.push(EditAction::Quote(Value::string(new.text().unwrap_or_default())));
                }
            }
            _ => {
                let mut value = without_style(new);
                value.forget_own_comments();
                self.removed.extend(old.children());
                self.push(EditAction::Set(value));
            }
        }
        self.compare_comments(old, new);
        self.ancestors.pop();
    }

    fn compare_comments(&mut self, old: &Value, new: &Value) {
        let known: FxHashSet<&String> = old.comments_above().iter().collect();
        let mut above: Vec<String> = new
            .comments_above()
            .iter()
            .filter(|line| !known.contains(line) && self.take_if_added(line))
            .cloned()
            .collect();
        let added = new.comment().filter(|&comment| Some(comment) != old.comment() && self.take_if_added(comment));
        // Of two comments for one place, a marker stays beside the value, since it counts only there.
        match (added, old.comment()) {
            (None, _) => {}
            (Some(comment), _) if self.path.is_empty() => above.push(comment.into()),
            (Some(comment), Some(_)) if !is_marker(comment) => above.extend(self.unless_above(comment)),
            (Some(comment), displaced) => {
                above.extend(displaced.filter(|old| !is_marker(old)).and_then(|old| self.unless_above(old)));
                self.push(EditAction::CommentBeside(comment.into()));
            }
        }
        if !above.is_empty() {
            self.push(EditAction::CommentsAbove(above));
        }
    }

    /// Returns the comment, unless an earlier run has already put it above. An entry with no line of its own has its
    /// comments on one of its ancestors.
    fn unless_above(&self, comment: &str) -> Option<String> {
        let mut lines = self.ancestors.iter().flat_map(|value| value.comments_above());
        lines.all(|line| line != comment).then(|| comment.into())
    }

    fn compare_entries(&mut self, old: &'a [(Key, Value)], new: &[(Key, Value)]) {
        // Of a key that is repeated, the last counts.
        let mut left: FxHashMap<&str, &(Key, Value)> = old.iter().map(|entry| (&*entry.0.text, entry)).collect();
        let last: FxHashMap<&str, usize> = new.iter().enumerate().map(|(at, (key, _))| (&*key.text, at)).collect();
        // `on:` may come back as `true:`, or from JSON as `"true":`. A key left out is written as `""`, which is no null.
        let typed = old.iter().map(|(key, _)| key).filter(|key| key.kind != ScalarKind::String && !key.text.is_empty());
        let respelt: FxHashMap<u64, &str> = typed
            .filter(|key| !last.contains_key(&*key.text))
            .map(|key| (scalar_eq::loose_text_hash(&key.text), &*key.text))
            .collect();
        for (_, (key, value)) in new.iter().enumerate().filter(|(at, (key, _))| last.get(&*key.text) == Some(at)) {
            let sent = left.remove(&*key.text);
            match sent.or_else(|| left.remove(respelt.get(&scalar_eq::loose_text_hash(&key.text))?)) {
                Some((key, old)) => self.under(Step::key(&key.text), |plan| plan.compare(old, value)),
                None => self.under(Step::key(&key.text), |plan| plan.push(EditAction::Set(without_style(value)))),
            }
        }
        // Removals come last, so that new entries can copy the style of the old ones.
        for (key, value) in old.iter().filter(|(key, _)| left.remove(&*key.text).is_some()) {
            self.removed.push(value);
            self.under(Step::key(&key.text), |plan| plan.push(EditAction::Remove));
        }
    }

    fn compare_items(&mut self, old: &'a [Value], new: &[Value]) {
        let pairs = pair_items::pair(old, new, || (self.merge_keys)(&self.path));
        for (index, item) in pairs.iter().zip(new).filter_map(|(index, item)| Some(((*index)?, item))) {
            self.under(Step::Index(index), |plan| plan.compare(&old[index], item));
        }
        if !pairs.iter().copied().eq((0..old.len()).map(Some)) {
            let kept: FxHashSet<usize> = pairs.iter().flatten().copied().collect();
            self.removed
                .extend(old.iter().enumerate().filter(|(index, _)| !kept.contains(index)).map(|(_, item)| item));
            let stale = flags::with_stale_comment(old, new);
            let fresh = |at: usize| {
                let mut item = without_style(&new[at]);
                if stale.contains(&at) {
                    item.forget_own_comments();
                }
                ArrangedItem::New(item)
            };
            let place = |(at, index): (usize, &Option<usize>)| index.map_or_else(|| fresh(at), ArrangedItem::Keep);
            self.push(EditAction::Arrange(pairs.iter().enumerate().map(place).collect()));
        }
    }
}

pub(super) fn is_marker(comment: &str) -> bool {
    MARKERS.iter().any(|word| comment.contains(word))
}

pub(super) fn value_at<'v>(document: &'v Value, path: &[Step]) -> Option<&'v Value> {
    path.iter().try_fold(document, |value, step| match step {
        Step::Key(key) => value.get(key),
        Step::Index(index) => value.items().get(*index),
        Step::Inside => None,
    })
}

/// Returns a copy of a new value that will be written in the style of the file, not that of the function's library.
pub(super) fn without_style(value: &Value) -> Value {
    let mut value = value.clone();
    value.forget_style();
    value
}
