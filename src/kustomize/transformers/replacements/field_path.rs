//! The dotted paths of replacements and vars, such as `spec.containers.[name=app].args.0`.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::go::Regexp;
use crate::krm::kustomization::Text;
use crate::krm::needs_regex;
use crate::kustomize::context::Context;
use crate::kustomize::field_spec::split_escaped;
use crate::kustomize::model::{Location, scalar};
use crate::yaml::{Data, Origin, Shape, Style, Value};

/// Splits a path at its dots, but not within brackets. Brackets around a key with dots are dropped.
pub fn split_path(path: &str) -> Vec<String> {
    let mut parts = Vec::new();
    let mut pieces = split_escaped(path.strip_prefix('.').unwrap_or(path), '.').into_iter();
    while let Some(mut part) = pieces.next() {
        if part.starts_with('[') && !part.ends_with(']') {
            for piece in pieces.by_ref() {
                part = format!("{part}.{piece}");
                if part.ends_with(']') {
                    break;
                }
            }
            if !part.contains('=') {
                part = part.trim_matches(['[', ']']).into();
            }
        }
        parts.push(part);
    }
    parts
}

/// Returns the key and the text of a part such as `[name=app]`. The key is empty for a list of scalars.
fn item_test(part: &str) -> Option<(&str, &str)> {
    part.strip_prefix('[')?.strip_suffix(']')?.split_once('=')
}

fn tested<'v>(item: &'v Value, key: &str) -> Option<&'v Value> {
    if key.is_empty() { Some(item) } else { item.get(key) }
}

/// Follows a source's path, in which `[name=app]` takes the first equal item, and `-` the last item.
pub fn locate(root: &Value, parts: &[String]) -> Option<Location> {
    let mut location = Location::default();
    let mut value = root;
    for part in parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty()) {
        let items = value.items();
        let position = match (part.parse::<usize>(), item_test(part)) {
            (Ok(index), _) => Some(index).filter(|&index| index < items.len()),
            (_, Some((key, text))) => {
                items.iter().position(|item| tested(item, key).and_then(Value::text) == Some(text))
            }
            _ if part == "-" => items.len().checked_sub(1),
            _ => value.entries().position(|(key, _)| key == part),
        }?;
        location = location.child(position);
        value = value.child(position)?;
    }
    Some(location)
}

enum Part {
    Key(String),
    Index(usize),
    /// The items whose field holds the pattern anywhere in its text.
    Items {
        key: String,
        pattern: String,
        regexp: Option<Box<Regexp>>,
    },
    All,
}

/// The fields that a target's path names in one resource.
#[derive(Default)]
pub struct Matches {
    pub locations: Vec<Location>,
    /// A field was to be created below a null. kustomize then writes nothing, and reports no error.
    pub ends_at_null: bool,
}

/// A target's path, which may name several fields and may create them.
pub struct Finder<'c> {
    context: &'c Context<'c>,
    parts: Vec<Part>,
    pub texts: Vec<String>,
    origin: Origin,
}

impl<'c> Finder<'c> {
    pub fn new(context: &'c Context<'c>, path: &Text) -> Result<Self> {
        let texts = split_path(path);
        let invalid = |message: String| Diagnostic::new(Code::InvalidPath, message).at_origin(path.origin);
        let part = |text: &String| match (text.parse(), item_test(text)) {
            (Ok(index), _) => Ok(Part::Index(index)),
            (_, Some((key, pattern))) => {
                let is_regex = needs_regex(pattern) || pattern.contains('.');
                let regexp = is_regex.then(|| Regexp::new(pattern, &context.regex_bytes).map(Box::new)).transpose();
                let regexp = regexp.map_err(|why| invalid(format!("the text in {text} {why}")))?;
                Ok(Part::Items { key: key.into(), pattern: pattern.into(), regexp })
            }
            _ if text == "*" => Ok(Part::All),
            _ if text.starts_with('[') && text.ends_with(']') => {
                Err(invalid(format!("{text} is no test of a list's items"))
                    .hint("write [key=value], or the key with no brackets"))
            }
            _ => Ok(Part::Key(text.clone())),
        };
        Ok(Self { context, parts: texts.iter().map(part).collect::<Result<_>>()?, texts, origin: path.origin })
    }

