//! A pipeline's `resources`: plain manifests that are added to the items with their comments.
//!
//! That makes a pipeline a kustomize generator, which is the one place in a build where setters see their markers.

use std::path::Path;

use rustc_hash::FxHashSet;
use serde::Deserialize;

use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::edit::Editor;
use crate::krm::{Config, Identity, Raw, ResolvedPath, is_kustomization_file};
use crate::system::manifests_in;
use crate::yaml::{NodeId, Shape};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Inline {
    inline: String,
}

pub(super) struct PipelineResources {
    /// The documents to add, each with the entry of `resources` that named it.
    documents: Vec<(ConfigLocation, NodeId)>,
    /// The identity of the pipeline's own config.
    pipeline: Identity,
}

impl PipelineResources {
    pub fn read(entries: &[Raw], config: &Config, editor: &mut Editor) -> Result<Self> {
        let mut documents = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let location = config.location.part(format_args!("resources[{index}]"), entry.node);
            let roots = read_entry(&location, config, editor).map_err(|error| error.caused_by(&location))?;
            documents.extend(roots.into_iter().map(|root| (location.clone(), root)));
        }
        Ok(Self { documents, pipeline: config.identity.clone() })
    }

    pub fn add_to(&self, editor: &mut Editor) -> Result<()> {
        if self.documents.is_empty() {
            return Ok(());
        }
        // kustomize hands a generator its own config as the one item, and wants only the new ones back.
        let mut own = editor.resources().identical_to(&self.pipeline);
        own.retain(|&id| editor.resources().is_from_kustomize(id));
        for id in own {
            editor.workspace().omit(id);
        }

        let present = editor.resources().ids().filter(|&id| editor.resources().resource(id).role().is_resource());
        let mut present: FxHashSet<_> = present.map(|id| editor.resources().identity(id).clone()).collect();
        // A file may be among the items already, or be a patch or a config that lies in the folder.
        for (location, root) in &self.documents {
            if editor.resources().id_of(*root).is_some() {
                continue;
            }
            if editor.tree().get_text(*root, "kind").is_none() {
                let hint = "move it away, or name it in a .krmignore file";
                return Err(location
                    .diagnostic(Code::NotAResource, "a document here has no `kind`, so it is no resource")
                    .hint(hint)
                    .at(*root));
            }
            let id = editor.workspace().add_generated(*root);
            if !editor.resources().identity(id).name.is_empty()
                && !present.insert(editor.resources().identity(id).clone())
            {
                let hint = "remove one of the two; kpt keeps what an earlier run added";
                return Err(location
                    .diagnostic(Code::DuplicateResource, "this resource is among the items already")
                    .hint(hint)
                    .about(editor.resources(), id)
                    .at(*root));
            }
        }
        Ok(())
    }
}

/// Returns the documents of one entry: inline text, a file or a folder.
fn read_entry(location: &ConfigLocation, config: &Config, editor: &mut Editor) -> Result<Vec<NodeId>> {
    if editor.tree().shape(location.node) == Shape::Map {
        let Inline { inline } = location.parse(editor.tree())?;
        let source = editor.workspace().parse("the inline text", inline)?;
        return Ok(editor.tree().documents(source).collect());
    }
    let path: String = location.parse(editor.tree())?;
    let resolved = editor.resources().locate(&config.folder, &path)?;
    let fs = editor.file_system();
    let (name, folder) = match &resolved {
        ResolvedPath::Disk { name, real } if fs.is_dir(real) => (Path::new(name), real),
        _ => {
            return editor
                .workspace()
                .documents(&resolved)
                .and_then(|roots| refuse_kustomization(Path::new(&path)).map(|()| roots));
        }
    };
    let mut roots = Vec::new();
    for file in manifests_in(&*fs, folder)? {
        let name = name.join(file.strip_prefix(folder).unwrap_or(&file));
        refuse_kustomization(&name)?;
        let real = fs.canonicalize(&file).unwrap_or(file);
        roots.extend(editor.workspace().documents(&ResolvedPath::Disk { name: name.display().to_string(), real })?);
    }
    // Under an orchestrator the pipeline's own file is not known by its path.
    roots.retain(|&root| config.identity.name.is_empty() || Identity::read(editor.tree(), root) != config.identity);
    if roots.is_empty() {
        return Err(Diagnostic::new(Code::EmptyInput, format!("the folder {path:?} holds no manifests"))
            .hint("a container sees only what is mounted"));
    }
    Ok(roots)
}

fn refuse_kustomization(file: &Path) -> Result<()> {
    if is_kustomization_file(file) {
        let message = format!(
            "`resources` reads plain manifests, but {} is a kustomization, which it cannot build",
            file.display()
        );
        return Err(Diagnostic::new(Code::NeedsBuild, message)
            .hint("name the manifests' files, or give the steps to `inlay build` with -c"));
    }
    Ok(())
}
