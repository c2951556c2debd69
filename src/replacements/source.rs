//! Where a replacement's value comes from.

use std::rc::Rc;

use super::config::SourceConfig;
use super::options::Options;
use super::resolve::{Purpose, Route, Search};
use crate::krm::{
    Diagnostic, Matching, Package, Report, ResourceId, Result, Segment, Selector, SelectorConfig, Site, listing,
};
use crate::yaml::{NodeId, Shape, Tree, Value};

pub(super) enum Source {
    Literal(Value),
    Field(Box<Field>),
}

pub(super) struct Field {
    site: Site,
    selector: Selector,
    route: Route,
    options: Options,
}

/// A value on its way to the targets.
pub(super) struct Copied {
    pub value: Value,
    /// The result for each field that it changes.
    pub message: Rc<str>,
    pub is_secret: bool,
}

impl Source {
    pub fn literal(tree: &Tree, site: &Site) -> Result<Self> {
        read_value(tree, site.node).map(Self::Literal).map_err(|error| error.caused_by(site))
    }

    pub fn field(site: Site, config: SourceConfig) -> Result<Self> {
        let SourceConfig {
            group,
            version,
            kind,
            name,
            namespace,
            label_selector,
            annotation_selector,
            field_path,
            options,
        } = config;
        let selector = SelectorConfig { group, version, kind, name, namespace, label_selector, annotation_selector };
        let route = Route::parse(&field_path, &site)?;
        if route.path.segments.contains(&Segment::Every) {
            return Err(site
                .error("a source is one field, so its path cannot have `*`")
                .hint("pick an item by index or by `[key=value]`"));
        }
        let (selector, options) =
            (Selector::compile(&selector, Matching::Exact, &site)?, Options::new(options, &site)?);
        Ok(Self::Field(Box::new(Field { site, selector, route, options })))
    }

    /// None if the source is optional and is not there.
    pub fn read(&self, package: &mut Package, report: &mut Report) -> Result<Option<Copied>> {
        let field = match self {
            Self::Literal(value) => {
                return Ok(Some(Copied {
                    value: value.clone(),
                    message: "replaced with the sourceValue".into(),
                    is_secret: false,
                }));
            }
            Self::Field(field) => field,
        };
        field.options.warn_of_slips(&field.site, report);
        match field.read(package, report).map_err(|error| error.caused_by(&field.site))? {
            Ok(copied) => Ok(Some(copied)),
            Err(absence) if field.options.is_optional => {
                report.trace(|| format!("{} is skipped: {}", field.site, absence.message));
                Ok(None)
            }
            Err(absence) => Err(absence.caused_by(&field.site)),
        }
    }
}

impl Field {
    /// The inner error says what is absent, which `optional` forgives.
    fn read(&self, package: &mut Package, report: &mut Report) -> Result<Result<Copied>> {
        let id = match package.select(&self.selector)[..] {
            [id] => id,
            [] => return Ok(Err(self.selector.explain_miss(package, "the source"))),
            ref ids => return Err(self.too_many(package, ids)),
        };
        let mut search = Search::run(package, id, &self.route, Purpose::Read)?;
        search
            .warnings
            .drain(..)
            .for_each(|(path, warning)| report.warn(warning.in_resource(package, id, &path).caused_by(&self.site)));
        let Some((path, node)) = search.found.first() else { return Ok(Err(search.explain(package, id))) };
        let locate = |error: Diagnostic| error.in_resource(package, id, path);
        let Some(value) = self.value(&package.tree, *node).map_err(locate)? else {
            return Ok(Err(locate(Diagnostic::new(format!(
                "the source has no text with {}",
                self.options.describe()
            )))));
        };
        let source = package.identity(id);
        let message = format!("replaced with {} of {} {}", self.route.path, source.kind, source.name).into();
        Ok(Ok(Copied { value, message, is_secret: package.is_secret(id) }))
    }

    fn too_many(&self, package: &Package, ids: &[ResourceId]) -> Diagnostic {
        let names = listing(ids.iter().map(|&id| package.identity(id).to_string()));
        Diagnostic::new(format!("the source ({}) must select one resource, but selects {names}", self.selector))
            .hint("add its kind, name or namespace")
    }

    fn value(&self, tree: &Tree, node: NodeId) -> Result<Option<Value>> {
        if !self.options.is_textual() {
            return read_value(tree, node).map(Some);
        }
        let mut parts = Vec::new();
        for (_, text) in texts_in(tree, node)? {
            parts.extend(self.options.cut(&text)?);
        }
        if parts.len() > 1 {
            let message =
                format!("{} items of the source have {}, and just one may", parts.len(), self.options.describe());
            return Err(Diagnostic::new(message)
                .hint("pick one with a longer `prefix` or `suffix`, or by its index in the path"));
        }
        Ok(parts.first().map(|part| Value::string(part)))
    }
}

fn read_value(tree: &Tree, node: NodeId) -> Result<Value> {
    let mut value = tree.scalar(node).map_or_else(|| tree.value(node), |scalar| Ok(scalar.into()))?;
    value.forget_style();
    Ok(value)
}

/// A scalar's text, or each of a list's with its index. Null is the empty text.
pub(super) fn texts_in(tree: &Tree, node: NodeId) -> Result<Vec<(Option<usize>, String)>> {
    let text = |node| match tree.text(node) {
        Some(_) if tree.is_null(node) => Ok(String::new()),
        Some(text) => Ok(text.into_owned()),
        None => Err(Diagnostic::new(format!(
            "these options work on a string or a list of strings, but here is {}",
            tree.describe(node)
        ))
        .hint("go on with the path to the field that holds the text")),
    };
    match tree.shape(node) {
        Shape::List => tree.items(node).enumerate().map(|(index, item)| Ok((Some(index), text(item)?))).collect(),
        _ => Ok(vec![(None, text(node)?)]),
    }
}
