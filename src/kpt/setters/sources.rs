//! Reads from disk where a package's pipeline takes its setters' values from.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{config_map_path, may_apply_setters, setter_configs};
use crate::diagnostic::ConfigLocation;
use crate::edit::Editor;
use crate::functions::setters::configured_values;
use crate::kpt::StepConfig;
use crate::kpt::item::PackageItem;
use crate::kpt::package::PackageLayout;
use crate::kpt::pipeline::{Pipeline, PipelineStep};
use crate::krm::{Identity, KPTFILE, Resources};
use crate::system::FileSystem;
use crate::yaml::{self, NodeId, Tree};

pub(super) struct PackageSetters {
    folder: PathBuf,
    steps: Vec<PipelineStep>,
    /// In the order in which they run.
    sources: Vec<SetterSource>,
    pub renders_parents_first: bool,
    /// The package's own manifests, from its folder.
    files: OnceCell<FxHashSet<PathBuf>>,
}

/// A mapping of setters to values that a step reads.
pub(super) struct SetterSource {
    step: usize,
    /// The real path of the Kptfile or the config.
    pub file: PathBuf,
    /// The position of the document in that file.
    pub document: usize,
    /// The path to the mapping, which need not exist where all values are defaults.
    pub path: yaml::Path,
    values: FxHashMap<String, String>,
    /// The setters that a replacement overwrites here, each with the replacement's file.
    replaced: FxHashMap<String, PathBuf>,
}

impl SetterSource {
    fn new(step: usize, config: &Document, path: yaml::Path, values: Vec<(String, String)>) -> Self {
        let (values, replaced) = (values.into_iter().collect(), FxHashMap::default());
        Self { step, file: config.file.clone(), document: config.index, path, values, replaced }
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    pub fn replaced_by(&self, name: &str) -> Option<&Path> {
        self.replaced.get(name).map(PathBuf::as_path)
    }
}

impl PackageSetters {
    /// None if the folder is no package. A package that cannot be read cannot be rendered, and is none either.
    pub fn read(fs: &Arc<dyn FileSystem>, folder: &Path) -> Option<Self> {
        let mut reader = Editor::with_file_system(fs.clone());
        let kptfile = documents(&mut reader, &folder.join(KPTFILE)).into_iter().next()?;
        let Pipeline { steps, renders_parents_first } =
            Pipeline::read(reader.tree(), &ConfigLocation::new(KPTFILE, kptfile.root)).ok()?;
        let (files, mut sources, mut targets) = (OnceCell::new(), Vec::new(), Vec::new());
        for (position, step) in steps.iter().enumerate().filter(|(_, step)| !step.is_validator) {
            let config = match &step.config {
                StepConfig::Pairs(pairs) if may_apply_setters(step) => {
                    sources.push(SetterSource::new(position, &kptfile, config_map_path(position), pairs.clone()));
                    continue;
                }
                StepConfig::File(path) => documents(&mut reader, &folder.join(path)).into_iter().next()?,
                StepConfig::Reference(wanted) => {
                    let own: &FxHashSet<PathBuf> = files.get_or_init(|| own_files(&**fs, folder));
                    let all: Vec<Document> =
                        own.iter().flat_map(|it| documents(&mut reader, &folder.join(it))).collect();
                    all.into_iter().find(|it| wanted.matches(&Identity::read(reader.tree(), it.root)))?
                }
                _ => continue,
            };
            let (tree, root) = (reader.tree(), config.root);
            targets.extend(replacement_targets(tree, root).into_iter().map(|target| (config.file.clone(), target)));
            if !may_apply_setters(step) {
                continue;
            }
            for (node, path) in setter_configs(tree, root, &yaml::Path::default()) {
                let replaced = replaced_setters(tree, &targets, root, &path);
                let values = configured_values(tree, node, tree.find(root, &path)).ok()?;
                sources.push(SetterSource { replaced, ..SetterSource::new(position, &config, path, values) });
            }
        }
        Some(Self { folder: folder.into(), steps, sources, renders_parents_first, files })
    }

    pub fn gives(&self, name: &str) -> bool {
        self.sources.iter().any(|source| source.values.contains_key(name))
    }

    /// Whether a render reads the file at `path` from the package's folder.
    pub fn renders(&self, fs: &dyn FileSystem, path: &Path) -> bool {
        self.files.get_or_init(|| own_files(fs, &self.folder)).contains(path)
    }

    /// The configs that give the setter to the item, with their positions. The last to run comes first.
    pub fn sources_for<'s>(
        &'s self,
        name: &str,
        resources: &Resources,
        item: &PackageItem,
    ) -> impl Iterator<Item = (usize, &'s SetterSource)> + use<'s> {
        let reaches =
            |it: &SetterSource| it.values.contains_key(name) && self.steps[it.step].filter.accepts(resources, item);
        self.sources.iter().enumerate().rev().filter(|(_, source)| reaches(source)).collect::<Vec<_>>().into_iter()
    }
}

struct Document {
    /// With no links in it.
    file: PathBuf,
    index: usize,
    root: NodeId,
}

/// A file that cannot be read has none.
fn documents(reader: &mut Editor, file: &Path) -> Vec<Document> {
    let fs = reader.file_system();
    let Some(file) = fs.is_file(file).then(|| fs.canonicalize(file).ok()).flatten() else { return Vec::new() };
    let Ok(source) = reader.workspace().open("", &file) else { return Vec::new() };
    reader
        .tree()
        .documents(source)
        .enumerate()
        .map(|(index, root)| Document { file: file.clone(), index, root })
        .collect()
}

fn own_files(fs: &dyn FileSystem, folder: &Path) -> FxHashSet<PathBuf> {
    PackageLayout::read(fs, folder)
        .ok()
        .and_then(|mut layout| layout.packages.pop())
        .into_iter()
        .flat_map(|own| own.files)
        .collect()
}

/// The targets of a config's replacements, also where it is a `Pipeline`.
fn replacement_targets(tree: &Tree, config: NodeId) -> Vec<NodeId> {
    let items = |map, key| tree.get(map, key).into_iter().flat_map(|list| tree.items(list));
    let configs = std::iter::once(config).chain(items(config, "steps"));
    configs.flat_map(|config| items(config, "replacements")).flat_map(|it| items(it, "targets")).collect()
}

/// The setters at `values` in the document `root` that one of `targets` overwrites.
fn replaced_setters(
    tree: &Tree,
    targets: &[(PathBuf, NodeId)],
    root: NodeId,
    values: &yaml::Path,
) -> FxHashMap<String, PathBuf> {
    let (identity, prefix, mut replaced) = (Identity::read(tree, root), format!("{values}."), FxHashMap::default());
    for (file, target) in targets {
        let selects = |key, own: &str| {
            let wanted = tree.get(*target, "select").and_then(|select| tree.get_text(select, key));
            wanted.is_none_or(|wanted| wanted == own)
        };
        if !selects("kind", &identity.kind) || !selects("name", &identity.name) {
            continue;
        }
        let paths = tree.get(*target, "fieldPaths").into_iter().flat_map(|list| tree.items(list));
        for path in paths.filter_map(|path| tree.text(path)) {
            if let Some(name) = path.strip_prefix(&prefix) {
                replaced.insert(name.trim_matches(['[', ']']).to_owned(), file.clone());
            }
        }
    }
    replaced
}
