//! JSON patches as kustomize runs them, which departs from RFC 6902 in a few ways.
//!
//! A `replace` creates a missing key, a negative index counts from the end, and whatever stands before a
//! pointer's first `/` is ignored.

use super::hazards::check_repeated_keys;
use crate::diagnostic::{Code, Diagnostic, Result, did_you_mean};
use crate::kustomize::context::Context;
use crate::kustomize::load::{Source, first_document};
use crate::kustomize::model::{By, Cause, Resource, RoundTrip, json_value, reencode, scalar};
use crate::yaml::{Data, Key, Origin, Scalar, Value};

const OPERATIONS: [&str; 6] = ["add", "remove", "replace", "move", "copy", "test"];
/// The members that Inlay's own JSON patches have, and that kustomize would ignore.
const INLAY_MEMBERS: [&str; 4] = ["ifAbsent", "optional", "createParents", "valueFrom"];

pub struct JsonPatch(Vec<Operation>);

struct Operation {
    name: String,
    path: Pointer,
    from: Pointer,
    value: Value,
    /// One of [`INLAY_MEMBERS`], if the operation has any.
    inlay_member: Option<&'static str>,
    origin: Origin,
}

struct Pointer {
    text: String,
    tokens: Vec<String>,
}

impl Pointer {
    fn new(text: &str) -> Self {
        let tokens = text.split('/').skip(1).map(|token| token.replace("~1", "/").replace("~0", "~")).collect();
        Self { text: text.into(), tokens }
    }

    /// Whether the pointer has `*` or `[key=value]`, or goes on into a string of `root`.
    fn may_use_additions(&self, root: &Value) -> bool {
        let selects =
            |token: &String| token == "*" || (token.starts_with('[') && token.ends_with(']') && token.contains('='));
        let mut value = Some(root);
        for token in &self.tokens {
            if selects(token) || value.is_some_and(scalar::is_string) {
                return true;
            }
            value =
                value.and_then(|value| value.get(token).or_else(|| value.items().get(token.parse::<usize>().ok()?)));
        }
        false
    }
}

impl JsonPatch {
    pub fn read(context: &Context, source: &Source) -> Result<Self> {
        let written = first_document(context, source)?;
        let document =
            written.inspect(|written| check_repeated_keys(context, written)).map(|written| json_value(&written));
        let Some(items) = document.as_ref().and_then(Value::as_list) else {
            let error = Diagnostic::new(Code::InvalidPatch, "a JSON patch must be a list of operations");
            return Err(error.at_origin(document.map_or(source.origin_at(0), |document| document.origin)));
        };
        items.iter().map(|item| Operation::read(context, item)).collect::<Result<_>>().map(Self)
    }

    /// Whether the patch uses Inlay's additions and kustomize would refuse it for this resource.
    ///
    /// The syntax alone does not tell, since `*` and `[a=b]` may be keys of a mapping.
    pub fn needs_inlay(&self, context: &Context, resource: &Resource) -> Result<bool> {
        let may_use_additions = |operation: &Operation| {
            operation.name == "addAll"
                || [&operation.path, &operation.from].iter().any(|pointer| pointer.may_use_additions(&resource.root))
        };
        if !self.0.iter().any(may_use_additions) {
            return Ok(false);
        }
        context.charge(resource.size)?;
        // The trial has a context of its own, so that its hazards are not reported.
        Ok(self.apply(&Context::new(context.options), &mut resource.clone()).is_err())
    }

    /// Fails if an operation has one of Inlay's members, which kustomize would ignore.
    pub fn ensure_nothing_ignored(&self) -> Result<()> {
        let found = self.0.iter().find_map(|operation| Some((operation.inlay_member?, operation.origin)));
        let Some((member, origin)) = found else { return Ok(()) };
        Err(Diagnostic::new(Code::InvalidPatch, format!("kustomize would ignore `{member}` here"))
            .at_origin(origin)
            .hint("write `patch:` as plain YAML, not as a string or a path, so that only Inlay builds it"))
    }

