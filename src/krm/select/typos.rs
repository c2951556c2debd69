//! Finds typos in the tests that keep resources from an edit.
//!
//! A typo in any other test selects nothing, which is reported anyway. A typo in a `reject` entry
//! or in a negated test edits the very resource that it was to spare.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::pattern::Pattern;
use super::{Selector, needs_regex};
use crate::diagnostic::{Result, is_typo_in_name};
use crate::krm::{Identity, ResourceId, Resources};
use crate::yaml::{Budget, steps_in};

/// The steps of work that compiling a short regex or glob takes.
const COMPILE_STEPS: usize = 1000;

/// Returns one part of an identity, such as its name.
type ReadPart = fn(&Identity) -> &str;

/// What a selector's matches are used for, which decides which of its tests spare resources.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The matches are edited, so the negated tests spare resources.
    Select,
    /// The matches are left alone, so the tests that are not negated spare resources.
    Reject,
}

/// A word or a pattern that matches nothing, with a spelling that would match a selected resource.
pub struct Typo {
    pub typed: String,
    pub corrected: String,
}

/// Returns the text between `^` and `$`. Any word or pattern is written so to say that it is no typo.
pub(super) fn strip_anchors(text: &str) -> Option<&str> {
    text.strip_prefix('^')?.strip_suffix('$').filter(|inner| !inner.is_empty())
}

impl Selector {
    /// Finds a test that matches no resource, but would spare one of `selected` if one letter were different.
    pub fn find_typo(&self, resources: &Resources, selected: &[ResourceId], purpose: Purpose) -> Result<Option<Typo>> {
        if purpose == Purpose::Reject {
            let parts: [(_, ReadPart); 4] = [
                (&self.name, |identity| &identity.name),
                (&self.kind, |identity| &identity.kind),
                (&self.namespace, |identity| &identity.namespace),
                (&self.group, Identity::group),
            ];
            for (pattern, part) in parts {
                if let Some(typo) = typo_in_identity(resources, selected, pattern, part)? {
                    return Ok(Some(typo));
                }
            }
            if let Some(typo) = self.typo_in_file(resources, selected)? {
                return Ok(Some(typo));
            }
        }
        self.typo_in_labels(resources, selected, purpose)
    }

    fn typo_in_file(&self, resources: &Resources, selected: &[ResourceId]) -> Result<Option<Typo>> {
        let Some(glob) = self.file.as_deref().filter(|glob| !glob.is_anchored) else { return Ok(None) };
        let file = |id| resources.resource(id).file.as_deref();
        let search = Search {
            resources,
            selected,
            texts_of: |id| file(id).map(|file| Cow::Borrowed(file.path.as_str())).into_iter(),
        };
        let matches_any = || resources.ids().filter_map(file).any(|file| glob.matches(file));
        let would_match = |corrected: &str, id| {
            let matches =
                |file| glob.with_text(corrected).is_ok_and(|other| other.matches(file)) && !glob.matches(file);
            Ok(file(id).is_some_and(matches))
        };
        let typo = search.in_pattern(&glob.text, would_match, || Ok(matches_any()))?;
        // A run may be given only some of a repository's files.
        Ok(typo.filter(|_| resources.file_system().canonicalize(&glob.as_path()).is_err()))
    }

    fn typo_in_labels(&self, resources: &Resources, selected: &[ResourceId], purpose: Purpose) -> Result<Option<Typo>> {
        let tree = &resources.tree;
        for (_, selector, path) in self.label_selectors() {
            let map = |id| tree.get_dotted(resources.root(id), path);
            for (key, values) in selector.requirements(purpose == Purpose::Select) {
                let keys_of =
                    |id| map(id).into_iter().flat_map(|map| tree.entries(map)).filter_map(|(key, _)| tree.text(key));
                if !selector.is_anchored(key)
                    && let Some(typo) = (Search { resources, selected, texts_of: keys_of }).in_word(key)?
                {
                    return Ok(Some(typo));
                }
                let value_of = |id| map(id).and_then(|map| tree.get_text(map, key)).into_iter();
                for value in values.into_iter().filter(|value| !selector.is_anchored(value)) {
                    if let Some(typo) = (Search { resources, selected, texts_of: value_of }).in_word(value)? {
                        return Ok(Some(typo));
                    }
                }
            }
        }
        Ok(None)
    }
}

