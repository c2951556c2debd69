//! Finds where a package's pipeline takes its setters' values from. The package need not be among a run's files.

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

/// The steps of one package's pipeline, and the configs that give them setters' values.
pub(super) struct PackageSetters {
    folder: PathBuf,
    steps: Vec<PipelineStep>,
    /// The configs, in the order in which their steps run.
    sources: Vec<SetterSource>,
    pub renders_parents_first: bool,
    /// The package's own manifests, from its folder.
    files: OnceCell<FxHashSet<PathBuf>>,
}

/// A mapping of setters to values that a step reads.
pub(super) struct SetterSource {
    /// The position of the step in the pipeline.
    step: usize,
    /// The canonical path of the Kptfile or the config.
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
    fn new(step: usize, config: &FileDocument, path: yaml::Path, values: Vec<(String, String)>) -> Self {
        let values = values.into_iter().collect();
        Self { step, file: config.file.clone(), document: config.index, path, values, replaced: FxHashMap::default() }
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    pub fn replaced_by(&self, name: &str) -> Option<&Path> {
        self.replaced.get(name).map(PathBuf::as_path)
    }
}

impl PackageSetters {
    /// Reads the package in `folder`. Returns none if there is no Kptfile, or if the package is too broken to be
    /// rendered.
    pub fn read(fs: &Arc<dyn FileSystem>, folder: &Path) -> Option<Self> {
        let mut reader = Editor::with_file_system(fs.clone());
        let kptfile = documents(&mut reader, &folder.join(KPTFILE)).into_iter().next()?;
        let Pipeline { steps, renders_parents_first } =
            Pipeline::read(reader.tree(), &ConfigLocation::new(KPTFILE, kptfile.root)).ok()?;
        let files = OnceCell::new();
        let mut sources = Vec::new();
        let mut targets = Vec::new();
        for (position, step) in steps.iter().enumerate().filter(|(_, step)| !step.is_validator) {
            let config = match &step.config {
                StepConfig::Pairs(pairs) if may_apply_setters(step) => {
                    sources.push(SetterSource::new(position, &kptfile, config_map_path(position), pairs.clone()));
                    continue;
                }
                StepConfig::File(path) => documents(&mut reader, &folder.join(path)).into_iter().next()?,
                StepConfig::Reference(wanted) => {
                    let own: &FxHashSet<PathBuf> = files.get_or_init(|| own_files(&**fs, folder));
                    let all: Vec<FileDocument> =
                        own.iter().flat_map(|it| documents(&mut reader, &folder.join(it))).collect();
                    all.into_iter().find(|it| wanted.matches(&Identity::read(reader.tree(), it.root)))?
                }
                _ => continue,
            };
            let tree = reader.tree();
            let root = config.root;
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

    /// Whether any step gives the setter a value.
    pub fn gives(&self, name: &str) -> bool {
        self.sources.iter().any(|source| source.values.contains_key(name))
    }

    /// Whether a render reads the file at `path` from the package's folder.
    pub fn renders(&self, fs: &dyn FileSystem, path: &Path) -> bool {
        self.files.get_or_init(|| own_files(fs, &self.folder)).contains(path)
    }

    /// Returns the configs that give the setter to the item, with their positions. The last to run comes first.
    pub fn sources_for<'s>(
        &'s self,
        name: &str,
        resources: &Resources,
        item: &PackageItem,
    ) -> impl Iterator<Item = (usize, &'s SetterSource)> + use<'s> {
        let applies =
            |it: &SetterSource| it.values.contains_key(name) && self.steps[it.step].filter.accepts(resources, item);
        self.sources.iter().enumerate().rev().filter(|(_, source)| applies(source)).collect::<Vec<_>>().into_iter()
    }
}

/// A document, with its file and its position there.
struct FileDocument {
    /// The canonical path.
    file: PathBuf,
    index: usize,
    root: NodeId,
}

/// Returns a file's documents. A file that cannot be read has none.
fn documents(reader: &mut Editor, file: &Path) -> Vec<FileDocument> {
    let fs = reader.file_system();
    let Some(file) = fs.is_file(file).then(|| fs.canonicalize(file).ok()).flatten() else { return Vec::new() };
    let Ok(source) = reader.workspace().open("", &file) else { return Vec::new() };
    reader
        .tree()
        .documents(source)
        .enumerate()
        .map(|(index, root)| FileDocument { file: file.clone(), index, root })
        .collect()
}

/// Returns the manifests of the package in `folder`, without those of its subpackages.
fn own_files(fs: &dyn FileSystem, folder: &Path) -> FxHashSet<PathBuf> {
    PackageLayout::read(fs, folder)
        .ok()
        .and_then(|mut layout| layout.packages.pop())
        .into_iter()
        .flat_map(|own| own.files)
        .collect()
}

/// Returns the targets of a config's replacements, also where the config is a `Pipeline`.
fn replacement_targets(tree: &Tree, config: NodeId) -> Vec<NodeId> {
    let items = |map, key| tree.get(map, key).into_iter().flat_map(|list| tree.items(list));
    let configs = std::iter::once(config).chain(items(config, "steps"));
    configs.flat_map(|config| items(config, "replacements")).flat_map(|it| items(it, "targets")).collect()
}

/// Returns the setters at `values` in the document `root` that one of `targets` overwrites, each with that target's
/// file.
fn replaced_setters(
    tree: &Tree,
    targets: &[(PathBuf, NodeId)],
    root: NodeId,
    values: &yaml::Path,
) -> FxHashMap<String, PathBuf> {
    let identity = Identity::read(tree, root);
    let prefix = format!("{values}.");
    let mut replaced = FxHashMap::default();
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
