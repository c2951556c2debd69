//! The files and folders that a kustomization, or a plugin's config, names.

use super::{Fields, Generator, Kustomization, Reader, Strictness, Text, lenient_value};
use crate::krm::API_VERSION;
use crate::yaml::{NodeId, Tree, Value};

/// The keys that only list what is built.
const LISTS: [&str; 3] = ["resources", "bases", "components"];
/// The keys that change no resource, unless another key is there too.
const SETTINGS: [&str; 7] =
    ["metadata", "sortOptions", "generatorOptions", "helmGlobals", "configurations", "crds", "openapi"];

/// What a file or a folder is to the kustomization that names it. Where several apply, the first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// What it holds is built: it is a resource, a base or a component.
    Resource,
    /// It is the config of a generator, a transformer or a validator, or it holds field specs.
    Config,
    /// It is a patch, a replacement, or a generator's input.
    Fragment,
}

impl Kustomization {
    /// Returns each path that the kustomization names, from its folder. Some may be URLs.
    pub fn paths(&self) -> Vec<(Use, Text)> {
        let resources = self.resources.iter().chain(&self.components);
        let configs = self.plugins().chain(&self.configurations);
        let patches = self.patches.iter().chain(&self.patches_json_6902).map(|patch| &patch.path);
        let values =
            self.helm_charts.iter().flat_map(|chart| chart.additional_values_files.iter().chain([&chart.values_file]));
        let replacements = self.replacements.iter().map(|replacement| &replacement.path);
        let fragments = patches.chain(&self.patches_strategic_merge).chain(replacements).chain(values).cloned();
        let fragments = fragments
            .chain(self.data_generators.iter().flat_map(Generator::input_paths))
            .chain(self.inline_plugins().flat_map(inputs_of_inline_plugins));
        let paths = (resources.map(|path| (Use::Resource, path.clone())))
            .chain(configs.map(|path| (Use::Config, path.clone())))
            .chain(fragments.map(|path| (Use::Fragment, path)));
        paths.filter(|(_, path)| !path.is_empty() && !path.contains('\n')).collect()
    }

    /// Returns the paths of the files that go into a Secret.
    pub fn secret_inputs(&self) -> impl Iterator<Item = Text> {
        self.data_generators.iter().filter(|entry| entry.secret_type.is_some()).flat_map(Generator::input_paths)
    }

    /// Whether `resources`, `bases` or `components` is written, even as an empty list.
    pub fn has_list(&self) -> bool {
        self.keys.iter().any(|key| LISTS.contains(&&*key.name))
    }

    /// Returns the first key by which the kustomization may do more than list files. An unknown key counts.
    pub fn first_active_key(&self) -> Option<&Text> {
        let is_passive = |name: &str| LISTS.contains(&name) || SETTINGS.contains(&name);
        self.keys.iter().find(|key| !key.is_empty && !is_passive(&key.name)).map(|key| &key.name)
    }

    fn plugins(&self) -> impl Iterator<Item = &Text> {
        self.generators.iter().chain(&self.transformers).chain(&self.validators)
    }

    /// Returns the plugins' configs that are written in place, in strings.
    pub fn inline_plugins(&self) -> impl Iterator<Item = &Text> {
        self.plugins().filter(|entry| entry.is_document())
    }
}

/// Returns the paths that the configs in a string name. Each has the origin of that string.
fn inputs_of_inline_plugins(entry: &Text) -> Vec<Text> {
    let mut tree = Tree::default();
    let Ok(source) = tree.parse(entry.to_string()) else { return Vec::new() };
    let paths = tree.documents(source).flat_map(|root| plugin_inputs(&tree, root));
    paths.map(|path| Text::new(path.text, entry.origin)).collect()
}

/// Returns the paths that a plugin's config names: one of kustomize's own, or one of Inlay's with its steps.
pub fn plugin_inputs(tree: &Tree, root: NodeId) -> Vec<Text> {
    inputs_of_plugin(&lenient_value(tree, root))
}

/// Returns the paths of the files that a builtin `SecretGenerator` reads.
pub fn plugin_secret_inputs(tree: &Tree, root: NodeId) -> Vec<Text> {
    if tree.get_text(root, "kind").is_none_or(|kind| kind != "SecretGenerator") {
        return Vec::new();
    }
    Reader::new(Strictness::Plugin).map(&lenient_value(tree, root), Generator::read_secret).input_paths().collect()
}

/// Does the same as [`plugin_inputs`] for a config that is a value.
pub fn inputs_of_plugin(config: &Value) -> Vec<Text> {
    fn of_inlay(fields: &Fields) -> Vec<Text> {
        let listed =
            ["patches", "replacements"].into_iter().flat_map(|key| fields.list(key, |entry| entry.text("path")));
        listed.chain([fields.text("path")]).chain(fields.list("steps", of_inlay).into_iter().flatten()).collect()
    }
    fn of_builtin(fields: &Fields) -> Vec<Text> {
        let files = Generator { envs: Vec::new(), ..Generator::read_config_map(fields) };
        let listed = fields.texts("paths").into_iter().chain(fields.list("replacements", |entry| entry.text("path")));
        listed.chain([fields.text("path"), fields.text("valuesFile")]).chain(files.input_paths()).collect()
    }
    let read = match config.get_text("apiVersion") {
        Some("builtin") => of_builtin,
        Some(API_VERSION) => of_inlay,
        _ => return Vec::new(),
    };
    let mut paths = Reader::new(Strictness::Plugin).map(config, read);
    paths.retain(|path| !path.is_empty() && !path.contains('\n'));
    paths
}
