//! `configMapGenerator` and `secretGenerator`, and how a generated resource joins the others.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustc_hash::FxHashSet;

use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::krm::kustomization::{Generator, GeneratorOptions, Pair, Text};
use crate::kustomize::context::Context;
use crate::kustomize::load::{Folder, Source};
use crate::kustomize::model::{Behavior, Resource, ResourceSet, scalar};
use crate::yaml::{Data, Key, Origin, Scalar, Style, Value};

/// Go's line reader gives up, in silence, at a line of this length.
const MAX_ENV_LINE: usize = 64 << 10;
const BASE64_LINE: usize = 70;

/// One key of the data, with its bytes.
struct Datum {
    key: String,
    bytes: Vec<u8>,
    origin: Origin,
}

/// Makes the ConfigMap or the Secret of one entry. `global` is the kustomization's `generatorOptions`.
pub fn generate(context: &Context, folder: &Folder, entry: &Generator, global: &GeneratorOptions) -> Result<Resource> {
    if entry.name.is_empty() {
        return Err(Diagnostic::new(Code::InvalidConfig, "a generator needs a `name`").at_origin(entry.origin));
    }
    let map = |entries: Vec<(&str, Value)>| {
        let key = |key, value: &Value| Key { scalar: Scalar::string(key), origin: value.origin };
        let entries = entries.into_iter().map(|(name, value)| (key(name, &value), value));
        scalar::at_origin(Data::Map(entries.collect()).into(), entry.origin)
    };
    let mut metadata = map(vec![("name", scalar::string_of(&entry.name))]);
    if !entry.namespace.is_empty() {
        metadata.insert("namespace", scalar::string_of(&entry.namespace));
    }
    let local = &entry.options;
    for (field, pairs) in
        [("labels", [&global.labels, &local.labels]), ("annotations", [&global.annotations, &local.annotations])]
    {
        for Pair { key, value } in pairs.into_iter().flatten() {
            let mut value = scalar::string_of(value);
            value.style = Style::Single;
            if let Some(map) = scalar::map_under(&mut metadata, field, entry.origin) {
                scalar::set_entry(map, key, value);
            }
        }
    }
    let kind = if entry.secret_type.is_some() { "Secret" } else { "ConfigMap" };
    let word = |word| scalar::string(word, entry.origin);
    let mut root = map(vec![("apiVersion", word("v1")), ("kind", word(kind)), ("metadata", metadata)]);
    if let Some(given) = &entry.secret_type {
        root.insert("type", if given.is_empty() { word("Opaque") } else { scalar::string_of(given) });
        root.insert("data", map(Vec::new()));
    }
    for Datum { key, bytes, origin } in read_data(context, folder, entry)? {
        let (field, text) = match String::from_utf8(bytes) {
            Ok(text) if entry.secret_type.is_none() => ("data", text),
            Ok(text) => ("data", base64_lines(text.as_bytes())),
            Err(error) => {
                (if entry.secret_type.is_some() { "data" } else { "binaryData" }, base64_lines(error.as_bytes()))
            }
        };
        if let Some(data) = scalar::map_under(&mut root, field, entry.origin) {
            // kustomize writes the key bare, so one that looks like a number is a number.
            data.push_entry(Key { scalar: Scalar::plain(&key), origin }, data_value(&text, origin));
        }
    }
    if local.is_immutable || global.is_immutable {
        root.insert("immutable", scalar::typed("true", entry.origin));
    }
    let mut resource = Resource::new(context, root)?;
    resource.history.needs_hash = !local.disables_hash && !global.disables_hash;
    resource.history.behavior = Some(Behavior::named(&entry.behavior));
    resource.normalize_annotations(context);
    Ok(resource)
}

fn data_value(text: &str, origin: Origin) -> Value {
    let mut value = scalar::string(text, origin);
    if text.contains('\n') {
        value.style = Style::Literal;
    }
    value
}

fn base64_lines(bytes: &[u8]) -> String {
    let encoded = BASE64_STANDARD.encode(bytes);
    if encoded.len() < BASE64_LINE {
        return encoded;
    }
    let starts = (0..encoded.len()).step_by(BASE64_LINE);
    starts.flat_map(|start| [&encoded[start..encoded.len().min(start + BASE64_LINE)], "\n"]).collect()
}

