//! Goes through the marked fields, and settles the old values of the setters that are not given.

use std::rc::Rc;

use smol_str::SmolStr;

use super::items;
use super::markers::{Marker, Markers};
use super::strangers::Strangers;
use super::write::{Marked, write};
use crate::edit::{Editor, Function, Place};
use crate::krm::{Config, Diagnostic, Result, listing};
use crate::setters::declared::{self, Declared};
use crate::setters::flux::ImagePart;
use crate::setters::marker::Pattern;
use crate::setters::split::{Basis, Evidence, Splits};
use crate::setters::values::Values;
use crate::setters::visit;
use crate::yaml::{Shape, small};

pub struct ApplySetters {
    values: Values,
    declared: Vec<Declared>,
}

impl ApplySetters {
    pub fn new(values: Values) -> Self {
        Self { values, declared: Vec::new() }
    }

    pub fn from_config(config: &Config, editor: &mut Editor) -> Result<Self> {
        let values = Values::from_config(config, editor.tree())?;
        let declared = declared::read(editor.tree(), &config.site)?;
        declared.iter().for_each(|declared| editor.setters.declare(&declared.name));
        Ok(Self { values, declared })
    }
}

impl Function for ApplySetters {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        // Values are checked only now, since an earlier step may have set them.
        let resolved = (!self.declared.is_empty()).then(|| declared::resolve(&self.declared, &self.values, editor));
        let resolved = resolved.transpose()?;
        let (values, strangers) = (resolved.as_ref().unwrap_or(&self.values), Strangers::new(&self.declared));
        let mut run = Run { values, strangers, old_texts: Vec::new(), undecided: Vec::new() };
        // Marked aliases wait for the undecided fields, one of which may be their anchor.
        let (mut markers, mut fields, mut aliases) = (Markers::new(values), Vec::new(), Vec::new());
        // What decides a field's type is set before the field: a CRD, and a resource's own kind.
        let (crds, others): (Vec<_>, Vec<_>) =
            editor.package().ids().partition(|&id| editor.package().identity(id).is_crd());
        for id in crds.into_iter().chain(others) {
            // All are read before any is set, since an alias shows what its anchor is set to.
            let read = |comment: &str| markers.read(comment);
            visit::markers(editor, id, read, |editor, place, marker| run.note(editor, place, marker, &mut fields))?;
            fields.sort_by_key(|marked| marked.field.path.len() > 1);
            let _span = (!fields.is_empty()).then(|| editor.visit(id));
            for marked in &fields {
                if marked.old.is_none() && editor.node(&marked.field).is_some_and(|node| !editor.tree().is_alias(node))
                {
                    items::set_agreeing(editor, marked, &mut markers, values)?;
                }
                let is_alias = || editor.node(&marked.field).is_some_and(|node| editor.tree().is_alias(node));
                if !run.undecided.is_empty() && is_alias() {
                    aliases.push(marked.clone())
                } else {
                    run.set(editor, marked)?
                }
            }
            fields.clear();
        }
        run.set_undecided(editor)?;
        aliases.iter().try_for_each(|marked| run.set(editor, marked))?;
        run.set_undecided(editor)?;
        markers.warn_of_unused(editor);
        Ok(())
    }
}

struct Run<'v> {
    values: &'v Values,
    strangers: Option<Strangers<'v>>,
    /// Of the marked scalars, to settle the fields whose text splits in several ways.
    old_texts: Vec<(Pattern, SmolStr)>,
    undecided: Vec<Marked>,
}

