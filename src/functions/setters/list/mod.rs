//! `list-setters`: the setters of each package, with their values and how often they are used.

mod tally;

use std::collections::BTreeMap;

pub use self::tally::Setter;
use self::tally::{MarkerUse, Tally};
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::edit::{Editor, Function};
use crate::functions::setters::declarations::{self, Declaration};
use crate::functions::setters::find_markers::{MarkerReader, for_each_marker};
use crate::functions::setters::flux::ImagePart;
use crate::functions::setters::packages::{Packages, file_of};
use crate::functions::setters::split::{KnownValues, SplitBasis, fitting_pattern};
use crate::functions::setters::values::show;
use crate::functions::setters::{Pattern, SetterValues};
use crate::krm::ResourceId;
use crate::yaml::{ScalarKind, Shape};

/// The function that reports each setter, and changes nothing.
pub struct ListSetters;

impl Function for ListSetters {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        for setter in Self::find(editor)? {
            editor.info(Diagnostic::new(Code::SetterList, setter.to_string()));
        }
        Ok(())
    }
}

/// The values, declarations and markers in one package's own files, or in the files outside any package.
#[derive(Default)]
struct PackageSetters {
    given: SetterValues,
    declared: Vec<Declaration>,
    uses: Vec<MarkerUse>,
}

/// The setters of each package, by its Kptfile. `None` stands for the files outside any package.
type SettersByKptfile = BTreeMap<Option<ResourceId>, PackageSetters>;

impl ListSetters {
    /// Returns all setters, sorted by package and then by name.
    pub fn find(editor: &mut Editor) -> Result<Vec<Setter>> {
        let packages = Packages::find(editor.resources());
        let mut groups = given(&packages, editor)?;
        for id in editor.resources().ids().collect::<Vec<_>>() {
            let uses = uses(editor, id)?;
            let declared = declarations(editor, id);
            if !uses.is_empty() || !declared.is_empty() {
                let group =
                    groups.entry(packages.enclosing_kptfiles(editor.resources(), id).first().copied()).or_default();
                group.uses.extend(uses);
                group.declared.extend(declared);
            }
        }
        let mut setters = Vec::new();
        for (kptfile, group) in &groups {
            let label = || kptfile.map_or(".".into(), |kptfile| packages.label(editor.resources(), kptfile));
            let label = (groups.len() > 1).then(label);
            let around =
                kptfile.map(|kptfile| packages.enclosing_kptfiles(editor.resources(), kptfile)).unwrap_or_default();
            let parents = around.into_iter().skip(1).filter_map(|kptfile| groups.get(&Some(kptfile)));
            for (name, tally) in group.tally(parents) {
                let sensitivity = editor.setter_sensitivity(&name);
                setters.push(tally.finish(name, label.clone(), sensitivity, editor));
            }
        }
        if setters.is_empty() {
            editor.warn(
                Diagnostic::new(Code::SetterList, "no setters found")
                    .hint("mark fields with create-setters; kustomize strips comments before a transformer runs"),
            );
        }
        setters.sort_by(|a, b| a.package.cmp(&b.package));
        Ok(setters)
    }
}

impl PackageSetters {
    /// Sums up each setter of the package. `parents` come nearest first, which is the order in which kpt renders them.
    fn tally<'g>(&self, parents: impl Iterator<Item = &'g Self>) -> BTreeMap<String, Tally> {
        let mut tallies: BTreeMap<String, Tally> = BTreeMap::new();
        for given in &self.given.all {
            tallies.entry(given.name.to_string()).or_default().give(given);
        }
        for declaration in &self.declared {
            tallies.entry(declaration.name.to_string()).or_default().declare(declaration);
        }
        let mut known_values = KnownValues::default();
        let ours = self.uses.iter().filter(|field| field.pattern.image_part.is_none());
        for field in ours {
            known_values.add(&field.pattern, &field.text);
        }
        for field in &self.uses {
            let given = field.pattern.setters().filter_map(|name| Some((name, self.given.get(name)?.text.as_str())));
            let split = known_values.choose_split(&field.pattern, &field.text, |splits| splits.is_unique(), given);
            for (position, name) in field.pattern.setters().enumerate() {
                let value = split.as_ref().map(|(splits, basis)| {
                    (splits.value(position), *basis != SplitBasis::Guess || splits.is_certain(position))
                });
                tallies.entry(name.into()).or_default().count(field, value);
            }
        }
        for parent in parents {
            for (name, tally) in &mut tallies {
                if let Some(given) = parent.given.get(name) {
                    tally.give(given);
                }
                for declaration in parent.declared.iter().filter(|declaration| declaration.name == *name) {
                    tally.declare(declaration);
                }
            }
        }
        tallies
    }
}

