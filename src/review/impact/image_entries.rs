//! Tells whether a new `images` entry would change anything, by building its kustomization with one that leaves a mark.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::repositories::Repositories;
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::functions::images::{EntryProbe, Reach};
use crate::krm::{ResourceId, is_kustomization_file};
use crate::kustomize::{Builder, Built, Options, Repository};
use crate::review::Deployments;
use crate::system::{EditedFiles, FileType};
use crate::yaml::Value;

/// The name and the tag that the trial entry gives an image.
const MARK: &str = "inlay-trial-entry";

impl EntryProbe for Repositories {
    fn reach(&self, editor: &Editor, id: ResourceId, name: &str) -> Result<Reach> {
        let resource = editor.resources().resource(id);
        let path = resource.file.as_ref().and_then(|file| self.file_system.absolute(Path::new(&*file.path)).ok());
        let resolve = |path: &Path| {
            Some((self.file_system.canonicalize(path).ok()?, self.file_system.canonicalize(path.parent()?).ok()?))
        };
        let Some((real, folder)) = path.filter(|path| is_kustomization_file(path)).as_deref().and_then(resolve) else {
            return Ok(Reach::Unknown("it is not the kustomization file of a folder".into()));
        };
        let text = with_trial_entry(editor.tree().bare_value(resource.root)?, name).to_yaml()?;
        let files = Arc::new(EditedFiles::new(self.file_system.clone(), [(real.clone(), text.into_bytes())]));
        let builder = Builder::new(Options { restricts_loading: false, ..Options::new(files) });
        let own = (resource.identity.kind != "Component").then(|| builder.build(&folder));
        if own.as_ref().is_some_and(has_mark) {
            return Ok(Reach::Containers);
        }
        // A component reaches the resources of those that include it, and Flux or Argo CD may add some to any folder.
        let root = self.roots(editor).into_iter().find(|root| folder.starts_with(root));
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

fn with_trial_entry(mut kustomization: Value, name: &str) -> Value {
    let entry =
        Value::map([("name", name), ("newName", MARK), ("newTag", MARK)].map(|(key, text)| (key, Value::string(text))));
    let entries = kustomization.get("images").map_or(&[][..], Value::items).iter().cloned().chain([entry]);
    let entries = Value::list(entries);
    kustomization.insert("images", entries);
    kustomization
}

fn has_mark(built: &Built) -> bool {
    fn is_marked(value: &Value) -> bool {
        value.text().is_some_and(|text| text.contains(MARK)) || value.children().any(is_marked)
    }
    built.resources.iter().flatten().any(|resource| is_marked(&resource.root))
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
