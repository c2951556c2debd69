//! Reads a replacement's value from one field of one resource.

use std::rc::Rc;

use super::config::SourceConfig;
use super::options::FieldOptions;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result, listing};
use crate::edit::{Cause, Editor, Field, IfMissing, MissReason, Query, Sensitivity, TypoCheck};
use crate::krm::{Matching, ResourceId, Resources, Segment, Selector, SelectorConfig};
use crate::yaml::{Error, NodeId, Shape, Tree, Value};

/// A replacement's `source`, or one of its `sources`.
pub(super) struct FieldSource {
    cause: Rc<Cause>,
    selector: Selector,
    query: Query,
    options: FieldOptions,
}

/// A value that was read, with its resource and whether it is secret.
pub(super) struct SourceValue {
    pub value: Value,
    pub sensitivity: Sensitivity,
    resource: ResourceId,
}

/// A value to write to the targets, with the cause that the journal records for it.
pub(super) struct CopiedValue {
    pub value: Value,
    pub cause: Cause,
}

/// Parses a `fieldPath`. An empty one stands for `metadata.name`.
pub(super) fn query(text: &str, location: &ConfigLocation) -> Result<Query> {
    Query::field_path(if text.is_empty() { "metadata.name" } else { text }).map_err(|error| error.caused_by(location))
}

/// Reads a `sourceValue`.
pub(super) fn literal(tree: &Tree, location: &ConfigLocation) -> Result<Value> {
    Ok(unstyled(tree.value(location.node).map_err(|error| location.error(error.to_string()))?))
}

impl FieldSource {
    pub fn new(tree: &Tree, location: ConfigLocation, config: SourceConfig) -> Result<Self> {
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
        let query = query(&field_path, &location)?;
        let options = FieldOptions::of_source(tree, options, &location)?;
        if options.join.is_none() && query.segments().contains(&Segment::Every) {
            return Err(location
                .error("a source is one field, so its path cannot have `*`")
                .hint("pick an item by index or by `[key=value]`, or make one text of all with the option `join`"));
        }
        let selector = Selector::compile(tree, &selector, Matching::Exact, &location)?;
        Ok(Self { cause: Rc::new(Cause::new("a replacement", "").at(location)), selector, query, options })
    }

    pub fn copy(&self, editor: &mut Editor) -> Result<Option<CopiedValue>> {
        Ok(self.read(editor)?.map(|SourceValue { value, sensitivity, resource }| {
            let source = editor.resources().identity(resource);
            let message = format!("replaced with {} of {} {}", self.query, source.kind, source.name);
            CopiedValue { value, cause: Cause::new("a replacement", message).with_sensitivity(sensitivity) }
        }))
    }

    /// Returns the value, or none if the source is optional and missing.
    pub fn read(&self, editor: &mut Editor) -> Result<Option<SourceValue>> {
        let _span = editor.enter_cause(&self.cause);
        match self.look_up(editor).map_err(|error| editor.blame(error))? {
            Ok(read) => Ok(Some(read)),
            Err(absence) if self.options.is_optional => {
                tracing::debug!("skipped: {}", absence.message);
                Ok(None)
            }
            Err(absence) => Err(editor.blame(absence)),
        }
    }

