//! Finds the fields that hold the values, and works out their patterns.

use super::mark::{Mark, unmarked};
use super::places::{has_foreign_comment, movable_comment, plain_yaml, says_what_it_is};
use crate::edit::{Editor, Function, Next, Place};
use crate::krm::{Config, Diagnostic, Identity, Result, listing};
use crate::setters::marker::{Part, Pattern};
use crate::setters::split::Splits;
use crate::setters::values::{Values, show};
use crate::yaml::{NodeId, Shape, Tree, Value};

const NEVER_MARKED: &str = "`apiVersion`, `kind` and `local-config` are never marked";

pub struct CreateSetters {
    /// Name and value, longest value first.
    scalars: Vec<(String, String)>,
    /// Name and sorted items.
    lists: Vec<(String, Vec<String>)>,
    ignored: Vec<Diagnostic>,
    own_config: Option<Identity>,
}

#[derive(Default)]
struct Found {
    /// Of the resource at hand.
    marks: Vec<Mark>,
    /// Those whose value some field holds.
    setters: Vec<String>,
    /// A value was passed over in a field that says what a resource is.
    is_in_type: bool,
}

impl Function for CreateSetters {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        self.ignored.iter().for_each(|warning| editor.warn(warning.clone()));
        let (package, mut found) = (editor.package(), Found::default());
        for id in
            package.ids().filter(|&id| Some(&**package.identity(id)) != self.own_config.as_ref()).collect::<Vec<_>>()
        {
            editor.walk(id, |_, _| true, |editor, place| self.visit(editor, place, &mut found))?;
            let _span = (!found.marks.is_empty()).then(|| editor.visit(id));
            found.marks.drain(..).try_for_each(|mark| mark.write(editor))?;
        }
        let hint = |advice: &str| if found.is_in_type { format!("{advice}; {NEVER_MARKED}") } else { advice.into() };
        if found.setters.is_empty() {
            return Err(Diagnostic::new("no matches for the input list of setters")
                .hint(hint("give each setter the text that its fields hold now")));
        }
        let names = self.scalars.iter().map(|(name, _)| name).chain(self.lists.iter().map(|(name, _)| name));
        for name in names.filter(|name| !found.setters.contains(name)) {
            editor.warn(
                Diagnostic::new(format!("no field holds the value of the setter {name:?}"))
                    .hint(hint("give it the text that its fields hold now")),
            );
        }
        Ok(())
    }
}

impl CreateSetters {
    pub fn from_config(config: &Config, tree: &Tree) -> Result<Self> {
        Ok(Self { own_config: Some(config.identity.clone()), ..Self::new(&Values::from_config(config, tree)?)? })
    }

    pub fn new(values: &Values) -> Result<Self> {
        let failure = |message: String| Err(Diagnostic::new(message));
        if values.all.is_empty() {
            return failure("no setters are given; each needs a name and the value to look for".into());
        }
        let mut function = Self { scalars: Vec::new(), lists: Vec::new(), ignored: Vec::new(), own_config: None };
        for given in &values.all {
            let name = given.name.to_string();
            if Pattern::parse(&format!("${{{name}}}")).ok().is_none_or(|pattern| pattern.whole().is_none())
                || name.contains(char::is_control)
            {
                return failure(format!("{name:?} cannot be a setter's name in a marker"));
            }
            let mut ignore = |what: &str| {
                function
                    .ignored
                    .push(Diagnostic::new(format!("the setter {name:?} is ignored, because its value is {what}")))
            };
            match given.parsed() {
                Err(why) => return failure(format!("the value of the setter {name:?} is not YAML: {why}")),
                Ok(Some(value)) if value.shape() == Shape::List => function.lists.push((name, sorted_items(&value))),
                Ok(Some(value)) if value.shape() == Shape::Map => ignore("a mapping"),
                Ok(_) if given.text.is_empty() => ignore("empty"),
                Ok(_) => function.scalars.push((name, given.text.clone())),
            }
        }
        // kpt sends a `configMap` in no fixed order, so the names break ties.
        function.scalars.sort_by(|a, b| (b.1.len(), &a.1, &a.0).cmp(&(a.1.len(), &b.1, &b.0)));
        function.scalars.dedup_by(|(name, value), (kept, same)| {
            let message = || format!("the setter {name:?} is ignored, because {kept:?} has the same value");
            function.ignored.extend((value == same).then(|| Diagnostic::new(message())));
            value == same
        });
        function.lists.sort();
        Ok(function)
    }

