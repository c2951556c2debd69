//! Carries out one operation.

use super::miss::Why;
use super::operation::{Action, Operand, Operation};
use super::pointer::Pointer;
use super::resolve::{End, Place, Search};
use crate::krm::{Diagnostic, Result};
use crate::patches::editor::Editor;
use crate::schema::Kind;
use crate::yaml::{Path, Shape, Step, Value};

/// What becomes of a list that is added at a position in a list.
#[derive(Clone, Copy, PartialEq)]
enum Lists {
    /// It is one item, as the RFC says.
    Nest,
    /// Its items go in, unless the target is a list of lists.
    MaySplice,
    Splice,
}

impl Operation {
    pub(in crate::patches) fn apply<'e>(&'e self, editor: &mut Editor<'e>) -> Result<()> {
        editor.site = &self.site;
        self.run(editor).map_err(|error| {
            editor.locate(error.prefixed(&format!("cannot {} {}: ", self.name, self.path)), &Path::default())
        })
    }

    fn run(&self, editor: &mut Editor) -> Result<()> {
        match &self.action {
            Action::Add(operand) => {
                self.add(editor, operand.get()?, if operand.is_computed { Lists::MaySplice } else { Lists::Nest })
            }
            Action::AddAll(operand) => self.add(editor, operand.get()?, Lists::Splice),
            Action::Replace(operand) => {
                self.each(editor, End::Existing, |editor, place| write(editor, place, operand.get()?))
            }
            Action::Test(operand) => {
                self.each(editor, End::Existing, |editor, place| test(editor, place, operand.get()?))
            }
            Action::Remove => self.each(editor, End::Existing, |editor, place| remove(editor, place)),
            Action::Move(from) | Action::Copy(from) => self.transfer(editor, from),
        }
    }

    fn find(&self, editor: &mut Editor, pointer: &Pointer, end: End) -> Result<Vec<Place>> {
        let search = Search::run(editor, &pointer.tokens, end, self.creates_parents)?;
        for miss in &search.misses {
            if self.is_optional && miss.is_absence() {
                editor
                    .report
                    .trace(|| format!("{} skips {} in {}", self.site, miss.path, editor.package.identity(editor.id)));
                continue;
            }
            let name = if std::ptr::eq(pointer, &self.path) && end == End::Existing {
                self.name
            } else if end == End::Existing {
                "from"
            } else {
                "add"
            };
            let explained = miss.explain(editor, name, &pointer.tokens);
            if miss.why != Why::EmptyList {
                return Err(editor.locate(explained, &miss.path));
            }
            editor.warn(explained, &miss.path);
        }
        Ok(search.places)
    }

    /// Goes from last to first, so that an edit to a list moves none of the places still to come.
    fn each(&self, editor: &mut Editor, end: End, edit: impl Fn(&mut Editor, &mut Place) -> Result<()>) -> Result<()> {
        let places = self.find(editor, &self.path, end)?;
        places
            .into_iter()
            .rev()
            .try_for_each(|mut place| edit(editor, &mut place).map_err(|error| editor.locate(error, &place.path)))
    }

    fn add(&self, editor: &mut Editor, value: &Value, lists: Lists) -> Result<()> {
        // A template whose every branch is off renders nothing.
        let is_list = value.shape() == Shape::List || (value.is_null() && lists != Lists::Nest);
        if lists == Lists::Splice && !is_list {
            return Err(Diagnostic::new(format!("the value is {}, not a list", value.describe()))
                .hint("use op: add for one item"));
        }
        let end = if lists != Lists::Nest && value.shape() == Shape::List && !value.items().is_empty() {
            End::NewInAnyList
        } else {
            End::New
        };
        if lists != Lists::Nest
            && is_list
            && value.items().is_empty()
            && self.path.tokens.last().is_some_and(|last| last == "-")
            && !self.ends_in_lists(editor)?
        {
            return self.add_nothing(editor);
        }
        self.each(editor, end, |editor, place| match place.path.last() {
            Some(Step::Index(_)) => insert(editor, place, value, if is_list { lists } else { Lists::Nest }),
            _ if lists == Lists::Splice => Err(Diagnostic::new("the path does not end at a position in a list")
                .hint("end it with `/-` to append, or with an index")),
            Some(Step::Key(key)) if key == "-" && place.node.is_none() => {
                write(editor, place, value).map_err(|error| error.hint(DASH_HINT))?;
                editor.warn(Diagnostic::new("this adds a key named \"-\" to a mapping").hint(DASH_HINT), &place.path);
                Ok(())
            }
            _ => write(editor, place, value),
        })
    }

    /// Whether the path, less its last token, names lists that exist. One of lists takes `[]` as an item.
    fn ends_in_lists(&self, editor: &mut Editor) -> Result<bool> {
        let tokens = &self.path.tokens[..self.path.tokens.len().saturating_sub(1)];
        let search = Search::run(editor, tokens, End::Existing, false)?;
        let is_list = |place: &Place| place.node.is_some_and(|node| editor.tree().shape(node) == Shape::List);
        Ok(search.misses.is_empty() && search.places.iter().all(is_list))
    }

    /// Appending no items needs no list, but a path that is wrong before that is still an error.
    fn add_nothing(&self, editor: &mut Editor) -> Result<()> {
        let parent = Pointer { tokens: self.path.tokens[..self.path.tokens.len().saturating_sub(2)].into() };
        if self.creates_parents { Ok(()) } else { self.find(editor, &parent, End::Existing).map(drop) }
    }

    fn transfer(&self, editor: &mut Editor, from: &Pointer) -> Result<()> {
        let moves = matches!(self.action, Action::Move(_));
        let sources = self.find(editor, from, End::Existing).map_err(|error| error.prefixed("in `from`, "))?;
        let (source, node) = match &sources[..] {
            [] => return Ok(()),
            [source @ Place { node: Some(node), .. }] => (source, *node),
            _ => return Err(Diagnostic::new(format!("`from` names {} places, and must name one", sources.len()))),
        };
        if moves && self.path.tokens.starts_with(&from.tokens) {
            let is_same = self.path.tokens.len() == from.tokens.len();
            return if is_same { Ok(()) } else { Err(Diagnostic::new(format!("{from} cannot be moved into itself"))) };
        }
        let value = if moves { editor.tree().entry_value(node)? } else { editor.tree().value(node)? };
        if moves {
            remove(editor, source)?;
        }
        // Once the source is gone, skipping the rest would lose it.
        let places = self.find(editor, &self.path, End::New)?;
        if moves && places.is_empty() {
            return Err(Diagnostic::new("the path names no place, so the value would be lost")
                .hint("set `createParents: true`, or use op: remove"));
        }
        places.into_iter().rev().try_for_each(|mut place| match place.path.last() {
            Some(Step::Index(_)) => insert(editor, &mut place, &value, Lists::Nest),
            _ => write(editor, &mut place, &value),
        })
    }
}