/// Reads the env files, the literals and the files, in that order. No message holds a value.
fn read_data(context: &Context, folder: &Folder, entry: &Generator) -> Result<Vec<Datum>> {
    let invalid = |text: &Text, message: &str| Diagnostic::new(Code::InvalidConfig, message).at_origin(text.origin);
    let mut data = Vec::new();
    for path in &entry.envs {
        read_env_file(context, &*folder.read(context, path)?, &mut data)?;
    }
    for literal in &entry.literals {
        let Some((key, value)) = literal.split_once('=').filter(|(key, _)| !key.is_empty()) else {
            return Err(invalid(literal, "a literal must be KEY=VALUE"));
        };
        let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        data.push(Datum { key: key.into(), bytes: unquoted.unwrap_or(value).into(), origin: literal.origin });
    }
    for file in &entry.files {
        let base_name = || file.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let (key, path) = file.split_once('=').unwrap_or_else(|| (base_name(), file));
        if key.is_empty() || path.is_empty() || path.contains('=') {
            return Err(invalid(file, "a file must be PATH or KEY=PATH, with no other `=`"));
        }
        let source = folder.read(context, &Text::new(path, file.origin))?;
        data.push(Datum { key: key.into(), bytes: source.bytes.clone(), origin: source.origin_at(0) });
    }
    context.charge(data.iter().map(|datum| 1 + datum.bytes.len() / 8).sum())?;
    let mut seen = FxHashSet::default();
    if let Some(again) = data.iter().find(|datum| !seen.insert(&datum.key)) {
        let message = format!("the generator {:?} gets the key {:?} twice", &*entry.name, again.key);
        return Err(Diagnostic::new(Code::InvalidConfig, message).at_origin(again.origin).hint("remove one"));
    }
    Ok(data)
}

fn read_env_file(context: &Context, source: &Source, data: &mut Vec<Datum>) -> Result<()> {
    let mut offset = 0;
    for line in source.text()?.split('\n') {
        let origin = source.origin_at(offset);
        if line.len() >= MAX_ENV_LINE {
            let message = "kustomize drops this line, which has 64 KiB or more, and all the lines after it";
            let hazard =
                Diagnostic::new(Code::InputDropped, message).hint("give the long value as an entry of `files`");
            context.hazard(hazard.at_origin(origin));
            break;
        }
        let content = if offset == 0 { line.strip_prefix('\u{feff}').unwrap_or(line) } else { line };
        let content = content.strip_suffix('\r').unwrap_or(content).trim_start();
        let (key, value) = content.split_once('=').unwrap_or((content, ""));
        if !key.is_empty() && !key.starts_with('#') {
            data.push(Datum { key: key.into(), bytes: value.into(), origin });
        }
        offset += line.len() + 1;
    }
    Ok(())
}

/// Adds a generated resource, or lets it merge into or replace the one with its identity. `origin` is its entry.
pub fn absorb(context: &Context, resources: &mut ResourceSet, mut new: Resource, origin: Origin) -> Result<()> {
    let behavior = new.history.behavior.unwrap_or_default();
    let failure = |code, message: &str, hint: &str| {
        Err(Diagnostic::new(code, format!("{} {message}", new.id.identity())).at_origin(origin).hint(hint))
    };
    match (&resources.find_id(context, &new.id)?[..], behavior) {
        ([], Behavior::Create) => resources.push(new),
        ([], _) => failure(
            Code::NoResource,
            "is not there to be merged or replaced",
            "give the name and the namespace that it has in the base, or remove `behavior`",
        ),
        ([_], Behavior::Create) => {
            failure(Code::DuplicateResource, "is there already", "write `behavior: merge` or `behavior: replace`")
        }
        (&[position], _) => resources.update(context, position, |old| {
            inherit(context, &mut new, old, behavior, origin);
            *old = new;
            Ok(())
        }),
        _ => failure(
            Code::AmbiguousResource,
            "is what several resources are or were called",
            "give the present name of one",
        ),
    }
}