    /// Finds and reads the value. The inner error says what is missing, which `optional` excuses.
    fn look_up(&self, editor: &mut Editor) -> Result<Result<SourceValue>> {
        let resource = match editor.select_to_read(&self.selector)?[..] {
            [id] => id,
            [] => return Ok(Err(self.selector.explain_miss(editor.resources(), "the source"))),
            ref ids => return Err(self.too_many(editor.resources(), ids)),
        };
        let mut found = editor.find(resource, &self.query, IfMissing::Skip)?;
        if self.options.join.is_none() {
            self.ensure_matches_agree(editor, &found.fields, found.misses.len())?;
            found.fields.truncate(1);
        }
        let Some(first) = found.fields.first() else {
            if self.options.is_optional {
                let mut typo_check = TypoCheck::default();
                typo_check.observe(editor, &self.query, &found)?;
                typo_check.warn_unless_intended(editor, std::iter::empty());
            }
            return Ok(Err(found.explain(editor, &self.query, "`optional: true` skips the replacement")));
        };
        if !self.options.is_textual() {
            let (whole, sensitivity) = editor.copy(first).map_err(|error| editor.locate(error, first))?;
            return Ok(Ok(SourceValue { value: unstyled(whole), sensitivity, resource }));
        }
        if let Some(miss) =
            found.misses.iter().find(|miss| miss.reason != MissReason::Empty && !self.options.is_optional)
        {
            let error = miss.explain(editor, &self.query, "`optional: true` says that this is meant");
            return Err(error.prefixed("an item would be left out of the joined text: "));
        }
        let mut parts = Vec::new();
        let mut sensitivity = Sensitivity::default();
        for field in &found.fields {
            sensitivity =
                sensitivity.and(self.extract(editor, field, &mut parts).map_err(|error| editor.locate(error, field))?);
        }
        let needs = || self.options.describe();
        let text = match (&self.options.join, &parts[..]) {
            (Some(separator), _) if !(parts.is_empty() && self.options.is_selective()) => {
                editor.tree().spend(separator.len().saturating_mul(parts.len()))?;
                parts.join(separator)
            }
            (_, []) => {
                return Ok(Err(editor.locate(
                    Diagnostic::new(Code::MissingField, format!("the source has no text with {}", needs())),
                    first,
                )));
            }
            (_, [part]) => part.clone(),
            _ => {
                let message = format!("{} items of the source have {}, and just one may", parts.len(), needs());
                let hint = "pick one with a longer `prefix` or `suffix`, or by its index in the path";
                return Err(editor.locate(Diagnostic::new(Code::AmbiguousField, message).hint(hint), first));
            }
        };
        Ok(Ok(SourceValue { value: Value::string(&text), sensitivity, resource }))
    }

    /// Fails if `[key=value]` matches several items that differ, since nothing says which of them counts.
    fn ensure_matches_agree(&self, editor: &Editor, fields: &[Field], misses: usize) -> Result<()> {
        let Some((first, others)) = fields.split_first().filter(|_| fields.len() + misses > 1) else { return Ok(()) };
        let tree = editor.tree();
        let node = editor.node(first).ok_or(Error::NoSuchPath)?;
        let value = tree.bare_value(node)?;
        if misses == 0 && others.iter().all(|other| editor.node(other).is_some_and(|node| tree.has_value(node, &value)))
        {
            return Ok(());
        }
        let message = format!("{} items match {}, and they differ", fields.len() + misses, self.query);
        Err(editor
            .locate(Diagnostic::new(Code::AmbiguousField, message).hint("use an index to say which is meant"), first))
    }

    /// Adds to `parts` what the options select in a field's text, or in each of its items.
    fn extract(&self, editor: &Editor, field: &Field, parts: &mut Vec<String>) -> Result<Sensitivity> {
        let (node, (_, sensitivity)) = (editor.node(field).ok_or(Error::NoSuchPath)?, editor.copy(field)?);
        for (_, text) in texts_in(editor.tree(), node)? {
            parts.extend(self.options.extract(editor.tree(), &text)?);
        }
        Ok(sensitivity)
    }

    fn too_many(&self, resources: &Resources, ids: &[ResourceId]) -> Diagnostic {
        let names = listing(ids.iter().map(|&id| resources.identity(id).to_string()));
        Diagnostic::new(
            Code::AmbiguousResource,
            format!("the source ({}) must select one resource, but selects {names}", self.selector),
        )
        .hint("add its kind, name or namespace")
    }
}

/// Drops a value's style, and a scalar's comment, which may be a setter's marker.
fn unstyled(value: Value) -> Value {
    let mut value = value.as_scalar().cloned().map_or(value, Value::from);
    value.forget_style();
    value
}

/// Returns a scalar's text, or the text of each item of a list with its index. Null is the empty text.
pub(super) fn texts_in(tree: &Tree, node: NodeId) -> Result<Vec<(Option<usize>, String)>> {
    let text = |node| match tree.text(node) {
        Some(_) if tree.is_null(node) => Ok(String::new()),
        Some(text) => Ok(text.into_owned()),
        None => Err(Diagnostic::new(
            Code::TypeMismatch,
            format!("these options work on a string or a list of strings, but here is {}", tree.describe(node)),
        )
        .hint("go on with the path to the field that holds the text")),
    };
    match tree.shape(node) {
        Shape::List => tree.items(node).enumerate().map(|(index, item)| Ok((Some(index), text(item)?))).collect(),
        _ => Ok(vec![(None, text(node)?)]),
    }
}
