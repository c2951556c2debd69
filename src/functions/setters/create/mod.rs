//! `create-setters`: marks the fields whose text holds a given value.

mod placement;
mod search_terms;
mod words;
mod write;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use self::placement::{embedded_yaml, has_tool_comment, is_type_field};
use self::search_terms::{SearchTerms, sorted_items};
use self::words::{WordMatches, search};
use self::write::{FieldMatch, NewMarker};
use crate::diagnostic::{Code, Diagnostic, Result, bare_listing, plural};
use crate::edit::{Cursor, Editor, Field, Function, WalkAction};
use crate::functions::setters::split::Splits;
use crate::functions::setters::values::show;
use crate::functions::setters::{Pattern, PatternPart, SetterValues};
use crate::krm::{Config, Identity};
use crate::yaml::{NodeId, Shape, Tree};

const NEVER_MARKED: &str = "`apiVersion`, `kind` and `local-config` are never marked";
/// The longest text that the list of partial matches quotes.
const MAX_QUOTED: usize = 60;

/// The function that adds a marker to each field that holds a setter's value.
///
/// ```yaml
/// image: shop/web:1.4                              # before
/// image: shop/web:1.4 # kpt-set: shop/web:${tag}   # after tag=1.4
/// ```
pub struct CreateSetters {
    terms: SearchTerms,
    /// The function's own config, whose values are never marked.
    own_config: Option<Identity>,
}

/// The outcome of the search, before any marker is written.
#[derive(Default)]
struct SearchResults<'w> {
    matches: Vec<FieldMatch<'w>>,
    /// The setters whose value some field holds.
    setters: FxHashSet<&'w str>,
    /// For each setter, the unmarked fields that hold its value only as part of a word or a number.
    partial: BTreeMap<&'w str, Vec<Field>>,
    /// The values of the setters that fill a Secret.
    secret_values: Vec<&'w str>,
    /// Whether a value was skipped in a field such as `apiVersion` or `kind`.
    matched_type_field: bool,
}

impl Function for CreateSetters {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        for warning in &self.terms.ignored {
            editor.warn(warning.clone());
        }
        let resources = editor.resources();
        let mut results = SearchResults::default();
        let ids: Vec<_> =
            resources.ids().filter(|&id| Some(&**resources.identity(id)) != self.own_config.as_ref()).collect();
        // All fields are found first, since a later one may show that a setter fills a Secret.
        for id in ids {
            editor.walk(id, |_, _| true, |editor, cursor| self.visit(editor, cursor, &mut results))?;
        }
        let secret = self.terms.scalars.iter().filter(|word| editor.setter_sensitivity(&word.name).is_secret());
        results.secret_values = secret.map(|word| word.value.as_str()).collect();
        if results.setters.is_empty() {
            let name = results.partial.keys().next().copied().unwrap_or_default();
            return Err(Diagnostic::new(Code::NotMarked, "no matches for the input list of setters")
                .hint(results.no_match_hint(editor, name)));
        }
        for matches in results.matches.chunk_by(|a, b| a.field.resource == b.field.resource) {
            let _span = editor.enter_resource(matches[0].field.resource);
            for one in matches {
                one.write(editor)?;
            }
        }
        for name in self.terms.names() {
            if !results.setters.contains(name) {
                let warning =
                    Diagnostic::new(Code::NotMarked, format!("no field holds the value of the setter {name:?}"));
                editor.warn(warning.hint(results.no_match_hint(editor, name)));
            } else if let Some(partial) = results.describe_partial_matches(editor, name) {
                let hint = format!("where one should follow {name:?}, write its marker by hand");
                editor.note(Diagnostic::new(Code::NotMarked, partial).hint(hint));
            }
        }
        Ok(())
    }
}

