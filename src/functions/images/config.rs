//! The configs of `set-image`: its own, kustomize's and the catalog's.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::reference::{ImageChange, Reference, is_placeholder};
use super::transformer::{FieldSpec, Transformer};
use super::updates::{Update, cause};
use super::{SetImages, Updates};
use crate::diagnostic::{ConfigLocation, Result};
use crate::edit::Function;
use crate::go::Regexp;
use crate::krm::{Config, Located, digest_error, name_error, tag_error};
use crate::yaml::Tree;

/// The paths of the image volumes in a pod and in a pod template.
const VOLUMES: [&str; 2] = ["spec/volumes[]/image/reference", "spec/template/spec/volumes[]/image/reference"];
/// The regex for the tag and the digest that kustomize accepts after a name.
const VERSION: &str = r"(:[a-zA-Z0-9_.{}-]*)?(@sha256:[a-zA-Z0-9_.{}-]*)?";

/// Gives images a new name, tag or digest, wherever they are spelt.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetImagesConfig {
    /// They apply in order, each to the result of those before it.
    #[serde(default)]
    #[schemars(!default, with = "Option<Vec<ImageConfig>>")]
    images: Vec<Located<ImageConfig>>,
}

/// kustomize's transformer, with its rules.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TransformerConfig {
    image_tag: Located<ImageConfig>,
    /// Fields beside those of containers, in place of image volumes.
    field_specs: Option<Vec<Located<FieldSpecConfig>>>,
}

/// The config of the kpt catalog's set-image, with its rules.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CatalogConfig {
    image: Located<ImageConfig>,
    /// Fields beside those of containers and image volumes.
    additional_image_fields: Option<Vec<Located<FieldSpecConfig>>>,
}

/// The catalog's config in the form of a ConfigMap.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CatalogMap {
    data: Located<ImageConfig>,
    #[serde(rename = "immutable")]
    _immutable: Option<bool>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "Image")]
struct ImageConfig {
    /// The image to look for, with its registry.
    name: String,
    new_name: String,
    /// Drops the old digest, unless it is the old tag.
    new_tag: String,
    /// Drops the old tag.
    digest: String,
    /// Goes after the old tag, unless `newTag` or `digest` is given.
    tag_suffix: String,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "FieldSpec")]
struct FieldSpecConfig {
    group: String,
    version: String,
    kind: String,
    /// Such as `spec/images[]/image`.
    path: String,
    /// Does nothing: a field that is missing holds no image to look for.
    #[serde(rename = "create")]
    _create: bool,
}

/// Returns the function that a config of any of the four kinds describes.
pub fn from_config(config: &Config, tree: &Tree) -> Result<Box<dyn Function>> {
    let location = |key, node| config.location.part(key, node);
    let specs = |key: &str, specs: Option<Vec<Located<FieldSpecConfig>>>| {
        let read = |(index, spec): (usize, Located<FieldSpecConfig>)| {
            spec.value.read(&config.location.part(format_args!("{key}[{index}]"), spec.node))
        };
        specs.into_iter().flatten().enumerate().map(read).collect::<Result<Vec<_>>>()
    };
    let volumes = VOLUMES.map(|path| FieldSpec { keys: keys_of(path), ..FieldSpec::default() });
    let (location, image, mut fields) = match config.kind() {
        "SetImages" => return Ok(Box::new(SetImages { updates: updates(config, tree)?, command: None })),
        "ImageTagTransformer" => {
            let TransformerConfig { image_tag, field_specs } = config.parse(tree)?;
            let fields = if field_specs.is_some() { specs("fieldSpecs", field_specs)? } else { volumes.into() };
            return Ok(Box::new(image_tag.value.transformer(tree, location("imageTag", image_tag.node), fields)?));
        }
        "SetImage" => {
            let CatalogConfig { image, additional_image_fields } = config.parse(tree)?;
            (location("image", image.node), image.value, specs("additionalImageFields", additional_image_fields)?)
        }
        _ => {
            let CatalogMap { data, .. } = config.parse(tree)?;
            (location("data", data.node), data.value, Vec::new())
        }
    };
    image.ensure_change(&location)?;
    fields.extend(volumes);
    if !image.digest.is_empty() && !image.new_tag.is_empty() {
        return Err(location
            .error("the catalog's config takes `newTag` or `digest`, and would drop the tag beside a digest")
            .hint("give one of them, or write both in `newTag`, as in 1.5@sha256:..."));
    }
    Ok(Box::new(Transformer { has_summary: true, ..image.transformer(tree, location, fields)? }))
}