/// Gives the new resource what it keeps of the old one.
fn inherit(context: &Context, new: &mut Resource, old: &Resource, behavior: Behavior, origin: Origin) {
    if let (Some(metadata), Some(old_metadata)) = (new.root.get_mut("metadata"), old.root.get("metadata")) {
        for key in ["labels", "annotations"] {
            merge_strings(metadata, old_metadata, key, |old| {
                scalar::string(old.text().unwrap_or_default(), old.origin)
            });
        }
        for key in ["name", "namespace"] {
            match old_metadata.get(key).filter(|value| value.text().is_some_and(|text| !text.is_empty())) {
                Some(value) => metadata.insert(key, value.clone()),
                None => drop(metadata.remove(key)),
            }
        }
    }
    let needs_hash = new.history.needs_hash && old.history.needs_hash;
    new.history = old.history.clone();
    new.history.needs_hash = needs_hash;
    new.vars = old.vars.clone();
    new.transformers = old.transformers.clone();
    if behavior == Behavior::Merge {
        for key in ["data", "binaryData"] {
            merge_strings(&mut new.root, &old.root, key, |old| {
                data_value(old.text().filter(|_| !old.is_null()).unwrap_or_default(), old.origin)
            });
        }
        new.size += old.size;
        new.provenance = old.provenance.clone().or(new.provenance.take());
        report_lost_fields(context, new, old, origin);
    }
    new.normalize_annotations(context);
    new.inherit_lineage(old);
}

/// Replaces the mapping under `key` by the old entries and then the new ones, all as strings. An empty one goes.
fn merge_strings(parent: &mut Value, old_parent: &Value, key: &str, string: fn(&Value) -> Value) {
    let new = parent.remove(key);
    let new_entries = new.as_ref().and_then(Value::as_map).unwrap_or_default();
    let mut keys: FxHashSet<&str> = new_entries.iter().map(|(key, _)| key.text.as_str()).collect();
    let old_entries = old_parent.get(key).and_then(Value::as_map).unwrap_or_default();
    let entries: Vec<(Key, Value)> = old_entries
        .iter()
        .filter(|(key, _)| keys.insert(key.text.as_str()))
        .chain(new_entries)
        .map(|(key, value)| {
            let key = Key { scalar: Scalar::plain(&key.text), origin: key.origin };
            (key, string(value))
        })
        .collect();
    if !entries.is_empty() {
        let origin = parent.origin;
        parent.insert(key, scalar::at_origin(Data::Map(entries.into()).into(), origin));
    }
}

fn report_lost_fields(context: &Context, new: &Resource, old: &Resource, origin: Origin) {
    let is_empty =
        |value: &Value| value.is_null() || (value.as_scalar().is_none() && value.children().next().is_none());
    let missing = |old: &Value, new: &Value| -> Vec<String> {
        let lost = old.entries().filter(|(key, value)| new.get(key).is_none() && !is_empty(value));
        lost.map(|(key, _)| key.to_owned()).collect()
    };
    let mut lost = missing(&old.root, &new.root);
    let is_given_again = |(key, _)| new.root.get("data").is_some_and(|data| data.get(key).is_some());
    if old.root.get("stringData").is_some_and(|strings| strings.entries().all(is_given_again)) {
        lost.retain(|key| key != "stringData");
    }
    if let (Some(old), Some(new)) = (old.root.get("metadata"), new.root.get("metadata")) {
        lost.extend(
            missing(old, new).into_iter().filter(|key| key != "creationTimestamp").map(|key| format!("metadata.{key}")),
        );
    }
    // A type that the entry spells out has the origin of its own line.
    let has_default_type = new.root.get("type").is_some_and(|own| own.origin == new.root.origin);
    if has_default_type && old.root.get_text("type").is_some_and(|own| own != "Opaque") {
        lost.push("type".into());
    }
    if !lost.is_empty() {
        let message = format!("kustomize loses {} in this merge", listing(lost));
        let hint =
            "repeat `type` and `options.immutable` in this entry; to keep other fields, use a patch in its place";
        context.hazard(Diagnostic::new(Code::FieldLost, message).at_origin(origin).about_built(&old.id).hint(hint));
    }
}
