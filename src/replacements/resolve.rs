//! Follows a field path through a resource, to each field that it names.

use regex::Regex;
use smol_str::SmolStr;

use crate::krm::{
    Diagnostic, FieldPath, Package, ResourceId, Result, Segment, Site, compile_regex, did_you_mean, listing,
    needs_regex, plural, strip_dotted,
};
use crate::yaml::{NodeId, NotEmbedded, Path, Shape, Step, Tree};

/// A field path, with the regexes that kustomize would make of its `[key=value]` parts.
pub(super) struct Route {
    pub path: FieldPath,
    /// By segment. A plain word needs none, and text that is no regex can only be equal.
    regexes: Vec<(usize, Regex)>,
}

fn is_plain_word(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_./-".contains(&byte))
}

impl Route {
    /// Empty text stands for `metadata.name`.
    pub fn parse(text: &str, site: &Site) -> Result<Self> {
        if let Some(pointer) = text.strip_prefix('/') {
            let hint = format!("write {}, or [{text}] if that is one key", pointer.replace('/', "."));
            return Err(site
                .error(format!("{text} is a JSON pointer, but a field path is separated by dots"))
                .hint(hint));
        }
        let path =
            FieldPath::parse(if text.is_empty() { "metadata.name" } else { text }).map_err(|why| site.error(why))?;
        let regexes = path.segments.iter().enumerate().filter_map(|(depth, segment)| match segment {
            Segment::Match { value, .. } if needs_regex(value) => Some((depth, compile_regex(value).ok()?)),
            _ => None,
        });
        Ok(Self { regexes: regexes.collect(), path })
    }

    pub fn is_regex(&self, depth: usize) -> bool {
        self.regexes.iter().any(|(at, _)| *at == depth)
    }

    /// Whether the segments from `depth` on look like one key, such as `example.com/a`, cut at its dots.
    pub fn splits_key(&self, depth: usize) -> bool {
        self.path.segments[depth..].windows(2).any(
            |pair| matches!(pair, [Segment::Name(_), Segment::Name(name)] if name.contains('/') && !name.contains('.')),
        )
    }

    /// Whether kustomize, which searches `text` for `value` as a regex, would take it.
    pub fn resembles(&self, depth: usize, value: &str, text: &str) -> bool {
        if let Some((_, regex)) = self.regexes.iter().find(|(at, _)| *at == depth) {
            return regex.is_match(text);
        }
        let fits_at = |start: usize| strip_dotted(&text[start..], value).is_some();
        text.len() >= value.len()
            && if value.contains('.') {
                text.char_indices().any(|(start, _)| fits_at(start))
            } else {
                text.contains(value)
            }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Read,
    Write,
    Create,
}

/// Where a path stopped short.
pub(super) struct Gap {
    /// To `node`, from which the segment at `depth` could not be taken.
    pub path: Path,
    pub node: NodeId,
    pub depth: usize,
    /// Why a string could not be gone into.
    syntax: Option<String>,
}

pub(super) struct Search<'s> {
    route: &'s Route,
    purpose: Purpose,
    is_secret: bool,
    pub found: Vec<(Path, NodeId)>,
    pub gaps: Vec<Gap>,
    pub warnings: Vec<(Path, Diagnostic)>,
}

impl<'s> Search<'s> {
    pub fn run(package: &mut Package, id: ResourceId, route: &'s Route, purpose: Purpose) -> Result<Self> {
        let is_secret = package.is_secret(id);
        let mut search = Self { route, purpose, is_secret, found: Vec::new(), gaps: Vec::new(), warnings: Vec::new() };
        let (root, mut path) = (package.root(id), Path(Vec::with_capacity(route.path.segments.len() + 1)));
        search.visit(&mut package.tree, &mut path, root, 0).map_err(|error| error.in_resource(package, id, &path))?;
        Ok(search)
    }