    pub fn apply(&self, context: &Context, resource: &mut Resource) -> Result<()> {
        context.charge(resource.size)?;
        if let Some(root) = reencode(context, &resource.root, RoundTrip::JsonPatch)? {
            resource.root = root;
        }
        resource.shared_keys.clear();
        // The patch can remove the annotations of `buildMetadata`, but kustomize puts back those of the history.
        let has_provenance = resource.provenance.is_some();
        resource.expose_provenance();
        for operation in &self.0 {
            operation.apply(context, resource).map_err(|error| error.at_origin(operation.origin))?;
            resource.record(match operation.name.as_str() {
                "copy" | "move" => Cause::copy(By::Patch, operation.origin, []),
                _ => Cause::new(By::Patch, operation.origin),
            });
        }
        if has_provenance {
            resource.absorb_provenance();
        }
        if resource.root.as_map().is_none() {
            return Err(
                Diagnostic::new(Code::InvalidPatch, "the patch leaves no resource").at_origin(resource.root.origin)
            );
        }
        resource.normalize_annotations(context);
        Ok(())
    }
}

impl Operation {
    fn read(context: &Context, item: &Value) -> Result<Self> {
        let invalid = |message: String| Diagnostic::new(Code::InvalidPatch, message).at_origin(item.origin);
        if item.as_map().is_none() {
            return Err(invalid(format!("an operation is a mapping with `op` and `path`, not {}", item.describe())));
        }
        let value = item.get("value").cloned().unwrap_or_else(|| scalar::typed("null", item.origin));
        Ok(Self {
            name: item.get_text("op").unwrap_or_default().into(),
            path: Pointer::new(item.get_text("path").unwrap_or("(none)")),
            from: Pointer::new(item.get_text("from").unwrap_or("(none)")),
            value: reencode(context, &value, RoundTrip::JsonPatch)?.unwrap_or(value),
            inlay_member: INLAY_MEMBERS.into_iter().find(|member| item.get(member).is_some()),
            origin: item.origin,
        })
    }

    fn apply(&self, context: &Context, resource: &mut Resource) -> Result<()> {
        context.charge(self.path.tokens.len() + 8)?;
        let null = || scalar::typed("null", self.origin);
        match self.name.as_str() {
            "add" => self.add(resource, self.value.clone()),
            "remove" => self.remove(&mut resource.root, &self.path).map(drop),
            "replace" if self.path.text.is_empty() => {
                resource.root = self.value.clone();
                resource.grow(&self.value, 0)
            }
            "replace" => self.replace(context, resource),
            "move" => {
                let value = self.remove(&mut resource.root, &self.from)?;
                self.add(resource, value)
            }
            "copy" => {
                let value = self.get(&mut resource.root, &self.from)?;
                self.add(resource, value.unwrap_or_else(null))
            }
            "test" if self.path.text.is_empty() => self.test(&resource.root),
            "test" => self.test(&self.get(&mut resource.root, &self.path)?.unwrap_or_else(null)),
            other => Err(Diagnostic::new(Code::InvalidPatch, format!("there is no operation {other:?}"))
                .hint(did_you_mean(other, &OPERATIONS, "operations"))),
        }
    }

    fn test(&self, found: &Value) -> Result<()> {
        if *found == self.value {
            return Ok(());
        }
        Err(Diagnostic::new(Code::TestFailed, format!("the test fails: {} has another value", self.path.text)))
    }

    fn add(&self, resource: &mut Resource, value: Value) -> Result<()> {
        resource.grow(&value, self.path.tokens.len())?;
        let (parent, token) = self.parent(&mut resource.root, &self.path)?;
        match &mut parent.data {
            Data::List(items) => {
                let position = if token == "-" { Some(items.len()) } else { index(token, items.len() + 1) };
                let position = position.ok_or_else(|| self.no_item(&self.path, token, items.len()))?;
                items.insert(position, value);
            }
            _ => self.set_key(parent, token, value),
        }
        Ok(())
    }

    fn set_key(&self, map: &mut Value, key: &str, value: Value) {
        match map.get_mut(key) {
            Some(field) => *field = value,
            None => map.push_entry(Key { scalar: Scalar::string(key), origin: self.origin }, value),
        }
    }

