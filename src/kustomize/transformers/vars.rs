//! The deprecated `vars`: values that are read from resources, and written over `$(NAME)` at the end of a build.

use rustc_hash::{FxHashMap, FxHashSet};

use super::replacements::field_path::{self, split_path};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::Var;
use crate::kustomize::context::Context;
use crate::kustomize::field_spec::{Create, FieldSpec};
use crate::kustomize::model::{Id, Location, Resource, ResourceSet, scalar};
use crate::yaml::{Data, Scalar, ScalarKind, Style, Value, canonical};

/// Adds vars to those that are known, and fails if a name is taken.
pub fn declare(known: &mut Vec<Var>, new: &[Var]) -> Result<()> {
    for var in new {
        if known.iter().any(|old| *old.name == *var.name) {
            return Err(Diagnostic::new(Code::InvalidConfig, format!("the var {:?} is declared twice", &*var.name))
                .at_origin(var.name.origin)
                .hint("a base with `vars` can be included only once; use `replacements` in their place"));
        }
        known.push(var.clone());
    }
    Ok(())
}

/// Marks the resource that each var reads, so that the var still finds it after a rename.
pub fn bind(context: &Context, resources: &mut ResourceSet, vars: &[Var]) -> Result<()> {
    for Var { name, resource: wanted, .. } in vars {
        let wanted = Id::new(context, wanted.gvk.clone(), wanted.name.text.clone(), wanted.namespace.text.clone());
        let is_wanted = |id: Id| {
            id.name == wanted.name
                && id.gvk == wanted.gvk
                && (wanted.namespace.is_empty() || id.effective_namespace() == wanted.effective_namespace())
        };
        match resources.find(context, Some(&wanted.name), |resource| resource.ids().any(is_wanted))?[..] {
            [] => {}
            [position] => resources.update(context, position, |resource| {
                resource.vars.push(name.text.clone());
                Ok(())
            })?,
            _ => {
                let message = format!("several resources are or were called {}", wanted.identity());
                let error = Diagnostic::new(Code::AmbiguousResource, message).at_origin(name.origin);
                return Err(error.hint("add a `namespace` to the var's `objref`"));
            }
        }
    }
    Ok(())
}

pub fn substitute(context: &Context, resources: &mut ResourceSet, vars: &[Var], specs: &[FieldSpec]) -> Result<()> {
    if vars.is_empty() {
        return Ok(());
    }
    let (mut values, mut secrets) = (FxHashMap::default(), Vec::new());
    for var in vars {
        let (value, is_secret) = value_of(context, resources, var)?;
        secrets
            .extend(value.as_scalar().filter(|_| is_secret).map(|secret| (secret.text.clone(), spelling_of(secret))));
        values.insert(&*var.name, value);
    }
    let holds_secret = |text: &str| secrets.iter().any(|(own, typed)| text.contains(&**own) || text.contains(typed));
    let mut expander = Expander { context, values, used: FxHashSet::default() };
    for resource in resources.iter_mut(context)? {
        let old = (!secrets.is_empty()).then(|| resource.root.clone());
        for spec in specs {
            for location in spec.locate(resource, Create::Nothing)? {
                expander.expand_field(resource, &location).map_err(|error| error.about_built(&resource.id))?;
            }
        }
        if let Some(old) = old {
            resource.taint_writes(&old, holds_secret);
        }
        resource.refresh_id(context);
    }
    for var in vars.iter().filter(|var| !expander.used.contains(&*var.name)) {
        let warning = Diagnostic::new(Code::UnusedVar, format!("no field uses the var {:?}", &*var.name));
        context.warn(
            warning
                .at_origin(var.name.origin)
                .hint("remove it, or name its field under `varReference` in `configurations`"),
        );
    }
    Ok(())
}