    fn visit(&mut self, tree: &mut Tree, path: &mut Path, node: NodeId, depth: usize) -> Result<()> {
        let Some(segment) = self.route.path.segments.get(depth) else {
            self.found.push((path.clone(), node));
            return Ok(());
        };
        let mut syntax = None;
        let children: Vec<(Step, NodeId)> = match (tree.shape(node), segment) {
            (Shape::Scalar, _) => match tree.embedded(node) {
                Ok(root) => return self.descend(tree, path, Step::Inside, root, depth),
                Err(NotEmbedded::Limit(error)) => return Err(error.into()),
                Err(NotEmbedded::Syntax(error)) => {
                    syntax = Some(error.to_string());
                    Vec::new()
                }
                Err(NotEmbedded::JustAValue) => Vec::new(),
            },
            (Shape::Map, Segment::Name(name)) => match tree.get_unique(node, name)? {
                Some(child) => return self.descend(tree, path, Step::Key(name.clone()), child, depth + 1),
                None => Vec::new(),
            },
            (Shape::Map, Segment::Every) => {
                tree.entries(node).filter_map(|(key, child)| Some((Step::key(&tree.text(key)?), child))).collect()
            }
            (Shape::Map, Segment::Match { .. }) => Vec::new(),
            (Shape::List, _) => self
                .indexes(tree, path, node, depth)
                .into_iter()
                .filter_map(|index| Some((Step::Index(index), tree.item(node, index)?)))
                .collect(),
        };
        if children.is_empty() {
            self.gaps.push(Gap { path: path.clone(), node, depth, syntax });
        }
        children.into_iter().try_for_each(|(step, child)| self.descend(tree, path, step, child, depth + 1))
    }

    fn descend(&mut self, tree: &mut Tree, path: &mut Path, step: Step, node: NodeId, depth: usize) -> Result<()> {
        path.push(step);
        self.visit(tree, path, node, depth)?;
        path.pop();
        Ok(())
    }

    fn indexes(&mut self, tree: &Tree, path: &Path, list: NodeId, depth: usize) -> Vec<usize> {
        match &self.route.path.segments[depth] {
            Segment::Every => (0..tree.len(list)).collect(),
            Segment::Name(name) if name == "-" && self.purpose == Purpose::Read => {
                tree.len(list).checked_sub(1).into_iter().collect()
            }
            Segment::Name(name) => name.parse().into_iter().collect(),
            Segment::Match { key, value } if self.purpose == Purpose::Read => {
                let mut equal = tree.items_with(list, key, value);
                if equal.len() > 1 {
                    let warning =
                        Diagnostic::new(format!("{} items match [{key}={value}], and the first is read", equal.len()));
                    self.warnings.push((path.clone(), warning.hint("use an index to say which is meant")));
                }
                equal.truncate(1);
                equal
            }
            Segment::Match { key, value } => self.matches(tree, path, list, depth, (key, value)),
        }
    }

    /// The items that are equal; failing that, those that kustomize's regex would find.
    fn matches(
        &mut self,
        tree: &Tree,
        path: &Path,
        list: NodeId,
        depth: usize,
        (key, value): (&SmolStr, &SmolStr),
    ) -> Vec<usize> {
        let equal = tree.items_with(list, key, value);
        // What another text must hold, and how long it must be, for the regex to find anything in it.
        let (word, length) = match value.split('.').max_by_key(|word| word.len()) {
            Some(word) if !needs_regex(value) => (word, value.len() + usize::from(word == value)),
            _ => ("", 0),
        };
        let others = tree.items_containing(list, key, word, length).into_iter();
        let others = others.filter_map(|index| Some((index, tree.text_under(tree.item(list, index)?, key)?)));
        let alike: Vec<_> =
            others.filter(|(_, text)| text != value.as_str() && self.route.resembles(depth, value, text)).collect();
        let is_exact = !equal.is_empty() || (is_plain_word(value) && self.purpose == Purpose::Create);
        if !alike.is_empty() && (is_exact || is_plain_word(value)) {
            let others = if self.is_secret {
                plural(alike.len(), "other item")
            } else {
                listing(alike.iter().map(|(_, text)| text))
            };
            let warning = match is_exact {
                true => Diagnostic::new(format!(
                    "[{key}={value}] takes only what is equal; kustomize would also have changed {others}"
                ))
                .hint(format!("write [{key}=^{value}$] to say that this is meant, or [{key}=.*{value}.*] for all")),
                false => Diagnostic::new(format!(
                    "no item equals [{key}={value}], so it is taken as a regex, as in kustomize, and matches {others}"
                ))
                .hint(format!("write the whole text, or [{key}=.*{value}.*] to say that this is meant")),
            };
            self.warnings.push((path.clone(), warning));
        }
        if is_exact { equal } else { alike.into_iter().map(|(index, _)| index).collect() }
    }

