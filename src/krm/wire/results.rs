//! Diagnostics as the `results` of a ResourceList.

use std::rc::Rc;

use crate::krm::{Diagnostic, Identity};
use crate::yaml::push_string;

const DRAIN_AT: usize = 32 << 10;

pub(super) fn write(diagnostics: &[Diagnostic], newline: &str, sink: &mut dyn FnMut(&str)) {
    let mut out = format!("results:{newline}");
    let line = |out: &mut String, lead: &str, text: &str| {
        out.push_str(lead);
        push_string(out, text);
        out.push_str(newline);
    };
    // Results come resource by resource, so the last reference is usually the next one too.
    let mut reference: (Option<&Rc<Identity>>, String) = (None, String::new());
    for diagnostic in diagnostics {
        line(&mut out, "- message: ", &diagnostic.one_line());
        out.extend(["  severity: ", diagnostic.severity.name(), newline]);
        if let Some(resource) = diagnostic.resource.as_ref().filter(|resource| ***resource != Identity::default()) {
            if !reference.0.is_some_and(|last| Rc::ptr_eq(last, resource)) {
                reference.0 = Some(resource);
                reference.1.clear();
                let Identity { api_version, kind, name, namespace } = &**resource;
                let parts = [
                    ("    apiVersion: ", api_version),
                    ("    kind: ", kind),
                    ("    name: ", name),
                    ("    namespace: ", namespace),
                ];
                parts
                    .into_iter()
                    .filter(|(_, text)| !text.is_empty())
                    .for_each(|(lead, text)| line(&mut reference.1, lead, text));
            }
            out.extend(["  resourceRef:", newline, &reference.1]);
        }
        if let Some(field) = &diagnostic.field {
            out.extend(["  field:", newline]);
            line(&mut out, "    path: ", field);
        }
        if let Some(file) = &diagnostic.file {
            out.extend(["  file:", newline]);
            line(&mut out, "    path: ", &file.path);
            out.extend(["    index: ", &file.index.to_string(), newline]);
        }
        if out.len() > DRAIN_AT {
            sink(&out);
            out.clear();
        }
    }
    sink(&out);
}
