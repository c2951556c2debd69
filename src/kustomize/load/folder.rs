//! Resolves the paths that a kustomization names, under kustomize's load restrictor.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Source;
use crate::diagnostic::{Code, Diagnostic, Result, nearest};
use crate::krm::kustomization::Text;
use crate::kustomize::context::Context;
use crate::kustomize::model::Provenance;
use crate::kustomize::remote::{Checkout, GitUrl, is_http, redact};
use crate::system::{Disk, FileSystem, FileType, normalize, relative_to};
use crate::yaml::Origin;

/// The path that kustomize records for the root of a remote repository.
const REMOTE_ROOT: &str = "notCloned";

/// The folder of a kustomization.
#[derive(Clone)]
pub struct Folder {
    /// The canonical path.
    pub real: PathBuf,
    /// The path from the top kustomization, and the repository if the folder is in a remote one.
    pub provenance: Provenance,
    /// The remote repository that holds the folder, which its kustomization cannot read outside of.
    pub checkout: Option<Arc<Checkout>>,
    /// The canonical working directory, from which messages spell paths.
    working_directory: Arc<Path>,
}

impl Folder {
    /// Opens the folder that a build starts at, which may be a remote one.
    pub fn top(context: &Context, path: &Path) -> Result<Self> {
        let files = &*context.options.file_system;
        let cannot_read = |error: io::Error| {
            let code = if error.kind() == io::ErrorKind::NotFound { Code::MissingFile } else { Code::ReadFailed };
            Diagnostic::new(code, format!("cannot read {}: {error}", redact(&path.to_string_lossy())))
        };
        let working_directory = context.shared.working_directory(files).map_err(cannot_read)?;
        let here = Self {
            real: working_directory.to_path_buf(),
            provenance: Provenance::default(),
            checkout: None,
            working_directory,
        };
        if let Some(url) = path.to_str().and_then(GitUrl::parse) {
            return Ok(Self { provenance: Provenance::default(), ..here.remote_child(context, &url)? });
        }
        let real = files.canonicalize(path).map_err(cannot_read)?;
        if !files.is_dir(&real) {
            return Err(Diagnostic::new(Code::InvalidArgument, format!("{} is not a folder", path.display()))
                .hint("name the folder that holds the kustomization"));
        }
        Ok(Self { real, ..here })
    }

    /// Returns the folder that `path` leads to from this one. `real` is its canonical path.
    pub fn child(&self, path: &str, real: PathBuf) -> Self {
        let provenance = self.provenance_of(path);
        Self { real, provenance, checkout: self.checkout.clone(), working_directory: self.working_directory.clone() }
    }

    /// Fetches a repository, and returns the folder that the URL names in it.
    pub fn remote_child(&self, context: &Context, url: &GitUrl) -> Result<Self> {
        if url.is_local() && self.checkout.as_ref().is_some_and(|checkout| !checkout.is_local) {
            let message = format!("a remote base cannot include {}, which is on this machine", url.name);
            return Err(Diagnostic::new(Code::PathOutsideRoot, message).hint("name the repository by its server's URL"));
        }
        let checkout = context.options.remotes.checkout(url)?;
        let root = Self {
            real: checkout.root.clone(),
            provenance: remote_provenance(url),
            checkout: Some(checkout),
            ..self.clone()
        };
        match root.resolve(context, &Text::new(&url.folder, Origin::UNKNOWN))? {
            (real, FileType::Directory) => Ok(Self { real, ..root }),
            _ => Err(Diagnostic::new(Code::BuildFailed, format!("{} is not a folder", url.name))
                .hint("name a folder with a kustomization, or give the file's raw HTTP URL")),
        }
    }

    /// Returns the provenance of the file or the folder that `path` names.
    pub fn provenance_of(&self, path: &str) -> Provenance {
        if let Some(url) = GitUrl::parse(path) {
            return remote_provenance(&url);
        }
        let path = normalize(&Path::new(&self.provenance.path).join(path)).to_string_lossy().into_owned();
        Provenance { path, ..self.provenance.clone() }
    }