impl SearchResults<'_> {
    /// Returns the hint for a setter that matches nothing.
    fn no_match_hint(&self, editor: &Editor, name: &str) -> String {
        match self.describe_partial_matches(editor, name) {
            Some(partial) => format!("give the whole word, or write the marker by hand; {partial}"),
            None if self.matched_type_field => {
                format!("give each setter the text that its fields hold now; {NEVER_MARKED}")
            }
            None => "give each setter the text that its fields hold now".into(),
        }
    }

    /// Returns a sentence that lists a setter's partial matches, if it has any.
    fn describe_partial_matches(&self, editor: &Editor, name: &str) -> Option<String> {
        let fields = self.partial.get(name)?;
        let describe = |field: &Field| {
            let resource = editor.resources().resource(field.resource);
            let owner =
                resource.file.as_ref().map_or_else(|| resource.identity.to_string(), |file| file.path.to_string());
            let location = format!("{} in {owner}", field.path);
            let text = editor.node(field).and_then(|node| editor.tree().text(node));
            let holds_secret = |text: &str| self.secret_values.iter().any(|value| text.contains(value));
            match text.filter(|text| {
                text.len() <= MAX_QUOTED && !editor.sensitivity(field).is_secret() && !holds_secret(text)
            }) {
                Some(text) => format!("{text:?} at {location}"),
                None => location,
            }
        };
        Some(format!(
            "the value of {name:?} is not marked where it is only part of a word or a number, in {}: {}",
            plural(fields.len(), "field"),
            bare_listing(fields.iter().map(describe))
        ))
    }
}

impl CreateSetters {
    pub fn from_config(config: &Config, tree: &Tree) -> Result<Self> {
        Ok(Self { own_config: Some(config.identity.clone()), ..Self::new(&SetterValues::from_config(config, tree)?)? })
    }

    pub fn new(values: &SetterValues) -> Result<Self> {
        Ok(Self { terms: SearchTerms::new(values)?, own_config: None })
    }