    fn visit(&self, editor: &mut Editor, place: &Place, found: &mut Found) -> Result<Next> {
        let tree = editor.tree();
        tree.check_work(self.lists.len() / 8)?;
        let (text, pattern) = match tree.shape(place.node) {
            _ if tree.is_alias(place.node) || tree.is_null(place.node) => return Ok(Next::Skip),
            Shape::Map => return Ok(Next::Children),
            Shape::List => match self.matching_list(tree, place.node) {
                Some(list) => list,
                None => return Ok(Next::Children),
            },
            Shape::Scalar => {
                let text = tree.text(place.node).unwrap_or_default().into_owned();
                tree.check_work(self.scalars.len().saturating_mul(16 + text.len()) / 128)?;
                let may_be_document = text.contains('\n') || tree.style(place.node).is_block_scalar();
                let has_match = self.scalars.iter().any(|(_, value)| text.contains(value));
                if may_be_document
                    && (has_match || !self.lists.is_empty())
                    && let Some(root) = plain_yaml(editor, place)?
                {
                    return Ok(Next::Inside(root));
                }
                if !has_match {
                    return Ok(Next::Skip);
                }
                if says_what_it_is(editor.tree(), place) {
                    found.is_in_type = true;
                    return Ok(Next::Skip);
                }
                editor.tree().check_work(self.scalars.len().saturating_mul(32 + text.len()) / 16)?;
                (text.clone(), self.substitute(&text))
            }
        };
        let names = self.scalars.iter().map(|(name, _)| name).chain(self.lists.iter().map(|(name, _)| name));
        let names: Vec<&String> = names.filter(|name| pattern.contains(&format!("${{{name}}}"))).collect();
        let new: Vec<String> = names.iter().copied().filter(|name| !found.setters.contains(name)).cloned().collect();
        found.setters.extend(new);
        let obstacle = if text.contains('\n') {
            "it has several lines and is not plainly YAML"
        } else if text.contains("${")
            || text.trim() != text
            || text.contains(|c: char| c.is_control() || "\u{2028}\u{2029}\u{feff}".contains(c))
        {
            "a marker cannot spell its text"
        } else if place.is_under_merge_key(editor.tree()) {
            "it stands under `<<`"
        } else if has_foreign_comment(editor.tree(), place.node) {
            "its comment looks like one that another tool reads"
        } else {
            found.marks.extend(
                Pattern::parse(&pattern).ok().and_then(|pattern| self.mark(editor.tree(), place, pattern, text)),
            );
            // A marked list's items may have markers of their own.
            return Ok(Next::Children);
        };
        editor.warn_at(unmarked(&listing(names), obstacle), &place.field(editor.tree()));
        Ok(Next::Children)
    }

    /// The list as text, and its pattern.
    fn matching_list(&self, tree: &Tree, list: NodeId) -> Option<(String, String)> {
        let is_candidate = self.lists.iter().any(|(_, items)| items.len() == tree.len(list));
        let value = is_candidate.then(|| tree.bare_value(list).ok())??;
        let items = sorted_items(&value);
        let (name, _) = self.lists.iter().find(|(_, wanted)| *wanted == items)?;
        Some((show(&value).replace(char::is_control, " ").replace("${", "$ {"), format!("${{{name}}}")))
    }

    /// Left to right, and the longest value first.
    fn substitute(&self, mut text: &str) -> String {
        let mut pattern = String::new();
        while let Some(first) = text.chars().next() {
            match self.scalars.iter().find(|(_, value)| text.starts_with(value)) {
                Some((name, value)) => {
                    pattern.extend(["${", name, "}"]);
                    text = &text[value.len()..];
                }
                None => {
                    pattern.push(first);
                    text = &text[first.len_utf8()..];
                }
            }
        }
        pattern
    }

    /// None if the field's marker has these setters already.
    fn mark(&self, tree: &Tree, place: &Place, mut pattern: Pattern, text: String) -> Option<Mark> {
        let old = tree.comment(place.node);
        let mut loss = old.map(|_| {
            Diagnostic::new("the marker replaces the comment that was beside this field")
                .hint("move that comment to the line above, if it still holds")
        });
        if let Some(Ok(old)) = old.and_then(Pattern::in_comment) {
            let covers = |other: &Pattern| pattern.setters().all(|name| other.setters().any(|known| known == name));
            if covers(&old) {
                return None;
            }
            let message = format!("the marker replaces one of {}", listing(old.setters()));
            loss = Some(Diagnostic::new(message).hint("to keep both, write the marker by hand"));
            // New setters join those of a marker that is there, if they are in its fixed text.
            let joined = old.parts().map(|part| match part {
                Part::Text(text) => self.substitute(text),
                Part::Setter(name) => format!("${{{name}}}"),
            });
            if let Some(joined) = Pattern::parse(&joined.collect::<String>())
                .ok()
                .filter(|joined| covers(joined) && Splits::of(joined, &text).is_some())
            {
                (pattern, loss) = (joined, None);
            }
        }
        let prose = movable_comment(tree, place.node).map(String::from);
        Some(Mark {
            field: place.field(tree),
            pattern,
            text,
            loss,
            prose,
            is_unique: place.insist_on_unique_keys(tree),
        })
    }
}

fn sorted_items(list: &Value) -> Vec<String> {
    let mut items: Vec<String> = list.items().iter().map(show).collect();
    items.sort_unstable();
    items
}
