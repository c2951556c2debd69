//! Carries out one operation of a JSON patch on one resource.

use std::rc::Rc;

use super::Operation;
use super::operation::{Action, Operand};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Cause, Editor, Field, Fields, IfMissing, Miss, MissReason, Query};
use crate::functions::patches::merge::missing_items;
use crate::krm::{ResourceId, Segment};
use crate::schema::ValueKind;
use crate::yaml::{Error, Origin, Shape, Step, Value};

const DASH_HINT: &str =
    "`-` appends only to a list; for a mapping, end the path with the new key, writing a `/` in it as `~1`";

/// What an operation does with a value that is a list, when it adds at a position in a list.
#[derive(Clone, Copy, PartialEq)]
enum ListValue {
    /// The list becomes one item, as RFC 6902 says.
    Nest,
    /// The list's items are inserted, unless the target is a list of lists.
    MaySplice,
    /// The list's items are always inserted.
    Splice,
}

impl Operation {
    pub fn apply(&self, editor: &mut Editor, id: ResourceId) -> Result<()> {
        editor.set_cause(&self.cause);
        self.run(editor, id).map_err(|error| {
            editor.locate(error.prefixed(&format!("cannot {} {}: ", self.name, self.path)), &Field::root(id))
        })
    }

    /// Warns of optional paths that no resource had and that look misspelt. Call it after the patch's last resource.
    pub fn report_typos(patch: &[Self], editor: &mut Editor) {
        for typo_check in
            patch.iter().filter(|operation| operation.is_optional).flat_map(|operation| operation.typo_checks.take())
        {
            typo_check.warn_unless_intended(editor, patch.iter().flat_map(Self::queries));
        }
    }

    fn run(&self, editor: &mut Editor, id: ResourceId) -> Result<()> {
        match &self.action {
            Action::Add(operand) => self.add(
                editor,
                id,
                operand.get()?,
                if operand.is_computed { ListValue::MaySplice } else { ListValue::Nest },
            ),
            Action::AddAll(operand) => self.add(editor, id, operand.get()?, ListValue::Splice),
            Action::Replace(operand) => self.for_each_field(editor, id, IfMissing::Skip, |editor, field| {
                editor.set(field, operand.get()?).map(drop)
            }),
            Action::Test(operand) => {
                self.for_each_field(editor, id, IfMissing::Skip, |editor, field| test(editor, field, operand.get()?))
            }
            Action::Remove => self.for_each_field(editor, id, IfMissing::Skip, remove),
            Action::Move(from) | Action::Copy(from) => self.transfer(editor, id, from),
        }
    }

    /// Returns the fields that a path names. A miss is an error, unless the operation is optional.
    fn find(&self, editor: &mut Editor, id: ResourceId, query: &Query, if_missing: IfMissing) -> Result<Fields> {
        let found = editor.find(id, query, if_missing)?;
        if self.is_optional {
            let mut typo_checks = self.typo_checks.borrow_mut();
            if let Some((typo_check, _)) =
                typo_checks.iter_mut().zip(self.queries()).find(|(_, own)| std::ptr::eq(*own, query))
            {
                typo_check.observe(editor, query, &found)?;
            }
        }
        for miss in &found.misses {
            if self.is_optional && miss.is_absence() {
                tracing::debug!("{} is skipped, as it is not there", query);
                continue;
            }
            let explained = miss.explain(editor, query, self.miss_hint(miss, query, if_missing));
            if miss.reason != MissReason::Empty {
                return Err(explained);
            }
            editor.warn(explained);
        }
        Ok(found.fields)
    }

