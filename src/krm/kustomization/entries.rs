//! The entries of a kustomization's lists. The configs of kustomize's builtin plugins share them.

use smol_str::SmolStr;

use super::reader::{Fields, Pair, Text};
use crate::yaml::{Key, Origin, Shape, Value};

/// The keys by which an entry of `patches` or `replacements` uses Inlay's additions.
///
/// kustomize refuses each in a kustomization, but ignores it in a replacements file and in a builtin config.
const INLAY_PATCH_KEYS: &[&str] = &["name", "description", "reject", "enabledIf", "definitions"];
const INLAY_REPLACEMENT_KEYS: &[&str] = &["sources", "format"];
const INLAY_SELECTOR_KEYS: &[&str] = &["fieldSelector", "file"];
const INLAY_OPTION_KEYS: &[&str] = &["prefix", "suffix", "pattern", "join", "ifAbsent", "optional"];

fn find_key<'v>(map: Option<&'v Value>, keys: &[&str]) -> Option<&'v Key> {
    map?.as_map()?.iter().map(|(key, _)| key).find(|key| keys.contains(&key.text.as_str()))
}

fn has_any(map: Option<&Value>, keys: &[&str]) -> bool {
    find_key(map, keys).is_some()
}

/// A group, a version and a kind. As a filter, an empty part matches anything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Gvk {
    pub group: SmolStr,
    pub version: SmolStr,
    pub kind: SmolStr,
}

impl Gvk {
    pub fn read(fields: &Fields) -> Self {
        Self { group: fields.text("group").text, version: fields.text("version").text, kind: fields.text("kind").text }
    }

    pub fn from_api_version(api_version: &str, kind: &str) -> Self {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self { group: group.into(), version: version.into(), kind: kind.into() }
    }

    pub fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.to_string() } else { format!("{}/{}", self.group, self.version) }
    }

    /// Whether each part of this filter is empty, or equal to that of `other`.
    pub fn selects(&self, other: &Self) -> bool {
        (self.kind.is_empty() || self.kind == other.kind)
            && (self.group.is_empty() || self.group == other.group)
            && (self.version.is_empty() || self.version == other.version)
    }
}

/// A field of some kinds that a transformer writes, such as `spec/selector` of a Service.
#[derive(Clone, Debug, Default)]
pub struct FieldSpecConfig {
    pub gvk: Gvk,
    pub path: Text,
    pub create: bool,
}

impl FieldSpecConfig {
    pub fn read(fields: &Fields) -> Self {
        Self { gvk: Gvk::read(fields), path: fields.text("path"), create: fields.flag("create") }
    }
}

/// A patch's `target`, or a replacement's `select` or `reject`.
#[derive(Clone, Debug, Default)]
pub struct Target {
    pub gvk: Gvk,
    pub name: Text,
    pub namespace: Text,
    pub label_selector: Text,
    pub annotation_selector: Text,
    pub origin: Origin,
}

impl Target {
    pub fn read(fields: &Fields) -> Self {
        Self {
            label_selector: fields.text("labelSelector"),
            annotation_selector: fields.text("annotationSelector"),
            ..Self::read_identity(fields)
        }
    }

    fn read_identity(fields: &Fields) -> Self {
        let (name, namespace) = (fields.text("name"), fields.text("namespace"));
        Self { gvk: Gvk::read(fields), name, namespace, origin: fields.origin(), ..Self::default() }
    }
}

/// An entry of `patches` or `patchesJson6902`.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    pub path: Text,
    pub patch: Text,
    pub target: Option<Target>,
    pub may_change_name: bool,
    pub may_change_kind: bool,
    /// The entry as it was written, for when Inlay's own function must run it.
    pub entry: Option<Value>,
    pub has_additions: bool,
    pub origin: Origin,
}

impl Patch {
    /// Returns a key of Inlay's that changes what a patch does, and that kustomize ignores in a builtin config.
    pub fn ignored_addition(config: &Value) -> Option<&Key> {
        if config.get("patch").is_some_and(|patch| patch.shape() != Shape::Scalar) {
            return None;
        }
        find_key(Some(config), &["reject", "enabledIf", "definitions"])
            .or_else(|| find_key(config.get("options"), &["ifAbsent"]))
            .or_else(|| find_key(config.get("target"), INLAY_SELECTOR_KEYS))
    }