const DASH_HINT: &str =
    "`-` appends only to a list; for a mapping, end the path with the new key, writing a `/` in it as `~1`";

impl Operand {
    fn get(&self) -> Result<&Value> {
        self.value.as_ref().map_err(Clone::clone)
    }
}

fn write(editor: &mut Editor, place: &mut Place, value: &Value) -> Result<()> {
    if place.path.is_empty() && value.shape() != editor.tree().shape(editor.root()) {
        return Err(Diagnostic::new(format!("the whole document cannot become {}", value.describe())));
    }
    let schema = editor.schema_at(&place.path)?;
    editor.set(schema, &mut place.path, value)
}

fn remove(editor: &mut Editor, place: &Place) -> Result<()> {
    if place.path.is_empty() {
        return Err(Diagnostic::new("a JSON patch cannot remove a whole resource")
            .hint("use a merge patch with `$patch: delete`"));
    }
    editor.remove(&place.path)
}

fn insert(editor: &mut Editor, place: &mut Place, value: &Value, lists: Lists) -> Result<()> {
    let schema = editor.schema_at(&place.path)?;
    let (Some(Step::Index(index)), Some(list)) = (place.path.pop(), place.parent) else {
        return Err(crate::yaml::Error::NoSuchPath.into());
    };
    let (tree, kind) = (editor.tree(), editor.schemas.kind(schema)?);
    let holds_lists =
        || kind.map_or_else(|| tree.items(list).any(|item| tree.shape(item) == Shape::List), |kind| kind == Kind::List);
    if lists == Lists::Splice || (lists == Lists::MaySplice && (value.is_null() || !holds_lists())) {
        return editor.insert(schema, &place.path, index, value.items());
    }
    if value.shape() == Shape::List && !holds_lists() {
        let hint = "use op: addAll to insert its items";
        if let Some(kind) = kind {
            return Err(Diagnostic::new(format!(
                "the value is a list and would nest, but the schema says that each item is {}",
                kind.describe()
            ))
            .hint(hint));
        }
        editor.warn(Diagnostic::new("the value is a list, so it becomes one nested item").hint(hint), &place.path);
    }
    editor.insert(schema, &place.path, index, std::slice::from_ref(value))
}

fn test(editor: &mut Editor, place: &Place, expected: &Value) -> Result<()> {
    let found = editor.tree().bare_value(place.node.ok_or(crate::yaml::Error::NoSuchPath)?)?;
    if found == *expected {
        return Ok(());
    }
    let show = |value: &Value| match value.text() {
        Some(text) if !editor.is_secret() && !value.is_null() && text.len() <= 200 => {
            format!("{text:?} ({})", value.describe())
        }
        _ => value.describe().into(),
    };
    let (found, expected) = (show(&found), show(expected));
    Err(Diagnostic::new(if found == expected {
        format!("the field is {found}, but not the one given")
    } else {
        format!("the field is {found}, not {expected}")
    }))
}
