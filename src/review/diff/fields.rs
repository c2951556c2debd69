//! Compares two versions of a resource, field by field.
//!
//! The changes of a resource, taken in order, are a JSON patch that turns its old version into its new one.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::lists::{self, Pairing};
use super::{Op, Side};
use crate::kustomize::model::Schema;
use crate::yaml::{Data, Origin, Path, Step, Value};

/// A value of a built resource, beside its copy in which secrets are hidden.
#[derive(Clone, Copy)]
pub struct Node<'v> {
    pub real: &'v Value,
    pub shown: &'v Value,
    /// The value's key, unless that is secret, and where it was written.
    shown_key: &'v str,
    pub key_origin: Origin,
}

impl<'v> Node<'v> {
    pub fn root(real: &'v Value, shown: &'v Value) -> Self {
        Self { real, shown, shown_key: "", key_origin: Origin::UNKNOWN }
    }

    fn children(self) -> Vec<(&'v str, Self)> {
        let key = |map: &'v Value, at: usize| map.as_map().and_then(|entries| entries.get(at)).map(|(key, _)| key);
        let child = |(at, real)| {
            let [real_key, shown_key] = [self.real, self.shown].map(|map| key(map, at).map_or("", |key| &key.text));
            let key_origin = key(self.real, at).map_or(Origin::UNKNOWN, |key| key.origin);
            let shown = self.shown.child(at).unwrap_or(self.shown);
            (real_key, Self { real, shown, shown_key, key_origin })
        };
        self.real.children().enumerate().map(child).collect()
    }
}

/// One step to a field.
#[derive(Clone)]
pub struct Segment {
    /// The step at the time when the change is applied, after those before it.
    pub current: Step,
    /// The step in the old version and in the new, unless it is a list item that the version lacks.
    pub steps: [Option<Step>; 2],
    /// A list item's merge key and its value.
    pub label: Option<(SmolStr, SmolStr)>,
}

/// A field that was added, removed, replaced, or moved within its list.
pub struct FieldChange<'v> {
    pub op: Op,
    /// The way to the field. It is empty for a whole resource.
    pub segments: Vec<Segment>,
    pub old: Option<Node<'v>>,
    pub new: Option<Node<'v>>,
    /// The position that a moved item is taken from.
    pub from: Option<usize>,
}

impl FieldChange<'_> {
    /// Spells the field as `inlay get` takes it, such as `spec.containers[name=app].args[0]`.
    pub fn field(&self) -> String {
        let mut text = String::new();
        for Segment { steps: [old, new], label, .. } in &self.segments {
            match (label, new.as_ref().or(old.as_ref())) {
                (Some((key, value)), _) => text.extend(["[", key, "=", value, "]"]),
                (None, Some(step)) => {
                    if step.as_key().is_some() && !text.is_empty() {
                        text.push('.');
                    }
                    Path(vec![step.clone()]).spell_into(&mut text);
                }
                (None, None) => {}
            }
        }
        text
    }

    /// Returns the JSON pointer at which the change applies, and the one that a moved item comes from.
    pub fn pointers(&self) -> (String, Option<String>) {
        let token = |segment: &Segment| match &segment.current {
            Step::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
            Step::Index(index) => format!("/{index}"),
            Step::Inside => String::new(),
        };
        let pointer: String = self.segments.iter().map(token).collect();
        let from = self.from.zip(pointer.rsplit_once('/')).map(|(from, (list, _))| format!("{list}/{from}"));
        (pointer, from)
    }

    /// Returns the field's path in one version. It ends at a list that lacks the item on the way.
    pub fn path_in(&self, side: Side) -> Path {
        Path(self.segments.iter().map_while(|segment| segment.steps[side as usize].clone()).collect())
    }

    /// Returns the keys on the way to the field, without the list items.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.segments.iter().filter_map(|segment| segment.current.as_key())
    }
}

/// Returns the changes between two versions of a resource, either of which may be absent.
pub fn compare<'v>(old: Option<Node<'v>>, new: Option<Node<'v>>) -> Vec<FieldChange<'v>> {
    let schema = new.and_then(|new| Schema::of_object(None, new.real)).unwrap_or(Schema::Unknown);
    let mut comparison = Comparison { segments: Vec::new(), changes: Vec::new() };
    comparison.values(old, new, schema);
    comparison.changes
}

