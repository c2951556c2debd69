//! Writes a copied value into the fields of one resource, and makes those that are missing.

use crate::krm::{Diagnostic, Package, Report, ResourceId, Result, Segment, Site};
use crate::replacements::options::Options;
use crate::replacements::resolve::{Gap, Route, misspelt_key};
use crate::replacements::source::{Copied, texts_in};
use crate::schema::{Kind, Schemas, Writer, typed_scalar};
use crate::yaml::{NodeId, Path, ScalarKind, Shape, Step, Value};

pub(super) struct FieldWriter<'w> {
    pub package: &'w mut Package,
    pub id: ResourceId,
    pub schemas: &'w mut Schemas,
    pub report: &'w mut Report,
    pub copied: &'w Copied,
    pub options: &'w Options,
    pub site: &'w Site,
    pub has_changed: bool,
}

impl<'w> FieldWriter<'w> {
    pub fn locate(&self, diagnostic: Diagnostic, path: &Path) -> Diagnostic {
        diagnostic.in_resource(self.package, self.id, path).caused_by(self.site)
    }

    pub fn warn(&mut self, warning: Diagnostic, path: &Path) {
        self.report.warn(self.locate(warning, path));
    }

    /// The node at `path` now. A node that was reached through an alias is its anchor's, and a write
    /// to that has since given the alias a copy of its own.
    pub fn current(&self, path: &Path, known: NodeId) -> NodeId {
        self.package.tree.find(self.package.root(self.id), path).unwrap_or(known)
    }

    /// Tells whether the field has text of the kind that the options ask for.
    pub fn overwrite(&mut self, path: &Path, node: NodeId) -> Result<bool> {
        let tree = &self.package.tree;
        let is_vacant =
            self.options.creates && tree.text(node).is_some_and(|text| text.is_empty() || tree.is_null(node));
        if !self.options.is_textual() || is_vacant {
            let value = self.leaf(path, Some(node), "")?;
            return self.set(path, &value).map(|()| true);
        }
        let (texts, mut has_hit) = (texts_in(tree, node)?, false);
        for (index, old) in &texts {
            let Some(new) = self.options.splice(&self.package.tree, old, self.text()?)? else { continue };
            let path = index.map_or_else(|| path.clone(), |index| path.join(Step::Index(index)));
            let old = index.map_or(Some(node), |index| self.package.tree.item(node, index));
            let value = self.typed(&path, &new, old, ScalarKind::String)?;
            self.set(&path, &value)?;
            has_hit = true;
        }
        let lacks_item = self.package.tree.shape(node) == Shape::List
            && !has_hit
            && !texts.iter().any(|(_, text)| self.options.frames(text));
        if lacks_item && self.options.creates {
            let value = self.leaf(&path.join(Step::Index(texts.len())), None, "")?;
            return self.append(path, texts.len(), value).map(|()| true);
        }
        Ok(has_hit)
    }

    /// Makes the rest of the path, from where it stopped short. Tells whether that can be done.
    pub fn create(&mut self, route: &Route, gap: &Gap) -> Result<bool> {
        if !route.splits_key(gap.depth) {
            return self.fill(route, gap);
        }
        const HINT: &str = "write a key that holds dots in brackets, as in labels.[example.com/tier]";
        let is_made = self.fill(route, gap).map_err(|error| error.hint(HINT))?;
        if is_made && !self.is_described(&gap.path, route, gap.depth)? {
            let warning = Diagnostic::new(format!("each dot of {} makes a mapping of its own", route.path));
            self.warn(warning.hint(HINT), &gap.path);
        }
        Ok(is_made)
    }

    /// Whether a schema knows the field that the segments from `depth` on name under `from`.
    fn is_described(&mut self, from: &Path, route: &Route, depth: usize) -> Result<bool> {
        let mut path = from.clone();
        for segment in &route.path.segments[depth..] {
            path.push(match segment {
                Segment::Name(name) if name.parse::<usize>().is_err() => Step::Key(name.clone()),
                _ => Step::Index(0),
            });
        }
        Ok(self.kind_at(&path)?.is_some())
    }

    fn fill(&mut self, route: &Route, gap: &Gap) -> Result<bool> {
        let tree = &self.package.tree;
        let mut path = gap.path.clone();
        match (tree.shape(gap.node), &route.path.segments[gap.depth]) {
            (Shape::Map, Segment::Name(name)) => {
                let keys: Vec<_> = tree
                    .entries(gap.node)
                    .filter(|_| name.contains('['))
                    .filter_map(|(key, _)| tree.text(key))
                    .collect();
                if misspelt_key(name, &keys).is_some() {
                    return Ok(false);
                }
                path.push(Step::Key(name.clone()));
                self.build(route, &mut path.clone(), gap.depth + 1)?
                    .map_or(Ok(false), |value| self.set(&path, &value).map(|()| true))
            }
            (Shape::List, _) => {
                let length = tree.len(gap.node);
                self.item(route, &mut path.clone(), length, gap.depth)?
                    .map_or(Ok(false), |item| self.append(&path, length, item).map(|()| true))
            }
            _ if tree.is_null(gap.node) => self
                .build(route, &mut path.clone(), gap.depth)?
                .map_or(Ok(false), |value| self.set(&path, &value).map(|()| true)),
            _ => Ok(false),
        }
    }

