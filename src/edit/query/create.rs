//! Plans how to create a field that a query did not find, with its missing ancestors. Nothing is written here.

use std::rc::Rc;

use super::{CreationPlan, Dialect, Field, IfMissing, Miss, MissReason, Query};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::krm::Segment;
use crate::schema::{TypeSource, ValueKind, is_string_map_key};
use crate::yaml::{NodeId, Shape, Step, Value};

const DOTS_HINT: &str = "write a key that holds dots in brackets, as in labels.[example.com/tier]";
const SLASH_HINT: &str = "if a key has a `/` in it, write that as `~1`";

/// Returns the field that a write would create after a miss, or `None` if it may not or cannot be created.
pub(super) fn plan_field(
    editor: &mut Editor,
    query: &Query,
    if_missing: IfMissing,
    miss: &Miss,
) -> Result<Option<Field>> {
    let is_null = editor.tree().is_null(miss.node);
    if if_missing == IfMissing::Skip
        || !(is_null || matches!(miss.reason, MissReason::NoKey | MissReason::PastTheEnd | MissReason::NoMatch))
    {
        return Ok(None);
    }
    let plan = CreationPlan { first_missing: miss.field.path.len() + usize::from(!is_null), ..CreationPlan::default() };
    let mut planner = Planner { editor, query, field: miss.field.clone(), plan, refusal: None };
    let parent = (!is_null).then_some(miss.node);
    let is_possible = match if_missing {
        IfMissing::Add { parents, list } => planner.add(parent, miss.depth, parents, list)?,
        _ => planner.create(parent, miss.depth)?,
    };
    if !is_possible {
        return Ok(None);
    }
    let Planner { field, plan, refusal, .. } = planner;
    let is_trivial = plan.first_missing == field.path.len() && plan.initial_text.is_empty();
    match refusal {
        Some(error) => Err(error),
        None => Ok(Some(Field { plan: (!is_trivial).then(|| Rc::new(plan)), ..field })),
    }
}

/// Extends a field's path by the segments that a query could not follow.
struct Planner<'w> {
    editor: &'w mut Editor,
    query: &'w Query,
    /// The field, as far as it has been planned.
    field: Field,
    plan: CreationPlan,
    /// The first step that would be a guess. It fails the run only if the field could otherwise be created.
    refusal: Option<Diagnostic>,
}

