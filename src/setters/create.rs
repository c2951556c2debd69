//! `create-setters`: marks the fields whose text holds a given value.

use std::rc::Rc;

use super::marker::{Part, Pattern};
use super::split::Splits;
use super::values::{Values, show};
use crate::edit::{Cause, Editor, Field, Function, Next, Place};
use crate::krm::{Config, Diagnostic, Identity, Result, listing};
use crate::yaml::{NodeId, NotEmbedded, Shape, Style, Tree, Value};

pub struct CreateSetters {
    /// Name and value, longest value first.
    scalars: Vec<(String, String)>,
    /// Name and sorted items.
    lists: Vec<(String, Vec<String>)>,
    ignored: Vec<Diagnostic>,
    own_config: Option<Identity>,
}

impl Function for CreateSetters {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        self.ignored.iter().for_each(|warning| editor.warn(warning.clone()));
        let (package, mut matched) = (editor.package(), Vec::new());
        for id in
            package.ids().filter(|&id| Some(&**package.identity(id)) != self.own_config.as_ref()).collect::<Vec<_>>()
        {
            let mut marks = Vec::new();
            editor.walk(id, |_, _| true, |editor, place| self.visit(editor, place, &mut marks, &mut matched))?;
            let _span = (!marks.is_empty()).then(|| editor.visit(id));
            marks.into_iter().try_for_each(|mark| mark.write(editor))?;
        }
        if matched.is_empty() {
            return Err(Diagnostic::new("no matches for the input list of setters")
                .hint("give each setter the text that its fields hold now"));
        }
        let names = self.scalars.iter().map(|(name, _)| name).chain(self.lists.iter().map(|(name, _)| name));
        for name in names.filter(|name| !matched.contains(name)) {
            editor.warn(
                Diagnostic::new(format!("no field holds the value of the setter {name:?}"))
                    .hint("give it the text that its fields hold now"),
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

    fn visit(
        &self,
        editor: &mut Editor,
        place: &Place,
        marks: &mut Vec<Mark>,
        matched: &mut Vec<String>,
    ) -> Result<Next> {
        let tree = editor.tree();
        let (text, pattern) = match tree.shape(place.node) {
            _ if tree.is_alias(place.node) || tree.is_null(place.node) => return Ok(Next::Skip),
            Shape::Map => return Ok(Next::Children),
            Shape::List => match self.matching_list(tree, place.node) {
                Some(found) => found,
                None => return Ok(Next::Children),
            },
            Shape::Scalar => {
                let text = tree.text(place.node).unwrap_or_default().into_owned();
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
                (text.clone(), self.substitute(&text))
            }
        };
        let found = self.scalars.iter().map(|(name, _)| name).chain(self.lists.iter().map(|(name, _)| name));
        let found: Vec<&String> = found.filter(|name| pattern.contains(&format!("${{{name}}}"))).collect();
        matched.extend(
            found.iter().filter(|name| !matched.contains(name)).map(|name| name.to_string()).collect::<Vec<_>>(),
        );
        let obstacle = if text.contains('\n') {
            "it has several lines and is not plainly YAML"
        } else if text.contains("${")
            || text.trim() != text
            || text.contains(|c: char| c.is_control() || "\u{2028}\u{2029}\u{feff}".contains(c))
        {
            "a marker cannot spell its text"
        } else if place.is_under_merge_key(editor.tree()) {
            "it stands under `<<`"
        } else {
            marks.extend(
                Pattern::parse(&pattern).ok().and_then(|pattern| self.mark(editor.tree(), place, pattern, text)),
            );
            return Ok(Next::Skip);
        };
        editor.warn_at(unmarked(&listing(found), obstacle), &place.field(editor.tree()));
        Ok(Next::Skip)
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
        Some(Mark { field: place.field(tree), pattern, text, loss, is_unique: place.insist_on_unique_keys(tree) })
    }
}

struct Mark {
    field: Field,
    pattern: Pattern,
    text: String,
    /// The warning, if the marker takes the place of a comment.
    loss: Option<Diagnostic>,
    is_unique: Result<()>,
}

impl Mark {
    fn write(self, editor: &mut Editor) -> Result<()> {
        let (comment, setters) = (self.pattern.comment(), listing(self.pattern.setters()));
        // The rest of a pattern is part of the value.
        let message =
            format!("Added line comment {:?} for field with value {:?}", comment.trim_start_matches("# "), self.text);
        editor.resume(&Rc::new(
            Cause::new(format!("setter {setters}"), format!("Added line comment for {setters}")).quoting(message),
        ));
        let outcome = self.is_unique.and_then(|()| editor.comment(&self.field, &comment));
        let warning = match outcome.map_err(|error| editor.locate(error, &self.field))? {
            Ok(()) => self.loss,
            Err(why) => Some(unmarked(&setters, &why.to_string())),
        };
        warning.into_iter().for_each(|warning| editor.warn_at(warning, &self.field));
        Ok(())
    }
}

fn unmarked(setters: &str, obstacle: &str) -> Diagnostic {
    Diagnostic::new(format!("this field holds the value of {setters}, but is not marked: {obstacle}"))
        .hint("add a marker by hand if it should follow the setter")
}

fn sorted_items(list: &Value) -> Vec<String> {
    let mut items: Vec<String> = list.items().iter().map(show).collect();
    items.sort_unstable();
    items
}

/// The document in a string, if a comment there is sure to be read as one. A script or a
/// properties file may parse as YAML by chance.
fn plain_yaml(editor: &mut Editor, place: &Place) -> Result<Option<NodeId>> {
    let root = match editor.embedded(place.node) {
        Ok(root) => root,
        Err(NotEmbedded::Limit(error)) => return Err(error.into()),
        Err(_) => return Ok(None),
    };
    let tree = editor.tree();
    let has = |map, keys: [&str; 2]| keys.iter().all(|key| tree.get(map, key).is_some());
    let is_known = |map| has(map, ["apiVersion", "kind"]) || has(map, ["op", "path"]);
    let key = place.key().and_then(|key| tree.text(key)).unwrap_or_default();
    let is_named = key == "patch" || key == "values" || key.ends_with(".yaml") || key.ends_with(".yml");
    let is_yaml =
        is_named || has(root, ["apiVersion", "kind"]) || (tree.len(root) > 0 && tree.items(root).all(is_known));
    Ok((is_yaml && tree.style(root) != Style::Flow).then_some(root))
}
