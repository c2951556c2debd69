//! Substitutes variables in a resource as Flux does: it prints the resource, replaces text, and parses the result.
//!
//! The parsed values then get origins back. One that took a variable has the origin of that variable's value.

use rustc_hash::FxHashMap;

use super::envsubst::{self, Expansion, Resolution};
use super::variables::Variables;
use crate::diagnostic::{Code, Diagnostic, Result, Severity, nearest};
use crate::edit::HIDDEN;
use crate::kustomize::Builder;
use crate::kustomize::history::{By, Cause};
use crate::kustomize::model::{Resource, RoundTrip, json_value, reencode, scalar, set_origins};
use crate::yaml::{Data, Key, Origin, Style, Tree, Value, canonical};

/// The label or annotation by which a resource opts out.
const SWITCH: &str = "kustomize.toolkit.fluxcd.io/substitute";
const ESCAPE_HINT: &str = "if the text is not meant for Flux, write `$${`, \
    or annotate the resource with kustomize.toolkit.fluxcd.io/substitute: disabled";

pub struct Substituter<'s> {
    builder: &'s Builder,
    variables: &'s Variables,
    /// The line of `postBuild`.
    origin: Origin,
    pub findings: Vec<Diagnostic>,
    /// The variables' values that the present resource has taken, and the secret texts among its new values.
    copied: Vec<Value>,
    secrets: Vec<String>,
}

impl<'s> Substituter<'s> {
    pub fn new(builder: &'s Builder, variables: &'s Variables, origin: Origin) -> Self {
        Self { builder, variables, origin, findings: Vec::new(), copied: Vec::new(), secrets: Vec::new() }
    }

    pub fn apply(&mut self, resource: &mut Resource) -> Result<()> {
        let is_disabled = |field| resource.metadata(field).and_then(|map| map.get_text(SWITCH)) == Some("disabled");
        let old = resource.root.clone();
        let templates = templates_in(&old);
        if templates.is_empty() || is_disabled("labels") || is_disabled("annotations") {
            return Ok(());
        }
        let earlier = self.findings.len();
        for &(text, origin) in &templates {
            self.report_references(text, origin, resource.id.gvk.kind == "Secret");
        }
        let Some(mut new) = self.substituted(&old) else {
            // Flux stops at an undefined variable, so it never sees that `web:${TAG}` has become `web:`.
            let is_explained = self.findings[earlier..].iter().any(|finding| finding.code == Code::UndefinedVariable);
            return if is_explained { Ok(()) } else { Err(self.explain_failure(&templates, old.origin)) };
        };
        self.restore(&old, &mut new)?;
        let context = self.builder.context();
        resource.size = Resource::new(&context, new.clone())?.size;
        resource.root = new;
        let old_id = resource.id.clone();
        resource.refresh_id(&context);
        for (old, new) in [(&old_id.name, &resource.id.name), (&old_id.namespace, &resource.id.namespace)] {
            if old != new {
                self.taint_name(new);
            }
        }
        for secret in self.secrets.drain(..) {
            resource.taint(&secret);
        }
        resource.record(Cause::copy(By::Flux, self.origin, self.copied.drain(..)));
        Ok(())
    }