    /// Returns the advice for a path that could not be followed to its end.
    fn miss_hint(&self, miss: &Miss, query: &Query, if_missing: IfMissing) -> &'static str {
        let rest: Vec<_> = query.segments().iter().skip(miss.depth).map(Segment::text).collect();
        let adds = if_missing != IfMissing::Skip;
        match (&miss.reason, &rest[..]) {
            (MissReason::NoMatch, _) => "set `optional: true` to skip a list with no item that is equal",
            (MissReason::PastTheEnd, [_]) if adds => "use `-` to append",
            (MissReason::PastTheEnd | MissReason::Empty, _) => "use `optional: true` to skip such a resource",
            (MissReason::Scalar, _) => "give it a value first, or add with `createParents: true`",
            (_, [_]) if self.name == "replace" => "use op: add to make the key, since `replace` needs one that exists",
            (_, [_, end]) if adds && end == "-" => {
                "use op: addAll with a list as the value, which makes the list if it is missing"
            }
            (_, [_, _, _, ..]) if adds && rest.iter().any(|key| key == "annotations" || key == "labels") => {
                "set `createParents: true` to make the missing mappings, and write a `/` in a key as `~1`"
            }
            (_, [_, inner @ .., _]) if adds && inner.iter().any(|name| query.index(name).is_some() || name == "-") => {
                "add the whole item at `-`, since `createParents: true` makes missing mappings but no items"
            }
            _ if adds => "set `createParents: true` to make the missing mappings",
            _ => {
                "check that the target selects the right resources, or set `optional: true` to skip those without the path"
            }
        }
    }

    fn for_each_field(
        &self,
        editor: &mut Editor,
        id: ResourceId,
        if_missing: IfMissing,
        edit: impl Fn(&mut Editor, &Field) -> Result<()>,
    ) -> Result<()> {
        let fields = self.find(editor, id, &self.path, if_missing)?;
        edit_each(editor, fields, edit)
    }

    /// Carries out `add` or `addAll`.
    fn add(&self, editor: &mut Editor, id: ResourceId, value: &Value, list_value: ListValue) -> Result<()> {
        // A template whose every branch is off renders nothing.
        let is_list = value.shape() == Shape::List || (value.is_null() && list_value != ListValue::Nest);
        if list_value == ListValue::Splice && !is_list {
            return Err(Diagnostic::new(Code::TypeMismatch, format!("the value is {}, not a list", value.describe()))
                .hint("use op: add for one item"));
        }
        let splices = list_value != ListValue::Nest && is_list;
        let appends = self.path.segments().last().is_some_and(|last| last.text() == "-");
        if splices && appends && value.items().is_empty() && !self.ends_in_lists(editor, id)? {
            // Appending no items needs no list, but a path that is wrong before that is still an error.
            let parent = self.path.without_last(2);
            return if self.creates_parents {
                Ok(())
            } else {
                self.find(editor, id, &parent, IfMissing::Skip).map(drop)
            };
        }
        let if_missing = IfMissing::Add { parents: self.creates_parents, list: splices && !value.items().is_empty() };
        self.for_each_field(editor, id, if_missing, |editor, field| match field.path.last() {
            Some(Step::Index(_)) => {
                self.insert(editor, field, value, if is_list { list_value } else { ListValue::Nest })
            }
            _ if list_value == ListValue::Splice => {
                Err(Diagnostic::new(Code::InvalidPatch, "the path does not end at a position in a list")
                    .hint("end it with `/-` to append, or with an index"))
            }
            _ if self.if_absent && editor.node(field).is_some_and(|node| !editor.tree().is_null(node)) => Ok(()),
            _ if self.if_absent && editor.conflicts_with_sibling(field, value)? => Ok(()),
            _ if appends && editor.node(field).is_none() => {
                editor.set(field, value).map_err(|error| error.hint(DASH_HINT))?;
                editor.warn_at(
                    Diagnostic::new(Code::DashKey, "this adds a key named \"-\" to a mapping").hint(DASH_HINT),
                    field,
                );
                Ok(())
            }
            _ => editor.set(field, value).map(drop),
        })
    }

    /// Inserts at a position in a list. With `ifAbsent`, it skips the items that the list has.
    fn insert(&self, editor: &mut Editor, field: &Field, value: &Value, list_value: ListValue) -> Result<()> {
        let items = items_of(editor, field, value, list_value)?;
        if !self.if_absent {
            return editor.insert(field, items);
        }
        let items = missing_items(editor, &field.parent(), items)?;
        editor.insert(field, &items)
    }

    /// Whether the path, less its last token, names only lists that exist.
    fn ends_in_lists(&self, editor: &mut Editor, id: ResourceId) -> Result<bool> {
        let found = editor.find(id, &self.path.without_last(1), IfMissing::Skip)?;
        let is_list = |field: &Field| editor.node(field).is_some_and(|node| editor.tree().shape(node) == Shape::List);
        Ok(found.misses.is_empty() && found.fields.iter().all(is_list))
    }

    /// Returns the last token of the path if only that differs from `from`, which makes a `move` a rename.
    fn new_key(&self, from: &Query) -> Option<&str> {
        match (self.path.segments().split_last()?, from.segments().split_last()?) {
            ((Segment::Name(key), parent), (_, old_parent)) if parent == old_parent && key != "-" => Some(key),
            _ => None,
        }
    }

    /// Carries out `move` or `copy`.
    fn transfer(&self, editor: &mut Editor, id: ResourceId, from: &Query) -> Result<()> {
        let moves = matches!(self.action, Action::Move(_));
        let sources = self.find(editor, id, from, IfMissing::Skip).map_err(|error| error.prefixed("in `from`, "))?;
        let source = match &sources[..] {
            [] => return Ok(()),
            [source] => source,
            _ => {
                return Err(Diagnostic::new(
                    Code::AmbiguousField,
                    format!("`from` names {} places, and must name one", sources.len()),
                ));
            }
        };
        if moves && self.path.segments().starts_with(from.segments()) {
            let is_same = self.path.segments() == from.segments();
            return if is_same {
                Ok(())
            } else {
                Err(Diagnostic::new(Code::InvalidPatch, format!("{from} cannot be moved into itself")))
            };
        }
        let (mut value, sensitivity) = editor.copy(source)?;
        // The operation explains this change, not the line that it copies.
        value.origin = Origin::UNKNOWN;
        editor.set_cause(&Rc::new(Cause::clone(&self.cause).with_sensitivity(sensitivity)));
        if let Some(key) = self.new_key(from).filter(|_| moves)
            && editor.rename(source, key)?
        {
            return Ok(());
        }
        if moves {
            value = editor.tree().entry_value(editor.node(source).ok_or(Error::NoSuchPath)?)?;
            remove(editor, source)?;
        }
        // Once the source is gone, skipping the rest would lose it.
        let fields =
            self.find(editor, id, &self.path, IfMissing::Add { parents: self.creates_parents, list: false })?;
        if moves && fields.is_empty() {
            return Err(Diagnostic::new(Code::MissingField, "the path names no place, so the value would be lost")
                .hint("set `createParents: true`, or use op: remove"));
        }
        edit_each(editor, fields, |editor, field| match field.path.last() {
            Some(Step::Index(_)) => self.insert(editor, field, &value, ListValue::Nest),
            _ => editor.set(field, &value).map(drop),
        })
    }
}