    fn replace(&self, context: &Context, resource: &mut Resource) -> Result<()> {
        resource.grow(&self.value, self.path.tokens.len())?;
        let (parent, token) = self.parent(&mut resource.root, &self.path)?;
        if let Some(items) = parent.as_list() {
            let position = index(token, items.len()).ok_or_else(|| self.no_item(&self.path, token, items.len()))?;
            parent.set_child(position, self.value.clone());
            return Ok(());
        }
        if parent.get(token).is_none() {
            let near = crate::diagnostic::nearest(token, parent.entries().map(|(key, _)| key));
            let hint =
                near.map(|near| format!("did you mean {near:?}? If not, ")).unwrap_or_default() + "write `op: add`";
            let message = format!("{} is not there to be replaced, and kustomize would create it", self.path.text);
            let hazard = Diagnostic::new(Code::ReplaceMissingKey, message).at_origin(self.origin).hint(hint);
            context.hazard(hazard.about_built(&resource.id));
        }
        self.set_key(parent, token, self.value.clone());
        Ok(())
    }

    fn remove(&self, root: &mut Value, pointer: &Pointer) -> Result<Value> {
        let (parent, token) = self.parent(root, pointer)?;
        if let Data::List(items) = &mut parent.data {
            let position = index(token, items.len()).ok_or_else(|| self.no_item(pointer, token, items.len()))?;
            return Ok(items.remove(position));
        }
        parent.remove(token).ok_or_else(|| self.no_key(pointer, token, parent))
    }

    /// Returns the value at a pointer, or none if only its last key is missing.
    fn get(&self, root: &mut Value, pointer: &Pointer) -> Result<Option<Value>> {
        let (parent, token) = self.parent(root, pointer)?;
        let Some(items) = parent.as_list() else { return Ok(parent.get(token).cloned()) };
        let position = index(token, items.len()).ok_or_else(|| self.no_item(pointer, token, items.len()))?;
        Ok(Some(items[position].clone()))
    }

    /// Returns the collection that holds what a pointer names, and the pointer's last token.
    fn parent<'v, 'p>(&self, root: &'v mut Value, pointer: &'p Pointer) -> Result<(&'v mut Value, &'p str)> {
        let Some((last, way)) = pointer.tokens.split_last() else {
            let message = format!("cannot {} {}: the path does not start with `/`", self.name, pointer.text);
            return Err(Diagnostic::new(Code::InvalidPath, message));
        };
        let mut value = root;
        for token in way {
            let position = match &value.data {
                Data::List(items) => {
                    index(token, items.len()).ok_or_else(|| self.no_item(pointer, token, items.len()))?
                }
                _ => value
                    .entries()
                    .position(|(key, _)| key == token)
                    .ok_or_else(|| self.no_key(pointer, token, value))?,
            };
            value = match value.child_mut(position) {
                Some(child) if child.as_scalar().is_none() => child,
                child => {
                    let what = child.map_or("missing", |child| child.describe());
                    let message = format!("cannot {} {}: {token:?} is {what}", self.name, pointer.text);
                    return Err(
                        Diagnostic::new(Code::MissingField, message).hint("add it first, as a mapping or a list")
                    );
                }
            };
        }
        Ok((value, last))
    }

    fn no_key(&self, pointer: &Pointer, token: &str, map: &Value) -> Diagnostic {
        let keys: Vec<&str> = map.entries().map(|(key, _)| key).collect();
        Diagnostic::new(Code::MissingField, format!("cannot {} {}: there is no key {token:?}", self.name, pointer.text))
            .hint(did_you_mean(token, &keys, "keys"))
    }

    fn no_item(&self, pointer: &Pointer, token: &str, length: usize) -> Diagnostic {
        let message = format!("cannot {} {}: a list of length {length} has no item {token:?}", self.name, pointer.text);
        Diagnostic::new(Code::MissingField, message).hint("items count from 0, and `add` appends at `-`")
    }
}

/// Returns the position that a token names among `count` positions.
fn index(token: &str, count: usize) -> Option<usize> {
    let index: isize = token.parse().ok()?;
    let position = if index < 0 { count.checked_add_signed(index)? } else { index.unsigned_abs() };
    (position < count).then_some(position)
}
