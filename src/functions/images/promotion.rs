//! `--from`: reads the versions that one folder runs, as updates for another folder.

use std::collections::{BTreeMap, BTreeSet};

use smol_str::SmolStr;

use super::Updates;
use super::plan::is_range;
use super::reference::{ImageChange, Reference, canonical_name};
use super::search::{ImageFinder, Occurrence, Syntax, add_overrides};
use super::updates::Update;
use crate::diagnostic::{Code, Diagnostic, Result, bare_listing, listing};
use crate::edit::Editor;
use crate::schema::SchemaSources;

const SECRET_HINT: &str = "give such an image yourself, as in `inlay set-image NAME:TAG`";

impl Updates {
    /// Returns an update for each image in `editor`, which holds the documents of the folder `source`.
    ///
    /// Only tags and digests are taken, since each stage may have a registry of its own. Images in Secrets are left
    /// out, so that none is copied or shown.
    pub fn versions_in(editor: &mut Editor, source: &str) -> Result<Self> {
        let mut finder = ImageFinder::new(&|_| true);
        let ids: Vec<_> = editor.resources().ids().collect();
        // The search runs in a step, since a step first finds out which files a `secretGenerator` reads.
        editor.step(false, &SchemaSources::default(), |editor| {
            for &id in &ids {
                finder.search(editor, id)?;
            }
            add_overrides(editor, &ids, &mut finder.found)
        })?;
        let runs = |occurrence: &&Occurrence| {
            occurrence.image.has_version()
                && occurrence.image.version_error().is_none()
                && !is_range(occurrence)
                && !occurrence.layering.is_overridden
        };
        let (secret, public): (Vec<_>, Vec<_>) = finder
            .found
            .iter()
            .filter(runs)
            .partition(|occurrence| editor.sensitivity(&occurrence.main_field()).is_secret());

        let mut by_name = BTreeMap::<&SmolStr, Vec<&Occurrence>>::new();
        for &occurrence in &public {
            for name in BTreeSet::from_iter(occurrence.names()) {
                by_name.entry(name).or_default().push(occurrence);
            }
        }
        // An entry with a placeholder decides what runs, so the versions of its containers do not.
        for occurrence in finder
            .found
            .iter()
            .filter(|occurrence| occurrence.selector.is_some() && occurrence.image.has_placeholder_version())
        {
            for name in occurrence.names() {
                by_name.entry(name).and_modify(|places| places.retain(|other| other.selector.is_some()));
            }
        }
        let mut by_canonical_name = BTreeMap::<&str, Vec<&Occurrence>>::new();
        for (name, places) in &mut by_name {
            // kustomize applies an entry to the containers, and Argo CD an override to the entries.
            let rank =
                |occurrence: &Occurrence| (occurrence.selector.is_some(), occurrence.syntax() == Syntax::ArgoOverride);
            let highest = places.iter().map(|occurrence| rank(occurrence)).max();
            places.retain(|occurrence| Some(rank(occurrence)) == highest);
            by_canonical_name.entry(canonical_name(name)).or_default().extend(&*places);
        }
        let mut updates = Self::default();
        updates.source = Some(source.into());
        for (name, places) in &by_name {
            let Some(first) = places.first() else { continue };
            let new = Reference { name: SmolStr::default(), ..first.image.clone() };
            let mut update = Update::new(Reference::named(name), ImageChange { new, ..ImageChange::default() });
            // A new entry could not say which name a renamed image is to have here, so none is added.
            update.is_renamed = first.names().any(|name| *name != first.image.name);
            update.may_add = !update.is_renamed && places.iter().any(|occurrence| may_be_containers(occurrence));
            update.replacement = (**name != first.image.name).then(|| first.image.name.clone());
            let places = by_canonical_name.get(canonical_name(name)).unwrap_or(places);
            if places.iter().any(|occurrence| !occurrence.image.has_version_of(&first.image)) {
                update.conflict = Some(conflict(editor, source, name, places));
            }
            updates.push(update);
        }

        let skipped = secret.iter().filter(|occurrence| !updates.has_name(&occurrence.image.name));
        let skipped: BTreeSet<_> = skipped.map(|occurrence| file_of(editor, occurrence, source).to_string()).collect();
        let skipped = (!skipped.is_empty()).then(|| {
            let files = bare_listing(skipped.into_iter());
            Diagnostic::new(
                Code::VersionsUnusable,
                format!("no version is taken from a Secret or its files, such as the one in {files}"),
            )
            .hint(SECRET_HINT)
        });
        if updates.all.is_empty() {
            let none = Diagnostic::new(Code::ImageNotFound, format!("{source} holds no image with a tag or a digest"))
                .hint("name the folder that has its kustomization's `images`, or its workloads");
            return Err(skipped.unwrap_or(none));
        }
        if let Some(note) = skipped {
            editor.note(note);
        }
        Ok(updates)
    }
}

/// Returns whether the image may be a container's in what kustomize builds, so that an entry for it would have an
/// effect.
fn may_be_containers(occurrence: &Occurrence) -> bool {
    occurrence.fields.form.has_fixed_keys() && !matches!(occurrence.syntax(), Syntax::OciRepository | Syntax::KptStep)
}

fn file_of<'e>(editor: &'e Editor, occurrence: &Occurrence, source: &'e str) -> &'e str {
    editor.resources().resource(occurrence.parent.resource).file.as_ref().map_or(source, |file| &file.path)
}

/// Returns the error for a name that has several versions in the source.
fn conflict(editor: &Editor, source: &str, name: &str, places: &[&Occurrence]) -> Diagnostic {
    let mut files = BTreeMap::new();
    for occurrence in places {
        files.entry(occurrence.image.to_string()).or_insert(file_of(editor, occurrence, source));
    }
    let versions = listing(files.iter().map(|(image, file)| format!("{image} in {file}")));
    Diagnostic::new(Code::VersionsUnusable, format!("{source} has several versions of {name:?}: {versions}"))
        .hint("give --from a folder or a file that has just one, or give the image itself")
}
