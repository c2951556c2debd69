//! The variables of `spec.postBuild`, each with the line that gives its value.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::envsubst::Binding;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::Text;
use crate::kustomize::model::Resource;
use crate::review::gitops::{Object, items_at, text_at, value_at};
use crate::yaml::{Key, Origin, Scalar, Value};

/// An entry of `substituteFrom`.
#[derive(Clone)]
pub struct VariableSource {
    pub kind: SmolStr,
    pub name: Text,
    /// The Kustomization's own namespace, which may be empty.
    pub namespace: SmolStr,
    pub is_optional: bool,
}

impl VariableSource {
    pub fn all_of(object: &Object) -> Vec<Self> {
        let read = |entry: &Value| Self {
            kind: text_at(entry, "kind").text,
            name: text_at(entry, "name"),
            namespace: object.own_namespace().into(),
            is_optional: entry.get("optional").is_some_and(Value::is_true),
        };
        items_at(&object.root, "spec.postBuild.substituteFrom").iter().map(read).collect()
    }

    /// Whether a resource is this source. A missing namespace matches any.
    pub fn is(&self, resource: &Resource) -> bool {
        let id = &resource.id;
        (&id.name, &id.gvk.kind) == (&self.name.text, &self.kind)
            && id.gvk.group.is_empty()
            && (id.namespace == self.namespace || id.namespace.is_empty() || self.namespace.is_empty())
    }
}

/// What was found for an entry of `substituteFrom`.
pub enum Found {
    /// The resource as it is deployed.
    Deployed(Resource),
    /// The resource before any substitution, so a value with a `${` in it is not known.
    Template(Resource),
    Nothing,
}

#[derive(Clone)]
pub struct Variable {
    /// There is none if the value is encrypted, or is itself unknown.
    pub value: Option<String>,
    pub origin: Origin,
    pub is_secret: bool,
}

#[derive(Clone, Default)]
pub struct Variables {
    by_name: FxHashMap<SmolStr, Variable>,
    /// The sources that are not in the repository.
    missing: Vec<VariableSource>,
    /// The Kustomization may get more variables from a parent that is not known.
    may_have_more: bool,
    /// Flux substitutes even if there is no variable.
    is_forced: bool,
}

impl Variables {
    /// Later sources win, then `substitute`, and then the command line.
    pub fn collect(
        object: &Object,
        sources: Vec<(VariableSource, Found)>,
        given: &[(String, String)],
        may_have_more: bool,
    ) -> Result<Self> {
        let Some(post_build) = value_at(&object.root, "spec.postBuild") else { return Ok(Self::default()) };
        let is_forced = post_build.get_text("substituteStrategy") == Some("Always");
        let mut variables = Self { may_have_more, is_forced, ..Self::default() };
        for (source, found) in sources {
            match found {
                Found::Deployed(resource) => variables.add_resource(&resource, false)?,
                Found::Template(resource) => variables.add_resource(&resource, true)?,
                Found::Nothing => variables.missing.push(source),
            }
        }
        for (key, value) in entries(post_build, "substitute") {
            let text = value.text().filter(|_| !value.is_null()).unwrap_or_default();
            variables.add(key, Some(text), value.origin, object.is_secret(value))?;
        }
        for (name, value) in given {
            variables.add(&Scalar::string(name).into(), Some(value), Origin::UNKNOWN, false)?;
        }
        Ok(variables)
    }

    fn add_resource(&mut self, resource: &Resource, is_template: bool) -> Result<()> {
        let is_secret = resource.id.gvk.kind == "Secret";
        for field in ["data"].into_iter().chain(is_secret.then_some("stringData")) {
            for (key, value) in entries(&resource.root, field) {
                let written = value.text().filter(|_| !value.is_null()).unwrap_or_default();
                let text = if is_secret && field == "data" { decoded(written) } else { Some(written.into()) };
                let known = text.filter(|text| !(is_template && text.contains("${")));
                self.add(key, known.as_deref(), value.origin, is_secret || resource.is_secret(&[], value))
                    .map_err(|error| resource.without_secrets(error))?;
            }
        }
        Ok(())
    }

    fn add(&mut self, key: &Key, value: Option<&str>, origin: Origin, is_secret: bool) -> Result<()> {
        let name = &key.text;
        let is_valid = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_valid {
            return Err(Diagnostic::new(Code::InvalidVariable, format!("Flux takes no variable named {name:?}"))
                .at_origin(key.origin)
                .hint("use only letters, digits and `_`, and do not start with a digit"));
        }
        let value = value.filter(|text| !text.contains("ENC[AES256_GCM,")).map(|text| text.replace('\n', ""));
        self.by_name.insert(name.clone(), Variable { value, origin, is_secret });
        Ok(())
    }

    /// Whether Flux substitutes at all. With no variable it leaves even defaults and `$$` as they are.
    pub fn is_active(&self) -> bool {
        self.is_forced || !self.by_name.is_empty() || self.lacks_required_source()
    }

    fn lacks_required_source(&self) -> bool {
        self.missing.iter().any(|source| !source.is_optional)
    }

    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.by_name.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(SmolStr::as_str)
    }

    pub fn binding(&self, name: &str) -> Binding<'_> {
        match self.get(name) {
            Some(variable) => variable.value.as_deref().map_or(Binding::Unknown, Binding::Set),
            None if self.lacks_required_source() => Binding::Unknown,
            None if self.may_have_more || !self.missing.is_empty() => Binding::ProbablyUnset,
            None => Binding::Unset,
        }
    }

    /// Says why a variable's value is unknown.
    pub fn why_unknown(&self, name: &str) -> String {
        match (self.get(name), self.missing.last()) {
            (Some(_), _) => "its value is encrypted, or comes from another variable".into(),
            (None, Some(source)) => {
                format!("nothing in this cluster's folders makes the {} {}", source.kind, &*source.name)
            }
            (None, None) => "no known Kustomization deploys this one, and its parent may add variables".into(),
        }
    }
}

fn entries<'v>(root: &'v Value, field: &str) -> &'v [(Key, Value)] {
    root.get(field).and_then(Value::as_map).unwrap_or_default()
}

fn decoded(base64: &str) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(base64.replace(['\n', '\r'], "")).ok()?).ok()
}