struct Comparison<'v> {
    segments: Vec<Segment>,
    changes: Vec<FieldChange<'v>>,
}

impl<'v> Comparison<'v> {
    fn values(&mut self, old: Option<Node<'v>>, new: Option<Node<'v>>, schema: Schema) {
        let (Some(before), Some(after)) = (old, new) else {
            return self.record(if new.is_some() { Op::Add } else { Op::Remove }, old, new, None);
        };
        match (&before.real.data, &after.real.data) {
            _ if is_identical(before.real, after.real) => {}
            (Data::Map(_), Data::Map(_)) => self.mappings(before, after, schema),
            (Data::List(_), Data::List(_)) => self.lists(before, after, schema),
            _ if before.real == after.real => {}
            _ => self.record(Op::Replace, old, new, None),
        }
    }

    fn record(&mut self, op: Op, old: Option<Node<'v>>, new: Option<Node<'v>>, from: Option<usize>) {
        self.changes.push(FieldChange { op, segments: self.segments.clone(), old, new, from });
    }

    fn within(&mut self, segment: Segment, work: impl FnOnce(&mut Self)) {
        self.segments.push(segment);
        work(self);
        self.segments.pop();
    }

    fn mappings(&mut self, old: Node<'v>, new: Node<'v>, schema: Schema) {
        let [old, new] = [old, new].map(|node| node.children().into_iter().collect::<FxHashMap<_, _>>());
        let mut keys: Vec<&str> = old.keys().chain(new.keys()).copied().collect();
        keys.sort_unstable();
        keys.dedup();
        for key in keys {
            let [old, new] = [&old, &new].map(|entries| entries.get(key).copied());
            let step = Step::key(new.or(old).map_or(key, |node| node.shown_key));
            let segment = Segment { steps: [Some(step.clone()), Some(step.clone())], current: step, label: None };
            self.within(segment, |it| it.values(old, new, schema.field(key)));
        }
    }

    /// Records the removals from the last to the first, and then goes through the new items in order.
    fn lists(&mut self, old: Node<'v>, new: Node<'v>, schema: Schema) {
        let merge_keys = schema.merge_keys().unwrap_or_default();
        let Pairing { key, sources, moved } = lists::pair(old.real.items(), new.real.items(), &merge_keys);
        let (old, new) = (old.children(), new.children());
        let segment = |current, source: Option<usize>, at: Option<usize>| {
            let items = [source.map(|source| old[source].1), at.map(|at| new[at].1)];
            let label = key.and_then(|key| label(key, items));
            Segment { current: Step::Index(current), steps: [source, at].map(|at| at.map(Step::Index)), label }
        };
        let kept: FxHashSet<usize> = sources.iter().flatten().copied().collect();
        for source in (0..old.len()).rev().filter(|source| !kept.contains(source)) {
            self.within(segment(source, Some(source), None), |it| it.values(Some(old[source].1), None, schema));
        }
        // The list as the changes so far have left it, by the items' old positions.
        let mut items: Vec<Option<usize>> = (0..old.len()).filter(|source| kept.contains(source)).map(Some).collect();
        let mut next = 0;
        for (at, source) in sources.into_iter().enumerate() {
            let (before, after) = (source.map(|source| old[source].1), Some(new[at].1));
            match source {
                None => items.insert(next, None),
                Some(position) if moved.contains(&position) => {
                    let from = items.iter().position(|item| *item == source).unwrap_or(next);
                    items.remove(from);
                    next -= usize::from(from < next);
                    items.insert(next, source);
                    self.within(segment(next, source, Some(at)), |it| it.record(Op::Move, before, after, Some(from)));
                }
                Some(_) => next += items[next..].iter().take_while(|item| **item != source).count(),
            }
            self.within(segment(next, source, Some(at)), |it| it.values(before, after, schema.items()));
            next += 1;
        }
    }
}

