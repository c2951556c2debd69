//! The configs with `apiVersion: builtin`. They have no default field specs, and unknown keys are ignored.

use super::helm;
use crate::diagnostic::{Code, Diagnostic, Result, did_you_mean};
use crate::krm::kustomization::{
    FieldSpecConfig, Fields, Generator, GeneratorOptions, HelmChart, ImageEntry, Patch, Reader, Replacement, Replicas,
    Strictness, Text,
};
use crate::kustomize::context::Context;
use crate::kustomize::field_spec::FieldSpecs;
use crate::kustomize::load::{Folder, first_document};
use crate::kustomize::model::{Resource, ResourceSet, RoundTrip, reencode, scalar};
use crate::kustomize::transformers::names::Affix;
use crate::kustomize::transformers::namespace::{Namespace, Subjects};
use crate::kustomize::transformers::value_add::ValueTarget;
use crate::kustomize::transformers::{generator, hash, images, labels, names, patches, replacements, replicas};
use crate::yaml::{Key, Value};

const GENERATORS: [&str; 4] =
    ["ConfigMapGenerator", "SecretGenerator", "HelmChartInflationGenerator", "IAMPolicyGenerator"];
const TRANSFORMERS: [&str; 14] = [
    "AnnotationsTransformer",
    "HashTransformer",
    "ImageTagTransformer",
    "LabelTransformer",
    "NamespaceTransformer",
    "PatchJson6902Transformer",
    "PatchStrategicMergeTransformer",
    "PatchTransformer",
    "PrefixSuffixTransformer",
    "PrefixTransformer",
    "ReplacementTransformer",
    "ReplicaCountTransformer",
    "SuffixTransformer",
    "ValueAddTransformer",
];

pub fn builtin_kinds() -> impl Iterator<Item = &'static str> {
    GENERATORS.into_iter().chain(TRANSFORMERS)
}

/// A config as its plugin gets it, which is after a trip through JSON.
struct Config(Value);

impl Config {
    fn new(context: &Context, config: &Resource) -> Result<Self> {
        Ok(Self(reencode(context, &config.root, RoundTrip::Hash)?.unwrap_or_else(|| config.root.clone())))
    }

    fn read<T>(&self, read: impl FnOnce(&Fields) -> T) -> Result<T> {
        Reader::read(Strictness::Plugin, &self.0, read)
    }

    fn text(&self, key: &'static str) -> Result<Text> {
        self.read(|fields| fields.text(key))
    }

    fn metadata(&self, key: &'static str) -> Result<Text> {
        self.read(|fields| fields.nested("metadata", |metadata| metadata.text(key)).unwrap_or_default())
    }

    fn specs(&self) -> Result<FieldSpecs> {
        self.read(|fields| FieldSpecs::from_configs(&fields.list("fieldSpecs", FieldSpecConfig::read)))
    }

    /// Reads a patch. The config's own keys, such as `metadata`, are no part of the entry.
    fn patch(&self, text_key: &'static str) -> Result<Patch> {
        ensure_not_ignored(Patch::ignored_addition(&self.0))?;
        let keys = [
            ("path", "path"),
            ("patch", text_key),
            ("target", "target"),
            ("options", "options"),
            ("reject", "reject"),
            ("enabledIf", "enabledIf"),
        ];
        let entries = self.read(|fields| keys.map(|(key, own)| Some((key, fields.raw(own)?.clone()))))?;
        let entry = scalar::at_origin(Value::map(entries.into_iter().flatten()), self.0.origin);
        Reader::read(Strictness::Plugin, &entry, Patch::read)
    }
}

fn unknown_kind(config: &Resource, what: &str, known: &[&str]) -> Diagnostic {
    let kind = &config.id.gvk.kind;
    Diagnostic::new(Code::InvalidConfig, format!("kustomize has no builtin {what} {kind}"))
        .hint(did_you_mean(kind, known, "kinds"))
}

fn invalid(message: &str) -> Diagnostic {
    Diagnostic::new(Code::InvalidConfig, message)
}

