//! `replacements`, as kustomize runs them. An entry with Inlay's additions goes to Inlay's own function.

mod embedded;
pub mod field_path;

use super::shared_values::{SharedWrites, unshared};
use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::krm::kustomization::{
    FieldOptions, Reader, Replacement, ReplacementSource, ReplacementTarget, Strictness, Text,
};
use crate::kustomize::additions;
use crate::kustomize::context::Context;
use crate::kustomize::load::{Folder, first_document};
use crate::kustomize::model::{By, Cause, Location, Resource, ResourceSet, Selector, scalar};
use crate::yaml::{Data, Origin, Scalar, ScalarKind, Style, Value};
use field_path::{Finder, Matches, split_path};

pub fn apply(context: &Context, folder: &Folder, resources: &mut ResourceSet, entries: &[Replacement]) -> Result<()> {
    for entry in entries {
        if entry.path.is_empty() {
            apply_one(context, folder, resources, entry)?;
            continue;
        }
        if entry.source.is_some() || entry.targets.as_ref().is_some_and(|targets| !targets.is_empty()) {
            return Err(invalid("`path` stands alone in its entry", entry.origin));
        }
        let source = folder.read(context, &entry.path)?;
        let document = first_document(context, &source)?.filter(|document| document.as_scalar().is_none());
        let document =
            document.ok_or_else(|| invalid(&format!("{} holds no replacement", source.name), entry.path.origin))?;
        for item in document.as_list().unwrap_or(std::slice::from_ref(&document)) {
            let entry = Reader::read(Strictness::KnownKeys, item, Replacement::read)?;
            if let Some(key) = entry.ignored_addition() {
                let message = format!("kustomize would ignore `{}` in a file of replacements", key.text);
                return Err(invalid(&message, key.origin)
                    .hint("move the entry into the kustomization, where only Inlay builds it"));
            }
            apply_one(context, folder, resources, &entry)?;
        }
    }
    Ok(())
}

fn invalid(message: &str, origin: Origin) -> Diagnostic {
    Diagnostic::new(Code::InvalidConfig, message).at_origin(origin)
}

/// The value that a replacement writes.
struct Copied {
    value: Value,
    /// The source's resource and field. kustomize reads that field anew for each write, so a target may change it.
    field: Option<(usize, Location)>,
    is_secret: bool,
}

fn apply_one(context: &Context, folder: &Folder, resources: &mut ResourceSet, entry: &Replacement) -> Result<()> {
    if let Some(entry) = &entry.with_additions {
        return additions::run_replacement(context, folder, resources, entry);
    }
    let target_options = entry.targets.iter().flatten().map(|target| &target.options);
    let mut all_options = entry.source.iter().map(|source| &source.options).chain(target_options);
    if let Some(FieldOptions { encoding, .. }) = all_options.find(|options| *options.encoding == *"base64") {
        return Err(invalid("kustomize would ignore `encoding`, and copy the text as it is", encoding.origin).hint(
            "remove it; or add `optional: false` beside it in the kustomization, so that only Inlay builds the entry",
        ));
    }
    let mut copied = match (&entry.source, &entry.source_value) {
        (Some(source), None) => read_source(context, resources, source)?,
        (None, Some(text)) => Copied { value: scalar::untagged(text, text.origin), field: None, is_secret: false },
        _ => return Err(invalid("a replacement needs just one of `source` and `sourceValue`", entry.origin)),
    };
    let targets = entry.targets.as_ref().ok_or_else(|| invalid("a replacement needs `targets`", entry.origin))?;
    targets.iter().try_for_each(|target| write_target(context, resources, target, &mut copied))
}

fn path_or_name(path: Option<&Text>, origin: Origin) -> Text {
    path.filter(|path| !path.is_empty()).cloned().unwrap_or_else(|| Text::new("metadata.name", origin))
}

