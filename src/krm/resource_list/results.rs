//! The `results` of a ResourceList, written as they come.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Severity};
use crate::krm::{FileRef, Identity, Resource};
use crate::yaml::push_string;

const DRAIN_AT: usize = 32 << 10;

pub struct Results<'s> {
    drain: &'s mut dyn FnMut(&str),
    out: String,
    /// Results come resource by resource, so the last reference is usually the next one too.
    reference: (Arc<Identity>, String),
    is_empty: bool,
}

impl Results<'_> {
    /// With no results, this writes nothing.
    pub(super) fn write(newline: &str, sink: &mut dyn FnMut(&str), report: impl FnOnce(&mut Results)) {
        // Line breaks within texts are written as escapes, so each one here ends a line.
        let drain = &mut |text: &str| if newline == "\n" { sink(text) } else { sink(&text.replace('\n', newline)) };
        let mut results = Results { drain, out: String::new(), reference: Default::default(), is_empty: true };
        report(&mut results);
        (results.drain)(&results.out);
    }

    pub fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        let severity = if diagnostic.severity == Severity::Note { Severity::Info } else { diagnostic.severity };
        let (field, file) = (diagnostic.field.as_deref().unwrap_or(""), diagnostic.file.as_deref());
        self.add(&diagnostic.one_line(), severity, diagnostic.resource.as_ref(), field, file);
    }

    /// An edit to a field, or with an empty `field` to a whole resource.
    pub fn change(&mut self, message: &str, resource: &Resource, field: &str) {
        self.add(message, Severity::Info, Some(&resource.identity), field, resource.file.as_deref());
    }

    fn add(
        &mut self,
        message: &str,
        severity: Severity,
        about: Option<&Arc<Identity>>,
        field: &str,
        file: Option<&FileRef>,
    ) {
        let (out, (referred, reference)) = (&mut self.out, &mut self.reference);
        if std::mem::take(&mut self.is_empty) {
            out.push_str("results:\n");
        }
        push_line(out, "- message: ", message);
        match severity {
            Severity::Info => out.push_str("  severity: info\n"),
            other => out.extend(["  severity: ", other.name(), "\n"]),
        }
        if let Some(identity) = about {
            if !Arc::ptr_eq(referred, identity) {
                *referred = identity.clone();
                reference.clear();
                push_reference(reference, identity);
            }
            out.push_str(reference);
        }
        push_part(out, "  field:\n    path: ", field);
        if let Some(file) = file {
            push_line(out, "  file:\n    path: ", &file.path);
            out.extend(["    index: ", &file.index.to_string(), "\n"]);
        }
        if out.len() > DRAIN_AT {
            (self.drain)(out);
            out.clear();
        }
    }
}

fn push_reference(out: &mut String, Identity { api_version, kind, name, namespace }: &Identity) {
    if [api_version, kind, name, namespace].iter().any(|text| !text.is_empty()) {
        out.push_str("  resourceRef:\n");
    }
    push_part(out, "    apiVersion: ", api_version);
    push_part(out, "    kind: ", kind);
    push_part(out, "    name: ", name);
    push_part(out, "    namespace: ", namespace);
}

fn push_part(out: &mut String, lead: &str, text: &str) {
    if !text.is_empty() {
        push_line(out, lead, text);
    }
}

fn push_line(out: &mut String, lead: &str, text: &str) {
    out.push_str(lead);
    push_string(out, text);
    out.push('\n');
}
