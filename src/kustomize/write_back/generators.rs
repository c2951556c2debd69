//! Edits the inputs of `configMapGenerator` and `secretGenerator`: literals, env files and whole files.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::Place;
use super::change::Change;
use super::draft::Draft;
use super::identity::earlier_ids;
use super::overlay::Overlay;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kustomize::SourceLocation;
use crate::kustomize::model::Resource;
use crate::system::is_git_ignored;
use crate::yaml::{NodeId, Origin, Shape, Step, Value};

/// One key of a ConfigMap or a Secret, with its texts as a generator's input has them.
struct Datum<'c> {
    key: &'c str,
    old: Option<String>,
    new: Option<String>,
}

impl<'c> Datum<'c> {
    fn of(resource: &Resource, change: &'c Change) -> Option<Self> {
        let [Step::Key(top), Step::Key(key)] = &change.path[..] else { return None };
        if top != "data" || !matches!(&*resource.id.gvk.kind, "ConfigMap" | "Secret") {
            return None;
        }
        let decode = |value: &Value| {
            let text = value.text()?;
            if !is_base64(resource, &change.path) {
                return Some(text.into());
            }
            String::from_utf8(BASE64_STANDARD.decode(text.replace('\n', "")).ok()?).ok()
        };
        let new = match change.new_value() {
            Some(value) => Some(decode(value)?),
            None => None,
        };
        Some(Self { key, old: change.old_value(resource).and_then(decode), new })
    }

    /// Returns the new line of an env file, unless the value would not fit on one.
    fn env_line(&self) -> Option<String> {
        self.new.as_ref().filter(|new| !new.contains(['\r', '\n'])).map(|new| format!("{}={new}", self.key))
    }

    /// Returns the new literal. kustomize strips one pair of quotes, so the value keeps the `old` ones or gets its own.
    fn literal(&self, old: &str) -> Option<Value> {
        let new = self.new.as_deref()?;
        let quotes =
            |text: &str| ["\"", "'"].into_iter().find(|q| text.len() > 1 && text.starts_with(q) && text.ends_with(q));
        let quote = quotes(old).or(quotes(new).map(|_| "\"")).unwrap_or_default();
        Some(Value::string(&format!("{}={quote}{new}{quote}", self.key)))
    }
}

pub fn is_base64(resource: &Resource, path: &[Step]) -> bool {
    matches!(path, [Step::Key(top), _] if top == "binaryData" || (top == "data" && resource.id.gvk.kind == "Secret"))
}

/// Refuses to change data that comes from an env file which SOPS has encrypted. Flux decrypts that before it builds.
pub fn ensure_not_encrypted(resource: &Resource, change: &Change) -> Result<()> {
    let is_data = matches!(change.path.first().and_then(Step::as_key), Some("data" | "stringData"));
    let Some(mac) = resource.root.get("data").and_then(|data| data.get("sops_mac")).filter(|_| is_data) else {
        return Ok(());
    };
    Err(Diagnostic::new(Code::Encrypted, "this data is encrypted with SOPS, and a new value would be in plain text")
        .at_origin(mac.origin)
        .about_built(&resource.id)
        .hint("change it with `sops edit` or `sops set`"))
}

/// Refuses to write a Secret's data into the overlay if some of it comes from a file that git ignores.
pub fn ensure_not_ignored(overlay: &Overlay, change: &Change) -> Result<()> {
    let resource = overlay.resource(change);
    let is_data = matches!(change.path.first().and_then(Step::as_key), Some("data" | "stringData"));
    if resource.id.gvk.kind != "Secret" || !is_data || change.new_value().is_none() {
        return Ok(());
    }
    let data = ["data", "stringData"].into_iter().filter_map(|key| resource.root.get(key)).flat_map(Value::children);
    let values: Vec<&Value> = change.old_value(resource).map_or_else(|| data.collect(), |old| vec![old]);
    for value in values {
        let Some(SourceLocation { file, .. }) = overlay.builder.sources().locate(value.origin) else { continue };
        let files = &*overlay.builder.options().file_system;
        if file.real.as_deref().map(|real| is_git_ignored(files, real)).transpose()? == Some(true) {
            let message = format!("git ignores {}, and a patch would bring this secret into the repository", file.name);
            let error = Diagnostic::new(Code::CannotEditOverlay, message).at_origin(value.origin);
            return Err(error.hint("edit that file, or give the overlay an ignored file of its own"));
        }
    }
    Ok(())
}

/// Edits the value in its env file, or the file that is the whole value.
pub fn edit_input_file(draft: &mut Draft, change: &Change) -> Option<Place> {
    let resource = draft.overlay.resource(change);
    let datum = Datum::of(resource, change)?;
    let location = draft.overlay.builder.sources().locate(change.old_value(resource)?.origin)?;
    edit_text(draft, datum, location)
}

/// Edits the literal or the line of an env file that a replacement copies from.
pub fn edit_copied(draft: &mut Draft, from: Origin, old: &Value, new: &Value) -> Result<Option<Place>> {
    let literal = draft.node_at(from, Shape::Scalar).filter(|&node| is_in_literals(draft, node));
    let Some(location) = draft.overlay.builder.sources().locate(from) else { return Ok(None) };
    let in_file = || location.file.rest_of_line(location.offset).map(String::from);
    let assignment =
        literal.and_then(|node| draft.tree.text(node)).map(String::from).or_else(in_file).unwrap_or_default();
    let Some((key, written)) = assignment.split_once('=') else { return Ok(None) };
    let [old, new] = [old, new].map(|value| value.text().map(String::from));
    let datum = Datum { key: key.trim_start(), old, new };
    match (literal, datum.literal(written)) {
        (Some(node), Some(new)) => Ok(draft.tree.set(node, &new)?.then(|| draft.place_of(node))),
        (None, Some(_)) => Ok(edit_text(draft, datum, location)),
        _ => Ok(None),
    }
}