impl Planner<'_> {
    fn refuse(&mut self, message: String, hint: &str) {
        let error = self.editor.locate(Diagnostic::new(Code::CannotCreate, message).hint(hint), &self.field);
        self.refusal.get_or_insert(error);
    }

    /// Plans a JSON patch's `add`, and returns whether it is possible. `parent` lacks the segment at `depth`.
    fn add(&mut self, parent: Option<NodeId>, mut depth: usize, parents: bool, list: bool) -> Result<bool> {
        let tree = self.editor.tree();
        let segments = self.query.segments();
        if let Some(parent) = parent {
            let name = segments[depth].text();
            let length = tree.len(parent);
            depth += 1;
            if tree.shape(parent) == Shape::List {
                self.field.path.push(Step::Index(length));
                return Ok(depth == segments.len() && (name == "-" || self.query.index(&name) == Some(length)));
            }
            self.field.path.push(Step::Key(name));
        }
        self.plan.hint = Some(SLASH_HINT);
        for depth in depth..segments.len() {
            let Segment::Name(name) = &segments[depth] else { return Ok(false) };
            let is_last = depth + 1 == segments.len();
            let starts_list = is_last && (name == "-" || name == "0");
            // Under kpt and kustomize there are always annotations, so patches count on them.
            let is_annotation = is_last && segments[..depth].iter().map(Segment::text).eq(["metadata", "annotations"]);
            if !(parents || is_annotation || (list && starts_list)) {
                return Ok(false);
            }
            let kind = self.editor.kind(&self.field)?;
            if kind.map_or(name == "-" || (list && starts_list), |kind| kind == ValueKind::List) {
                self.field.path.push(Step::Index(0));
                return Ok(starts_list);
            }
            if kind.is_none() && self.query.index(name).is_some() {
                let message =
                    format!("no schema says whether {} is a list, or a mapping with the key {name:?}", self.field.path);
                self.refuse(message, "for a list, add the whole item at `-`; for a mapping, first add `{}` there");
            }
            self.field.path.push(Step::Key(name.clone()));
        }
        Ok(true)
    }

    /// Plans kustomize's `create`, and returns whether it is possible. `parent` lacks the segment at `depth`.
    fn create(&mut self, mut parent: Option<NodeId>, mut depth: usize) -> Result<bool> {
        let segments = self.query.segments();
        let start = self.field.clone();
        let is_dotted_key = |map| {
            let mut keys = (depth + 2..=segments.len())
                .map(|end| segments[depth..end].iter().map(Segment::text).collect::<Vec<_>>().join("."));
            keys.any(|key| self.editor.tree().get(map, &key).is_some())
        };
        if parent.is_some_and(is_dotted_key) {
            return Ok(false);
        }
        // Such a path looks like one key, `example.com/a` or a label, that was cut at its dots.
        let splits_key = (depth + 1..segments.len()).any(|at| match &segments[at - 1..=at] {
            [Segment::Name(_), Segment::Name(name)] => {
                (name.contains('/') && !name.contains('.')) || (at > 1 && is_string_map_key(&segments[at - 2].text()))
            }
            _ => false,
        });
        self.plan.hint = Some(DOTS_HINT);
        let mut must_be_map = false;
        while let Some(segment) = segments.get(depth) {
            let tree = self.editor.tree();
            let index = self.query.index(&segment.text());
            let (shape, length) = parent.map_or((None, 0), |parent| (Some(tree.shape(parent)), tree.len(parent)));
            let is_map = match shape {
                Some(shape) => shape == Shape::Map,
                None => {
                    matches!(segment, Segment::Name(_))
                        && (index.is_none() || self.editor.kind(&self.field)? == Some(ValueKind::Map))
                }
            };
            match segment {
                Segment::Name(name) if name == "-" && shape.is_none() && self.query.dialect == Dialect::Equal => {
                    return Ok(false);
                }
                Segment::Name(_) if is_map => depth = self.key(depth)? - 1,
                _ if must_be_map => return Ok(false),
                Segment::Name(_) if index == Some(length) => self.field.path.push(Step::Index(length)),
                Segment::Match { key, value } if self.item(parent, length, depth, key, value)? => {}
                _ => return Ok(false),
            }
            must_be_map = matches!(segment, Segment::Match { .. });
            parent = None;
            depth += 1;
        }
        if splits_key {
            // A schema may know the field, or refuse a mapping on the way to it.
            let mut is_described = self.editor.kind(&self.field)?.is_some();
            let mut ancestor = self.field.parent();
            while ancestor.path.len() >= self.plan.first_missing.max(1) {
                is_described |= self.editor.kind(&ancestor)?.is_some_and(|kind| kind.shape() == Shape::Scalar);
                ancestor = ancestor.parent();
            }
            if !is_described {
                self.field = start;
                let hint = format!("{DOTS_HINT}; if mappings are meant, write them as one value, such as {{a: b}}");
                self.refuse(format!("each dot of {} would make a mapping of its own", self.query), &hint);
            }
        }
        Ok(true)
    }

    /// Plans the key at `depth`, and returns the depth after it. Where the schema allows no list, as in a ConfigMap's
    /// `data`, `a[0]` is one key.
    fn key(&mut self, depth: usize) -> Result<usize> {
        self.field.path.push(Step::Key(self.query.segments()[depth].text()));
        let Some(bracketed) = self.query.path.bracketed_keys.iter().find(|key| key.segments.start == depth) else {
            return Ok(depth + 1);
        };
        let is_position = |name: &str| name == "+" || name.parse::<i64>().is_ok_and(i64::is_negative);
        if self.query.segments()[bracketed.segments.clone()].iter().any(|segment| is_position(&segment.text())) {
            self.refuse(
                format!("{} names no item that can be made", bracketed.key),
                "write [0], or name it as in args[=-v]",
            );
        }
        if self.editor.kind(&self.field)?.is_none_or(|kind| kind.shape() != Shape::Scalar) {
            return Ok(depth + 1);
        }
        self.field.path.pop();
        self.field.path.push(Step::Key(bracketed.key.clone()));
        Ok(bracketed.segments.end)
    }

    /// Plans the item that `[key=value]` names, after the `length` items of a list. Returns whether that is possible.
    fn item(&mut self, list: Option<NodeId>, length: usize, depth: usize, key: &str, value: &str) -> Result<bool> {
        self.field.path.push(Step::Index(length));
        let is_last = depth + 1 == self.query.segments().len();
        // A regex such as `^a$` is no name to give to an item.
        if !self.query.regex_finds(depth, value, value) || is_last || key.is_empty() {
            self.plan.initial_text = if key.is_empty() { value.into() } else { "".into() };
            return Ok(is_last && self.query.regex_finds(depth, value, value));
        }
        if value.contains(['*', '|', '"', '\'']) || value.starts_with('=') || self.query.regex(depth).is_some() {
            let message =
                format!("no item matches [{key}={value}], and a new one would get that very text as its {key}");
            self.refuse(message, "write the name as plain text, with no quotes; to match a regex, drop `create`");
        }
        let tree = self.editor.tree();
        let is_literal =
            key.contains('/') || list.is_some_and(|list| tree.items(list).any(|item| tree.get(item, key).is_some()));
        let keys: Vec<&str> = if is_literal { vec![key] } else { key.split('.').collect() };
        let leaf = keys.iter().fold(self.field.clone(), |field, key| field.child(Step::key(key)));
        let scalar = Value::from(self.editor.typed(&leaf, value, TypeSource::Setter)?);
        let item = keys.into_iter().rev().fold(scalar, |inner, key| Value::map([(key, inner)]));
        self.plan.items.push((self.field.path.len(), item));
        Ok(true)
    }
}
