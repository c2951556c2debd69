//! Builds an overlay, and runs a command on a copy of the result to learn what the overlay is to build instead.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::change::{Change, is_empty_collection};
use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::edit::{Destination, Editor};
use crate::krm::kustomization::{FILE_NAMES, Kustomization};
use crate::krm::{CRD, ResourceId, Selector};
use crate::kustomize::load::{kustomization_in, no_kustomization};
use crate::kustomize::model::Resource;
use crate::kustomize::query::{Loaded, Search};
use crate::kustomize::{Amendment, Builder, Built, Options};
use crate::system::{FileSystem, cannot_read};
use crate::yaml::Origin;

/// Returns a builder whose results can be compared by position, since no rename changes their order.
///
/// It has no load restrictor, because nothing says which one each of the repository's builds is run with.
pub fn builder(files: Arc<dyn FileSystem>) -> Builder {
    let apply = Arc::new(|top: &mut Kustomization| {
        top.sort_options = None;
        Ok(())
    });
    let amendment = Some(Amendment { origin: Origin::UNKNOWN, apply });
    Builder::new(Options { restricts_loading: false, keeps_order: true, amendment, ..Options::new(files) })
}

/// An overlay that builds. Its hazards do not count, since an edit may be what mends them.
pub struct BuiltOverlay {
    /// The canonical path.
    pub folder: PathBuf,
    pub(super) built: Built,
}

/// The changes that a command asks of one overlay.
pub struct Request {
    pub overlay: BuiltOverlay,
    /// The editor that the command has run on. Its journal has the changes and the diagnostics.
    pub editor: Editor,
    /// Each resource of the editor, with its position in the build.
    items: Vec<(ResourceId, usize)>,
    pub(super) changes: Vec<Change>,
}

/// Returns the kustomization in a folder, if it has one that can be read.
pub fn read_kustomization(builder: &Builder, folder: &Path) -> Option<Arc<Kustomization>> {
    let files = &builder.options().file_system;
    let file = FILE_NAMES.iter().find_map(|name| builder.read(&files.canonicalize(&folder.join(name)).ok()?).ok())?;
    kustomization_in(&file).ok().map(|(kustomization, _)| kustomization)
}

impl BuiltOverlay {
    pub fn new(builder: &Builder, folder: &Path) -> Result<Self> {
        let files = &*builder.options().file_system;
        let name = folder.to_string_lossy();
        let real = files.canonicalize(folder).map_err(|error| cannot_read(&name, &error))?;
        if files.is_dir(&real) && !FILE_NAMES.iter().any(|name| files.is_file(&real.join(name))) {
            return Err(no_kustomization(&name));
        }
        let built = builder.build(folder);
        if let Some(reason) = built.skip_reason() {
            let error =
                Diagnostic::new(reason.code, format!("cannot build {name} to check the edit: {}", reason.message))
                    .at_origin(reason.origin())
                    .hint("--in fetches nothing, and runs no chart or plugin; name the files to edit as paths");
            return Err(super::located(builder, error));
        }
        match built.resources {
            Ok(_) => Ok(Self { folder: real, built }),
            Err(error) => Err(super::located(builder, error)),
        }
    }

    pub fn resources(&self) -> &[Resource] {
        self.built.resources.as_deref().unwrap_or_default()
    }

    /// Loads all the built resources into an editor.
    pub fn open(&self, builder: &Builder) -> Result<Editor> {
        Ok(Search::new(builder.sources(), self.resources()).open(&Selector::default())?.editor)
    }

    /// Runs `command` on the built resources. If it fails, its errors are in the request's editor.
    pub fn request(
        self,
        builder: &Builder,
        selector: &Selector,
        command: &dyn Fn(&mut Editor, &Self) -> Result<()>,
    ) -> Result<Request> {
        let resources = self.resources();
        let is_needed = |resource: &Resource| {
            let mut names = resource.lineage.earlier_names().chain([resource.id.name.as_str()]);
            resource.id.gvk.kind == CRD || names.any(|name| selector.name().is_match(name))
        };
        let run = |positions: Vec<usize>| -> Result<_> {
            let part: Vec<Resource> = positions.iter().map(|&position| resources[position].clone()).collect();
            let Loaded { mut editor, items } = Search::new(builder.sources(), &part).open(selector)?;
            editor.workspace().set_destination(Destination::InPlace);
            editor.keep_values(true);
            if let Err(error) = command(&mut editor, &self).and_then(|()| editor.finish()) {
                editor.fail(error);
            }
            Ok((editor, items.into_iter().zip(positions).collect::<Vec<_>>()))
        };
        // Loading costs as much as building. Only the hint for a failure needs the resources that have other names.
        let (mut editor, mut items) = run((0..resources.len()).filter(|&at| is_needed(&resources[at])).collect())?;
        let is_miss = |it: &&Diagnostic| matches!(it.code, Code::NoResource | Code::LikelyTypo | Code::CannotCreate);
        if editor.has_failed() && editor.journal().diagnostics().iter().any(is_miss) && items.len() < resources.len() {
            (editor, items) = run((0..resources.len()).collect())?;
        }
        let edited: FxHashSet<ResourceId> = editor.journal().changes().map(|change| change.resource).collect();
        let mut changes = Vec::new();
        for &(id, position) in items.iter().filter(|(id, _)| edited.contains(id)) {
            let old = &resources[position];
            let mut new = editor.tree().bare_value(editor.resources().root(id))?;
            // An earlier name comes to the editor in annotations that it hides.
            if let Some(metadata) = new.get_mut("metadata").filter(|_| old.metadata("annotations").is_none())
                && metadata.get("annotations").is_some_and(is_empty_collection)
            {
                metadata.remove("annotations");
            }
            changes.extend(Change::between(position, &old.root, &new));
        }
        Ok(Request { overlay: self, editor, items, changes })
    }
}

impl Request {
    pub fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }

    /// Returns the position in the build of one of the editor's resources.
    pub fn position_of(&self, id: ResourceId) -> Option<usize> {
        self.items.binary_search_by_key(&id, |(id, _)| *id).ok().map(|at| self.items[at].1)
    }

    /// Returns the command's errors, warnings and notes.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let shown = self.editor.journal().diagnostics().into_iter().filter(|it| it.severity != Severity::Info);
        shown.cloned().map(Loaded::detach).collect()
    }
}
