//! Reports the setters whose names differ between the values, the declarations and the markers. Each mistake gets one
//! message.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::marker_cache::{Marker, MarkerCache};
use crate::diagnostic::{Code, Diagnostic, Result, is_typo, nearest};
use crate::edit::{Cursor, Editor};
use crate::functions::setters::KnownSetters;
use crate::functions::setters::declarations::MAX_HINTS;
use crate::functions::setters::packages::Packages;
use crate::functions::setters::values::{SetterValue, ValueSource};
use crate::functions::setters::{SetterValues, SplitRun};
use crate::functions::variables::intended_name;

/// The most searches for a typo, since each takes a pass over the declared names.
const MAX_SEARCHES: usize = 1000;

/// The declarations that a step checks its names against.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum DeclarationScope {
    /// No config has `variables` that concern the step.
    None,
    /// The step's config has `variables`.
    Own,
    /// The step is `--set`, and a config of the run has `variables`.
    OtherSteps,
}

/// The check of one step's setter names.
pub(super) struct NameCheck<'v> {
    values: &'v SetterValues,
    declarations: DeclarationScope,
    searches: usize,
    /// The declared setters that a marker misspells.
    misspelt: FxHashSet<SmolStr>,
    /// The undeclared setters of markers that are near no declared name.
    unrelated: FxHashSet<SmolStr>,
    /// The kpt packages among the files, found at the first marker that needs them.
    packages: OnceCell<Packages>,
}

impl<'v> NameCheck<'v> {
    pub fn new(values: &'v SetterValues, declarations: DeclarationScope) -> Self {
        Self {
            values,
            declarations,
            searches: 0,
            misspelt: FxHashSet::default(),
            unrelated: FxHashSet::default(),
            packages: OnceCell::new(),
        }
    }

    /// Warns where a marker misspells a declared setter. Any other undeclared setter may get its value in another run.
    pub fn check_marker(&mut self, editor: &mut Editor, cursor: &Cursor, marker: &Marker) {
        // Flux gives its own markers their values.
        if self.declarations != DeclarationScope::Own || !marker.lacks_values || marker.pattern.image_part.is_some() {
            return;
        }
        for name in marker.pattern.setters() {
            let is_known = KnownSetters::of(editor).declares(name)
                || KnownSetters::of(editor).configured.contains_key(name)
                || KnownSetters::of(editor).given.iter().any(|(given, _)| given == name);
            if is_known || self.unrelated.contains(name) || self.searches >= MAX_SEARCHES {
                continue;
            }
            self.searches += 1;
            let Some(meant) =
                KnownSetters::of(editor).declared().iter().find(|declared| is_typo(name, declared)).cloned()
            else {
                self.unrelated.insert(name.into());
                continue;
            };
            let resources = editor.resources();
            if self.packages.get_or_init(|| Packages::find(resources)).provides_setter(resources, cursor.resource, name)
            {
                continue;
            }
            let message = format!("this marker names the setter {name:?}, which is not declared under `variables`");
            let warning = Diagnostic::new(Code::UndeclaredSetter, message).hint(format!("did you mean {meant:?}?"));
            editor.warn_at(warning, &cursor.field(editor.tree()));
            self.misspelt.insert(meant);
        }
    }

    /// Reports the values that are undeclared or unused. Call it once all markers have been read.
    pub fn check_values(&self, editor: &mut Editor, markers: &MarkerCache) -> Result<()> {
        let is_split = editor.extension::<SplitRun>().is_some();
        let mut marked = FxHashSet::default();
        if is_split {
            editor.update_extension(|run: &mut SplitRun| run.marked.extend(markers.setters().into_iter().cloned()));
            let Some(run) = editor.extension::<SplitRun>().filter(|run| run.is_last) else { return Ok(()) };
            marked.clone_from(&run.marked);
        }
        let in_markers = OnceCell::new();
        let mut unused = 0;
        for (position, given) in self.values.all.iter().enumerate() {
            let name = &given.name;
            let is_undeclared = self.is_undeclared(editor, given);
            if markers.is_used(position) || marked.contains(name) {
                if is_undeclared {
                    let message =
                        format!("the setter {name:?} is given a value, but is not declared under `variables`");
                    editor.warn(
                        Diagnostic::new(Code::UndeclaredSetter, message)
                            .hint(format!("add `- name: {name}` to `variables`")),
                    );
                }
                continue;
            }
            unused += 1;
            if is_undeclared
                && unused <= MAX_SEARCHES
                && let Some(meant) = intended_name(name, KnownSetters::of(editor).declared())
            {
                let message = format!("the setter {name:?} is not declared under `variables`, and no marker uses it");
                return Err(Diagnostic::new(Code::UndeclaredSetter, message).hint(format!("did you mean {meant:?}?")));
            }
            // The step for `--set` has run first, and has warned of the setters that no config declares.
            let is_reported = given.source == ValueSource::CommandLine && !KnownSetters::of(editor).declares(name);
            // One config may serve folders of which each needs only some of its defaults.
            if given.source == ValueSource::Default || is_reported || self.misspelt.contains(name) {
                continue;
            }
            let names = || {
                in_markers.get_or_init(|| {
                    let mut names = markers.setters();
                    names.extend(&marked);
                    names.sort_unstable();
                    names
                })
            };
            let hint = match (unused <= MAX_HINTS).then(|| nearest(name, names())).flatten() {
                Some(near) => format!("did you mean {near:?}?"),
                None => format!("mark a field with `# kpt-set: ${{{name}}}`, or drop the setter"),
            };
            let diagnostic =
                Diagnostic::new(Code::UnusedSetter, format!("no marker uses the setter {name:?}")).hint(hint);
            // A build changes no file, so there is no diff in which to notice that `--set` did nothing.
            if is_split && KnownSetters::of(editor).given.iter().any(|(given, _)| given == name) {
                editor.fail(diagnostic);
            } else {
                editor.warn(diagnostic);
            }
        }
        Ok(())
    }

    fn is_undeclared(&self, editor: &Editor, given: &SetterValue) -> bool {
        match self.declarations {
            DeclarationScope::None => false,
            DeclarationScope::Own => !KnownSetters::of(editor).declares(&given.name),
            DeclarationScope::OtherSteps => !KnownSetters::of(editor).configured.contains_key(&given.name),
        }
    }
}
