//! `apply-replacements`: copies a value from one field to others.

mod config;
mod options;
mod resolve;
mod source;
mod target;
mod write;

use crate::krm::{Config, Diagnostic, Function, Located, Package, Report, Result, Role, Site};
use crate::schema::SchemaSources;
use crate::yaml::Shape;
pub use config::ApplyReplacementsConfig;
use config::ReplacementEntry;
use source::Source;
use target::Target;

pub struct ApplyReplacements {
    replacements: Vec<Replacement>,
    schemas: SchemaSources,
}

struct Replacement {
    source: Source,
    targets: Box<[Target]>,
}

impl Function for ApplyReplacements {
    fn from_config(config: Option<&Config>, package: &mut Package) -> Result<Self> {
        let config = Config::require(config, &["ApplyReplacements", "ReplacementTransformer"])?;
        let mut replacements = Vec::new();
        for (index, Located { node, value }) in
            config.parse::<ApplyReplacementsConfig>(&package.tree)?.replacements.into_iter().enumerate()
        {
            let site = config.site.part(format_args!("replacements[{index}]"), node);
            match value {
                ReplacementEntry { path: Some(path), source: None, source_value: None, targets: None } => {
                    read_file(config, package, &path, &mut replacements).map_err(|error| error.caused_by(&site))?;
                }
                entry => replacements.push(Replacement::new(package, &site, entry)?),
            }
        }
        Ok(Self { replacements, schemas: SchemaSources::from_config(config, package)? })
    }

    fn apply(&self, package: &mut Package, report: &mut Report) -> Result<()> {
        let mut schemas = self.schemas.open(package);
        for Replacement { source, targets } in &self.replacements {
            if let Some(value) = source.read(package, report)? {
                targets.iter().try_for_each(|target| target.write(package, &mut schemas, &value, report))?;
            }
        }
        Ok(())
    }
}

/// A file holds one replacement, or a list of them.
fn read_file(config: &Config, package: &mut Package, path: &str, replacements: &mut Vec<Replacement>) -> Result<()> {
    let roots = package.support_file(&config.folder, path, Role::Data)?;
    if roots.is_empty() {
        return Err(Diagnostic::new(format!("{path} holds no replacement")));
    }
    for site in roots.into_iter().map(|root| Site::new(path, root)) {
        if package.tree.shape(site.node) != Shape::List {
            // kpt adds `metadata` to any file that it passes.
            replacements.push(Replacement::new(package, &site, site.parse_without(&package.tree, &["metadata"])?)?);
        }
        for (index, node) in package.tree.items(site.node).enumerate() {
            let site = site.part(format_args!("[{index}]"), node);
            replacements.push(Replacement::new(package, &site, site.parse(&package.tree)?)?);
        }
    }
    Ok(())
}

impl Replacement {
    fn new(package: &Package, site: &Site, entry: ReplacementEntry) -> Result<Self> {
        let source = match (entry.path, entry.source, entry.source_value) {
            (Some(_), ..) => return Err(site.error("`path` stands alone in its entry, and only in the config itself")),
            (None, Some(source), None) => Source::field(site.part("source", source.node), *source.value)?,
            (None, None, Some(value)) => Source::literal(&package.tree, &site.part("sourceValue", value.node))?,
            _ => return Err(site.error("a replacement needs just one of `source` and `sourceValue`")),
        };
        let targets = entry.targets.ok_or_else(|| site.error("a replacement needs `targets`"))?.into_iter().enumerate();
        let targets = targets
            .map(|(index, target)| Target::new(site.part(format_args!("targets[{index}]"), target.node), target.value));
        Ok(Self { source, targets: targets.collect::<Result<_>>()? })
    }
}
