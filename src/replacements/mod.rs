//! `apply-replacements`: copies a value from one field to others.

mod config;
mod options;
mod source;
mod target;
mod write;

use crate::edit::{Editor, Function};
use crate::krm::{Config, Diagnostic, Located, Result, Role, Site};
use crate::yaml::{Shape, Tree};
pub use config::ApplyReplacementsConfig;
use config::ReplacementEntry;
use source::Source;
use target::Target;

pub struct ApplyReplacements {
    replacements: Vec<Replacement>,
}

struct Replacement {
    source: Source,
    targets: Box<[Target]>,
}

impl ApplyReplacements {
    pub fn from_config(config: &Config, editor: &mut Editor) -> Result<Self> {
        let mut replacements = Vec::new();
        for (index, Located { node, value }) in
            config.parse::<ApplyReplacementsConfig>(editor.tree())?.replacements.into_iter().enumerate()
        {
            let site = config.site.part(format_args!("replacements[{index}]"), node);
            match value {
                ReplacementEntry { path: Some(path), source: None, source_value: None, targets: None } => {
                    read_file(config, editor, &path, &mut replacements).map_err(|error| error.caused_by(&site))?;
                }
                entry => replacements.push(Replacement::new(editor.tree(), &site, entry)?),
            }
        }
        Ok(Self { replacements })
    }
}

impl Function for ApplyReplacements {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        for Replacement { source, targets } in &self.replacements {
            if let Some(copied) = source.read(editor)? {
                targets.iter().try_for_each(|target| target.write(editor, &copied))?;
            }
        }
        Ok(())
    }
}

/// A file holds one replacement, or a list of them.
fn read_file(config: &Config, editor: &mut Editor, path: &str, replacements: &mut Vec<Replacement>) -> Result<()> {
    let roots = editor.support_file(&config.folder, path, Role::Data)?;
    if roots.is_empty() {
        return Err(Diagnostic::new(format!("{path} holds no replacement")));
    }
    for site in roots.into_iter().map(|root| Site::new(path, root)) {
        if editor.tree().shape(site.node) != Shape::List {
            // kpt adds `metadata` to any file that it passes.
            replacements.push(Replacement::new(
                editor.tree(),
                &site,
                site.parse_without(editor.tree(), &["metadata"])?,
            )?);
        }
        for (index, node) in editor.tree().items(site.node).enumerate() {
            let site = site.part(format_args!("[{index}]"), node);
            replacements.push(Replacement::new(editor.tree(), &site, site.parse(editor.tree())?)?);
        }
    }
    Ok(())
}

impl Replacement {
    fn new(tree: &Tree, site: &Site, entry: ReplacementEntry) -> Result<Self> {
        let source = match (entry.path, entry.source, entry.source_value) {
            (Some(_), ..) => return Err(site.error("`path` stands alone in its entry, and only in the config itself")),
            (None, Some(source), None) => Source::field(site.part("source", source.node), *source.value)?,
            (None, None, Some(value)) => Source::literal(tree, &site.part("sourceValue", value.node))?,
            _ => return Err(site.error("a replacement needs just one of `source` and `sourceValue`")),
        };
        let targets = entry.targets.ok_or_else(|| site.error("a replacement needs `targets`"))?.into_iter().enumerate();
        let targets = targets
            .map(|(index, target)| Target::new(site.part(format_args!("targets[{index}]"), target.node), target.value));
        Ok(Self { source, targets: targets.collect::<Result<_>>()? })
    }
}