/// Fails for one of Inlay's keys, since kustomize would build the config as if the key were not there.
fn ensure_not_ignored(addition: Option<&Key>) -> Result<()> {
    let Some(key) = addition else { return Ok(()) };
    Err(invalid(&format!("kustomize would ignore `{}` in a builtin config", key.text))
        .at_origin(key.origin)
        .hint("give the config `apiVersion: inlay.krm/v1`"))
}

pub fn generate(context: &Context, folder: &Folder, resource: &Resource) -> Result<Vec<Resource>> {
    let config = Config::new(context, resource)?;
    let read_generator = match resource.id.gvk.kind.as_str() {
        "ConfigMapGenerator" => Generator::read_config_map,
        "SecretGenerator" => Generator::read_secret,
        "IAMPolicyGenerator" => return Ok(iam_policy(context, &config)?.into_iter().collect()),
        "HelmChartInflationGenerator" => {
            let (chart_home, config_home) = (config.text("chartHome")?, config.text("configHome")?);
            let chart = HelmChart { chart_home, config_home, ..config.read(HelmChart::read)? };
            return helm::render(context, folder, &chart, &Text::default());
        }
        _ => return Err(unknown_kind(resource, "generator", &GENERATORS)),
    };
    let entry = config.read(read_generator)?;
    let entry = Generator {
        name: entry.name.or(&config.metadata("name")?).clone(),
        namespace: entry.namespace.or(&config.metadata("namespace")?).clone(),
        // The deprecated `env` is a key of a kustomization's entries only.
        envs: config.read(|fields| fields.texts("envs"))?,
        ..entry
    };
    Ok(vec![generator::generate(context, folder, &entry, &GeneratorOptions::default())?])
}

/// Makes the ServiceAccount that stands for a Google service account.
fn iam_policy(context: &Context, config: &Config) -> Result<Option<Resource>> {
    let pair =
        |key, second| config.read(|it| it.nested(key, |it| (it.text("name"), it.text(second))).unwrap_or_default());
    let (name, namespace) = pair("kubernetesService", "namespace")?;
    let (account, project) = pair("serviceAccount", "projectId")?;
    if *config.text("cloud")? != *"gke" {
        return Err(invalid("an IAMPolicyGenerator needs `cloud: gke`"));
    }
    let address = scalar::string(&format!("{}@{}.iam.gserviceaccount.com", &*account, &*project), account.origin);
    let annotations = Value::map([("iam.gke.io/gcp-service-account", address)]);
    let mut metadata = Value::map([("annotations", annotations), ("name", scalar::untagged(&name, name.origin))]);
    if !namespace.is_empty() {
        metadata.insert("namespace", scalar::untagged(&namespace, namespace.origin));
    }
    let word = |word| scalar::string(word, config.0.origin);
    let root = Value::map([("apiVersion", word("v1")), ("kind", word("ServiceAccount")), ("metadata", metadata)]);
    Resource::new(context, scalar::at_origin(root, config.0.origin)).map(Some)
}