fn read_source(context: &Context, resources: &mut ResourceSet, source: &ReplacementSource) -> Result<Copied> {
    let wanted = &source.resource;
    let name = Some(&*wanted.name).filter(|name| !name.is_empty());
    let positions = resources.find(context, name, |resource| resource.ids().any(|id| id.has_parts_of(wanted)))?;
    let found: Vec<&Resource> = positions.iter().filter_map(|&position| resources.get(position)).collect();
    let [resource] = found[..] else {
        let error = if found.is_empty() {
            Diagnostic::new(Code::NoResource, "the source selects no resource")
                .hint("its kind, name and namespace are exact texts")
        } else {
            let names = listing(found.iter().map(|resource| resource.id.identity().to_string()));
            Diagnostic::new(
                Code::AmbiguousResource,
                format!("the source must select one resource, but selects {names}"),
            )
            .hint("add its name, kind or namespace")
        };
        return Err(error.at_origin(wanted.origin));
    };
    let path = path_or_name(Some(&source.field_path), wanted.origin);
    let failure =
        |code, message: String| Diagnostic::new(code, message).at_origin(path.origin).about_built(&resource.id);
    // A copy of the annotations takes kustomize's own with it.
    let exposed = holds_annotations(&path).then(|| {
        let mut exposed = resource.clone();
        exposed.expose_history();
        exposed
    });
    let is_empty =
        |value: &&Value| value.is_null() || (value.as_scalar().is_none() && value.children().next().is_none());
    let root = &exposed.as_ref().unwrap_or(resource).root;
    let (value, location) = field_path::locate(root, &split_path(&path))
        .and_then(|location| Some((location.get(root).filter(|value| !is_empty(value))?, location)))
        .ok_or_else(|| failure(Code::MissingField, format!("the source's field {} is missing or empty", &*path)))?;
    let is_secret = resource.is_secret(&location.steps(root), value);
    let FieldOptions { delimiter, index, .. } = &source.options;
    if delimiter.is_empty() {
        return Ok(Copied {
            value: unshared(value, &resource.shared_keys),
            field: positions.first().copied().zip(exposed.is_none().then_some(location)),
            is_secret,
        });
    }
    let text = value
        .text()
        .ok_or_else(|| failure(Code::TypeMismatch, format!("`delimiter` cannot split {}", value.describe())))?;
    let part = usize::try_from(*index).ok().and_then(|index| text.split(&**delimiter).nth(index));
    let part =
        part.ok_or_else(|| failure(Code::IndexOutOfRange, format!("the source has no part at the index {index}")))?;
    Ok(Copied { value: scalar::string(part, value.origin), field: None, is_secret })
}

/// Whether a path names the whole of a resource's annotations.
fn holds_annotations(path: &str) -> bool {
    matches!(path.trim_start_matches('.'), "metadata" | "metadata.annotations")
}