/// Edits each field, and adds the field to an error.
fn edit_each(editor: &mut Editor, mut fields: Fields, edit: impl Fn(&mut Editor, &Field) -> Result<()>) -> Result<()> {
    // From last to first, an edit to a list moves none of the positions still to come.
    if fields.iter().any(|field| matches!(field.path.last(), Some(Step::Index(_)))) {
        fields.reverse();
    }
    fields.iter().try_for_each(|field| edit(editor, field).map_err(|error| editor.locate(error, field)))
}

impl Operand {
    fn get(&self) -> Result<&Value> {
        self.value.as_ref().map_err(Clone::clone)
    }
}

fn remove(editor: &mut Editor, field: &Field) -> Result<()> {
    if field.path.is_empty() {
        return Err(Diagnostic::new(Code::InvalidPatch, "a JSON patch cannot remove a whole resource")
            .hint("use a merge patch with `$patch: delete`"));
    }
    editor.remove(field)
}

/// Returns the items to insert for a value, and reports a list that is nested by mistake.
fn items_of<'v>(editor: &mut Editor, field: &Field, value: &'v Value, list_value: ListValue) -> Result<&'v [Value]> {
    if value.shape() != Shape::List {
        return Ok(if list_value == ListValue::Nest { std::slice::from_ref(value) } else { &[] });
    }
    let kind = editor.kind(field)?;
    let list = field.parent();
    let tree = editor.tree();
    let has_lists = |list| tree.items(list).any(|item| tree.shape(item) == Shape::List);
    let holds_lists = || kind.map_or_else(|| editor.node(&list).is_some_and(has_lists), |kind| kind == ValueKind::List);
    if list_value == ListValue::Splice || (list_value == ListValue::MaySplice && !holds_lists()) {
        return Ok(value.items());
    }
    if !holds_lists() {
        let hint = "use op: addAll to insert its items";
        if let Some(kind) = kind {
            let message = format!(
                "the value is a list and would nest, but the schema says that each item is {}",
                kind.describe()
            );
            return Err(editor.locate(Diagnostic::new(Code::TypeMismatch, message).hint(hint), &list));
        }
        editor.warn_at(
            Diagnostic::new(Code::NestedList, "the value is a list, so it becomes one nested item").hint(hint),
            &list,
        );
    }
    Ok(std::slice::from_ref(value))
}

fn test(editor: &mut Editor, field: &Field, expected: &Value) -> Result<()> {
    let found = editor.tree().bare_value(editor.node(field).ok_or(Error::NoSuchPath)?)?;
    if found == *expected {
        return Ok(());
    }
    let show = |value: &Value| match value.text().filter(|text| !value.is_null() && text.len() <= 200) {
        Some(text) => format!("{} ({})", editor.sensitivity(field).quote(text), value.describe()),
        None => value.describe().into(),
    };
    let found = show(&found);
    let expected = show(expected);
    Err(Diagnostic::new(
        Code::TestFailed,
        if found == expected {
            format!("the field is {found}, but not the one given")
        } else {
            format!("the field is {found}, not {expected}")
        },
    ))
}