/// Reads the values that each Kptfile gives. An error in a nested Kptfile is only a note, since the list is useful
/// without its values.
fn given(packages: &Packages, editor: &mut Editor) -> Result<SettersByKptfile> {
    let depth = |id| file_of(editor.resources(), id).components().count();
    let top = packages.kptfiles().next().and_then(|_| editor.resources().ids().map(depth).min());
    let mut kptfiles: Vec<ResourceId> = packages.kptfiles().collect();
    kptfiles.sort_unstable();
    let root = kptfiles.iter().copied().find(|&id| Some(depth(id)) == top);
    let mut groups = SettersByKptfile::new();
    for kptfile in kptfiles {
        let is_root = Some(kptfile) == root;
        let mut errors = Vec::new();
        let given = match packages.given(editor.resources(), kptfile, &mut errors) {
            Err(error) if !is_root => {
                errors.push(error);
                SetterValues::default()
            }
            outcome => outcome?,
        };
        for error in errors {
            if is_root { editor.warn(error) } else { editor.note(error) }
        }
        groups.insert(Some(kptfile), PackageSetters { given, ..PackageSetters::default() });
    }
    Ok(groups)
}

/// Reads the declarations in one document, and warns of those that are invalid.
fn declarations(editor: &mut Editor, id: ResourceId) -> Vec<Declaration> {
    let mut all = Vec::new();
    for config in declarations::configs_in(editor.tree(), editor.resources().root(id)) {
        match declarations::read(editor.tree(), &ConfigLocation::new("ApplySetters", config)) {
            Ok(declared) => all.extend(declared),
            Err(error) => editor.warn(error.about(editor.resources(), id)),
        }
    }
    all
}

/// A reader for which every marker is relevant.
struct AllMarkers;

impl MarkerReader for AllMarkers {
    type Marker = Pattern;

    fn read(&mut self, comment: &str) -> Option<std::result::Result<Pattern, &'static str>> {
        Pattern::in_comment(comment)
    }

    fn is_relevant(&mut self, _: &str) -> bool {
        true
    }
}

/// Returns the marked fields of one resource.
fn uses(editor: &mut Editor, id: ResourceId) -> Result<Vec<MarkerUse>> {
    let mut uses = Vec::new();
    for_each_marker(editor, id, &mut AllMarkers, |editor, cursor, mut pattern| {
        let r#type = match editor.tree().kind(cursor.node) {
            _ if pattern.image_part == Some(ImagePart::Unknown) => return Ok(false),
            None if editor.tree().shape(cursor.node) == Shape::Map || pattern.image_part.is_some() => return Ok(false),
            None => "array",
            Some(ScalarKind::Null) => "null",
            Some(ScalarKind::Bool) => "bool",
            Some(ScalarKind::Int) => "int",
            Some(ScalarKind::Float) => "float",
            Some(ScalarKind::String) => "str",
        };
        let text = show(&editor.tree().bare_value(cursor.node)?);
        if pattern.has_yaml_syntax() {
            pattern = fitting_pattern(&pattern, (r#type != "array").then_some(&text)).unwrap_or(pattern);
        }
        uses.push(MarkerUse {
            pattern: pattern.for_image(editor.tree(), cursor, &text).unwrap_or(pattern),
            text,
            r#type,
        });
        Ok(false)
    })?;
    Ok(uses)
}
