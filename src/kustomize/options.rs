//! What the caller chooses about a build.

use std::path::PathBuf;
use std::sync::Arc;

use super::{PluginOptions, Remotes};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::krm::ConfigFolder;
use crate::krm::kustomization::Kustomization;
use crate::system::FileSystem;
use crate::yaml::Origin;

/// The codes for output that kustomize prints without a warning, but that is almost certainly a mistake.
pub const HAZARDS: [Code; 12] = [
    Code::ReplaceMissingKey,
    Code::MissingMergeKey,
    Code::PartialListEntry,
    Code::DirectiveInOutput,
    Code::RepeatedKey,
    Code::InputDropped,
    Code::FieldLost,
    Code::FunctionSkipped,
    Code::WrongReference,
    Code::SelectorChanged,
    Code::WrongImage,
    Code::ValueChanged,
];

/// The program that a build stands for, which decides what a kustomization may use.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dialect {
    Inlay,
    /// Stock kustomize, which refuses Inlay's additions.
    Kustomize,
    /// Flux's controller, which refuses every plugin too, except the builtin ones.
    Flux,
}

impl Dialect {
    /// Fails unless Inlay itself builds the entry or the config at `origin`, which uses one of its additions.
    pub(super) fn ensure_inlay(self, origin: Origin) -> Result<()> {
        let (controller, remedy) = match self {
            Self::Inlay => return Ok(()),
            Self::Kustomize => ("Argo CD", ", or give the Application a `kustomize.version` with `inlay` in its name"),
            Self::Flux => ("Flux", ""),
        };
        Err(Diagnostic::new(Code::BuildFailed, format!("{controller} runs kustomize, which refuses Inlay's additions"))
            .at_origin(origin)
            .hint(format!("write this as kustomize takes it, where a `patch` is a string{remedy}")))
    }
}

#[derive(Clone)]
pub struct Options {
    pub dialect: Dialect,
    pub file_system: Arc<dyn FileSystem>,
    /// The hazards that do not fail the build.
    pub allowed: Vec<Code>,
    /// A file must lie in or below the folder of the kustomization that names it.
    pub restricts_loading: bool,
    /// The resources stay in the order in which they were loaded, unless `sortOptions` says otherwise.
    pub keeps_order: bool,
    pub adds_managed_by_label: bool,
    /// Each value's line ends with a comment that names the line that decided it.
    pub blames: bool,
    /// Each resource remembers every write to it, and not only the last.
    pub keeps_history: bool,
    /// The build warns of entries that match nothing, and of references that a rename has left behind.
    pub lints: bool,
    pub amendment: Option<Amendment>,
    pub plugins: Arc<PluginOptions>,
    pub remotes: Arc<Remotes>,
    pub editing: Editing,
}

impl Options {
    pub fn new(file_system: Arc<dyn FileSystem>) -> Self {
        Self {
            dialect: Dialect::Inlay,
            editing: Editing::new(file_system.clone()),
            file_system,
            allowed: Vec::new(),
            restricts_loading: true,
            keeps_order: false,
            adds_managed_by_label: false,
            blames: false,
            keeps_history: false,
            lints: false,
            amendment: None,
            plugins: Arc::default(),
            remotes: Arc::default(),
        }
    }
}

/// A change to the top kustomization before it is built, as Flux and Argo CD make one.
#[derive(Clone)]
pub struct Amendment {
    /// The line that asks for it. A folder with no kustomization gets an empty one, which is blamed on this line.
    pub origin: Origin,
    pub apply: Arc<Amend>,
}

type Amend = dyn Fn(&mut Kustomization) -> Result<()> + Send + Sync;

/// Inlay's own edits to a build, from `--set` and `-c`.
#[derive(Clone)]
pub struct Editing {
    /// Each setter's name and value.
    pub setters: Vec<(String, String)>,
    pub configs: Vec<ConfigFile>,
    /// The file system that holds the files which those configs name.
    pub file_system: Arc<dyn FileSystem>,
    /// The most steps that one editor may take, in place of its default.
    pub work_limit: Option<usize>,
}

/// A file of Inlay's configs that is no part of the kustomization.
#[derive(Clone)]
pub struct ConfigFile {
    /// The path as the user wrote it.
    pub name: String,
    /// The canonical path.
    pub real: PathBuf,
    pub text: String,
    pub folder: ConfigFolder,
}

impl Editing {
    fn new(file_system: Arc<dyn FileSystem>) -> Self {
        Self { setters: Vec::new(), configs: Vec::new(), file_system, work_limit: None }
    }

    pub fn is_empty(&self) -> bool {
        self.setters.is_empty() && self.configs.is_empty()
    }

    /// Returns an empty editor that reads its files from `file_system`.
    pub(super) fn editor(&self, file_system: Arc<dyn FileSystem>) -> Editor {
        let mut editor = Editor::with_file_system(file_system);
        if let Some(steps) = self.work_limit {
            editor.workspace().set_work_limit(steps);
        }
        editor
    }
}