    /// Says why nothing was found.
    pub fn explain(&self, package: &Package, id: ResourceId) -> Diagnostic {
        let lead = format!("cannot find the field {}", self.route.path);
        let Some(gap) = self.gaps.iter().max_by_key(|gap| gap.depth) else {
            return Diagnostic::new(lead).about(package, id);
        };
        let (why, hint) = self.describe(&package.tree, gap);
        let reached = if gap.path.is_empty() { "the resource".into() } else { gap.path.to_string() };
        Diagnostic::new(format!("{lead}: {reached} {why}")).hint(hint).in_resource(package, id, &gap.path)
    }

    fn describe(&self, tree: &Tree, gap: &Gap) -> (String, String) {
        // Within a Secret's value, even the keys are part of that value.
        let may_list = !(self.is_secret && gap.path.contains(&Step::Inside));
        let otherwise = match self.purpose {
            Purpose::Read => "`optional: true` skips the replacement",
            Purpose::Write => "`create: true` makes it, and `optional: true` skips the resource",
            Purpose::Create => "`optional: true` skips the resource",
        };
        let suggest = |typed: &str, present: Vec<_>, what: &str| match may_list {
            true => format!("{} ({otherwise})", did_you_mean(typed, &present, what)),
            false => otherwise.into(),
        };
        let node = gap.node;
        match (tree.shape(node), &self.route.path.segments[gap.depth], &gap.syntax) {
            (_, _, Some(error)) => {
                (format!("is a string that does not parse as YAML or JSON ({error})"), "mend the string".into())
            }
            (Shape::Scalar, ..) => (
                format!("is {}", tree.describe(node)),
                format!("a path goes on only into a mapping, a list, or a string that holds one ({otherwise})"),
            ),
            (_, Segment::Every, _) => ("is empty".into(), "`optional: true` skips the resource".into()),
            (Shape::Map, Segment::Name(name), _) => {
                let keys: Vec<_> = tree.entries(node).filter_map(|(key, _)| tree.text(key)).collect();
                (
                    format!("has no key {name:?}"),
                    misspelt_key(name, &keys).filter(|_| may_list).unwrap_or_else(|| suggest(name, keys, "keys here")),
                )
            }
            (Shape::Map, ..) => ("is a mapping".into(), "`[key=value]` selects only in a list".into()),
            (_, Segment::Name(name), _) => (
                format!("is a list of {}, and has no item {name:?}", plural(tree.len(node), "item")),
                "pick items by an index from 0, by `[key=value]` or with `*`".into(),
            ),
            (_, Segment::Match { key, value }, _) if key.is_empty() || key == "value" => {
                (format!("has no item that matches [{key}={value}]"), otherwise.into())
            }
            (_, Segment::Match { key, value }, _) => {
                let present = tree.items(node).filter_map(|item| tree.text_under(item, key)).collect();
                (
                    format!("has no item that matches [{key}={value}]"),
                    suggest(value, present, &format!("values of {key:?} here")),
                )
            }
        }
    }
}

/// The hint for a key that is missing because a dot was left out, or not escaped.
pub(super) fn misspelt_key<T: AsRef<str>>(name: &str, keys: &[T]) -> Option<String> {
    let mut keys = keys.iter().map(AsRef::as_ref);
    if let Some((key, selector)) = name.split_once('[').filter(|(key, _)| keys.clone().any(|known| known == *key)) {
        let selector = if selector.contains('=') { format!("[{selector}") } else { selector.replace(']', "") };
        return Some(format!("the parts of a path are separated by dots: write {key}.{selector}"));
    }
    keys.find(|key| key.strip_prefix(name).is_some_and(|rest| rest.starts_with('.')))
        .map(|key| format!("write a key that holds dots in brackets: [{key}]"))
}
