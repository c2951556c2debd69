//! Writes text from the command line into a field, or removes the field. Aliases follow their anchor.

use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rustc_hash::FxHashSet;

use super::reach::Reach;
use crate::edit::{Cause, Editor, Field, IfMissing};
use crate::krm::{Diagnostic, Result};
use crate::schema::{Kind, Writer};
use crate::yaml::{Data, Shape, Step, Tree, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Writing {
    WhereItExists,
    Create,
    /// Creates it, and leaves what is there already.
    IfAbsent,
}

pub fn set(editor: &mut Editor, reach: &Reach, text: &str, writing: Writing) -> Result<()> {
    let _span = editor.begin(&Rc::new(Cause::new("inlay set", "set field value")));
    let (if_missing, otherwise) = match writing {
        Writing::WhereItExists => (IfMissing::Skip, "--create makes it"),
        _ => {
            (IfMissing::Create, "--create makes keys, and the item that [key=value] names, but nothing within a scalar")
        }
    };
    if writing != Writing::WhereItExists && reach.query.segments().last().is_some_and(|last| last.text() == "-") {
        return Err(Diagnostic::new("`-` is a list's last item, which is never made")
            .hint("to add an item once, name it, as in args[=--quiet] or env[name=A].value"));
    }
    let (ids, collection) = (editor.select(&reach.selector)?, read_collection(text));
    let mut run = Run { text, collection, writing, refusals: Vec::new(), has_place: false, has_met_marker: false };
    reach.each(editor, &ids, if_missing, otherwise, |editor, fields| {
        editor.with_aliases_following(|editor| fields.iter().try_for_each(|field| run.set(editor, field)))
    })?;
    for (refusal, is_slip) in run.refusals {
        if !run.has_place {
            return Err(refusal.prefixed(&format!("cannot make {}: ", reach.query)));
        }
        let refusal = refusal.prefixed("this resource is passed over: ");
        if is_slip { editor.warn(refusal) } else { editor.note(refusal) }
    }
    Ok(())
}

struct Run<'t> {
    text: &'t str,
    collection: Collection,
    writing: Writing,
    /// For the fields that their resources' types do not have, each with whether it looks misspelt.
    refusals: Vec<(Diagnostic, bool)>,
    has_place: bool,
    has_met_marker: bool,
}

impl Run<'_> {
    fn set(&mut self, editor: &mut Editor, field: &Field) -> Result<()> {
        if let Some(refusal) = editor.unknown_key(field)? {
            self.refusals.push(refusal);
            return Ok(());
        }
        self.has_place = true;
        let is_there = editor.node(field).is_some_and(|node| !editor.tree().is_null(node));
        let is_ruled_out = !is_there && editor.is_ruled_out(field, &Value::string(self.text))?;
        if self.writing == Writing::IfAbsent && (is_there || is_ruled_out) {
            return Ok(());
        }
        if is_ruled_out {
            let warning = Diagnostic::new("a field beside this one rules it out, so the API server refuses it");
            editor.warn_at(warning.hint("remove the other with `inlay unset`"), field);
        }
        let has_changed = write(editor, field, self.text, &self.collection).map_err(|error| {
            editor.locate(error.prefixed(&format!("cannot set {}: ", editor.veil(field).quote(self.text))), field)
        })?;
        if has_changed
            && !self.has_met_marker
            && let Some(hint) = editor.marker_hint(field)
        {
            self.has_met_marker = true;
            editor.note_at(Diagnostic::new("a marker governs this value too, and maybe later ones").hint(hint), field);
        }
        Ok(())
    }
}

