//! The smallest edits that make a document mean what its answer means. Nothing here writes.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::{flags, pair_items, scalar_eq};
use crate::yaml::{ArrangedItem, Data, Key, Path, ScalarKind, Step, Value};

/// The words that make a comment a marker: kpt's and Flux's.
pub(super) const MARKERS: [&str; 2] = ["kpt-set", "$imagepolicy"];

/// Edits are made in order. Each path holds until then, since a list is arranged after its items.
#[derive(Debug)]
pub(super) struct PlannedEdit {
    pub path: Path,
    pub action: EditAction,
}

#[derive(Debug)]
pub(super) enum EditAction {
    Set(Value),
    /// Quotes that a library may have added unasked. It is no edit unless a schema makes it a `Set`.
    Quote(Value),
    Remove,
    Arrange(Vec<ArrangedItem>),
    CommentBeside(String),
    CommentsAbove(Vec<String>),
}

/// `merge_keys` names the fields that tell apart the items of the list at a path.
pub(super) fn edits(old: &Value, new: &Value, merge_keys: &mut dyn FnMut(&Path) -> Vec<SmolStr>) -> Vec<PlannedEdit> {
    let (path, surplus) = (Path::default(), FxHashMap::default());
    let mut plan = Plan { path, ancestors: Vec::new(), edits: Vec::new(), gone: Vec::new(), surplus, merge_keys };
    plan.count_comments(new, 1);
    if !plan.surplus.is_empty() {
        plan.count_comments(old, -1);
    }
    plan.compare(old, new);
    plan.validate_new_comments()
}

struct Plan<'a> {
    path: Path,
    /// The old values along the path, from the document down.
    ancestors: Vec<&'a Value>,
    edits: Vec<PlannedEdit>,
    /// The old values that go, with their comments.
    gone: Vec<&'a Value>,
    /// How many more times the answer has each comment. One that a library only shifted is not new.
    surplus: FxHashMap<&'a str, isize>,
    merge_keys: &'a mut dyn FnMut(&Path) -> Vec<SmolStr>,
}

impl<'a> Plan<'a> {
    fn count_comments(&mut self, value: &'a Value, weight: isize) {
        for comment in value.comments_above().iter().map(String::as_str).chain(value.comment()) {
            *self.surplus.entry(comment).or_default() += weight;
        }
        value.children().for_each(|child| self.count_comments(child, weight));
    }

    fn is_added(&mut self, comment: &str) -> bool {
        self.surplus.get_mut(comment).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }

    /// A new value keeps a comment that is new, or whose old place has gone. Any other was shifted
    /// there, and a marker on the wrong field would set that field in the next render.
    fn validate_new_comments(mut self) -> Vec<PlannedEdit> {
        std::mem::take(&mut self.gone).into_iter().for_each(|value| self.count_comments(value, 1));
        let mut edits = std::mem::take(&mut self.edits);
        let mut validate = |value: &mut Value| value.retain_comments(&mut |comment| self.is_added(comment));
        for edit in &mut edits {
            match &mut edit.action {
                EditAction::Set(value) => validate(value),
                EditAction::Arrange(items) => items
                    .iter_mut()
                    .filter_map(|item| if let ArrangedItem::New(new) = item { Some(new) } else { None })
                    .for_each(&mut validate),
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
                self.gone.extend(old.children());
                self.push(EditAction::Set(value));
            }
        }
        self.compare_comments(old, new);
        self.ancestors.pop();
    }

    fn compare_comments(&mut self, old: &Value, new: &Value) {
        let known: FxHashSet<&String> = old.comments_above().iter().collect();
        let mut above: Vec<String> =
            new.comments_above().iter().filter(|line| !known.contains(line) && self.is_added(line)).cloned().collect();
        let added = new.comment().filter(|&comment| Some(comment) != old.comment() && self.is_added(comment));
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

    /// The comment, unless an earlier run has put it above. An entry with no line of its own passes
    /// its comments to one of its ancestors.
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
        // Last, so that new entries can take the look of the old ones.
        for (key, value) in old.iter().filter(|(key, _)| left.remove(&*key.text).is_some()) {
            self.gone.push(value);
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
            self.gone.extend(old.iter().enumerate().filter(|(index, _)| !kept.contains(index)).map(|(_, item)| item));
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

/// A new value, which will take the look of the file rather than that of the function's library.
pub(super) fn without_style(value: &Value) -> Value {
    let mut value = value.clone();
    value.forget_style();
    value
}