fn write_target(
    context: &Context,
    resources: &mut ResourceSet,
    target: &ReplacementTarget,
    copied: &mut Copied,
) -> Result<()> {
    let select = target.select.as_ref().ok_or_else(|| invalid("a target needs `select`", target.origin))?;
    let select = Selector::new(context, select)?;
    let rejects = target.reject.iter().map(|reject| Selector::new(context, reject)).collect::<Result<Vec<_>>>()?;
    let is_target = |resource: &Resource| {
        let is_rejected = |reject: &Selector| {
            (reject.tests_metadata() && reject.matches_metadata(resource))
                || (reject.tests_identity() && reject.matches_any_id(resource))
        };
        select.matches_any_id(resource) && select.matches_metadata(resource) && !rejects.iter().any(is_rejected)
    };
    let default_path = [path_or_name(None, target.origin)];
    let paths = if target.field_paths.is_empty() { &default_path[..] } else { &target.field_paths };
    let finders = paths.iter().map(|path| Finder::new(context, path)).collect::<Result<Vec<_>>>()?;
    for position in resources.find(context, select.literal_name(), is_target)? {
        resources.update(context, position, |resource| {
            for (path, finder) in paths.iter().zip(&finders) {
                let source = copied.field.as_ref().filter(|(source, _)| *source == position).map(|(_, field)| field);
                let old = (copied.is_secret || resource.is_tainted()).then(|| resource.root.clone());
                let mut write = |resource: &mut Resource| {
                    write_path(context, resource, finder, (&mut copied.value, source), &target.options, path)
                };
                let outcome =
                    if holds_annotations(path) { resource.with_records_exposed(write) } else { write(resource) };
                outcome.map_err(|error| error.at_origin(path.origin))?;
                if let Some(old) = old {
                    context.charge(resource.size)?;
                    resource.taint_writes(&old, |_| copied.is_secret);
                }
                resource.record(Cause::copy(By::Replacement, path.origin, [copied.value.clone()]));
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// Writes the value at one path. `source` is the field that the value is read from, if it is in this resource.
fn write_path(
    context: &Context,
    resource: &mut Resource,
    finder: &Finder,
    (value, source): (&mut Value, Option<&Location>),
    options: &FieldOptions,
    path: &Text,
) -> Result<()> {
    if embedded::write(context, &mut resource.root, finder, value, options, path.origin)? {
        return Ok(());
    }
    let Matches { locations, ends_at_null } =
        finder.find(&mut resource.root, 0, options.create.then_some(value.shape()))?;
    if ends_at_null {
        let hazard =
            Diagnostic::new(Code::FieldLost, "kustomize writes nothing here, because the path goes through a null");
        let hint = "write `{}` or `[]` in the place of the target's empty field";
        context.hazard(hazard.at_origin(path.origin).about_built(&resource.id).hint(hint));
    } else if locations.is_empty() {
        return Err(Diagnostic::new(Code::MissingField, format!("the target has no field {}", &**path))
            .hint("correct the path, or write `options: {create: true}`"));
    }
    let mut writes = SharedWrites::default();
    let read_again = |resource: &Resource, value: &mut Value| {
        if let Some(source) = source.and_then(|source| source.get(&resource.root)) {
            *value = unshared(source, &resource.shared_keys);
        }
    };
    for location in locations {
        read_again(resource, value);
        resource.grow(value, finder.len())?;
        let Some(field) = location.get_mut(&mut resource.root) else { continue };
        write_field(context, field, value, options, path.origin)?;
        if let (Some(key), Some(field)) = (location.key(&resource.root), location.get(&resource.root)) {
            writes.record(&resource.shared_keys, key, field);
        }
    }
    writes.spread(context, resource);
    read_again(resource, value);
    Ok(())
}

/// Writes a copied value into one field. A scalar keeps its type, and takes only the text.
fn write_field(
    context: &Context,
    field: &mut Value,
    value: &Value,
    options: &FieldOptions,
    origin: Origin,
) -> Result<()> {
    let Some(old) = field.as_scalar() else {
        if !options.delimiter.is_empty() {
            return Err(Diagnostic::new(Code::TypeMismatch, format!("`delimiter` cannot split {}", field.describe())));
        }
        *field = scalar::at_origin(value.clone(), origin);
        return Ok(());
    };
    if value.as_scalar().is_none() {
        let message = format!(
            "kustomize writes an empty text here, because the source is {} and the target is not",
            value.describe()
        );
        let hint = "make the target an empty mapping or list, or copy one field of the source";
        context.hazard(Diagnostic::new(Code::ValueChanged, message).at_origin(origin).hint(hint));
    }
    let mut text = value.text().unwrap_or_default().to_owned();
    if !options.delimiter.is_empty() {
        let mut parts: Vec<&str> = old.text.split(&*options.delimiter).collect();
        match usize::try_from(options.index) {
            Ok(index) if index < parts.len() => parts[index] = &text,
            Ok(_) => parts.push(&text),
            Err(_) => parts.insert(0, &text),
        }
        text = parts.join(&options.delimiter);
    }
    context.charge(text.len())?;
    let (kind, style) = match scalar::kind_of(old) {
        _ if field.style == scalar::UNTAGGED => (ScalarKind::of_plain(&text), field.style),
        ScalarKind::String if field.style == Style::Plain && scalar::as_date(field).is_none() => {
            (ScalarKind::String, Style::Auto)
        }
        kind => (kind, field.style),
    };
    let new = Scalar { kind, text: text.into() };
    // A word such as `yes` would pass for a string from here on, while kustomize fails when it prints it as a boolean.
    if field.style != scalar::UNTAGGED && scalar::kind_of(&new) != kind {
        let error =
            Diagnostic::new(Code::TypeMismatch, "this value is written over a boolean, but is not true or false");
        return Err(error.at_origin(origin).hint("write true or false, or put the target's old value in quotes"));
    }
    *field = scalar::at_origin(field.with_data(Data::Scalar(new)), origin);
    field.style = style;
    Ok(())
}
