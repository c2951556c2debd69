//! Resolves the paths that a kustomization names, under kustomize's load restrictor.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Source;
use crate::diagnostic::{Code, Diagnostic, Result, nearest};
use crate::krm::kustomization::Text;
use crate::kustomize::context::Context;
use crate::kustomize::model::Provenance;
use crate::system::{FileSystem, FileType, normalize, relative_to};

/// The folder of a kustomization.
#[derive(Clone, Debug)]
pub struct Folder {
    /// The canonical path.
    pub real: PathBuf,
    /// The path from the top kustomization, and the repository if the folder is in a remote one.
    pub provenance: Provenance,
    /// The canonical working directory, from which messages spell paths.
    working_directory: Arc<Path>,
}

impl Folder {
    /// Opens the folder that a build starts at.
    pub fn top(context: &Context, path: &Path) -> Result<Self> {
        let files = &*context.options.file_system;
        let cannot_read = |error: io::Error| {
            let code = if error.kind() == io::ErrorKind::NotFound { Code::MissingFile } else { Code::ReadFailed };
            Diagnostic::new(code, format!("cannot read {}: {error}", path.display()))
        };
        let real = files.canonicalize(path).map_err(cannot_read)?;
        if !files.is_dir(&real) {
            return Err(Diagnostic::new(Code::InvalidArgument, format!("{} is not a folder", path.display()))
                .hint("name the folder that holds the kustomization"));
        }
        let working_directory = files.canonicalize(Path::new(".")).map_err(cannot_read)?;
        Ok(Self { real, provenance: Provenance::default(), working_directory: working_directory.into() })
    }

    /// Returns the folder that `path` leads to from this one. `real` is its canonical path.
    pub fn child(&self, path: &str, real: PathBuf) -> Self {
        let path = normalize(&Path::new(&self.provenance.path).join(path)).to_string_lossy().into_owned();
        let provenance = Provenance { path, ..self.provenance.clone() };
        Self { real, provenance, working_directory: self.working_directory.clone() }
    }

    pub fn name(&self) -> String {
        self.name_of(&self.real)
    }

    /// Spells an absolute path from the working directory.
    pub fn name_of(&self, path: &Path) -> String {
        relative_to(path, &self.working_directory).to_string_lossy().into_owned()
    }

    /// Returns the canonical path of what `path` names, and its type.
    pub fn resolve(&self, context: &Context, path: &Text) -> Result<(PathBuf, FileType)> {
        let files = &*context.options.file_system;
        let joined = normalize(&self.real.join(&**path));
        self.without_links(files, &joined)
            .map_err(|error| self.unreadable(files, &joined, &error).at_origin(path.origin))
    }

    /// Resolves the links in a path. This folder has none, so only the parts past it cost a system call.
    fn without_links(&self, files: &dyn FileSystem, path: &Path) -> io::Result<(PathBuf, FileType)> {
        let mut own_type = None;
        for ancestor in path.ancestors().take_while(|ancestor| !self.real.starts_with(ancestor)) {
            let file_type = files.entry_type(ancestor)?;
            if file_type == FileType::Symlink {
                let real = files.canonicalize(path)?;
                return files.entry_type(&real).map(|file_type| (real, file_type));
            }
            own_type.get_or_insert(file_type);
        }
        Ok((path.into(), own_type.unwrap_or(FileType::Directory)))
    }

    fn unreadable(&self, files: &dyn FileSystem, path: &Path, error: &io::Error) -> Diagnostic {
        let name = self.name_of(path);
        if error.kind() != io::ErrorKind::NotFound {
            return Diagnostic::new(Code::ReadFailed, format!("cannot read {name}: {error}"));
        }
        let siblings = path.parent().and_then(|parent| files.read_dir(parent).ok()).unwrap_or_default();
        let typed = path.file_name().unwrap_or_default().to_string_lossy();
        let hint = match nearest(&typed, siblings.iter().map(|entry| entry.name.to_string_lossy())) {
            Some(near) => format!("did you mean {near:?}?"),
            None if name.contains('*') => "kustomize takes no globs, so list each file".into(),
            None => "a path starts at the kustomization's folder; correct it, or remove the entry".into(),
        };
        Diagnostic::new(Code::MissingFile, format!("{name} does not exist")).hint(hint)
    }

    /// Reads the file that `path` names.
    pub fn read(&self, context: &Context, path: &Text) -> Result<Arc<Source>> {
        let (real, file_type) = self.resolve(context, path)?;
        if file_type != FileType::File {
            let error = Diagnostic::new(Code::ReadFailed, format!("{} is not a file", self.name_of(&real)));
            return Err(error.at_origin(path.origin).hint("name each file on its own"));
        }
        self.read_resolved(context, &real).map_err(|error| error.at_origin(path.origin))
    }

    /// Reads the file at a canonical path that [`Self::resolve`] gave.
    pub fn read_resolved(&self, context: &Context, real: &Path) -> Result<Arc<Source>> {
        if context.options.restricts_loading && !real.starts_with(&self.real) {
            let message = format!("the file {} is not in or below {}", self.name_of(real), self.name());
            return Err(Diagnostic::new(Code::PathOutsideRoot, message).hint(
                "move it here, name a folder with a kustomization that lists it, or pass --load-restrictor LoadRestrictionsNone",
            ));
        }
        let files = &*context.options.file_system;
        context.sources.file(real, || {
            Ok((self.name_of(real), files.read(real).map_err(|error| self.unreadable(files, real, &error))?))
        })
    }
}
