//! Merges a chart's values file with its `valuesInline`, into the one file that helm gets.

use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::HelmChart;
use crate::kustomize::context::Context;
use crate::kustomize::load::{Source, first_document};
use crate::kustomize::model::{RoundTrip, json_value, reencode};
use crate::kustomize::transformers::patches::merge_values;
use crate::yaml::{Data, NodeId, Shape, Style, Tree, Value, canonical};

/// The meaning of `valuesMerge`.
#[derive(Clone, Copy, PartialEq)]
pub enum Merge {
    InlineWins,
    FileWins,
    InlineOnly,
}

impl Merge {
    pub fn of(chart: &HelmChart) -> Result<Self> {
        match &*chart.values_merge {
            "" | "override" => Ok(Self::InlineWins),
            "merge" => Ok(Self::FileWins),
            "replace" => Ok(Self::InlineOnly),
            _ => Err(Diagnostic::new(Code::InvalidConfig, "`valuesMerge` must be override, merge or replace")
                .at_origin(chart.values_merge.origin)),
        }
    }

    /// Returns the bytes of the merged file. `read_file` is called only if the values file has a part in it.
    pub fn values(
        self,
        context: &Context,
        chart: &HelmChart,
        read_file: impl FnOnce() -> Result<Arc<Source>>,
    ) -> Result<Vec<u8>> {
        let inline = chart.values_inline.as_ref().map(|inline| ensure_mapping(json_value(inline))).transpose()?;
        let Some(inline) = inline.filter(|inline| inline.child(0).is_some()) else {
            return Ok(read_file()?.bytes.clone());
        };
        // A chart is written for values that replace whole lists, and most of its defaults are never printed.
        // So the hazards of patches and of printing do not apply, and go to a context of their own.
        let quiet = Context::new(context.options);
        let merged = if self == Self::InlineOnly {
            inline
        } else {
            let mut inline = inline;
            let file = file_values(context, chart, &*read_file()?, &mut inline)?;
            let (loser, winner) = if self == Self::InlineWins { (&file, &inline) } else { (&inline, &file) };
            merge_values(&quiet, loser, winner).map_err(|error| match error.code {
                Code::TypeMismatch => Diagnostic::new(error.code, "this value has another shape in the other values")
                    .at_origin(error.origin())
                    .hint("kustomize cannot merge the two, so move the inline value to `additionalValuesFiles`"),
                _ => error,
            })?
        };
        let mut text = String::new();
        canonical::write(&reencode(&quiet, &merged, RoundTrip::Hash)?.unwrap_or(merged), &mut text);
        Ok(text.into_bytes())
    }
}

/// Returns the values of the file, less the aliases that kustomize's merge drops.
fn file_values(context: &Context, chart: &HelmChart, file: &Source, inline: &mut Value) -> Result<Value> {
    let Some(document) = first_document(context, file)? else { return Ok(Value::map([])) };
    let mut values = ensure_mapping(document)?;
    let mut tree = Tree::default();
    if file.bytes.contains(&b'*')
        && let Ok(parsed) = tree.parse(file.text()?.into())
        && let Some(root) = tree.documents(parsed).find(|&root| !tree.is_null(root))
    {
        // helm reads the chart's own values too, which makes up for what is dropped from them.
        let is_default = chart.values_file.is_empty();
        AliasRemover { context, tree: &tree, is_default }.remove(root, &mut values, Some(inline))?;
    }
    forget_styles(&mut values);
    Ok(values)
}

fn ensure_mapping(values: Value) -> Result<Value> {
    if values.shape() == Shape::Map {
        return Ok(values);
    }
    let message = format!("a chart's values must be a mapping, not {}", values.describe());
    Err(Diagnostic::new(Code::InvalidConfig, message).at_origin(values.origin))
}

/// Drops the styles that would change a value's type or text if it were a resource's. A bare date stays one.
fn forget_styles(value: &mut Value) {
    if value.style != Style::Plain {
        value.style = Style::Auto;
    }
    let mut position = 0;
    while let Some(child) = value.child_mut(position) {
        forget_styles(child);
        position += 1;
    }
}

/// Removes what kustomize's merge drops: each key of the file whose value is an alias, unless it is within a list.
struct AliasRemover<'a> {
    context: &'a Context<'a>,
    tree: &'a Tree,
    /// The file is the chart's own `values.yaml`.
    is_default: bool,
}

impl AliasRemover<'_> {
    /// `values` is the expanded copy of the mapping `map`, and `inline` is what `valuesInline` has at its place.
    fn remove(&self, map: NodeId, values: &mut Value, mut inline: Option<&mut Value>) -> Result<()> {
        let tree = self.tree;
        let Data::Map(entries) = &mut values.data else { return Ok(()) };
        let written: Vec<(NodeId, NodeId)> = tree.written_entries(map).collect();
        let merges_alias = written.iter().any(|&(key, value)| tree.is_named(key, "<<") && tree.is_alias(value));
        let mut kept = Vec::new();
        for (key, mut child) in std::mem::take(entries) {
            self.context.charge(written.len())?;
            let node = written.iter().find(|&&(name, _)| tree.is_named(name, &key.text)).map(|&(_, node)| node);
            let mut lost = None;
            match node {
                Some(node) if tree.is_alias(node) => lost = inline.as_mut().and_then(|inline| inline.remove(&key.text)),
                None if merges_alias => {}
                _ => {
                    if let Some(node) = node {
                        self.remove(node, &mut child, inline.as_mut().and_then(|inline| inline.get_mut(&key.text)))?;
                    }
                    kept.push((key, child));
                    continue;
                }
            }
            if lost.is_some() || !self.is_default {
                let message =
                    format!("kustomize drops the value of {:?}, which the values file has by an alias", key.text);
                self.context.hazard(
                    Diagnostic::new(Code::InputDropped, message)
                        .at_origin(lost.map_or(key.origin, |value| value.origin))
                        .hint("move `valuesInline` into a file under `additionalValuesFiles`"),
                );
            }
        }
        *entries = kept.into();
        Ok(())
    }
}