    pub fn len(&self) -> usize {
        self.parts.len()
    }

    /// Follows the path from the part at `first` on. With a shape to `create`, it makes what is missing.
    pub fn find(&self, root: &mut Value, first: usize, create: Option<Shape>) -> Result<Matches> {
        let mut found = Matches::default();
        self.descend(root, Location::default(), first, create, &mut found)?;
        Ok(found)
    }

    fn descend(
        &self,
        value: &mut Value,
        location: Location,
        depth: usize,
        create: Option<Shape>,
        found: &mut Matches,
    ) -> Result<()> {
        let Some(part) = self.parts.get(depth) else {
            found.locations.push(location);
            return Ok(());
        };
        self.context.charge(4 + value.items().len())?;
        if depth > crate::yaml::MAX_DEPTH {
            return Err(crate::yaml::Error::TooDeep.into());
        }
        let wanted = if matches!(part, Part::Key(_)) { Shape::Map } else { Shape::List };
        if value.shape() != wanted {
            if value.is_null() {
                found.ends_at_null |= create.is_some();
                return Ok(());
            }
            let message =
                format!("{:?} needs {}, but here is {}", self.texts[depth], wanted.describe(), value.describe());
            return Err(Diagnostic::new(Code::TypeMismatch, message).hint("correct the path"));
        }
        let mut positions = self.positions(value, part);
        if let Some(shape) = create.filter(|_| positions.is_empty()) {
            self.create_child(value, depth, shape)?;
            positions = self.positions(value, part);
        }
        for position in positions {
            if let Some(child) = value.child_mut(position) {
                self.descend(child, location.child(position), depth + 1, create, found)?;
            }
        }
        Ok(())
    }

    fn positions(&self, value: &Value, part: &Part) -> Vec<usize> {
        let count = value.items().len();
        match part {
            Part::Key(wanted) => value.entries().position(|(key, _)| key == wanted).into_iter().collect(),
            Part::Index(index) => Some(*index).filter(|&index| index < count).into_iter().collect(),
            Part::All => (0..count).collect(),
            Part::Items { key, pattern, regexp } => {
                let matches =
                    |text: String| regexp.as_ref().map_or_else(|| text.contains(pattern), |it| it.is_match(&text));
                (0..count)
                    .filter(|&at| tested(&value.items()[at], key).and_then(as_printed).is_some_and(matches))
                    .collect()
            }
        }
    }

    fn create_child(&self, parent: &mut Value, depth: usize, leaf: Shape) -> Result<()> {
        let shape = match self.parts.get(depth + 1) {
            None => leaf,
            Some(Part::Key(_) | Part::All) => Shape::Map,
            Some(_) => Shape::List,
        };
        let mut child = match shape {
            Shape::Map => Value::map([]),
            Shape::List => Value::list([]),
            Shape::Scalar => scalar::untagged("", self.origin),
        };
        child.origin = self.origin;
        match (&self.parts[depth], &mut parent.data) {
            (Part::Key(key), _) => scalar::set_entry(parent, key, child),
            (Part::Index(index), Data::List(items)) if *index == items.len() => items.push(child),
            (part @ Part::Items { key, pattern, .. }, Data::List(items)) => {
                let text = scalar::untagged(pattern, self.origin);
                items.push(if key.is_empty() {
                    text
                } else {
                    scalar::at_origin(Value::map([(key.as_str(), text)]), self.origin)
                });
                if self.positions(parent, part).is_empty() {
                    let message = format!(
                        "no item matches {}, and neither would the item that `create` makes",
                        self.texts[depth]
                    );
                    return Err(
                        Diagnostic::new(Code::CannotCreate, message).hint("write the plain text, with no regex")
                    );
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// Returns a scalar as kustomize prints it to match a pattern, which is with its quotes.
fn as_printed(value: &Value) -> Option<String> {
    let text = value.text()?;
    Some(match value.style {
        Style::Single => format!("'{text}'"),
        Style::Double => format!("{text:?}"),
        _ => text.into(),
    })
}