pub fn transform(context: &Context, folder: &Folder, resource: &Resource, resources: &mut ResourceSet) -> Result<()> {
    let config = Config::new(context, resource)?;
    let mut add_pairs = |key| labels::add(context, resources, &config.read(|it| it.pairs(key))?, &config.specs()?.0);
    match resource.id.gvk.kind.as_str() {
        "LabelTransformer" => add_pairs("labels"),
        "AnnotationsTransformer" => add_pairs("annotations"),
        "PrefixTransformer" => add_affixes(context, resources, &config, &[Affix::Prefix]),
        "SuffixTransformer" => add_affixes(context, resources, &config, &[Affix::Suffix]),
        "PrefixSuffixTransformer" => add_affixes(context, resources, &config, &[Affix::Prefix, Affix::Suffix]),
        "NamespaceTransformer" => set_namespace(context, resources, &config),
        "ImageTagTransformer" => {
            let entry = config.read(|fields| fields.nested("imageTag", ImageEntry::read))?.unwrap_or_default();
            images::set(context, resources, &[entry], &config.specs()?.0)
        }
        "ReplicaCountTransformer" => {
            let entry = config.read(|fields| fields.nested("replica", Replicas::read))?.unwrap_or_default();
            replicas::set(context, resources, &entry, &config.specs()?.0)
        }
        "PatchTransformer" => patches::apply(context, folder, resources, &config.patch("patch")?),
        "PatchJson6902Transformer" => patches::apply_6902(context, folder, resources, &config.patch("jsonOp")?),
        "PatchStrategicMergeTransformer" => {
            let mut entries = config.read(|fields| fields.texts("paths"))?;
            entries.extend(Some(config.text("patches")?).filter(|patches| !patches.is_empty()));
            if entries.is_empty() {
                return Err(invalid("this transformer needs `paths` or `patches`"));
            }
            patches::apply_strategic(context, folder, resources, &entries)
        }
        "ReplacementTransformer" => {
            let entries = config.read(|fields| fields.list("replacements", Replacement::read))?;
            ensure_not_ignored(entries.iter().find_map(Replacement::ignored_addition))?;
            replacements::apply(context, folder, resources, &entries)
        }
        "HashTransformer" => hash::add_suffixes(context, resources),
        "ValueAddTransformer" => add_value(context, folder, resources, &config),
        _ => Err(unknown_kind(resource, "transformer", &TRANSFORMERS)),
    }
}

fn add_affixes(context: &Context, resources: &mut ResourceSet, config: &Config, affixes: &[Affix]) -> Result<()> {
    if config.read(|fields| fields.raw("fieldSpecs").is_none())? {
        return Err(invalid("this transformer needs `fieldSpecs`").hint("write fieldSpecs: [{path: metadata/name}]"));
    }
    for &affix in affixes {
        // These two plugins alone match their keys in one letter case.
        let key = if affix == Affix::Prefix { "prefix" } else { "suffix" };
        let text = if config.0.get(key).is_some() { config.text(key)? } else { Text::default() };
        names::add(context, resources, affix, &text, &config.specs()?.0)?;
    }
    Ok(())
}

fn set_namespace(context: &Context, resources: &mut ResourceSet, config: &Config) -> Result<()> {
    let mode = config.text("setRoleBindingSubjects")?;
    let subjects = match &*mode {
        "" | "defaultOnly" => Subjects::NamedDefault,
        "allServiceAccounts" => Subjects::ServiceAccounts,
        "none" => Subjects::None,
        _ => {
            return Err(invalid("`setRoleBindingSubjects` must be defaultOnly, allServiceAccounts or none")
                .at_origin(mode.origin));
        }
    };
    let is_only_for_unset = config.read(|fields| fields.flag("unsetOnly"))?;
    Namespace { name: &config.metadata("namespace")?, specs: &config.specs()?.0, is_only_for_unset, subjects }
        .apply(context, resources)
}

fn add_value(context: &Context, folder: &Folder, resources: &mut ResourceSet, config: &Config) -> Result<()> {
    let read_targets = |fields: &Fields| fields.list("targets", ValueTarget::read);
    let mut targets = config.read(read_targets)?;
    let path = config.text("targetFilePath")?;
    if !path.is_empty() {
        if !targets.is_empty() {
            return Err(invalid("this transformer takes `targets` or `targetFilePath`, not both"));
        }
        if let Some(document) = first_document(context, &*folder.read(context, &path)?)? {
            targets = Reader::read(Strictness::Plugin, &document, read_targets)?;
        }
    }
    if targets.is_empty() {
        return Err(invalid("this transformer needs `targets`"));
    }
    let folder_name = Text::new(folder.real.file_name().unwrap_or_default().to_string_lossy(), config.0.origin);
    let value = config.text("value")?;
    targets.iter().try_for_each(|target| target.apply(context, resources, value.or(&folder_name)))
}