impl Run<'_> {
    fn note(
        &mut self,
        editor: &mut Editor,
        place: &Place,
        mut marker: Rc<Marker>,
        fields: &mut Vec<Marked>,
    ) -> Result<bool> {
        self.strangers.iter().for_each(|strangers| strangers.check(editor, place, &marker, self.values));
        let tree = editor.tree();
        let is_null = tree.is_null(place.node);
        let text = if is_null { Some("".into()) } else { tree.text(place.node) };
        if let Some(text) = text.as_ref().filter(|_| marker.lacks_values)
            && let Some(pattern) = marker.pattern.for_image(tree, place, text)
        {
            marker = Rc::new(marker.with_pattern(pattern));
        }
        let for_flux = marker.pattern.image_part;
        let old = text.map(|text| if is_null { SmolStr::default() } else { self.note_text(&marker, &text) });
        if !marker.has_values {
            return Ok(false);
        }
        let field = place.field(tree);
        if for_flux.is_some_and(|part| part == ImagePart::Unknown || old.is_none()) {
            let hint = "Flux's marker goes after a scalar, and its policy may end in `:name`, `:tag` or `:digest`";
            editor.warn_at(Diagnostic::new("this marker of an image policy changes nothing").hint(hint), &field);
            return Ok(false);
        }
        if tree.shape(place.node) == Shape::Map {
            let hint = "put it after a scalar or on a list's key; in `{a: b}`, give the entry a line of its own";
            editor.warn_at(Diagnostic::new("this marker is on a mapping, and changes nothing").hint(hint), &field);
            return Ok(false);
        }
        place.insist_on_unique_keys(tree)?;
        if let Some(slip) = marker.likely_slip
            && old.as_ref().is_some_and(|old| Splits::of(&marker.pattern, old).is_none())
        {
            let warning = Diagnostic::new(format!("{slip} this marker's pattern will become part of the value"));
            editor.warn_at(warning.hint("write nothing after `kpt-set:` but the value's own text"), &field);
        }
        fields.push(Marked { field, marker, old });
        Ok(true)
    }

    /// Gives a copy of a marked scalar's text. Most are as in the field before, which is noted already.
    #[inline]
    fn note_text(&mut self, marker: &Marker, text: &str) -> SmolStr {
        let mut last = marker.last_text.borrow_mut();
        if let Some(same) = last.as_ref().filter(|last| *last == text) {
            return same.clone();
        }
        let text = last.insert(small(text));
        if marker.pattern.image_part.is_none() {
            self.old_texts.push((marker.pattern.clone(), text.clone()));
        }
        text.clone()
    }

    fn set(&mut self, editor: &mut Editor, marked: &Marked) -> Result<()> {
        let (pattern, is_missing) = (&marked.marker.pattern, |name: &str| self.values.get(name).is_none());
        let Some(old) = marked.old.as_ref().filter(|_| marked.marker.lacks_values) else {
            return write(editor, marked, self.values, None);
        };
        let Some(splits) = Splits::of(pattern, old) else {
            let missing = listing(pattern.setters().filter(|name| is_missing(name)));
            let message = format!(
                "no value is given for {missing}, and the field's text does not fit its marker's pattern, so none can be read from it"
            );
            let hint = "give every setter of this marker, or mend the marker";
            return Err(editor.locate(Diagnostic::new(message).hint(hint), &marked.field));
        };
        if splits.agree_on(pattern.setters().map(is_missing)) {
            return write(editor, marked, self.values, Some(&splits));
        }
        self.undecided.push(marked.clone());
        Ok(())
    }

    fn set_undecided(&mut self, editor: &mut Editor) -> Result<()> {
        let (values, mut evidence) = (self.values, Evidence::default());
        if !self.undecided.is_empty() {
            self.old_texts.iter().for_each(|(pattern, text)| evidence.note(pattern, text));
        }
        for marked in std::mem::take(&mut self.undecided) {
            let (pattern, old) = (&marked.marker.pattern, marked.old.as_deref().unwrap_or(""));
            let given = |name: &str| values.get(name).map(|given| given.text.as_str());
            let is_settled = |splits: &Splits| splits.agree_on(pattern.setters().map(|name| given(name).is_none()));
            let Some((splits, basis)) = evidence.settle(pattern, old, is_settled, given) else { continue };
            let veil = editor.veil(&marked.field);
            let read = pattern.setters().enumerate().filter(|(_, name)| given(name).is_none());
            let read: Vec<_> = read.map(|(at, name)| format!("{name} = {}", veil.quote(splits.value(at)))).collect();
            let lead = format!("the field's text splits in several ways; read {}", read.join(", "));
            let located = |why: &str| editor.locate(Diagnostic::new(format!("{lead}, {why}")), &marked.field);
            match basis {
                Basis::OtherMarkers => editor.inform(located("which agrees with the old values at other markers")),
                Basis::GivenValues => editor.inform(located("which agrees with the given values")),
                Basis::Guess => editor.warn(located("which is a guess").hint("give every setter of this marker")),
            }
            let _span = editor.visit(marked.field.resource);
            write(editor, &marked, values, Some(&splits))?;
        }
        Ok(())
    }
}