    /// The value for `path`, which holds what the segments from `depth` on name.
    fn build(&mut self, route: &Route, path: &mut Path, depth: usize) -> Result<Option<Value>> {
        let name = match route.path.segments.get(depth) {
            None => return self.leaf(path, None, "").map(Some),
            Some(Segment::Name(name)) if name.parse::<usize>().is_err() || self.kind_at(path)? == Some(Kind::Map) => {
                name
            }
            Some(_) => return Ok(self.item(route, path, 0, depth)?.map(|item| Value::list([item]))),
        };
        path.push(Step::Key(name.clone()));
        Ok(self.build(route, path, depth + 1)?.map(|value| Value::map([(name.as_str(), value)])))
    }

    /// The item that the segment at `depth` names, to follow the `length` items of a list.
    fn item(&mut self, route: &Route, path: &mut Path, length: usize, depth: usize) -> Result<Option<Value>> {
        path.push(Step::Index(length));
        let is_last = depth + 1 == route.path.segments.len();
        match &route.path.segments[depth] {
            Segment::Name(name) if name.parse() == Ok(length) => self.build(route, path, depth + 1),
            // A regex such as `^a$` is no name to give to an item.
            Segment::Match { value, .. } if !route.resembles(depth, value, value) => Ok(None),
            Segment::Match { key, value } if key.is_empty() => {
                is_last.then(|| self.leaf(path, None, value)).transpose()
            }
            Segment::Match { .. } if is_last => self.leaf(path, None, "").map(Some),
            Segment::Match { key, value } => {
                if route.is_regex(depth) {
                    let warning =
                        format!("no item matches [{key}={value}], so one is made with that very text as its {key}");
                    self.warn(Diagnostic::new(warning).hint("if it is meant as a regex, drop `create`"), path);
                }
                let kind = self.kind_at(&path.join(Step::Key(key.clone())))?;
                let mut item = Value::map([(
                    key.as_str(),
                    typed_scalar(&self.package.tree, value, kind, None, Writer::Setter)?.into(),
                )]);
                let Some(rest) = self.build(route, path, depth + 1)?.filter(|rest| rest.shape() == Shape::Map) else {
                    return Ok(None);
                };
                rest.entries().for_each(|(key, value)| item.insert(key, value.clone()));
                Ok(Some(item))
            }
            _ => Ok(None),
        }
    }

    /// The whole value for a field. `seed` is the text that its path says a new item has.
    fn leaf(&mut self, path: &Path, old: Option<NodeId>, seed: &str) -> Result<Value> {
        let copied = &self.copied.value;
        if !self.options.is_textual() {
            let scalar = copied.as_scalar().filter(|_| !copied.is_null());
            return scalar
                .map_or_else(|| Ok(copied.clone()), |scalar| self.typed(path, &scalar.text, old, scalar.kind));
        }
        let text = self.options.fresh(seed, self.text()?);
        match (self.kind_at(path)?, path.last()) {
            (Some(Kind::List), _) => {
                return Ok(Value::list([self.typed(&path.join(Step::Index(0)), &text, None, ScalarKind::String)?]));
            }
            (None, Some(Step::Key(key))) if key == "command" || key.to_lowercase().ends_with("args") => {
                let warning = Diagnostic::new("no schema says that this field is a list, so it is made as a string");
                self.warn(warning.hint("if it is a list, give it the hint {type: array} under `schemas`"), path);
            }
            _ => {}
        }
        self.typed(path, &text, None, ScalarKind::String)
    }

    fn text(&self) -> Result<&'w str> {
        let value = &self.copied.value;
        let not_text = || {
            Diagnostic::new(format!("these options need a scalar to write, but the source is {}", value.describe()))
                .hint("point the source at one item or key")
        };
        if value.is_null() { Ok("") } else { value.text().ok_or_else(not_text) }
    }

    fn kind_at(&mut self, path: &[Step]) -> Result<Option<Kind>> {
        let schema = self.schemas.at(self.package, self.id, path)?;
        self.schemas.kind(schema)
    }

    fn typed(&mut self, path: &Path, text: &str, old: Option<NodeId>, source: ScalarKind) -> Result<Value> {
        let kind = self.kind_at(path)?;
        let hint = if kind == Some(Kind::List) {
            "pick an item in the path, or with `prefix`"
        } else {
            "check the source, or cut its text with `delimiter` or `pattern`"
        };
        Ok(typed_scalar(&self.package.tree, text, kind, old, Writer::Replacement(source))
            .map_err(|error| error.hint(hint).in_field(path.to_string()))?
            .into())
    }

    /// Scalars have had their type from the schema already.
    fn check(&mut self, path: &Path, value: &Value) -> Result<()> {
        if value.shape() != Shape::Scalar {
            let (schema, mut warnings) = (self.schemas.at(self.package, self.id, path)?, Vec::new());
            self.schemas.check(schema, value, &mut path.clone(), &mut warnings)?;
            warnings.into_iter().for_each(|warning| self.warn(warning, path));
        }
        Ok(())
    }

    fn set(&mut self, path: &Path, value: &Value) -> Result<()> {
        self.check(path, value)?;
        let root = self.package.root(self.id);
        if self.package.tree.set_at(root, path, value)? {
            self.record(path);
        }
        Ok(())
    }

    fn append(&mut self, list: &Path, length: usize, item: Value) -> Result<()> {
        let (root, path) = (self.package.root(self.id), list.join(Step::Index(length)));
        self.check(&path, &item)?;
        self.package.tree.insert_at(root, list, length, &[item])?;
        self.record(&path);
        Ok(())
    }

    fn record(&mut self, path: &Path) {
        self.has_changed = true;
        self.report.change(self.package, self.id, path, self.copied.message.clone());
    }
}