/// Returns a var's value, and whether that is secret.
fn value_of(context: &Context, resources: &ResourceSet, var: &Var) -> Result<(Value, bool)> {
    let name = &var.name;
    context.charge(resources.end())?;
    let Some(resource) = resources.iter().find(|resource| resource.vars.contains(&name.text)) else {
        let error =
            Diagnostic::new(Code::NoResource, format!("the `objref` of the var {:?} names no resource", &**name));
        return Err(error.at_origin(name.origin).hint("give its apiVersion, kind and name exactly"));
    };
    let path = if var.field_path.is_empty() { "metadata.name" } else { &var.field_path };
    let with_indexes = |part: String| match part.strip_suffix(']').and_then(|part| part.rsplit_once('[')) {
        Some((key, index)) if index.parse::<usize>().is_ok() => {
            [key, index].into_iter().filter(|part| !part.is_empty()).map(String::from).collect()
        }
        _ => vec![part],
    };
    let parts: Vec<String> = split_path(path).into_iter().flat_map(with_indexes).collect();
    let read = |location: Location| {
        let value = location.get(&resource.root)?;
        Some((value.clone(), resource.is_secret(&location.steps(&resource.root), value)))
    };
    field_path::locate(&resource.root, &parts).and_then(read).ok_or_else(|| {
        Diagnostic::new(Code::MissingField, format!("the var {:?} reads {path}, which is missing", &**name))
            .at_origin(var.field_path.or(name).origin)
            .about_built(&resource.id)
    })
}

/// Whether kustomize looks for vars in a value. It takes any scalar that it has written with no type for a string.
fn is_expanded(value: &Value) -> bool {
    scalar::is_string(value) || (value.as_scalar().is_some() && value.style == scalar::UNTAGGED)
}

/// Spells a number or a boolean as Go does. kustomize reads an integer in base 10, whatever zeros lead it.
fn spelling_of(scalar: &Scalar) -> String {
    match (scalar.kind, scalar.text.parse::<i64>(), scalar.as_float()) {
        (ScalarKind::Int, Ok(integer), _) => integer.to_string(),
        (ScalarKind::Float, _, Some(float)) => canonical::float_text(float),
        _ => scalar.canonical().into(),
    }
}

struct Expander<'v> {
    context: &'v Context<'v>,
    values: FxHashMap<&'v str, Value>,
    used: FxHashSet<&'v str>,
}

impl Expander<'_> {
    /// Expands a string, or the strings directly within a list or a mapping.
    fn expand_field(&mut self, resource: &mut Resource, location: &Location) -> Result<()> {
        let Some(field) = location.get(&resource.root) else { return Ok(()) };
        if let Some(other) = field.items().iter().find(|item| !is_expanded(item)) {
            let message =
                format!("kustomize expands vars in this list, so it takes only strings, not {}", other.describe());
            return Err(Diagnostic::new(Code::TypeMismatch, message).at_origin(other.origin).hint("put it in quotes"));
        }
        let strings: Vec<Location> = match field.data {
            Data::Scalar(_) => vec![location.clone()],
            _ => (0..field.children().count()).map(|position| location.child(position)).collect(),
        };
        for location in strings {
            let Some(old) = location.get(&resource.root).filter(|old| is_expanded(old)) else { continue };
            if let Some(new) = self.expanded(old)?
                && let Some(field) = location.get_mut(&mut resource.root)
            {
                *field = new;
            }
        }
        Ok(())
    }

    /// Returns the string with its vars expanded, or none if it needs no change.
    fn expanded(&mut self, string: &Value) -> Result<Option<Value>> {
        let whole = string.text().unwrap_or_default();
        // kustomize resets the style of each string that it visits, so a `>` scalar escapes the changes in `reencode`.
        if !whole.contains('$') && !matches!(string.style, Style::Folded | scalar::UNTAGGED) {
            return Ok(None);
        }
        let mut text = String::new();
        let mut origin = string.origin;
        let mut rest = whole;
        while let Some((before, after)) = rest.split_once('$') {
            text.push_str(before);
            let Some((name, tail)) = after.strip_prefix('(').and_then(|inner| inner.split_once(')')) else {
                text.push('$');
                rest = after.strip_prefix('$').unwrap_or(after);
                continue;
            };
            rest = tail;
            let known = self.values.get_key_value(name);
            self.used.extend(known.map(|(name, _)| *name));
            let Some((value, scalar)) = known.and_then(|(_, value)| Some((value, value.as_scalar()?))) else {
                text.extend(["$(", name, ")"]);
                continue;
            };
            let is_typed = !scalar::is_string(value) && !value.is_null() && scalar::as_date(value).is_none();
            let spelling = if is_typed { spelling_of(scalar) } else { scalar.text.to_string() };
            if is_typed && whole.len() == name.len() + "$()".len() {
                return Ok(Some(scalar::typed(&spelling, value.origin)));
            }
            self.context.charge(spelling.len())?;
            text.push_str(&spelling);
            origin = value.origin;
        }
        Ok(Some(scalar::string(&(text + rest), origin)))
    }
}