    pub fn read(fields: &Fields) -> Self {
        let entry = fields.value();
        let has_additions = fields.raw("patch").is_some_and(|patch| patch.shape() != Shape::Scalar)
            || has_any(Some(entry), INLAY_PATCH_KEYS)
            || has_any(entry.get("options"), &["ifAbsent"])
            || has_any(entry.get("target"), INLAY_SELECTOR_KEYS);
        // Old releases of kustomize took a bare path here, and such a file is still a patch to the editing commands.
        let path = entry
            .text()
            .filter(|_| !entry.is_null())
            .map_or_else(|| fields.text("path"), |path| Text::new(path, entry.origin));
        let common = Self { path, entry: Some(entry.clone()), origin: fields.origin(), ..Self::default() };
        if has_additions {
            fields.accept_all(INLAY_PATCH_KEYS);
            fields.accept_all(&["target", "options"]);
            return Self { has_additions, ..common };
        }
        let options =
            fields.nested("options", |options| (options.flag("allowNameChange"), options.flag("allowKindChange")));
        let (may_change_name, may_change_kind) = options.unwrap_or_default();
        Self {
            patch: fields.text("patch"),
            target: fields.nested("target", Target::read),
            may_change_name,
            may_change_kind,
            ..common
        }
    }
}

/// The `options` of a replacement's source or target.
#[derive(Clone, Debug, Default)]
pub struct FieldOptions {
    pub delimiter: Text,
    pub index: i64,
    pub create: bool,
    /// kustomize accepts this key, and does nothing with it.
    pub encoding: Text,
}

impl FieldOptions {
    fn read(parent: &Fields) -> Self {
        let read = |fields: &Fields| Self {
            delimiter: fields.text("delimiter"),
            index: fields.integer("index"),
            create: fields.flag("create"),
            encoding: fields.text("encoding"),
        };
        parent.nested("options", read).unwrap_or_default()
    }
}

#[derive(Clone, Debug)]
pub struct ReplacementSource {
    pub resource: Target,
    pub field_path: Text,
    pub options: FieldOptions,
}

#[derive(Clone, Debug)]
pub struct ReplacementTarget {
    pub select: Option<Target>,
    pub reject: Vec<Target>,
    pub field_paths: Vec<Text>,
    pub options: FieldOptions,
    pub origin: Origin,
}

/// An entry of `replacements`, or of a file that one names.
#[derive(Clone, Debug, Default)]
pub struct Replacement {
    pub path: Text,
    pub source: Option<ReplacementSource>,
    pub source_value: Option<Text>,
    pub targets: Option<Vec<ReplacementTarget>>,
    /// The entry as it was written, if it uses Inlay's additions.
    pub with_additions: Option<Value>,
    pub origin: Origin,
}

impl Replacement {
    pub fn read(fields: &Fields) -> Self {
        let origin = fields.origin();
        if Self::first_addition(fields.value()).is_some() {
            fields.accept_all(INLAY_REPLACEMENT_KEYS);
            fields.accept_all(&["source", "sourceValue", "targets"]);
            return Self { with_additions: Some(fields.value().clone()), origin, ..Self::default() };
        }
        let read_source = |fields: &Fields| ReplacementSource {
            resource: Target::read_identity(fields),
            field_path: fields.text("fieldPath"),
            options: FieldOptions::read(fields),
        };
        let read_target = |fields: &Fields| ReplacementTarget {
            select: fields.nested("select", Target::read),
            reject: fields.list("reject", Target::read),
            field_paths: fields.texts("fieldPaths"),
            options: FieldOptions::read(fields),
            origin: fields.origin(),
        };
        Self {
            path: fields.text("path"),
            source: fields.nested("source", read_source),
            source_value: fields.raw("sourceValue").map(|_| fields.text("sourceValue")),
            targets: fields.raw("targets").map(|_| fields.list("targets", read_target)),
            with_additions: None,
            origin,
        }
    }

    /// Returns a key of Inlay's that kustomize ignores outside a kustomization. It refuses an entry with no source.
    pub fn ignored_addition(&self) -> Option<&Key> {
        let entry = self.with_additions.as_ref()?;
        Self::first_addition(entry).filter(|_| has_any(Some(entry), &["source", "sourceValue"]))
    }

