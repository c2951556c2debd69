//! Writes the `results` of a ResourceList as YAML text, without building a tree for them.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Severity};
use crate::krm::{FileRef, Identity, Resource};
use crate::yaml::push_string;

/// The size at which the buffer is passed on to the sink.
const BUFFER_SIZE: usize = 32 << 10;

/// A writer for the entries of `results`.
pub struct Results<'s> {
    flush: &'s mut dyn FnMut(&str),
    out: String,
    /// The last resource and its `resourceRef` as text. Results come resource by resource, so the next one usually
    /// repeats it.
    reference: (Arc<Identity>, String),
    is_empty: bool,
}

impl Results<'_> {
    /// Writes the key `results` with the entries that `report` adds, or nothing if it adds none.
    pub(super) fn write(newline: &str, sink: &mut dyn FnMut(&str), report: impl FnOnce(&mut Results)) {
        // Line breaks within texts are written as escapes, so each one here ends a line.
        let flush = &mut |text: &str| if newline == "\n" { sink(text) } else { sink(&text.replace('\n', newline)) };
        let mut results = Results { flush, out: String::new(), reference: Default::default(), is_empty: true };
        report(&mut results);
        (results.flush)(&results.out);
    }

    pub fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        let severity = if diagnostic.severity == Severity::Note { Severity::Info } else { diagnostic.severity };
        let field = diagnostic.field.as_deref().unwrap_or("");
        let file = diagnostic.file.as_deref();
        self.add(&diagnostic.one_line(), severity, diagnostic.resource.as_ref(), field, file);
    }

    /// Adds the result for an edit to a field. An empty `field` stands for the whole resource.
    pub fn change(&mut self, message: &str, resource: &Resource, field: &str) {
        self.add(message, Severity::Info, Some(&resource.identity), field, resource.file.as_deref());
    }

    fn add(
        &mut self,
        message: &str,
        severity: Severity,
        resource: Option<&Arc<Identity>>,
        field: &str,
        file: Option<&FileRef>,
    ) {
        let out = &mut self.out;
        let (referred, reference) = &mut self.reference;
        if std::mem::take(&mut self.is_empty) {
            out.push_str("results:\n");
        }
        push_line(out, "- message: ", message);
        match severity {
            Severity::Info => out.push_str("  severity: info\n"),
            other => out.extend(["  severity: ", other.name(), "\n"]),
        }
        if let Some(identity) = resource {
            if !Arc::ptr_eq(referred, identity) {
                *referred = identity.clone();
                reference.clear();
                push_reference(reference, identity);
            }
            out.push_str(reference);
        }
        push_optional_line(out, "  field:\n    path: ", field);
        if let Some(file) = file {
            push_line(out, "  file:\n    path: ", &file.path);
            out.extend(["    index: ", &file.index.to_string(), "\n"]);
        }
        if out.len() > BUFFER_SIZE {
            (self.flush)(out);
            out.clear();
        }
    }
}

fn push_reference(out: &mut String, Identity { api_version, kind, name, namespace }: &Identity) {
    if [api_version, kind, name, namespace].iter().any(|text| !text.is_empty()) {
        out.push_str("  resourceRef:\n");
    }
    push_optional_line(out, "    apiVersion: ", api_version);
    push_optional_line(out, "    kind: ", kind);
    push_optional_line(out, "    name: ", name);
    push_optional_line(out, "    namespace: ", namespace);
}

/// Adds a line unless `text` is empty.
fn push_optional_line(out: &mut String, prefix: &str, text: &str) {
    if !text.is_empty() {
        push_line(out, prefix, text);
    }
}

fn push_line(out: &mut String, prefix: &str, text: &str) {
    out.push_str(prefix);
    push_string(out, text);
    out.push('\n');
}