/// Reads the updates of a `SetImages` config.
fn updates(config: &Config, tree: &Tree) -> Result<Updates> {
    let mut updates = Updates::default();
    for (index, Located { node, value }) in config.parse::<SetImagesConfig>(tree)?.images.into_iter().enumerate() {
        let location = config.location.part(format_args!("images[{index}]"), node);
        value.ensure_change(&location)?;
        let new = Reference::from_parts(&value.new_name, &value.new_tag, &value.digest);
        let change = ImageChange { new, tag_suffix: value.tag_suffix.into(), unpins: false };
        ensure_image(&change, &location)?;
        let mut update = Update::new(Reference::parse(&value.name), change);
        update.cause = Rc::new(update.cause.at(location));
        updates.push(update);
    }
    Ok(updates)
}

/// Refuses a malformed name, tag, digest or suffix. A placeholder passes, since Flux or envsubst fills it in later.
fn ensure_image(ImageChange { new, tag_suffix, .. }: &ImageChange, location: &ConfigLocation) -> Result<()> {
    type Check = fn(&str) -> Option<&'static str>;
    let parts: [(&str, &str, Check, &str); 4] = [
        ("newName", &new.name, name_error, "write it as in registry.example:5000/shop/web, and a tag in `newTag`"),
        ("newTag", &new.tag, tag_error, "write just the tag, as in \"1.5\""),
        ("digest", &new.digest, digest_error, "write just the digest, from sha256: on"),
        ("tagSuffix", tag_suffix, |suffix| tag_error(&format!("v{suffix}")), "write it as in -debug"),
    ];
    for (key, text, check, hint) in parts {
        if let Some(reason) = check(text).filter(|_| !text.is_empty() && !is_placeholder(text)) {
            return Err(location.error(format!("`{key}` is malformed: {reason}")).hint(hint));
        }
    }
    Ok(())
}

impl ImageConfig {
    fn ensure_name(&self, location: &ConfigLocation) -> Result<()> {
        if self.name.is_empty() {
            return Err(location
                .error("an image needs a `name`")
                .hint("write the name that it has now, with its registry"));
        }
        Ok(())
    }

    fn ensure_change(&self, location: &ConfigLocation) -> Result<()> {
        self.ensure_name(location)?;
        if self.change().is_empty() {
            return Err(location.error("an image needs one of `newName`, `newTag` and `digest`"));
        }
        Ok(())
    }

    fn change(&self) -> ImageChange {
        let [name, tag, digest, tag_suffix] =
            [&self.new_name, &self.new_tag, &self.digest, &self.tag_suffix].map(Into::into);
        ImageChange { new: Reference { name, tag, digest }, tag_suffix, unpins: false }
    }

    fn transformer(self, tree: &Tree, location: ConfigLocation, fields: Vec<FieldSpec>) -> Result<Transformer> {
        self.ensure_name(&location)?;
        // The name is first compiled alone, so that a stray `)` cannot close the group around it.
        let compile = |pattern: &str| Regexp::anchored(pattern, &tree.budget.regex_bytes);
        let pattern = compile(&self.name).and_then(|_| compile(&format!("(?:{}){VERSION}", self.name)));
        let pattern = pattern.map_err(|reason| location.error(format!("`name` {reason}")))?;
        let change = self.change();
        // A name or a tag may hold further parts, so those are checked in each result.
        let digest = Reference { digest: change.new.digest.clone(), ..Reference::default() };
        ensure_image(&ImageChange { new: digest, ..ImageChange::default() }, &location)?;
        let cause = Rc::new(cause(&self.name, &change).at(location));
        Ok(Transformer { name: self.name, pattern, change, fields, cause, has_summary: false })
    }
}

impl FieldSpecConfig {
    fn read(self, location: &ConfigLocation) -> Result<FieldSpec> {
        let keys = keys_of(&self.path);
        if keys.iter().any(String::is_empty) {
            return Err(location
                .error("`path` is empty, or has an empty key")
                .hint("write it as in spec/images[]/image"));
        }
        Ok(FieldSpec { group: self.group, version: self.version, kind: self.kind, keys })
    }
}

/// Splits a path such as `spec/images[]/image` into its keys. `\/` stands for a slash within a key.
fn keys_of(path: &str) -> Vec<String> {
    let mut keys = Vec::<String>::new();
    for part in path.strip_prefix('/').unwrap_or(path).split('/').map(|part| part.trim_end_matches("[]")) {
        match keys.last_mut().filter(|key| key.ends_with('\\')) {
            Some(key) => key.replace_range(key.len() - 1.., &format!("/{part}")),
            None => keys.push(part.into()),
        }
    }
    keys
}
