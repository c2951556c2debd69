//! Traces an image through the layers of Helm values that an Argo CD Application gives its chart.
//!
//! A later layer often has only `image.tag`. That field names no image, but decides which version runs.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::forms::{FieldRole, Syntax};
use super::image_fields::ImageFields;
use super::named_values::NamedValues;
use super::occurrence::{Layering, NameOverride, Occurrence};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::functions::images::reference::{Reference, is_mirror_of, join_registry};
use crate::krm::ResourceId;
use crate::system::normalize;
use crate::yaml::{NodeId, Step, Tree};

/// Helm values of one precedence: a file, `values`, `valuesObject` or `parameters`.
struct Layer {
    field: Field,
    node: NodeId,
    is_parameters: bool,
}

/// Adds to `found` the fields that override the version of an image in it, and fills in each image's [`Layering`].
pub fn add_overrides(editor: &mut Editor, ids: &[ResourceId], found: &mut Vec<Occurrence>) -> Result<()> {
    let is_split = |occurrence: &Occurrence| occurrence.syntax() == Syntax::Values && !occurrence.fields.is_whole;
    if !found.iter().any(is_split) {
        return Ok(());
    }
    let sources: Vec<Field> = ids.iter().flat_map(|&id| helm_sources(editor, id)).collect();
    if sources.is_empty() {
        return Ok(());
    }
    let files = ids.iter().filter_map(|&id| Some((path_of(editor, id)?, id))).collect();
    let mut by_resource = FxHashMap::<_, Vec<usize>>::default();
    let mut by_node = FxHashMap::default();
    for (index, occurrence) in found.iter().enumerate().filter(|(_, occurrence)| is_split(occurrence)) {
        by_resource.entry(occurrence.parent.resource).or_default().push(index);
        by_node.extend(occurrence.fields.get(FieldRole::Name).map(|name| (name.node, index)));
    }
    for source in sources {
        let layers = layers(editor, &source, &files);
        for (position, layer) in layers.iter().enumerate().filter(|(_, layer)| !layer.is_parameters) {
            for &base in by_resource.get(&layer.field.resource).into_iter().flatten() {
                editor.tree().budget.charge(8 * layers.len())?;
                if let Some(path) = found[base].parent.path.strip_prefix(&layer.field.path[..]).map(<[Step]>::to_vec) {
                    add_later_layers(editor, &layers[position + 1..], &path, base, found, &mut by_node)?;
                }
            }
        }
    }
    Ok(())
}

/// Adds the fields with which the `later` layers override the version of `found[base]`, which stands at `path` in its
/// values. `by_node` has the positions in `found`, by the first part of each image.
fn add_later_layers(
    editor: &Editor,
    later: &[Layer],
    path: &[Step],
    base: usize,
    found: &mut Vec<Occurrence>,
    by_node: &mut FxHashMap<NodeId, usize>,
) -> Result<()> {
    let tree = editor.tree();
    let Some(name_key) = found[base].fields.get(FieldRole::Name).map(|name| name.key.clone()) else { return Ok(()) };
    let base_name = found[base].image.name.clone();
    let mut registry = found[base].fields.text(tree, FieldRole::Registry).into_owned();
    let mut below = base;
    let mut name_override: Option<NameOverride> = None;
    // Once a layer names another image, the versions in it and in the later layers are that image's.
    let mut is_replaced = false;
    for layer in later {
        let Some((parent, values)) = layer.values_at(editor, path)? else { continue };
        let mut fields = ImageFields::without_name(found[base].fields.form, &values, "");
        if let Some(part) = fields.get(FieldRole::Registry) {
            registry = part.text(tree).into_owned();
        }
        fields.parts.retain(|(role, _)| *role != FieldRole::Registry);
        let mut named = None;
        if let Some(part) = values.get(&name_key) {
            let image = Reference::parse(&join_registry(&registry, &part.text(tree)));
            named = by_node.get(&part.node).copied();
            let is_base = named.is_some_and(|index| found[index].image.name == base_name);
            let is_mirror = is_mirror_of(&image.name, &base_name);
            is_replaced |= !is_base && (named.is_some() || !is_mirror);
            name_override = (!is_base && !image.name.is_empty()).then(|| NameOverride {
                field: part.field_in(&parent),
                node: part.node,
                is_mirror,
                has_tag: image.has_version(),
                has_digest: false,
                name: image.name,
            });
        }
        if let Some(name_override) = &mut name_override {
            name_override.has_tag |= fields.get(FieldRole::Tag).is_some();
            name_override.has_digest |= fields.get(FieldRole::Digest).is_some();
        }
        let index = match (named, fields.parts.first()) {
            _ if is_replaced => continue,
            (Some(index), _) => index,
            (None, None) => continue,
            (None, Some((_, first))) => *by_node.entry(first.node).or_insert_with(|| {
                found.push(version_override(tree, parent, fields.clone(), &found[below]));
                found.len() - 1
            }),
        };
        let Occurrence { fields: lower, layering: inherited, .. } = &found[below];
        let inherits_tag = inherited.inherits_tag || lower.get(FieldRole::Tag).is_some();
        let inherits_digest = inherited.inherits_digest || lower.get(FieldRole::Digest).is_some();
        found[index].layering.inherits_tag = inherits_tag;
        found[index].layering.inherits_digest = inherits_digest;
        found[below].layering.is_overridden |= found[index].image.has_version();
        below = index;
    }
    found[below].layering.name_overrides.extend(name_override);
    Ok(())
}