    fn first_addition<'v>(entry: &'v Value) -> Option<&'v Key> {
        let source = entry.get("source");
        let in_target = |target: &'v Value| {
            let selectors = target.get("reject").map_or(&[][..], Value::items).iter().chain(target.get("select"));
            let mut in_selectors = selectors.filter_map(|selector| find_key(Some(selector), INLAY_SELECTOR_KEYS));
            find_key(target.get("options"), INLAY_OPTION_KEYS).or_else(|| in_selectors.next())
        };
        find_key(Some(entry), INLAY_REPLACEMENT_KEYS)
            .or_else(|| find_key(source, INLAY_SELECTOR_KEYS))
            .or_else(|| find_key(source, &["labelSelector", "annotationSelector"]))
            .or_else(|| find_key(source?.get("options"), INLAY_OPTION_KEYS))
            .or_else(|| entry.get("targets")?.items().iter().find_map(in_target))
    }
}

/// `generatorOptions`, or the `options` of one generator.
#[derive(Clone, Debug, Default)]
pub struct GeneratorOptions {
    pub labels: Vec<Pair>,
    pub annotations: Vec<Pair>,
    pub disables_hash: bool,
    pub is_immutable: bool,
}

impl GeneratorOptions {
    pub fn read(fields: &Fields) -> Self {
        Self {
            labels: fields.pairs("labels"),
            annotations: fields.pairs("annotations"),
            disables_hash: fields.flag("disableNameSuffixHash"),
            is_immutable: fields.flag("immutable"),
        }
    }
}

/// An entry of `configMapGenerator` or `secretGenerator`.
#[derive(Clone, Debug, Default)]
pub struct Generator {
    pub name: Text,
    pub namespace: Text,
    pub behavior: Text,
    pub literals: Vec<Text>,
    /// Each is `PATH` or `KEY=PATH`.
    pub files: Vec<Text>,
    pub envs: Vec<Text>,
    pub options: GeneratorOptions,
    /// A Secret's `type`, which may be empty. A ConfigMap has none.
    pub secret_type: Option<Text>,
    pub origin: Origin,
}

impl Generator {
    pub fn read_config_map(fields: &Fields) -> Self {
        let mut envs = fields.texts("envs");
        let env = fields.text("env");
        if !env.is_empty() {
            envs.push(env);
        }
        Self {
            name: fields.text("name"),
            namespace: fields.text("namespace"),
            behavior: fields.text("behavior"),
            literals: fields.texts("literals"),
            files: fields.texts("files"),
            envs,
            options: fields.nested("options", GeneratorOptions::read).unwrap_or_default(),
            secret_type: None,
            origin: fields.origin(),
        }
    }

    pub fn read_secret(fields: &Fields) -> Self {
        Self { secret_type: Some(fields.text("type")), ..Self::read_config_map(fields) }
    }

    /// The paths of the files that it reads.
    pub fn input_paths(&self) -> impl Iterator<Item = Text> {
        let without_key = |file: &Text| Text::new(file.split_once('=').map_or(&**file, |(_, path)| path), file.origin);
        self.files.iter().map(without_key).chain(self.envs.iter().cloned())
    }
}

/// An entry of `labels`.
#[derive(Clone, Debug)]
pub struct Labels {
    pub pairs: Vec<Pair>,
    pub includes_selectors: bool,
    pub includes_templates: bool,
    pub fields: Vec<FieldSpecConfig>,
}

impl Labels {
    pub fn read(fields: &Fields) -> Self {
        Self {
            pairs: fields.pairs("pairs"),
            includes_selectors: fields.flag("includeSelectors"),
            includes_templates: fields.flag("includeTemplates"),
            fields: fields.list("fields", FieldSpecConfig::read),
        }
    }
}

/// An entry of `images`.
#[derive(Clone, Debug, Default)]
pub struct ImageEntry {
    pub name: Text,
    pub new_name: Text,
    pub new_tag: Text,
    pub digest: Text,
    pub tag_suffix: Text,
}

impl ImageEntry {
    pub fn read(fields: &Fields) -> Self {
        Self {
            name: fields.text("name"),
            new_name: fields.text("newName"),
            new_tag: fields.text("newTag"),
            digest: fields.text("digest"),
            tag_suffix: fields.text("tagSuffix"),
        }
    }
}

/// An entry of `replicas`.
#[derive(Clone, Debug, Default)]
pub struct Replicas {
    pub name: Text,
    pub count: Text,
}