    /// Returns the file system that holds this folder.
    pub fn files<'c>(&self, context: &'c Context) -> &'c dyn FileSystem {
        if self.checkout.is_some() { &Disk } else { &*context.options.file_system }
    }

    /// Whether the folder is the user's own on the disk, and not in a revision or a remote repository.
    pub fn is_in_work_tree(&self, context: &Context) -> bool {
        self.checkout.is_none() && context.options.file_system.is_disk()
    }

    /// Fails if this folder is a remote one, and `path` leads out of its repository to `real`.
    pub fn ensure_in_checkout(&self, path: &Path, real: &Path) -> Result<()> {
        if self.checkout.as_ref().is_none_or(|checkout| real.starts_with(&checkout.root)) {
            return Ok(());
        }
        Err(Diagnostic::new(Code::PathOutsideRoot, format!("{} leads out of its repository", self.name_of(path)))
            .hint("a remote base can use only its own repository's files, and other URLs"))
    }

    pub fn name(&self) -> String {
        self.name_of(&self.real)
    }

    /// Spells an absolute path from the working directory, or as a URL in a remote repository.
    pub fn name_of(&self, path: &Path) -> String {
        match &self.checkout {
            Some(checkout) => checkout.name_of(path),
            None => relative_to(path, &self.working_directory).to_string_lossy().into_owned(),
        }
    }

    /// Returns the canonical path of what `path` names, and its type.
    pub fn resolve(&self, context: &Context, path: &Text) -> Result<(PathBuf, FileType)> {
        let files = self.files(context);
        let joined = normalize(&self.real.join(&**path));
        let unreadable = |error: io::Error| {
            if path.contains("://") {
                return Diagnostic::new(Code::MissingFile, format!("kustomize cannot read {} here", redact(path)))
                    .hint("a remote file needs an HTTP URL, and a remote base a git URL with a repository's path");
            }
            self.unreadable(files, &joined, &error)
        };
        let resolve = || -> Result<(PathBuf, FileType)> {
            self.ensure_in_checkout(&joined, &joined)?;
            let (real, file_type) = without_links(files, &self.real, &joined).map_err(unreadable)?;
            self.ensure_in_checkout(&joined, &real)?;
            Ok((real, file_type))
        };
        resolve().map_err(|error| error.at_origin(path.origin))
    }

    fn unreadable(&self, files: &dyn FileSystem, path: &Path, error: &io::Error) -> Diagnostic {
        let name = self.name_of(path);
        if error.kind() != io::ErrorKind::NotFound {
            return Diagnostic::new(Code::ReadFailed, format!("cannot read {name}: {error}"));
        }
        missing_file(files, &self.real, path, &name)
    }

    /// Reads the file that `path` names, which may be an HTTP URL.
    pub fn read(&self, context: &Context, path: &Text) -> Result<Arc<Source>> {
        if is_http(path) {
            let fetch = || Ok((redact(path), context.options.remotes.file(path)?.to_vec()));
            return context
                .sources
                .file(Path::new(&**path), context.setters(), fetch)
                .map_err(|error| error.at_origin(path.origin));
        }
        let (real, file_type) = self.resolve(context, path)?;
        if file_type != FileType::File {
            let error = Diagnostic::new(Code::ReadFailed, format!("{} is not a file", self.name_of(&real)));
            return Err(error.at_origin(path.origin).hint("name each file on its own"));
        }
        self.read_resolved(context, &real).map_err(|error| error.at_origin(path.origin))
    }

    /// Whether the files that this folder's kustomization names must lie in or below it.
    pub fn is_restricted(&self, context: &Context) -> bool {
        context.options.restricts_loading || self.checkout.is_some()
    }

    /// Reads the file at a canonical path that [`Self::resolve`] gave.
    pub fn read_resolved(&self, context: &Context, real: &Path) -> Result<Arc<Source>> {
        if self.is_restricted(context) && !real.starts_with(&self.real) {
            let message = format!("the file {} is not in or below {}", self.name_of(real), self.name());
            let hint = match self.checkout {
                Some(_) => "a remote base is always restricted, so list the file in a kustomization beside it",
                None => {
                    "move it here, name a folder with a kustomization that lists it, or pass --load-restrictor LoadRestrictionsNone"
                }
            };
            return Err(Diagnostic::new(Code::PathOutsideRoot, message).hint(hint));
        }
        let files = self.files(context);
        context.sources.file(real, context.setters(), || {
            Ok((self.name_of(real), files.read(real).map_err(|error| self.unreadable(files, real, &error))?))
        })
    }
}

/// Resolves the links in a path. The canonical path `folder` has none, so only the parts past it cost a system call.
pub fn without_links(files: &dyn FileSystem, folder: &Path, path: &Path) -> io::Result<(PathBuf, FileType)> {
    let mut own_type = None;
    for ancestor in path.ancestors().take_while(|ancestor| !folder.starts_with(ancestor)) {
        let file_type = files.entry_type(ancestor)?;
        if file_type == FileType::Symlink {
            let real = files.canonicalize(path)?;
            return files.entry_type(&real).map(|file_type| (real, file_type));
        }
        own_type.get_or_insert(file_type);
    }
    Ok((path.into(), own_type.unwrap_or(FileType::Directory)))
}

/// Returns the error for a path that the kustomization in `folder` names, and that messages call `name`.
pub fn missing_file(files: &dyn FileSystem, folder: &Path, path: &Path, name: &str) -> Diagnostic {
    let siblings = path.parent().and_then(|parent| files.read_dir(parent).ok()).unwrap_or_default();
    let typed = path.file_name().unwrap_or_default().to_string_lossy();
    let hint = match nearest(&typed, siblings.iter().map(|entry| entry.name.to_string_lossy())) {
        Some(near) => format!("did you mean {near:?}?"),
        None if relative_to(path, folder).to_string_lossy().contains('*') => {
            "kustomize takes no globs, so list each file".into()
        }
        None => "a path starts at the kustomization's folder; correct it, or remove the entry".into(),
    };
    Diagnostic::new(Code::MissingFile, format!("{name} does not exist")).hint(hint)
}

/// Returns the error for a folder that is named as a base.
pub fn no_kustomization(name: &str) -> Diagnostic {
    Diagnostic::new(Code::MissingFile, format!("{name} has no kustomization.yaml"))
        .hint("add one there that lists the folder's files")
}

fn remote_provenance(url: &GitUrl) -> Provenance {
    let path = normalize(Path::new(&url.folder)).to_string_lossy().into_owned();
    let path = if path.is_empty() { REMOTE_ROOT.into() } else { path };
    Provenance { path, repo: url.repository.clone(), reference: url.reference.clone(), plugin: None }
}