    fn expand<'t>(&self, text: &'t str) -> std::result::Result<Expansion<'t>, envsubst::Error> {
        envsubst::expand(text, &|name| self.variables.binding(name))
    }

    fn substituted(&self, root: &Value) -> Option<Value> {
        let mut printed = String::new();
        canonical::write(root, &mut printed);
        let mut tree = Tree::default();
        let source = tree.parse(self.expand(&printed).ok()?.text).ok()?;
        let document = tree.documents(source).next()?;
        Some(json_value(&tree.bare_value(document).ok()?))
    }

    /// Finds the text at fault by trying each alone. The message quotes none, since a variable may be secret.
    fn explain_failure(&self, templates: &[(&str, Origin)], fallback: Origin) -> Diagnostic {
        let error =
            |reason: &str| Diagnostic::new(Code::InvalidVariable, format!("Flux cannot substitute this: {reason}"));
        for &(text, origin) in templates {
            if let Err(envsubst::Error { offset, reason }) = self.expand(text) {
                return error(reason).at_origin(self.origin_within(text, offset, origin)).hint(ESCAPE_HINT);
            }
        }
        let fails =
            |(text, _): &&(&str, Origin)| self.substituted(&Value::map([("key", Value::string(text))])).is_none();
        error("with the variables' values in it, the resource is not valid YAML")
            .at_origin(templates.iter().find(fails).map_or(fallback, |(_, origin)| *origin))
            .hint("Flux drops the quotes around `${NAME}`, so put quotes in the variable's value, or use a `|` block")
    }

    /// Returns the origin of an expression in a text, which may be many lines below the text's own.
    fn origin_within(&self, text: &str, offset: usize, origin: Origin) -> Origin {
        let find = || {
            let location = self.builder.sources().locate(origin).filter(|_| text.contains('\n'))?;
            let expression = text[offset..].split_inclusive(['}', '\n']).next()?.trim_end();
            let earlier = text[..offset].matches(expression).count();
            let found = memchr::memmem::find_iter(&location.file.bytes[location.offset..], expression).nth(earlier)?;
            Some(location.file.origin_at(location.offset + found))
        };
        find().unwrap_or(origin)
    }

    fn report_references(&mut self, text: &str, origin: Origin, is_in_secret: bool) {
        let mut references = self.expand(text).map(|expansion| expansion.references).unwrap_or_default();
        references.sort_by_key(|reference| reference.name);
        references.dedup_by_key(|reference| (reference.name, reference.resolution));
        for reference in references {
            // A password may hold `${...}` by chance, and the name is then a part of it.
            let is_meant = text == format!("${{{}}}", reference.name) || !reference.name.contains(char::is_lowercase);
            let name = if is_in_secret && !is_meant { HIDDEN } else { reference.name };
            let finding = match reference.resolution {
                Resolution::Undefined if !self.builder.options().allowed.contains(&Code::UndefinedVariable) => {
                    let hint = match nearest(reference.name, self.variables.names()) {
                        Some(near) => format!("did you mean {near}?"),
                        None => format!("set it under `postBuild`, or write ${{{name}:=DEFAULT}}; {ESCAPE_HINT}"),
                    };
                    Diagnostic::new(Code::UndefinedVariable, format!("the variable {name} is not defined")).hint(hint)
                }
                Resolution::Unknown => {
                    let message = format!(
                        "the variable {name} stays as it is written: {}",
                        self.variables.why_unknown(reference.name)
                    );
                    Diagnostic::new(Code::UnknownVariable, message)
                        .with_severity(Severity::Note)
                        .hint(format!("give its value with --var {name}=VALUE, or its source with --with FILE"))
                }
                _ => continue,
            };
            self.findings.push(finding.at_origin(self.origin_within(text, reference.offset, origin)));
        }
    }

    /// Gives `new` the origins and the styles of the template that it was made from.
    fn restore(&mut self, old: &Value, new: &mut Value) -> Result<()> {
        match (&old.data, &mut new.data) {
            (Data::Map(before), Data::Map(after)) => {
                let by_key: FxHashMap<String, &(Key, Value)> =
                    before.iter().map(|entry| (self.new_key(&entry.0), entry)).collect();
                for (key, value) in after {
                    let template = by_key.get(key.text.as_str());
                    key.origin = template.map_or(old.origin, |(key, _)| key.origin);
                    match template {
                        Some((_, template)) => self.restore(template, value)?,
                        None => self.restore_whole(old, value)?,
                    }
                }
            }
            (Data::List(before), Data::List(after)) if before.len() == after.len() => {
                for (template, item) in before.iter().zip(after) {
                    self.restore(template, item)?;
                }
            }
            (Data::Scalar(scalar), _) if !envsubst::has_syntax(&scalar.text) => *new = old.clone(),
            _ => return self.restore_whole(old, new),
        }
        new.origin = old.origin;
        Ok(())
    }

    fn new_key(&mut self, key: &Key) -> String {
        if !envsubst::has_syntax(&key.text) {
            return key.text.to_string();
        }
        self.note_variables(&key.text);
        let expanded = self.expand(&key.text).map(|expansion| expansion.text).unwrap_or_default();
        let name = expanded.trim_matches(['"', '\'']);
        self.taint_name(name);
        name.into()
    }

    /// Makes all of a new key or name secret if a part is, since a short part is not recognised later.
    fn taint_name(&mut self, name: &str) {
        if self.secrets.iter().any(|secret| !secret.is_empty() && name.contains(secret)) {
            self.secrets.push(name.into());
        }
    }

    /// Restores a value that the template's variables have decided, whatever its shape has become.
    fn restore_whole(&mut self, template: &Value, new: &mut Value) -> Result<()> {
        if template == new {
            *new = template.clone();
            return Ok(());
        }
        let known_secrets = self.secrets.len();
        let variables: Vec<_> =
            templates_in(template).iter().filter_map(|(text, _)| self.note_variables(text)).collect();
        // A text of several lines, such as a child's patch, keeps its own lines.
        let is_block = template.text().is_some_and(|text| text.contains('\n'));
        set_origins(new, variables.first().copied().filter(|_| !is_block).unwrap_or(template.origin));
        if let Some(printed) = reencode(&self.builder.context(), new, RoundTrip::Output)? {
            *new = printed;
        }
        if is_block && template.style == Style::Literal {
            new.style = template.style;
        }
        // Parsing may have respelt a secret, or split it into several values.
        if self.secrets[known_secrets..].iter().any(|secret| !new.text().unwrap_or_default().contains(secret)) {
            self.secrets.extend(texts_in(new).into_iter().map(|(text, _)| text.to_owned()));
        }
        Ok(())
    }

    /// Records the values and the secrets that a text takes. Returns the origin of the first value that has one.
    fn note_variables(&mut self, text: &str) -> Option<Origin> {
        let expansion = self.expand(text).ok()?;
        let mut first = None;
        for reference in expansion.references.iter().filter(|it| it.resolution == Resolution::Value) {
            let Some(variable) = self.variables.get(reference.name) else { continue };
            if variable.is_secret {
                self.secrets.push(expansion.text[reference.output.clone()].into());
            }
            self.copied.push(scalar::string(variable.value.as_deref().unwrap_or_default(), variable.origin));
            first = first.or(Some(variable.origin).filter(|&origin| origin != Origin::UNKNOWN));
        }
        first
    }
}

/// Returns each key and scalar in which there is something to substitute.
fn templates_in(value: &Value) -> Vec<(&str, Origin)> {
    let mut texts = texts_in(value);
    texts.retain(|(text, _)| envsubst::has_syntax(text));
    texts
}

fn texts_in(value: &Value) -> Vec<(&str, Origin)> {
    let (mut texts, mut pending) = (Vec::new(), vec![value]);
    while let Some(value) = pending.pop() {
        texts.extend(value.text().map(|text| (text, value.origin)));
        texts.extend(value.as_map().unwrap_or_default().iter().map(|(key, _)| (key.text.as_str(), key.origin)));
        pending.extend(value.children());
    }
    texts
}