impl Replicas {
    pub fn read(fields: &Fields) -> Self {
        let origin = fields.raw("count").map_or(fields.origin(), |count| count.origin);
        Self { name: fields.text("name"), count: Text::new(fields.integer("count").to_string(), origin) }
    }
}

/// An entry of `vars`.
#[derive(Clone, Debug)]
pub struct Var {
    pub name: Text,
    pub resource: Target,
    pub field_path: Text,
}

impl Var {
    pub fn read(fields: &Fields) -> Self {
        let read_reference = |fields: &Fields| {
            let (mut target, api_version) = (Target::read_identity(fields), fields.text("apiVersion"));
            if !api_version.is_empty() {
                let given = Gvk::from_api_version(&api_version, &target.gvk.kind);
                let group = if given.group.is_empty() { target.gvk.group } else { given.group };
                target.gvk = Gvk { group, ..given };
            }
            target
        };
        Self {
            name: fields.text("name").or(&Text::new("", fields.origin())).clone(),
            resource: fields.nested("objref", read_reference).unwrap_or_default(),
            field_path: fields.nested("fieldref", |fields| fields.text("fieldPath")).unwrap_or_default(),
        }
    }
}

/// An entry of `helmCharts`, with the `helmGlobals` that hold for it.
#[derive(Clone, Debug, Default)]
pub struct HelmChart {
    pub name: Text,
    pub version: Text,
    pub repo: Text,
    pub release_name: Text,
    pub namespace: Text,
    pub name_template: Text,
    pub kube_version: Text,
    pub api_versions: Vec<Text>,
    pub values_file: Text,
    pub additional_values_files: Vec<Text>,
    pub values_inline: Option<Value>,
    pub values_merge: Text,
    pub includes_crds: bool,
    pub skips_hooks: bool,
    pub skips_tests: bool,
    pub is_debug: bool,
    pub is_devel: bool,
    pub chart_home: Text,
    pub config_home: Text,
    pub origin: Origin,
}

impl HelmChart {
    pub fn read(fields: &Fields) -> Self {
        Self {
            name: fields.text("name"),
            version: fields.text("version"),
            repo: fields.text("repo"),
            release_name: fields.text("releaseName"),
            namespace: fields.text("namespace"),
            name_template: fields.text("nameTemplate"),
            kube_version: fields.text("kubeVersion"),
            api_versions: fields.texts("apiVersions"),
            values_file: fields.text("valuesFile"),
            additional_values_files: fields.texts("additionalValuesFiles"),
            values_inline: fields.raw("valuesInline").cloned(),
            values_merge: fields.text("valuesMerge"),
            includes_crds: fields.flag("includeCRDs"),
            skips_hooks: fields.flag("skipHooks"),
            skips_tests: fields.flag("skipTests"),
            is_debug: fields.flag("debug"),
            is_devel: fields.flag("devel"),
            origin: fields.origin(),
            ..Self::default()
        }
    }

    /// Reads an entry of the deprecated `helmChartInflationGenerator`.
    pub fn read_deprecated(fields: &Fields) -> Self {
        fields.accept_all(&["releaseNamespace", "extraArgs", "helmBin", "chartRepoName"]);
        Self {
            name: fields.text("chartName"),
            version: fields.text("chartVersion"),
            repo: fields.text("chartRepoUrl"),
            release_name: fields.text("releaseName"),
            values_file: fields.text("values"),
            values_inline: fields.raw("valuesLocal").cloned(),
            values_merge: fields.text("valuesMerge"),
            chart_home: fields.text("chartHome"),
            config_home: fields.text("helmHome"),
            origin: fields.origin(),
            ..Self::default()
        }
    }
}

/// `sortOptions`.
#[derive(Clone, Debug, Default)]
pub struct SortOptions {
    pub order: Text,
    /// The kinds that come first and last, if `legacySortOptions` is given.
    pub kinds: Option<[Vec<Text>; 2]>,
    pub origin: Origin,
}

impl SortOptions {
    pub fn read(fields: &Fields) -> Self {
        let kinds =
            fields.nested("legacySortOptions", |fields| [fields.texts("orderFirst"), fields.texts("orderLast")]);
        Self { order: fields.text("order"), kinds, origin: fields.origin() }
    }
}