/// Returns the occurrence for `fields` that override the tag or the digest of `below`. It has no field for a name.
fn version_override(tree: &Tree, parent: Field, fields: ImageFields, below: &Occurrence) -> Occurrence {
    let mut image = Reference { name: below.image.name.clone(), ..fields.read(tree) };
    if fields.get(FieldRole::Tag).is_none() {
        image.tag.clone_from(&below.image.tag);
    }
    if fields.get(FieldRole::Digest).is_none() && below.fields.get(FieldRole::Digest).is_some() {
        image.digest.clone_from(&below.image.digest);
    }
    Occurrence { parent, fields, image, selector: None, layering: Layering::default() }
}

/// Refuses to bump a values file if an Argo CD parameter may override it unseen.
///
/// Such a parameter has the same key and the same old tag, but none of the Application's layers names its image.
pub fn ensure_no_unknown_override(editor: &mut Editor, ids: &[ResourceId], with_new_tag: &[&Occurrence]) -> Result<()> {
    let mut bumped = FxHashMap::default();
    for occurrence in with_new_tag {
        if let (Some(name), Some(tag)) = (occurrence.fields.get(FieldRole::Name), occurrence.fields.get(FieldRole::Tag))
            && occurrence.syntax() == Syntax::Values
            && editor.resources().identity(occurrence.parent.resource).kind.is_empty()
            && let Some(prefix) = dotted(&occurrence.parent.path)
        {
            bumped.insert((prefix, tag.key.clone(), occurrence.image.tag.to_string()), (*occurrence, name));
        }
    }
    if bumped.is_empty() {
        return Ok(());
    }
    let sources: Vec<Field> = ids.iter().flat_map(|&id| helm_sources(editor, id)).collect();
    if sources.is_empty() {
        return Ok(());
    }
    let files = ids.iter().filter_map(|&id| Some((path_of(editor, id)?, id))).collect();
    for source in sources {
        let layers = layers(editor, &source, &files);
        let tree = editor.tree();
        let Some(parameters) = layers.last().filter(|layer| layer.is_parameters) else { continue };
        for values in NamedValues::all_in_list(tree, parameters.node) {
            for part in &values.parts {
                let key = (values.prefix.to_string(), part.key.clone(), part.text(tree).into_owned());
                let Some((occurrence, name)) = bumped.get(&key) else { continue };
                let mut is_named = false;
                for layer in &layers {
                    let values = layer.values_at(editor, &occurrence.parent.path)?;
                    is_named |= values.is_some_and(|(_, values)| values.get(&name.key).is_some());
                }
                if !is_named {
                    let [tag, name] = [&part.key, &name.key].map(|key| parameter_name(&values.prefix, key));
                    let error = format!("the parameter `{tag}` has the old tag too, and nothing here says whose it is");
                    let hint = format!("add the parameter `{name}` beside it, or leave this file out with --exclude");
                    return Err(
                        editor.locate(Diagnostic::new(Code::ImageOverride, error).hint(hint), &parameters.field)
                    );
                }
            }
        }
    }
    Ok(())
}

/// Returns the dotted name of the Helm parameter for `key` in the mapping at `prefix`.
pub fn parameter_name(prefix: &str, key: &str) -> String {
    if prefix.is_empty() { key.into() } else { format!("{prefix}.{key}") }
}

/// Returns a path as Helm's `--set` spells it, or `None` if it leads into a string.
fn dotted(path: &[Step]) -> Option<String> {
    let mut text = String::new();
    for step in path {
        match step {
            Step::Key(key) => text = parameter_name(&text, key),
            Step::Index(index) => text = format!("{text}[{index}]"),
            Step::Inside => return None,
        }
    }
    Some(text)
}