    /// Searches one node for the setters' values, and adds what it finds to `results`.
    fn visit<'w>(
        &'w self,
        editor: &mut Editor,
        cursor: &Cursor,
        results: &mut SearchResults<'w>,
    ) -> Result<WalkAction> {
        let (tree, SearchTerms { scalars, lists, .. }) = (editor.tree(), &self.terms);
        tree.budget.charge(lists.len() / 8)?;
        let (text, matches) = match tree.shape(cursor.node) {
            _ if tree.is_alias(cursor.node) || tree.is_null(cursor.node) => return Ok(WalkAction::Skip),
            Shape::Map => return Ok(WalkAction::Children),
            Shape::List => match self.matching_list(tree, cursor.node) {
                Some(list) => list,
                None => return Ok(WalkAction::Children),
            },
            Shape::Scalar => {
                let text = tree.text(cursor.node).unwrap_or_default().into_owned();
                tree.budget.charge(scalars.len().saturating_mul(16 + text.len()) / 128)?;
                let may_be_document = text.contains('\n') || tree.style(cursor.node).is_block_scalar();
                let has_value = scalars.iter().any(|word| text.contains(&word.value));
                if may_be_document
                    && (has_value || !lists.is_empty())
                    && let Some(root) = embedded_yaml(editor, cursor)?
                {
                    return Ok(WalkAction::Inside(root));
                }
                if !has_value {
                    return Ok(WalkAction::Skip);
                }
                if is_type_field(editor.tree(), cursor) {
                    results.matched_type_field = true;
                    return Ok(WalkAction::Skip);
                }
                editor.tree().budget.charge(scalars.len().saturating_mul(32 + text.len()) / 16)?;
                let matches = search(scalars, &text, 0..text.len());
                (text, matches)
            }
        };
        let field = cursor.field(editor.tree());
        let marker = editor.tree().comment(cursor.node).and_then(Pattern::in_comment).and_then(|marker| marker.ok());
        // A field that has the setter's marker, or is about to, is not listed as unmarked.
        for name in matches.partial.iter().filter(|name| !matches.whole.contains(name)) {
            if marker.as_ref().is_some_and(|marker| marker.setters().any(|marked| marked == *name)) {
                results.setters.insert(name);
            } else {
                results.partial.entry(name).or_default().push(field.clone());
            }
        }
        if matches.whole.is_empty() {
            return Ok(WalkAction::Children);
        }
        if editor.is_secret_by_position(&field) {
            for name in &matches.whole {
                editor.mark_setter_secret(name);
            }
        }
        results.setters.extend(&matches.whole);
        if let Some(mark) = self.mark(editor.tree(), cursor, &matches, text).transpose() {
            if mark.is_ok() {
                cursor.ensure_unique_keys(editor.tree())?;
            }
            results.matches.push(FieldMatch { field, setters: matches.whole, mark });
        }
        // A marked list's items may have markers of their own.
        Ok(WalkAction::Children)
    }

    /// Returns a list as text, with the setter whose value has the same items, if there is one.
    fn matching_list(&self, tree: &Tree, list: NodeId) -> Option<(String, WordMatches<'_>)> {
        let is_candidate = self.terms.lists.iter().any(|(items, _)| items.len() == tree.len(list));
        let value = is_candidate.then(|| tree.bare_value(list).ok())??;
        let items = sorted_items(&value);
        let (_, name) = self.terms.lists.iter().find(|(terms, _)| *terms == items)?;
        let matches = WordMatches { pattern: format!("${{{name}}}"), whole: vec![name], partial: Vec::new() };
        Some((show(&value).replace(char::is_control, " ").replace("${", "$ {"), matches))
    }

    /// Returns the marker for a field, or `None` if its marker has these setters already. The error says why the field
    /// cannot be marked.
    fn mark(
        &self,
        tree: &Tree,
        cursor: &Cursor,
        matches: &WordMatches,
        text: String,
    ) -> std::result::Result<Option<NewMarker>, &'static str> {
        const UNSPELLABLE: &str = "a marker cannot spell its text";
        let comment = tree.comment(cursor.node);
        let old = comment.and_then(Pattern::in_comment);
        let covers = |pattern: &Pattern| matches.whole.iter().all(|name| pattern.setters().any(|it| it == *name));
        if matches!(&old, Some(Ok(old)) if covers(old)) {
            return Ok(None);
        }
        if text.contains('\n') {
            return Err("it has several lines and is not plainly YAML");
        }
        let is_unprintable = |c: char| c.is_control() || "\u{2028}\u{2029}\u{feff}".contains(c);
        if text.contains("${") || text.trim() != text || text.contains(is_unprintable) {
            return Err(UNSPELLABLE);
        }
        if cursor.is_under_merge_key(tree) {
            return Err("it stands under `<<`");
        }
        if has_tool_comment(tree, cursor.node) {
            return Err("its comment looks like one that another tool reads");
        }
        let (pattern, prose) = match old {
            None => (Pattern::parse(&matches.pattern).map_err(|_| UNSPELLABLE)?, comment.map(String::from)),
            Some(Ok(old)) => (self.joined(&old, &text).filter(covers).ok_or("it has another setter's marker")?, None),
            Some(Err(_)) => return Err("its comment is a malformed marker"),
        };
        Ok(Some(NewMarker { pattern, text, prose }))
    }

    /// Returns the old pattern with the new setters that match in its fixed text.
    fn joined(&self, old: &Pattern, text: &str) -> Option<Pattern> {
        let splits = Splits::of(old, text)?;
        let mut joined = String::new();
        let mut offset = 0;
        let mut position = 0;
        for part in old.parts() {
            match part {
                PatternPart::Text(fixed) if text.get(offset..)?.starts_with(fixed) => {
                    joined += &search(&self.terms.scalars, text, offset..offset + fixed.len()).pattern;
                    offset += fixed.len();
                }
                // The colon of an image that has no tag is in the pattern alone.
                PatternPart::Text(fixed) => joined += fixed,
                PatternPart::Setter(name) => {
                    joined.extend(["${", name, "}"]);
                    offset += splits.value(position).len();
                    position += 1;
                }
            }
        }
        Pattern::parse(&joined).ok()
    }
}
