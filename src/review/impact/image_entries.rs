//! Tells whether an `images` entry changes anything, by building its kustomization with one that leaves a mark.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::edited_texts;
use super::repositories::{Repositories, options};
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::functions::images::{EntryProbe, Reach};
use crate::krm::{ResourceId, is_kustomization_file};
use crate::kustomize::{Builder, Built, Repository};
use crate::review::Deployments;
use crate::system::{EditedFiles, FileType};
use crate::yaml::{SourceId, Value};

/// The name and the tag that the trial entry gives an image.
const MARK: &str = "inlay-trial-entry";

pub struct Trial {
    pub repositories: Rc<Repositories>,
    /// The canonical path and the text of each of the command's files.
    pub files: Vec<(PathBuf, SourceId)>,
}

impl EntryProbe for Trial {
    fn reach(&self, editor: &Editor, id: ResourceId, name: &str) -> Result<Reach> {
        let edited = edited_texts(editor, &self.files);
        let is_edited = !edited.is_empty();
        let reach = self.reach_with(editor, id, name, edited)?;
        let is_superseded = is_edited
            && matches!(reach, Reach::Nothing(_))
            && matches!(self.reach_with(editor, id, name, Vec::new())?, Reach::Containers);
        Ok(if is_superseded { Reach::Superseded } else { reach })
    }

    fn is_unused(&self, editor: &Editor, id: ResourceId, name: &str) -> Result<bool> {
        let is_given = |(real, folder)| [real, folder].iter().any(|path| self.repositories.paths().contains(path));
        if !self.place_of(editor, id).is_some_and(is_given) {
            return Ok(false);
        }
        // A kustomization that names no file is a fragment, to which some tool adds the resources.
        Ok(matches!(self.reach_with(editor, id, name, Vec::new())?, Reach::Nothing(files) if files.len() > 1))
    }
}

impl Trial {
    /// Returns the canonical paths of a kustomization's file and of its folder.
    fn place_of(&self, editor: &Editor, id: ResourceId) -> Option<(PathBuf, PathBuf)> {
        let (files, file) = (&self.repositories.file_system, editor.resources().resource(id).file.as_ref()?);
        let path = files.absolute(Path::new(&*file.path)).ok().filter(|path| is_kustomization_file(path))?;
        Some((files.canonicalize(&path).ok()?, files.canonicalize(path.parent()?).ok()?))
    }

    /// Builds with the trial entry, and with the `edited` texts in place of those on disk.
    fn reach_with(
        &self,
        editor: &Editor,
        id: ResourceId,
        name: &str,
        mut edited: Vec<(PathBuf, Vec<u8>)>,
    ) -> Result<Reach> {
        let resource = editor.resources().resource(id);
        let Some((real, folder)) = self.place_of(editor, id) else {
            return Ok(Reach::Unknown("it is not the kustomization file of a folder".into()));
        };
        let text = with_trial_entry(editor.tree().bare_value(resource.root)?, name).to_yaml()?;
        edited.retain(|(path, _)| *path != real);
        edited.push((real.clone(), text.into_bytes()));
        let builder = Builder::new(options(Arc::new(EditedFiles::new(self.repositories.file_system.clone(), edited))));
        let own = (resource.identity.kind != "Component").then(|| builder.build(&folder));
        if own.as_ref().is_some_and(has_mark) {
            return Ok(Reach::Containers);
        }
        // A component reaches the resources of those that include it, and Flux or Argo CD may add some to any folder.
        let root = self.repositories.roots(editor).into_iter().find(|root| folder.starts_with(root));
        let repository = Repository::load(&builder, root.as_ref().unwrap_or(&folder))?;
        let deployments = Deployments::of(builder, repository);
        let repository = deployments.repository()?;
        let index = repository.index_of(&folder);
        let targets = deployments.readers_of(&[real])?.into_iter().filter(|it| own.is_none() || it.folder == folder);
        let mut builds: Vec<Built> = targets.map(|target| deployments.build(target)).collect();
        builds.extend(own);
        if builds.iter().any(has_mark) {
            return Ok(Reach::Containers);
        }
        let failure = builds.iter().find_map(|built| built.skip_reason().or(built.resources.as_ref().err()));
        Ok(match failure {
            Some(error) => Reach::Unknown(error.message.to_string()),
            None if builds.is_empty() => Reach::Unknown("nothing includes this component".into()),
            None => Reach::Nothing(files_built_with(&deployments.builder, repository, index)),
        })
    }
}

/// Puts the trial entry in the place of the first entry of its name, or else at the end.
fn with_trial_entry(mut kustomization: Value, name: &str) -> Value {
    let entry =
        Value::map([("name", name), ("newName", MARK), ("newTag", MARK)].map(|(key, text)| (key, Value::string(text))));
    let mut entries = kustomization.get("images").map_or(&[][..], Value::items).to_vec();
    match entries.iter_mut().find(|old| old.get_text("name") == Some(name)) {
        Some(old) => *old = entry,
        None => entries.push(entry),
    }
    kustomization.insert("images", Value::list(entries));
    kustomization
}

fn has_mark(built: &Built) -> bool {
    built.resources.iter().flatten().any(|resource| resource.root.any_text(&|text| text.contains(MARK)))
}

/// Returns the name and the canonical path of each file that a kustomization's entries apply to.
fn files_built_with(builder: &Builder, repository: &Repository, index: Option<usize>) -> Vec<(String, PathBuf)> {
    let is_component = index.is_some_and(|index| repository.kustomizations[index].model.is_component());
    let tops = if is_component { repository.with_includers(index) } else { Vec::from_iter(index) };
    let mut paths: Vec<&Path> = Vec::new();
    for file in repository.with_included(tops).into_iter().map(|index| &repository.kustomizations[index]) {
        let named =
            file.paths.iter().filter_map(|path| path.found.as_ref().filter(|(_, kind)| *kind == FileType::File));
        paths.extend(
            named.map(|(real, _)| &**real).chain(file.source.as_ref().and_then(|source| source.real.as_deref())),
        );
    }
    paths.sort_unstable();
    paths.dedup();
    paths.into_iter().map(|real| (builder.name_of(real), real.into())).collect()
}
