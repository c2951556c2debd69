//! Where setters are declared, tells of the markers that will not get a value.

use std::cell::{Cell, OnceCell};

use rustc_hash::FxHashSet;

use super::markers::Marker;
use crate::edit::{Editor, Place};
use crate::krm::{Diagnostic, did_you_mean};
use crate::setters::declared::{Declared, MAX_HINTS};
use crate::setters::packages::Packages;
use crate::setters::values::Values;

pub(super) struct Strangers<'d> {
    declared: FxHashSet<&'d str>,
    warned: Cell<usize>,
    /// Looked for at the first marker that needs them.
    packages: OnceCell<Packages>,
}

impl<'d> Strangers<'d> {
    /// None if nothing is declared.
    pub fn new(declared: &'d [Declared]) -> Option<Self> {
        let declared: FxHashSet<_> = declared.iter().map(|declared| declared.name.as_str()).collect();
        (!declared.is_empty()).then(|| Self { declared, warned: Cell::new(0), packages: OnceCell::new() })
    }

    pub fn check(&self, editor: &mut Editor, place: &Place, marker: &Marker, values: &Values) {
        for name in marker.pattern.setters() {
            let message = match self.declared.contains(name) {
                true if values.get(name).is_none() => {
                    let note = Diagnostic::new(format!("the setter {name:?} has no value, so its old text stays here"));
                    let hint = format!("give {name:?} a value or a default, or make it required");
                    editor.note_at(note.hint(hint), &place.field(editor.tree()));
                    continue;
                }
                // Flux gives its own markers their values.
                false if marker.pattern.image_part.is_none() && !self.is_set_elsewhere(editor, place, name) => {
                    format!("this marker names the setter {name:?}, which is not declared under `variables`")
                }
                _ => continue,
            };
            let has_hint = self.warned.replace(self.warned.get() + 1) < MAX_HINTS;
            let hint = has_hint.then(|| did_you_mean(name, editor.setters.declared(), "declared setters"));
            editor.warn_at(
                hint.into_iter().fold(Diagnostic::new(message), Diagnostic::hint),
                &place.field(editor.tree()),
            );
        }
    }

    fn is_set_elsewhere(&self, editor: &Editor, place: &Place, name: &str) -> bool {
        let (package, find) = (editor.package(), || Packages::find(editor.package()));
        editor.setters.declares(name) || self.packages.get_or_init(find).provide(package, place.resource, name)
    }
}
