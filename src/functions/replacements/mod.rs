//! `apply-replacements`: copies a value from one field to others.

mod config;
mod format;
mod formatted;
mod options;
mod source;
mod target;
#[cfg(test)]
mod tests;
mod write;

use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::edit::{Cause, Editor, Function};
use crate::krm::{Config, Located, Role};
use crate::yaml::{Shape, Tree, Value};
use config::ReplacementEntry;
use formatted::FormattedSource;
use source::{CopiedValue, FieldSource};
use target::ReplacementTarget;

pub use config::ApplyReplacementsConfig;

/// The function that applies a config's replacements in order.
pub struct ApplyReplacements {
    replacements: Vec<Replacement>,
}

struct Replacement {
    source: ValueSource,
    targets: Box<[ReplacementTarget]>,
}

/// Where a replacement's value comes from: `sourceValue`, `source`, or `sources` with `format`.
enum ValueSource {
    Literal(Value),
    Field(Box<FieldSource>),
    Formatted(Box<FormattedSource>),
}

impl ValueSource {
    /// Returns the value, or none if an optional source is missing.
    fn read(&self, editor: &mut Editor) -> Result<Option<CopiedValue>> {
        match self {
            Self::Literal(value) => {
                let cause = Cause::new("a replacement", "replaced with the sourceValue");
                Ok(Some(CopiedValue { value: value.clone(), cause }))
            }
            Self::Field(source) => source.copy(editor),
            Self::Formatted(sources) => sources.copy(editor),
        }
    }
}

impl ApplyReplacements {
    pub fn from_config(config: &Config, editor: &mut Editor) -> Result<Self> {
        let mut replacements = Vec::new();
        for (index, Located { node, value }) in
            config.parse::<ApplyReplacementsConfig>(editor.tree())?.replacements.into_iter().enumerate()
        {
            let location = config.location.part(format_args!("replacements[{index}]"), node);
            match value {
                ReplacementEntry {
                    path: Some(path),
                    source: None,
                    source_value: None,
                    sources: None,
                    format: None,
                    targets: None,
                } => {
                    read_file(config, editor, &path, &mut replacements).map_err(|error| error.caused_by(&location))?;
                }
                entry => replacements.push(Replacement::new(editor.tree(), &location, entry)?),
            }
        }
        Ok(Self { replacements })
    }
}

impl Function for ApplyReplacements {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        for Replacement { source, targets } in &self.replacements {
            if let Some(copied) = source.read(editor)? {
                for target in targets {
                    target.write(editor, &copied)?;
                }
            }
        }
        Ok(())
    }
}

/// Reads the file that an entry's `path` names, which holds one replacement or a list of them.
fn read_file(config: &Config, editor: &mut Editor, path: &str, replacements: &mut Vec<Replacement>) -> Result<()> {
    let roots = editor.workspace().support_file(&config.folder, path, Role::Data)?;
    if roots.is_empty() {
        return Err(Diagnostic::new(Code::InvalidConfig, format!("{path} holds no replacement")));
    }
    for location in roots.into_iter().map(|root| ConfigLocation::new(path, root).in_folder(config.folder.glob_base())) {
        if editor.tree().shape(location.node) != Shape::List {
            // kpt adds `metadata` to any file that it passes.
            replacements.push(Replacement::new(
                editor.tree(),
                &location,
                location.parse_without(editor.tree(), &["metadata"])?,
            )?);
        }
        for (index, node) in editor.tree().items(location.node).enumerate() {
            let location = location.part(format_args!("[{index}]"), node);
            replacements.push(Replacement::new(editor.tree(), &location, location.parse(editor.tree())?)?);
        }
    }
    Ok(())
}

impl Replacement {
    fn new(tree: &Tree, location: &ConfigLocation, entry: ReplacementEntry) -> Result<Self> {
        if entry.path.is_some() {
            return Err(location.error("`path` stands alone in its entry, and only in the config itself"));
        }
        let source = match (entry.source, entry.source_value, entry.sources, entry.format) {
            (Some(source), None, None, None) => ValueSource::Field(Box::new(FieldSource::new(
                tree,
                location.part("source", source.node),
                *source.value,
            )?)),
            (None, Some(value), None, None) => {
                ValueSource::Literal(source::literal(tree, &location.part("sourceValue", value.node))?)
            }
            (None, None, Some(sources), Some(format)) => {
                ValueSource::Formatted(Box::new(FormattedSource::new(tree, location, sources, &format)?))
            }
            (None, None, Some(_), None) => {
                return Err(location
                    .error("`sources` need a `format`")
                    .hint("add one, such as format: ${host}:${port}"));
            }
            (_, _, None, Some(_)) => {
                return Err(location
                    .error("a `format` reads `sources`, and there are none")
                    .hint("name each, as in sources: {host: {kind: Service}}, and write ${host} in the format"));
            }
            _ => return Err(location.error("a replacement needs just one of `source`, `sourceValue` and `sources`")),
        };
        let targets =
            entry.targets.ok_or_else(|| location.error("a replacement needs `targets`"))?.into_iter().enumerate();
        let targets = targets.map(|(index, target)| {
            ReplacementTarget::new(tree, location.part(format_args!("targets[{index}]"), target.node), target.value)
        });
        Ok(Self { source, targets: targets.collect::<Result<_>>()? })
    }
}
