//! `create-setters`: marks the fields whose text holds a given value.

use super::marker::{Part, Pattern};
use super::split::Splits;
use super::values::{Values, show};
use super::visit::{Next, Place, walk};
use crate::krm::{Config, Diagnostic, Function, Identity, Package, Report, ResourceId, Result, listing};
use crate::yaml::{self, NodeId, NotEmbedded, Path, Shape, Style, Tree, Value};

/// As the catalog's function begins its errors.
const FAILED: &str = "failed to create setters: ";

pub struct CreateSetters {
    /// Name and value, longest value first.
    scalars: Vec<(String, String)>,
    /// Name and sorted items.
    lists: Vec<(String, Vec<String>)>,
    ignored: Vec<Diagnostic>,
    own_config: Option<Identity>,
}

impl Function for CreateSetters {
    fn from_config(config: Option<&Config>, package: &mut Package) -> Result<Self> {
        let read = || {
            let config = Config::require(config, &["ConfigMap"])?;
            config.parse::<super::ConfigMap>(&package.tree)?;
            Ok((Values::from_config(config, &package.tree)?, config))
        };
        let (values, config) = read().map_err(|error: Diagnostic| error.prefixed(FAILED))?;
        Ok(Self { own_config: Some(config.identity.clone()), ..Self::new(&values)? })
    }

    fn apply(&self, package: &mut Package, report: &mut Report) -> Result<()> {
        self.ignored.iter().for_each(|warning| report.warn(warning.clone()));
        let mut matched = Vec::new();
        for id in
            package.ids().filter(|&id| Some(&**package.identity(id)) != self.own_config.as_ref()).collect::<Vec<_>>()
        {
            let mut marks = Vec::new();
            let visit = &mut |package: &mut Package, place: &Place| {
                self.visit(package, place, report, &mut marks, &mut matched)
            };
            walk(package, id, |_, _| true, visit).map_err(|error| error.prefixed(FAILED))?;
            marks
                .into_iter()
                .try_for_each(|mark| mark.write(package, id, report))
                .map_err(|error| error.prefixed(FAILED))?;
        }
        if matched.is_empty() {
            return Err(Diagnostic::new("no matches for the input list of setters")
                .prefixed(FAILED)
                .hint("give each setter the text that its fields hold now"));
        }
        let names = self.scalars.iter().map(|(name, _)| name).chain(self.lists.iter().map(|(name, _)| name));
        for name in names.filter(|name| !matched.contains(name)) {
            report.warn(
                Diagnostic::new(format!("no field holds the value of the setter {name:?}"))
                    .hint("give it the text that its fields hold now"),
            );
        }
        Ok(())
    }
}

impl CreateSetters {
    pub fn new(values: &Values) -> Result<Self> {
        let failure = |message: String| Err(Diagnostic::new(message).prefixed(FAILED));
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
        package: &mut Package,
        place: &Place,
        report: &mut Report,
        marks: &mut Vec<Mark>,
        matched: &mut Vec<String>,
    ) -> Result<Next> {
        let tree = &package.tree;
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
                    && let Some(root) = plain_yaml(package, place)?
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
        } else {
            marks.extend(Pattern::parse(&pattern).ok().and_then(|pattern| self.mark(package, place, pattern, text)));
            return Ok(Next::Skip);
        };
        report.warn(place.locate(unmarked(&listing(found), obstacle), package));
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
    fn mark(&self, package: &Package, place: &Place, mut pattern: Pattern, text: String) -> Option<Mark> {
        let old = package.tree.comment(place.node);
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
        let path = place.path(&package.tree);
        let is_secret = place.is_secret_at(package, &path);
        Some(Mark { path, pattern, text, loss, is_secret, is_unique: place.insist_on_unique_keys(&package.tree) })
    }
}

struct Mark {
    path: Path,
    pattern: Pattern,
    text: String,
    /// The warning, if the marker takes the place of a comment.
    loss: Option<Diagnostic>,
    is_secret: bool,
    is_unique: Result<()>,
}

impl Mark {
    fn write(self, package: &mut Package, id: ResourceId, report: &mut Report) -> Result<()> {
        let (root, comment) = (package.root(id), self.pattern.comment());
        let outcome = package.tree.set_comment(root, &self.path, &comment);
        let locate =
            |diagnostic: Diagnostic| diagnostic.hiding_line(self.is_secret).in_resource(package, id, &self.path);
        self.is_unique.map_err(locate)?;
        match outcome {
            // There is no path to a field that is written under `<<`.
            Err(why @ (yaml::Error::NoRoomForComment | yaml::Error::NoSuchPath)) => {
                let obstacle =
                    if why == yaml::Error::NoSuchPath { "it stands under `<<`".into() } else { why.to_string() };
                report.warn(locate(unmarked(&listing(self.pattern.setters()), &obstacle)));
                return Ok(());
            }
            other => other.map_err(|error| locate(error.into()))?,
        }
        if let Some(loss) = self.loss {
            report.warn(locate(loss));
        }
        // The rest of a pattern is part of the value.
        let message = match self.is_secret {
            true => format!("Added line comment for {}", listing(self.pattern.setters())),
            false => format!(
                "Added line comment {:?} for field with value {:?}",
                comment.trim_start_matches("# "),
                self.text
            ),
        };
        report.info(Diagnostic::new(message).about(package, id).in_field(self.path.to_string()));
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
fn plain_yaml(package: &mut Package, place: &Place) -> Result<Option<NodeId>> {
    let root = match package.tree.embedded(place.node) {
        Ok(root) => root,
        Err(NotEmbedded::Limit(error)) => return Err(place.locate(error.into(), package)),
        Err(_) => return Ok(None),
    };
    let tree = &package.tree;
    let has = |map, keys: [&str; 2]| keys.iter().all(|key| tree.get(map, key).is_some());
    let is_known = |map| has(map, ["apiVersion", "kind"]) || has(map, ["op", "path"]);
    let key = place.key().and_then(|key| tree.text(key)).unwrap_or_default();
    let is_named = key == "patch" || key == "values" || key.ends_with(".yaml") || key.ends_with(".yml");
    let is_yaml =
        is_named || has(root, ["apiVersion", "kind"]) || (tree.len(root) > 0 && tree.items(root).all(is_known));
    Ok((is_yaml && tree.style(root) != Style::Flow).then_some(root))
}
