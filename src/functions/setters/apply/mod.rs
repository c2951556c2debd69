//! `apply-setters`: writes given values into marked fields.

mod ambiguous;
mod list_items;
mod marker_cache;
mod name_check;
mod write;

use std::borrow::Cow;
use std::rc::Rc;

use smol_str::SmolStr;

use self::marker_cache::{Marker, MarkerCache};
use self::name_check::{DeclarationScope, NameCheck};
use self::write::{MarkedField, write};
use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::edit::{Cursor, Editor, Function};
use crate::functions::setters::KnownSetters;
use crate::functions::setters::declarations::{self, Declaration};
use crate::functions::setters::flux::ImagePart;
use crate::functions::setters::split::{Splits, fitting_pattern};
use crate::functions::setters::values::{SetterValue, ValueSource};
use crate::functions::setters::{Pattern, SetterValues, SplitRun, find_markers};
use crate::krm::{Config, Disposition};
use crate::yaml::Shape;

/// The function that writes setters' values into the fields that they mark.
///
/// ```yaml
/// image: shop/web:1.4 # kpt-set: shop/web:${tag}   # before
/// image: shop/web:1.5 # kpt-set: shop/web:${tag}   # after tag=1.5
/// ```
pub struct ApplySetters {
    values: SetterValues,
    declared: Vec<Declaration>,
    is_command_line: bool,
}

impl ApplySetters {
    /// Returns the step for the values of `--set` that no config declares.
    pub fn of_command_line(pairs: &[(String, String)]) -> Self {
        Self { values: SetterValues::from_pairs(pairs), declared: Vec::new(), is_command_line: true }
    }

    /// Reads a config, and records its declarations and values for the other steps of the run.
    pub fn from_config(config: &Config, editor: &mut Editor) -> Result<Self> {
        let values = SetterValues::from_config(config, editor.tree())?;
        let declared = declarations::read(editor.tree(), &config.location)?;
        for declared in &declared {
            KnownSetters::update(editor, |setters| setters.declare(&declared.name));
        }
        for given in &values.all {
            KnownSetters::update(editor, |setters| {
                setters.configured.insert(given.name.clone(), given.text.clone());
            });
            if config.kind() == "Secret" {
                editor.mark_setter_secret(&given.name);
            }
        }
        if editor.extension::<SplitRun>().is_some() {
            editor.update_extension(|run: &mut SplitRun| run.configs.push(config.clone()));
        }
        Ok(Self { values, declared, is_command_line: false })
    }

    /// Returns the values that the step runs with. The command line wins over the config, and the config over a
    /// default.
    fn resolve(&self, editor: &mut Editor) -> Result<Cow<'_, SetterValues>> {
        let mut values = Cow::Borrowed(&self.values);
        if self.is_command_line {
            return Ok(values);
        }
        for (name, text) in &KnownSetters::of(editor).given {
            if self.values.get(name).is_some() || self.declared.iter().any(|declared| declared.name == *name) {
                values.to_mut().add(SetterValue { source: ValueSource::CommandLine, ..SetterValue::text(name, text) });
            }
        }
        if self.declared.is_empty() {
            return Ok(values);
        }
        declarations::resolve(&self.declared, values.into_owned(), editor).map(Cow::Owned)
    }

    fn declarations(&self, editor: &Editor) -> DeclarationScope {
        if !self.declared.is_empty() {
            DeclarationScope::Own
        } else if self.is_command_line && !KnownSetters::of(editor).declared().is_empty() {
            DeclarationScope::OtherSteps
        } else {
            DeclarationScope::None
        }
    }
}

impl Function for ApplySetters {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        // Values are checked only now, since an earlier step may have set them.
        let values = &*self.resolve(editor)?;
        let names = NameCheck::new(values, self.declarations(editor));
        let mut applier = Applier { values, names, old_texts: Vec::new(), undecided: Vec::new() };
        let mut markers = MarkerCache::new(values);
        let mut fields = Vec::new();
        // Marked aliases wait for the undecided fields, one of which may be their anchor.
        let mut aliases = Vec::new();
        let skips_items = editor.extension::<SplitRun>().is_some_and(|run| run.is_last);
        let resources = editor.resources();
        let ids = resources.ids().filter(|&id| !skips_items || resources.resource(id).disposition != Disposition::Item);
        // CRDs and a resource's top-level fields are set first, since they decide the types of the other fields.
        let (crds, others): (Vec<_>, Vec<_>) = ids.partition(|&id| resources.identity(id).is_crd());
        for id in crds.into_iter().chain(others) {
            // All markers are read before any field is set, since an alias shows what its anchor is set to.
            find_markers::for_each_marker(editor, id, &mut markers, |editor, cursor, marker| {
                applier.collect_field(editor, cursor, marker, &mut fields)
            })?;
            fields.sort_by_key(|marked| marked.field.path.len() > 1);
            let _span = (!fields.is_empty()).then(|| editor.enter_resource(id));
            for marked in &fields {
                if marked.old.is_none() && editor.node(&marked.field).is_some_and(|node| !editor.tree().is_alias(node))
                {
                    list_items::set_agreeing(editor, marked, &mut markers, values)?;
                }
                let is_alias = || editor.node(&marked.field).is_some_and(|node| editor.tree().is_alias(node));
                if !applier.undecided.is_empty() && is_alias() {
                    aliases.push(marked.clone())
                } else {
                    applier.set(editor, marked)?
                }
            }
            fields.clear();
        }
        applier.set_undecided(editor)?;
        for marked in &aliases {
            applier.set(editor, marked)?;
        }
        applier.set_undecided(editor)?;
        applier.names.check_values(editor, &markers)
    }
}

