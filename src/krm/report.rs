//! Collects what need not stop a run.

use std::io::Write;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Diagnostic, Package, ResourceId, Severity};
use crate::yaml::Path;

/// Finding a diagnostic's line takes a pass over its file, and nobody reads thousands.
const MAX_SHOWN: usize = 200;
/// A field that is common shows up early, so only the first ones are kept for sharing.
const MAX_SHARED: usize = 256;

/// The names of changed fields, most of which repeat from one resource to the next.
#[derive(Debug, Default)]
struct FieldNames {
    known: FxHashSet<Rc<str>>,
    buffer: String,
}

impl FieldNames {
    fn of(&mut self, path: &Path) -> Rc<str> {
        self.buffer.clear();
        path.spell_into(&mut self.buffer);
        if let Some(known) = self.known.get(self.buffer.as_str()) {
            return known.clone();
        }
        let name = Rc::<str>::from(self.buffer.as_str());
        if self.known.len() < MAX_SHARED {
            self.known.insert(name.clone());
        }
        name
    }
}

#[derive(Debug, Default)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    /// Every warning is an error.
    pub strict: bool,
    traces: bool,
    fields: FieldNames,
}

impl Report {
    /// Honours `INLAY_STRICT` and `INLAY_LOG`.
    pub fn from_env() -> Self {
        let is_on = |name| {
            std::env::var_os(name).is_some_and(|value| !["", "0", "false", "off"].iter().any(|off| value == *off))
        };
        Self { strict: is_on("INLAY_STRICT"), traces: is_on("INLAY_LOG"), ..Self::default() }
    }

    /// Records an edit to a field, or with an empty path to a whole resource.
    pub fn change(&mut self, package: &Package, id: ResourceId, field: &Path, message: Rc<str>) {
        let mut result = Diagnostic::new(message).about(package, id);
        result.field = (!field.is_empty()).then(|| self.fields.of(field));
        self.info(result);
    }

    pub fn info(&mut self, diagnostic: Diagnostic) {
        self.add(Severity::Info, diagnostic);
    }

    pub fn warn(&mut self, diagnostic: Diagnostic) {
        self.add(if self.strict { Severity::Error } else { Severity::Warning }, diagnostic);
    }

    pub fn error(&mut self, diagnostic: Diagnostic) {
        self.add(Severity::Error, diagnostic);
    }

    fn add(&mut self, severity: Severity, mut diagnostic: Diagnostic) {
        diagnostic.severity = severity;
        if severity == Severity::Info {
            self.trace(|| {
                let resource = diagnostic.resource.as_ref().map(|resource| format!("{resource} ")).unwrap_or_default();
                format!("{resource}{}: {}", diagnostic.field.as_deref().unwrap_or("-"), diagnostic.one_line())
            });
        }
        self.diagnostics.push(diagnostic);
    }

    /// Under `INLAY_LOG`, writes a line to stderr. It must hold no value from a Secret.
    pub fn trace(&self, line: impl FnOnce() -> String) {
        if self.traces {
            let _ = writeln!(std::io::stderr(), "trace: {}", line());
        }
    }

    /// Tells whether the run has failed. If so, the record of its changes goes, as they will.
    pub fn settle(&mut self) -> bool {
        let has_failed = self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        if has_failed {
            self.diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Info);
            self.diagnostics.sort_by_key(|diagnostic| diagnostic.severity != Severity::Error);
        }
        has_failed
    }

    /// The warnings and errors, for stderr.
    pub fn render(&self, package: &Package) -> String {
        let mut problems = self.diagnostics.iter().filter(|diagnostic| diagnostic.severity != Severity::Info);
        let mut text: String = problems.by_ref().take(MAX_SHOWN).map(|diagnostic| diagnostic.render(package)).collect();
        if let more @ 1.. = problems.count() {
            text += &format!("and {more} more like these\n");
        }
        text
    }
}