/// Returns an item's merge key with its value, unless that is secret or could not stand between brackets.
fn label(key: &str, versions: [Option<Node>; 2]) -> Option<(SmolStr, SmolStr)> {
    let mut versions = versions.into_iter().flatten();
    let value = versions.clone().next()?.real.get_text(key)?;
    let is_plain = !value.is_empty() && !value.contains(|c: char| c.is_control() || "[]\\".contains(c));
    (is_plain && versions.all(|item| item.shown.get_text(key) == Some(value))).then(|| (key.into(), value.into()))
}

/// Whether two values are equal and have their keys in one order. That is the usual case, and needs no allocation.
pub fn is_identical(old: &Value, new: &Value) -> bool {
    match (&old.data, &new.data) {
        (Data::Scalar(old), Data::Scalar(new)) => old == new,
        _ if old.is_shared_with(new) => true,
        (Data::List(old), Data::List(new)) => {
            old.len() == new.len() && old.iter().zip(new.iter()).all(|(old, new)| is_identical(old, new))
        }
        (Data::Map(old), Data::Map(new)) => {
            let mut entries = old.iter().zip(new.iter());
            old.len() == new.len() && entries.all(|(old, new)| old.0.text == new.0.text && is_identical(&old.1, &new.1))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(old: &str, new: &str) -> Vec<String> {
        let [old, new] = [old, new].map(Value::from_yaml);
        let changes = compare(Some(Node::root(&old, &old)), Some(Node::root(&new, &new)));
        changes.iter().map(|change| format!("{:?} {}", change.op, change.field())).collect()
    }

    #[test]
    fn items_are_paired_by_their_merge_key() {
        let service = |ports| format!("{{apiVersion: v1, kind: Service, spec: {{ports: {ports}}}}}");
        let (old, new) = (service("[{port: 80, name: a}]"), service("[{port: 1, name: a}, {port: 80, name: b}]"));
        assert_eq!(changes(&old, &new), ["Add spec.ports[port=1]", "Replace spec.ports[port=80].name"]);
    }

    #[test]
    fn items_with_no_key_are_paired_by_content() {
        assert_eq!(changes("a: [x, --v=1, z]", "a: [x, --new, --v=2, z]"), ["Add a[1]", "Replace a[2]"]);
        let (old, new) = ("a: [{g: 1, v: 1}, {g: 2, v: 1}]", "a: [{g: 2, v: 2}]");
        assert_eq!(changes(old, new), ["Remove a[0]", "Replace a[0].v"]);
    }

    #[test]
    fn only_the_item_that_moved_is_named() {
        let (old, new) = ("a: [{name: x}, {name: w}, {name: z}]", "a: [{name: w}, {name: z}, {name: x}]");
        assert_eq!(changes(old, new), ["Move a[name=x]"]);
    }

    #[test]
    fn the_order_of_keys_is_no_change_but_a_type_is() {
        assert_eq!(changes("{a: 1, b.c: {d: 2, e: 3}}", "{b.c: {e: 3, d: '2'}, a: 1}"), ["Replace [b.c].d"]);
    }

    #[test]
    fn the_changes_of_a_list_turn_it_into_the_new_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let key = ["name", "other"][rng.usize(..2)];
            let [old, new] = [(); 2].map(|()| {
                let mut names: Vec<u8> = (0..7).collect();
                rng.shuffle(&mut names);
                names.truncate(rng.usize(..7));
                Value::list(names.iter().map(|name| Value::map([(key, Value::plain(&name.to_string()))])))
            });
            let mut items = old.items().to_vec();
            for change in compare(Some(Node::root(&old, &old)), Some(Node::root(&new, &new))) {
                let Step::Index(at) = change.segments[0].current else { panic!("the root is a list") };
                match change.op {
                    Op::Add => items.insert(at, change.new.unwrap().real.clone()),
                    Op::Remove => drop(items.remove(at)),
                    Op::Replace => items[at].insert(key, change.new.unwrap().real.clone()),
                    Op::Move => {
                        let item = items.remove(change.from.unwrap());
                        items.insert(at, item);
                    }
                }
            }
            assert_eq!(items, new.items());
        }
    }
}