fn edit_text(draft: &mut Draft, datum: Datum, SourceLocation { file, offset, line }: SourceLocation) -> Option<Place> {
    let old = datum.old.as_deref()?;
    let mut text = draft.text(&file)?;
    if offset == 0 && text == old {
        return draft.set_text(&file, datum.new?, line);
    }
    let is_assignment = |line: &str| {
        let content = line.trim_start_matches('\u{feff}').trim_start().trim_end_matches(['\r', '\n']);
        content.split_once('=').unwrap_or((content, "")) == (datum.key, old)
    };
    file.rest_of_line(offset).filter(|line| is_assignment(line))?;
    if file.bytes[..offset].last().is_some_and(|&byte| byte != b'\n') {
        return None;
    }
    // Another change may have moved the line.
    let start: usize = text.split_inclusive('\n').take_while(|line| !is_assignment(line)).map(str::len).sum();
    let whole = text[start..].split_inclusive('\n').next()?;
    let key_start = start + whole.find(datum.key)?;
    let (content_end, end) = (start + whole.trim_end_matches(['\r', '\n']).len(), start + whole.len());
    match datum.new {
        Some(_) => text.replace_range(key_start..content_end, &datum.env_line()?),
        None => text.replace_range(start..end, ""),
    }
    draft.set_text(&file, text, line)
}

fn is_in_literals(draft: &Draft, node: NodeId) -> bool {
    draft.parent(node).and_then(|list| draft.key(list)).is_some_and(|list| list == "literals")
}

/// Whether the node is the item of `literals` that gives the changed key.
pub fn is_literal(draft: &Draft, node: NodeId, change: &Change) -> bool {
    let key = change.path.last().and_then(Step::as_key);
    is_in_literals(draft, node) && draft.tree.text(node).is_some_and(|text| text.split('=').next() == key)
}

pub fn edit_literal(draft: &mut Draft, node: NodeId, change: &Change) -> Result<bool> {
    let datum = Datum::of(draft.overlay.resource(change), change).filter(|_| is_literal(draft, node, change));
    let literal = datum.and_then(|datum| datum.literal(draft.tree.text(node)?.split_once('=')?.1));
    Ok(literal.map(|literal| draft.tree.set(node, &literal)).transpose()?.is_some())
}

/// Removes the item of the overlay's own `files` that gives a key.
pub fn remove_file(draft: &mut Draft, change: &Change) -> Result<Option<Place>> {
    let key = Datum::of(draft.overlay.resource(change), change).filter(|it| it.new.is_none()).map(|it| it.key);
    let files = key.and_then(|_| own_entry(draft, change)).and_then(|entry| draft.tree.get(entry, "files"));
    let gives_key = |&item: &NodeId| {
        let text = draft.tree.text(item).unwrap_or_default();
        text.split_once('=').map_or(text.rsplit('/').next(), |(key, _)| Some(key)) == key
    };
    let Some(item) = files.and_then(|files| draft.tree.items(files).find(gives_key)) else { return Ok(None) };
    let place = draft.place_of(item);
    draft.remove(item).map(|()| Some(place))
}

/// Appends the key to the env file of the overlay's own generator, if that takes its keys from env files alone.
pub fn add_to_env_file(draft: &mut Draft, change: &Change) -> Option<Place> {
    let line = Datum::of(draft.overlay.resource(change), change)?.env_line()?;
    let entry = own_entry(draft, change).filter(|&entry| draft.tree.get(entry, "literals").is_none())?;
    let tree = &draft.tree;
    let path = tree.get(entry, "envs").and_then(|envs| tree.items(envs).last()).or(tree.get(entry, "env"))?;
    let file = draft.overlay.file(&tree.text(path)?)?;
    let text = draft.text(&file)?;
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let added = if text.is_empty() || text.ends_with('\n') { [&line, newline] } else { [newline, &line] };
    let number = text.lines().count().max(1);
    draft.set_text(&file, text + &added.concat(), number)
}

/// Adds a literal to the overlay's own generator.
pub fn add_literal(draft: &mut Draft, change: &Change) -> Result<Option<Place>> {
    let literal = Datum::of(draft.overlay.resource(change), change).and_then(|datum| datum.literal(""));
    let Some(literal) = literal else { return Ok(None) };
    own_entry(draft, change).map(|entry| draft.append(entry, "literals", literal)).transpose()
}

/// Returns the last entry of the overlay that generates the resource, or merges into it.
fn own_entry(draft: &mut Draft, change: &Change) -> Option<NodeId> {
    let resource = draft.overlay.resource(change);
    let ids = earlier_ids(resource);
    let list = if resource.id.gvk.kind == "Secret" { "secretGenerator" } else { "configMapGenerator" };
    draft.entries(list).into_iter().rfind(|&entry| {
        let [name, namespace] = ["name", "namespace"].map(|key| draft.tree.get_text(entry, key));
        ids.iter().any(|id| {
            name.as_deref() == Some(&id.name) && namespace.as_deref().is_none_or(|own| own == id.effective_namespace())
        })
    })
}