/// The state of one step as it goes through the marked fields.
struct Applier<'v> {
    values: &'v SetterValues,
    names: NameCheck<'v>,
    /// The pattern and old text of each marked scalar, which help to decide a text that splits in several ways.
    old_texts: Vec<(Pattern, SmolStr)>,
    /// The fields whose text splits in several ways. They are set once all markers have been read.
    undecided: Vec<MarkedField>,
}

impl Applier<'_> {
    /// Adds a marked field to `fields` if any of its setters has a value, and returns whether it did.
    fn collect_field(
        &mut self,
        editor: &mut Editor,
        cursor: &Cursor,
        mut marker: Rc<Marker>,
        fields: &mut Vec<MarkedField>,
    ) -> Result<bool> {
        self.names.check_marker(editor, cursor, &marker);
        let tree = editor.tree();
        let is_null = tree.is_null(cursor.node);
        let text = if is_null { Some("".into()) } else { tree.text(cursor.node) };
        if marker.has_yaml_syntax && tree.shape(cursor.node) != Shape::Map {
            match fitting_pattern(&marker.pattern, text.as_deref()) {
                Some(pattern) => marker = Rc::new(Marker::new(pattern, self.values)),
                None if marker.has_values && text.is_some() => return Err(unclear_pattern()),
                None => {}
            }
        }
        if let Some(text) = text.as_ref().filter(|_| marker.lacks_values)
            && let Some(pattern) = marker.pattern.for_image(tree, cursor, text)
        {
            marker = Rc::new(Marker::new(pattern, self.values));
        }
        let for_flux = marker.pattern.image_part;
        let old = text.map(|text| if is_null { SmolStr::default() } else { self.record_old_text(&marker, &text) });
        if !marker.has_values {
            return Ok(false);
        }
        let field = cursor.field(tree);
        if for_flux.is_some_and(|part| part == ImagePart::Unknown || old.is_none()) {
            let hint = "Flux's marker goes after a scalar, and its policy may end in `:name`, `:tag` or `:digest`";
            editor.warn_at(
                Diagnostic::new(Code::InvalidMarker, "this marker of an image policy changes nothing").hint(hint),
                &field,
            );
            return Ok(false);
        }
        if tree.shape(cursor.node) == Shape::Map {
            let hint = "put it after a scalar or on a list's key; in `{a: b}`, give the entry a line of its own";
            editor.warn_at(
                Diagnostic::new(Code::InvalidMarker, "this marker is on a mapping, and changes nothing").hint(hint),
                &field,
            );
            return Ok(false);
        }
        cursor.ensure_unique_keys(tree)?;
        fields.push(MarkedField { field, marker, old });
        Ok(true)
    }

    /// Adds a marked scalar's text to `old_texts`, and returns a copy. A text that the marker had on its previous field
    /// is not added again.
    fn record_old_text(&mut self, marker: &Marker, text: &str) -> SmolStr {
        let mut last = marker.last_text.borrow_mut();
        if let Some(same) = last.as_ref().filter(|last| *last == text) {
            return same.clone();
        }
        let text = last.insert(text.into());
        if marker.pattern.image_part.is_none() {
            self.old_texts.push((marker.pattern.clone(), text.clone()));
        }
        text.clone()
    }

    /// Writes a field, or defers it if the old values of its other setters cannot be read from its text alone.
    fn set(&mut self, editor: &mut Editor, marked: &MarkedField) -> Result<()> {
        let pattern = &marked.marker.pattern;
        let is_missing = |name: &str| self.values.get(name).is_none();
        let Some(old) = marked.old.as_ref().filter(|_| marked.marker.lacks_values) else {
            return write(editor, marked, self.values, None);
        };
        let Some(splits) = Splits::of(pattern, old) else {
            let missing = listing(pattern.setters().filter(|name| is_missing(name)));
            let message = format!(
                "no value is given for {missing}, and the field's text does not fit its marker's pattern, so none can be read from it"
            );
            let hint = "give every setter of this marker, or mend the marker";
            return Err(editor.locate(Diagnostic::new(Code::AmbiguousSetterValue, message).hint(hint), &marked.field));
        };
        if splits.agree_on(pattern.setters().map(is_missing)) {
            return write(editor, marked, self.values, Some(&splits));
        }
        self.undecided.push(marked.clone());
        Ok(())
    }

    fn set_undecided(&mut self, editor: &mut Editor) -> Result<()> {
        ambiguous::set_all(editor, &std::mem::take(&mut self.undecided), self.values, &self.old_texts)
    }
}

fn unclear_pattern() -> Diagnostic {
    Diagnostic::new(
        Code::InvalidMarker,
        "this marker has quotes around its pattern or a second comment, and the field's text does not show \
         whether they belong to the value",
    )
    .hint("take them out of the marker; or, if they belong to the value, make the field's text fit the pattern")
}
