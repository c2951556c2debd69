//! Where a replacement's value comes from.

use std::rc::Rc;

use super::config::SourceConfig;
use super::options::Options;
use crate::edit::{Cause, Editor, IfMissing, Query};
use crate::krm::{Diagnostic, Matching, Package, ResourceId, Result, Segment, Selector, SelectorConfig, Site, listing};
use crate::yaml::{NodeId, Shape, Tree, Value};

pub(super) enum Source {
    Literal(Value),
    Field(Box<FieldSource>),
}

pub(super) struct FieldSource {
    cause: Rc<Cause>,
    selector: Selector,
    query: Query,
    options: Options,
}

/// A value on its way to the targets.
pub(super) struct Copied {
    pub value: Value,
    pub cause: Cause,
}

/// Empty text stands for `metadata.name`.
pub(super) fn query(text: &str, site: &Site) -> Result<Query> {
    Query::field_path(if text.is_empty() { "metadata.name" } else { text }).map_err(|error| error.caused_by(site))
}

impl Source {
    pub fn literal(tree: &Tree, site: &Site) -> Result<Self> {
        Ok(Self::Literal(unstyled(tree.value(site.node).map_err(|error| site.error(error.to_string()))?)))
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
            field_selector,
            file,
            field_path,
            options,
        } = config;
        let selector = SelectorConfig {
            group,
            version,
            kind,
            name,
            namespace,
            label_selector,
            annotation_selector,
            field_selector,
            file,
        };
        let query = query(&field_path, &site)?.taking_first();
        if query.segments().contains(&Segment::Every) {
            return Err(site
                .error("a source is one field, so its path cannot have `*`")
                .hint("pick an item by index or by `[key=value]`"));
        }
        let (selector, options) =
            (Selector::compile(&selector, Matching::Exact, &site)?, Options::new(options, &site)?);
        let cause = Rc::new(Cause::new("a replacement", "").at(site));
        Ok(Self::Field(Box::new(FieldSource { cause, selector, query, options })))
    }

    /// None if the source is optional and is not there.
    pub fn read(&self, editor: &mut Editor) -> Result<Option<Copied>> {
        let source = match self {
            Self::Literal(value) => {
                let cause = Cause::new("a replacement", "replaced with the sourceValue");
                return Ok(Some(Copied { value: value.clone(), cause }));
            }
            Self::Field(source) => source,
        };
        let _span = editor.begin(&source.cause);
        source.options.warn_of_slips(editor);
        match source.read(editor).map_err(|error| editor.blame(error))? {
            Ok(copied) => Ok(Some(copied)),
            Err(absence) if source.options.is_optional => {
                tracing::debug!("skipped: {}", absence.message);
                Ok(None)
            }
            Err(absence) => Err(editor.blame(absence)),
        }
    }
}

impl FieldSource {
    /// The inner error says what is absent, which `optional` forgives.
    fn read(&self, editor: &mut Editor) -> Result<Result<Copied>> {
        let id = match editor.select_to_read(&self.selector)?[..] {
            [id] => id,
            [] => return Ok(Err(self.selector.explain_miss(editor.package(), "the source"))),
            ref ids => return Err(self.too_many(editor.package(), ids)),
        };
        let found = editor.find(id, &self.query, IfMissing::Skip)?;
        let Some((field, node)) = found.fields.first().and_then(|field| Some((field, editor.node(field)?))) else {
            return Ok(Err(found.explain(editor, &self.query, "`optional: true` skips the replacement")));
        };
        let locate = |error: Diagnostic| editor.locate(error, field);
        let (whole, veil) = editor.copy(field).map_err(locate)?;
        let value = if self.options.is_textual() {
            self.part(editor.tree(), node).map_err(locate)?
        } else {
            Some(unstyled(whole))
        };
        let Some(value) = value else {
            return Ok(Err(locate(Diagnostic::new(format!(
                "the source has no text with {}",
                self.options.describe()
            )))));
        };
        let source = editor.package().identity(id);
        let message = format!("replaced with {} of {} {}", self.query, source.kind, source.name);
        Ok(Ok(Copied { value, cause: Cause::new("a replacement", message).carrying(veil) }))
    }

    fn too_many(&self, package: &Package, ids: &[ResourceId]) -> Diagnostic {
        let names = listing(ids.iter().map(|&id| package.identity(id).to_string()));
        Diagnostic::new(format!("the source ({}) must select one resource, but selects {names}", self.selector))
            .hint("add its kind, name or namespace")
    }

    fn part(&self, tree: &Tree, node: NodeId) -> Result<Option<Value>> {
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

/// A scalar goes without its comment, which may be a marker.
fn unstyled(value: Value) -> Value {
    let mut value = value.as_scalar().cloned().map_or(value, Value::from);
    value.forget_style();
    value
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