impl Layer {
    /// Returns the layer's values for the mapping at `path`, with the field that holds them.
    fn values_at<'t>(&self, editor: &'t Editor, path: &[Step]) -> Result<Option<(Field, NamedValues<'t>)>> {
        let tree = editor.tree();
        if !self.is_parameters {
            let field = path.iter().fold(self.field.clone(), |field, step| field.child(step.clone()));
            return Ok(tree.find(self.node, path).map(|map| (field, NamedValues::of_mapping(tree, map))));
        }
        tree.budget.charge(4 * tree.len(self.node))?;
        let Some(prefix) = dotted(path) else { return Ok(None) };
        let values = NamedValues::all_in_list(tree, self.node).into_iter().find(|values| values.prefix == prefix);
        Ok(values.map(|values| (self.field.clone(), values)))
    }
}

/// Returns the sources that have a `helm` field, in an Application, an ApplicationSet or an `.argocd-source` file.
fn helm_sources(editor: &Editor, id: ResourceId) -> Vec<Field> {
    let resources = editor.resources();
    let root = Field::root(id);
    let is_source_file = || {
        let file = resources.resource(id).file.as_ref();
        file.and_then(|file| file.path.rsplit('/').next()).is_some_and(|name| name.starts_with(".argocd-source"))
    };
    let mut sources = match resources.identity(id).kind.as_str() {
        "Application" => sources_of(editor, &under(&root, &["spec"])),
        "ApplicationSet" => sources_of(editor, &under(&root, &["spec", "template", "spec"])),
        "" if is_source_file() => vec![root],
        _ => Vec::new(),
    };
    sources.retain(|source| editor.node(&under(source, &["helm"])).is_some());
    sources
}

fn sources_of(editor: &Editor, spec: &Field) -> Vec<Field> {
    let list = under(spec, &["sources"]);
    let count = editor.node(&list).map_or(0, |node| editor.tree().items(node).count());
    (0..count).map(|index| list.child(Step::Index(index))).chain([under(spec, &["source"])]).collect()
}

/// Returns the layers of a source that are among the documents, in the order in which Helm merges them.
fn layers(editor: &mut Editor, source: &Field, files: &FxHashMap<PathBuf, ResourceId>) -> Vec<Layer> {
    let mut layers = Vec::new();
    let own_path = path_of(editor, source.resource).unwrap_or_default();
    for path in value_files(editor, source) {
        // Paths start at the root of the repository, which is one of the folders above the Application.
        if let Some(&id) = own_path.ancestors().skip(1).find_map(|root| files.get(&normalize(&root.join(&path)))) {
            layers.push(Layer { field: Field::root(id), node: editor.resources().root(id), is_parameters: false });
        }
    }
    // Argo CD ignores `values` beside `valuesObject`.
    let [object, text, parameters] = ["valuesObject", "values", "parameters"].map(|key| under(source, &["helm", key]));
    if let Some(node) = editor.node(&object) {
        layers.push(Layer { field: object, node, is_parameters: false });
    } else if let Some(node) = editor.node(&text).and_then(|string| editor.embedded(string).ok()) {
        layers.push(Layer { field: text.child(Step::Inside), node, is_parameters: false });
    }
    if let Some(node) = editor.node(&parameters) {
        layers.push(Layer { field: parameters, node, is_parameters: true });
    }
    layers
}

/// Returns the chart's own values file and the source's `valueFiles`, as paths from the root of the repository.
fn value_files(editor: &Editor, source: &Field) -> Vec<PathBuf> {
    let tree = editor.tree();
    let chart = match editor.node(&under(source, &["path"])).and_then(|path| tree.text(path)) {
        // An `.argocd-source` file lies in the chart's folder.
        None if source.path.is_empty() => Some(PathBuf::new()),
        path => path.map(|path| PathBuf::from(&*path)),
    };
    let mut paths = Vec::from_iter(chart.iter().map(|chart| chart.join("values.yaml")));
    let listed = editor.node(&under(source, &["helm", "valueFiles"])).into_iter().flat_map(|list| tree.items(list));
    for file in listed.filter_map(|item| tree.text(item)) {
        match file.split_once('/') {
            // `$REF/` and `/` both start at the root of a repository.
            Some((first, rest)) if first.is_empty() || first.starts_with('$') => paths.push(rest.into()),
            _ => paths.extend(chart.iter().map(|chart| chart.join(&*file))),
        }
    }
    paths
}

fn under(field: &Field, keys: &[&str]) -> Field {
    keys.iter().fold(field.clone(), |field, key| field.child(Step::key(key)))
}

fn path_of(editor: &Editor, id: ResourceId) -> Option<PathBuf> {
    let file = editor.resources().resource(id).file.as_ref()?;
    Some(normalize(&editor.file_system().absolute(&Path::new(&*file.package).join(&*file.path)).ok()?))
}