/// Checks the pattern for one part of an identity, such as the name.
fn typo_in_identity(
    resources: &Resources,
    selected: &[ResourceId],
    pattern: &Pattern,
    part: ReadPart,
) -> Result<Option<Typo>> {
    let texts_of = |id| {
        let resource = resources.resource(id);
        resource.previous_identities.iter().chain([&resource.identity]).map(move |identity| part(identity).into())
    };
    let search = Search { resources, selected, texts_of };
    let text = pattern.text();
    if pattern.is_any() || strip_anchors(text).is_some() {
        return Ok(None);
    }
    for word in text.split('|').filter(|word| !word.is_empty() && !needs_regex(word)) {
        if let Some(typo) = search.in_word(word)? {
            return Ok(Some(typo));
        }
    }
    if text.split('|').all(|choice| !needs_regex(choice) || strip_anchors(choice).is_some()) {
        return Ok(None);
    }
    let budget = &resources.tree.budget;
    let would_match = |corrected: &str, id| match Pattern::regex(corrected, &budget.regex_bytes) {
        Ok(corrected) => {
            Ok(matches_any(&corrected, texts_of(id), budget)? && !matches_any(pattern, texts_of(id), budget)?)
        }
        Err(_) => Ok(false),
    };
    search.in_pattern(text, would_match, || matches_any(pattern, resources.ids().flat_map(texts_of), budget))
}

fn matches_any<'t>(pattern: &Pattern, texts: impl Iterator<Item = Cow<'t, str>>, budget: &Budget) -> Result<bool> {
    for text in texts {
        if pattern.matches(&text, budget)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Compares what the user typed with one kind of text in the resources, such as their names.
struct Search<'r, F> {
    resources: &'r Resources,
    selected: &'r [ResourceId],
    texts_of: F,
}

impl<'r, F: Fn(ResourceId) -> I, I: Iterator<Item = Cow<'r, str>>> Search<'r, F> {
    /// Checks a word that has to equal a whole text.
    fn in_word(&self, typed: &str) -> Result<Option<Typo>> {
        let similar = self.find(self.selected.iter().copied(), |text| text != typed && is_typo_in_name(typed, text))?;
        match similar {
            Some(corrected) if self.find(self.resources.ids(), |text| text == typed)?.is_none() => {
                Ok(Some(Typo { typed: typed.into(), corrected: corrected.into() }))
            }
            _ => Ok(None),
        }
    }

    /// Checks the words in a regex or a glob.
    ///
    /// `would_match` tells whether a corrected pattern matches a resource that the typed one does
    /// not. `matches_any` tells whether the typed pattern matches any resource.
    fn in_pattern(
        &self,
        pattern: &str,
        would_match: impl Fn(&str, ResourceId) -> Result<bool>,
        matches_any: impl Fn() -> Result<bool>,
    ) -> Result<Option<Typo>> {
        let typed_words: Vec<&str> = words(pattern).collect();
        let mut dismissed = FxHashSet::default();
        for (id, text) in self.selected.iter().flat_map(|&id| (self.texts_of)(id).map(move |text| (id, text))) {
            self.resources.tree.budget.charge(typed_words.len().saturating_mul(1 + steps_in(4 * text.len())))?;
            for (typed, word) in words(&text).flat_map(|word| typed_words.iter().map(move |&typed| (typed, word))) {
                if typed == word || !is_typo_in_name(typed, word) {
                    continue;
                }
                let corrected = pattern.replace(typed, word);
                if dismissed.contains(&corrected) {
                    continue;
                }
                self.resources.tree.budget.charge(COMPILE_STEPS + pattern.len())?;
                if !would_match(&corrected, id)? {
                    continue;
                }
                // One alternative of a pattern may be misspelt, while another one matches.
                if self.find(self.resources.ids(), |text| text.contains(typed))?.is_none() || !matches_any()? {
                    return Ok(Some(Typo { typed: pattern.into(), corrected }));
                }
                dismissed.insert(corrected);
            }
        }
        Ok(None)
    }

    fn find(
        &self,
        ids: impl Iterator<Item = ResourceId>,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Option<Cow<'r, str>>> {
        for text in ids.flat_map(&self.texts_of) {
            self.resources.tree.budget.charge(1)?;
            if is_wanted(&text) {
                return Ok(Some(text));
            }
        }
        Ok(None)
    }
}

/// Splits a name, a path or a pattern into words. `my-db.yaml` gives `my-db`, `my`, `db` and `yaml`.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let compounds = text.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_');
    compounds.flat_map(|compound| {
        let parts = compound.split(['-', '_']).filter(move |part| *part != compound);
        [compound].into_iter().chain(parts).filter(|word| !word.is_empty())
    })
}