pub fn unset(editor: &mut Editor, reach: &Reach) -> Result<()> {
    let _span = editor.begin(&Rc::new(Cause::new("inlay unset", "removed field")));
    let ids = editor.select(&reach.selector)?;
    reach.each(editor, &ids, IfMissing::Skip, "it may be gone already", |editor, fields| {
        // An anchor comes before its aliases, which follow it.
        let mut seen = FxHashSet::default();
        let fields: Vec<&Field> = fields.iter().filter(|field| seen.insert(editor.node(field))).collect();
        editor.with_aliases_following(|editor| {
            // From last to first, removing an item moves none of those still to come.
            fields
                .into_iter()
                .rev()
                .try_for_each(|field| editor.remove(field).map_err(|error| editor.locate(error, field)))
        })
    })
}

/// The list or mapping that the text spells in brackets, or why it is none.
type Collection = std::result::Result<Value, String>;

fn read_collection(text: &str) -> Collection {
    let mut tree = Tree::default();
    let source = tree.parse(text.into()).map_err(|error| format!("it is not YAML ({error})"))?;
    let roots: Vec<_> = tree.documents(source).collect();
    match roots[..] {
        [root] if tree.shape(root) != Shape::Scalar && !tree.is_template_action(root) => {
            let mut value = tree.value(root).map_err(|error| error.to_string())?;
            value.forget_style();
            value.repeated_key().map_or(Ok(()), |key| Err(format!("it has the key {key:?} twice")))?;
            Ok(value)
        }
        _ => Err("the value is not one".into()),
    }
}

/// The schema says which shape the field has; else what is there; else the text's own brackets. Tells
/// whether the field has changed.
fn write(editor: &mut Editor, field: &Field, text: &str, collection: &Collection) -> Result<bool> {
    let (kind, tree) = (editor.kind(field)?, editor.tree());
    let old = editor.node(field).filter(|&node| !tree.is_null(node) && !tree.is_template_action(node));
    let by_text = collection.as_ref().ok().filter(|_| text.starts_with(['[', '{'])).map_or(Shape::Scalar, Value::shape);
    let shape = kind.map(Kind::shape).or(old.map(|old| tree.shape(old))).unwrap_or(by_text);
    if shape == Shape::Scalar {
        warn_unless_base64(editor, field, text);
        return editor.set_text(field, text, Writer::Setter);
    }
    let hint = if shape == Shape::List {
        "write it as [a, b], or pick an item in the path"
    } else {
        "write it as {a: b}, or add a key to the path"
    };
    let value = collection
        .as_ref()
        .map_err(String::as_str)
        .and_then(|value| Some(value).filter(|it| it.shape() == shape).ok_or("the value is not one"));
    let mut value = value
        .map_err(|why| Diagnostic::new(format!("this field is {}, and {why}", shape.describe())).hint(hint))?
        .clone();
    give_types(editor, field, &mut value)?;
    editor.set(field, &value)
}

fn warn_unless_base64(editor: &mut Editor, field: &Field, text: &str) {
    let identity = editor.package().identity(field.resource);
    let is_encoded = matches!(&field.path[..], [Step::Key(top), _] if top == "data")
        && (identity.api_version == "v1" && identity.kind == "Secret");
    if is_encoded && !text.contains("${") && STANDARD.decode(text.replace(['\r', '\n'], "")).is_err() {
        let warning = Diagnostic::new("this value is not base64, so the API server refuses it");
        editor.warn_at(warning.hint("encode it, or set it under `stringData`"), field);
    }
}

/// Gives each scalar the type that the schema or its key calls for, if either does.
fn give_types(editor: &mut Editor, field: &Field, value: &mut Value) -> Result<()> {
    match &mut value.data {
        Data::Scalar(scalar) if !editor.decides_type(field, scalar.kind)? => Ok(()),
        Data::Scalar(scalar) => {
            *scalar = editor.typed(field, &scalar.text, Writer::Setter).map_err(|error| editor.locate(error, field))?;
            Ok(())
        }
        Data::List(items) => items
            .iter_mut()
            .enumerate()
            .try_for_each(|(index, item)| give_types(editor, &field.child(Step::Index(index)), item)),
        Data::Map(entries) => entries
            .iter_mut()
            .try_for_each(|(key, value)| give_types(editor, &field.child(Step::Key(key.text.clone())), value)),
    }
}
