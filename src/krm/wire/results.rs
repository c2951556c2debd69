//! Diagnostics as the `results` of a ResourceList.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::krm::{Diagnostic, Identity};
use crate::yaml::push_string;

const DRAIN_AT: usize = 32 << 10;
/// A text with fewer owners is spelt anew each time.
const MIN_OWNERS: usize = 8;

pub(super) fn write(diagnostics: &[Diagnostic], newline: &str, sink: &mut dyn FnMut(&str)) {
    // Line breaks within texts are written as escapes, so each one here ends a line.
    let mut drain = |text: &str| if newline == "\n" { sink(text) } else { sink(&text.replace('\n', newline)) };
    let mut out = String::from("results:\n");
    // Results come resource by resource, so the last reference is usually the next one too.
    let (mut referred, mut reference) = (None, String::new());
    let mut spellings = Spellings::default();
    for diagnostic in diagnostics {
        spellings.push_line(&mut out, "- message: ", &diagnostic.one_line());
        out.push_str("  severity: ");
        out.push_str(diagnostic.severity.name());
        out.push('\n');
        if let Some(resource) = &diagnostic.resource {
            if referred.replace(resource).is_none_or(|last| !Rc::ptr_eq(last, resource)) {
                reference.clear();
                push_reference(&mut reference, resource);
            }
            out.push_str(&reference);
        }
        if let Some(field) = &diagnostic.field {
            spellings.push_line(&mut out, "  field:\n    path: ", field);
        }
        if let Some(file) = &diagnostic.file {
            push_line(&mut out, "  file:\n    path: ", &file.path);
            out.extend(["    index: ", &file.index.to_string(), "\n"]);
        }
        if out.len() > DRAIN_AT {
            drain(&out);
            out.clear();
        }
    }
    drain(&out);
}

/// How the texts that many results share are written, by their addresses.
#[derive(Default)]
struct Spellings(FxHashMap<*const u8, String>);

impl Spellings {
    #[inline(always)]
    fn push_line(&mut self, out: &mut String, lead: &str, text: &Rc<str>) {
        if Rc::strong_count(text) < MIN_OWNERS {
            return push_line(out, lead, text);
        }
        out.push_str(lead);
        out.push_str(self.0.entry(text.as_ptr()).or_insert_with(|| {
            let mut line = String::new();
            push_line(&mut line, "", text);
            line
        }));
    }
}

fn push_reference(out: &mut String, Identity { api_version, kind, name, namespace }: &Identity) {
    let parts =
        [("    apiVersion: ", api_version), ("    kind: ", kind), ("    name: ", name), ("    namespace: ", namespace)];
    if parts.iter().any(|(_, text)| !text.is_empty()) {
        out.push_str("  resourceRef:\n");
    }
    parts.into_iter().filter(|(_, text)| !text.is_empty()).for_each(|(lead, text)| push_line(out, lead, text));
}

#[inline(always)]
fn push_line(out: &mut String, lead: &str, text: &str) {
    out.push_str(lead);
    push_string(out, text);
    out.push('\n');
}
