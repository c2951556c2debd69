//! Loads the files, or the stream, that a command works on.

mod named;
mod paths;
mod secret_files;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::diagnostic::{Code, Diagnostic, Result, bare_listing};
use crate::edit::Editor;
use crate::kpt;
use crate::krm::{FileRef, HelmAnnotations, Role};
use crate::review::impact::Impact;
use crate::system::{self, IgnoreRule, STDIN, SkipReason, Skipped, parallel, progress};
use crate::yaml::{SourceId, SourceText};
use paths::FoundFile;

pub use named::{is_stdin, load_config_documents, load_schemas};
pub use paths::{Link, PathArgs, display_name};

/// The most threads that read and parse files. More would wait for the one that adds them to the tree.
const MAX_THREADS: usize = 4;
/// Only files up to this size are read and parsed ahead, which bounds the memory that they take.
const READ_AHEAD_SIZE: usize = 256 << 10;

/// One file or stream of a command.
pub struct InputFile {
    /// The path as the user would write it.
    pub name: String,
    /// The canonical path. A stream has none.
    pub real: Option<PathBuf>,
    /// The text that the file is to hold, with the edits.
    pub source: SourceId,
    /// The text that the file held. It differs from `source` if a function has renamed files, and a new file has none.
    pub original: Option<SourceId>,
    /// Whether the user named the file itself, rather than a folder that holds it.
    pub is_named: bool,
    /// Whether a `.gitignore` names the file, with no repository to say if it is tracked. Such a file must not change.
    pub is_gitignored: bool,
}

impl From<kpt::PackageFile> for InputFile {
    fn from(kpt::PackageFile { name, real, source, original, .. }: kpt::PackageFile) -> Self {
        Self { name, real, source, original, is_named: false, is_gitignored: false }
    }
}

/// All the files of a command, and what was noticed while finding them.
#[derive(Default)]
pub struct Inputs {
    pub files: Vec<InputFile>,
    /// The canonical paths of the folders on the command line.
    pub folders: Vec<PathBuf>,
    /// Whether the folder is a kpt package, which was walked by kpt's rules.
    pub is_package: bool,
    /// The kustomizations in the folders that are not among `files`, but that kustomize would build: those that
    /// a `.krmignore` names, and in a kpt package those named just `Kustomization`.
    pub unread_kustomizations: Vec<PathBuf>,
    /// The symbolic links through which files were reached.
    pub links: Vec<Link>,
    /// The paths that may hold resources and were not read.
    pub skipped: Vec<Skipped>,
    /// The `real` paths of the files that are pipes. A pipe that is the only input is a stream instead.
    pub pipes: Vec<PathBuf>,
    /// Helm's own annotations, which are hidden from the edits and put back afterwards.
    pub helm_annotations: HelmAnnotations,
}

impl Inputs {
    /// Finds and parses the files, and adds their documents to the editor. It goes on past a file that
    /// cannot be read, so that one run reports them all.
    pub fn load(paths: &PathArgs, editor: &mut Editor) -> Result<Self> {
        Self::load_with(paths, false, editor)
    }

    /// Does the same as [`Self::load`] for a command that writes files. Outside a git repository it also loads the
    /// files that a `.gitignore` names, so that the command can fail if it would change one that may be tracked.
    pub fn load_to_write(paths: &PathArgs, editor: &mut Editor) -> Result<Self> {
        Self::load_with(paths, true, editor)
    }

    fn load_with(paths: &PathArgs, reads_gitignored: bool, editor: &mut Editor) -> Result<Self> {
        if paths.is_stdin() {
            return Self::of_stream(STDIN, system::read_stdin()?, editor);
        }
        let fs = editor.file_system();
        let mut found = progress::during("finding files", || paths.find(&*fs))?;
        if let ([FoundFile { name, real, is_pipe: true, .. }], []) = (&found.files[..], &found.errors[..]) {
            return Self::of_stream(name, fs.read_text(name, real)?, editor);
        }
        if reads_gitignored {
            found.add_gitignored(&*fs);
        }
        for real in secret_files::find(&*fs, found.folders_of_unread_kustomizations()) {
            if found.contains(&real) {
                editor.workspace().add_secret_file(real);
            }
        }
        // `--exclude` is the way to ask for the files as they are, and what git ignores is not deployed.
        let unread = found.ignored_kustomizations.into_iter().filter(|file| file.rule == IgnoreRule::Krmignore);
        let unread_kustomizations = unread.map(|file| file.path).collect();
        let pipes = found.files.iter().filter(|file| file.is_pipe).map(|file| file.real.clone()).collect();
        let mut inputs = Self {
            folders: found.folders,
            links: found.links,
            skipped: found.skipped,
            pipes,
            unread_kustomizations,
            ..Self::default()
        };
        found.errors.extend(inputs.read(found.files, editor));
        let gitignored = inputs.files.iter().filter(|file| file.is_gitignored);
        let gitignored: FxHashSet<&PathBuf> = gitignored.filter_map(|file| file.real.as_ref()).collect();
        inputs.skipped.retain(|skipped| !gitignored.contains(&skipped.location));
        let Some(last) = found.errors.pop() else { return Ok(inputs) };
        for error in found.errors {
            editor.fail(error);
        }
        Err(last)
    }

    fn of_stream(name: &str, text: String, editor: &mut Editor) -> Result<Self> {
        let source = progress::during("reading", || editor.workspace().parse(name, text))?;
        let mut inputs = Self::default();
        inputs.add(
            InputFile {
                name: name.into(),
                real: None,
                source,
                original: Some(source),
                is_named: true,
                is_gitignored: false,
            },
            editor,
        );
        inputs.helm_annotations = editor.workspace().hide_helm_annotations(source);
        Ok(inputs)
    }

    /// Runs `render`, which reads the kpt package at `root` by kpt's rules, and wraps the files that it returns.
    pub fn of_package(
        root: &Path,
        editor: &mut Editor,
        render: impl FnOnce(&mut Editor, &kpt::PackageLayout) -> Result<kpt::PackageFiles>,
    ) -> Result<Self> {
        let fs = editor.file_system();
        let layout = kpt::PackageLayout::read(&*fs, root)?;
        let kpt::PackageLayout { real_root, links, kustomizations, .. } = &layout;
        let unread: Vec<PathBuf> = kustomizations.iter().map(|within| real_root.join(within)).collect();
        for real in secret_files::find(&*fs, unread.iter().chain([real_root]).filter_map(|path| path.parent())) {
            if layout.has_file(&real) {
                editor.workspace().add_secret_file(real);
            }
        }
        let files = render(editor, &layout)?.all.into_iter().map(InputFile::from).collect();
        let unread_kustomizations = kustomizations.iter().map(|within| root.join(within)).collect();
        let mut inputs = Self { files, is_package: true, unread_kustomizations, ..Self::default() };
        for within in links {
            let path = root.join(within);
            let location = real_root.join(within);
            let reason = match fs.canonicalize(&location) {
                Ok(target) if fs.is_file(&target) => {
                    inputs.links.push(Link { path, target });
                    continue;
                }
                Ok(target) if target.starts_with(real_root) => continue,
                Ok(_) => SkipReason::OutsideLink,
                Err(_) => SkipReason::BrokenLink,
            };
            inputs.skipped.push(Skipped { path, location, reason });
        }
        inputs.folders.push(real_root.clone());
        Ok(inputs)
    }

    /// Parses and adds the files. Returns an error for each that cannot be read.
    fn read(&mut self, files: Vec<FoundFile>, editor: &mut Editor) -> Vec<Diagnostic> {
        let fs = editor.file_system();
        let mut errors = Vec::new();
        self.files.reserve(files.len());
        editor.workspace().expect_files(files.len());
        progress::counting("reading", files.len(), |progress| {
            let parse_small = |path: &Path| {
                let bytes = fs.read_at_most(path, READ_AHEAD_SIZE).ok()?;
                String::from_utf8(bytes).ok().map(SourceText::parsed)
            };
            let read = |file: FoundFile| (if file.is_pipe { None } else { parse_small(&file.real) }, file);
            let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
            parallel::for_each(threads, files, read, |(text, file)| {
                let FoundFile { name, real, is_named, is_gitignored, .. } = file;
                match editor.workspace().open_with(&name, &real, text) {
                    Ok(source) => {
                        let original = Some(source);
                        self.add(
                            InputFile { name, real: Some(real), source, original, is_named, is_gitignored },
                            editor,
                        );
                    }
                    // The file stays among the skipped paths, which the summary names.
                    Err(_) if is_gitignored => {}
                    Err(error) if is_named => errors.push(error),
                    Err(error) => errors.push(error.hint("mend the file, or skip it with --exclude or a .krmignore")),
                }
                progress.count_file();
            });
        });
        // A later file may show that one of these feeds a Secret.
        errors.into_iter().map(|error| editor.redact_syntax_error(error)).collect()
    }

    /// Adds a parsed file, and gives its documents to the editor as resources.
    fn add(&mut self, input: InputFile, editor: &mut Editor) {
        let roots: Vec<_> = editor.tree().documents(input.source).collect();
        // The documents of a stream count as named only if there is just one.
        let counts_as_named = input.is_named && (input.real.is_some() || roots.len() == 1);
        for (index, root) in roots.into_iter().enumerate() {
            // A wide selector must not reach whatever else lies in a folder, such as a package.json.
            let is_resource = input.is_named || editor.tree().get(root, "kind").is_some();
            let file =
                input.real.is_some().then(|| FileRef { path: input.name.as_str().into(), index, ..FileRef::default() });
            let id = editor.workspace().add_item(root, if is_resource { Role::Ordinary } else { Role::Kindless }, file);
            if counts_as_named {
                editor.workspace().set_named(id);
            }
        }
        self.files.push(input);
    }

    /// Describes the skipped paths, with one text for each reason. A chart's templates are not YAML, and are left out.
    pub fn describe_skipped(&self) -> Vec<String> {
        let mut by_reason: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for skipped in self.skipped.iter().filter(|skipped| skipped.reason != SkipReason::ChartTemplate) {
            by_reason.entry(skipped.reason.describe()).or_default().push(display_name(&skipped.path));
        }
        let describe =
            |(reason, names): (_, Vec<_>)| format!("passed over {} ({reason})", bare_listing(names.into_iter()));
        by_reason.into_iter().map(describe).collect()
    }

    /// Reports the skipped paths as notes, for a command that prints no summary line.
    pub fn note_skipped(&self, editor: &mut Editor) {
        for text in self.describe_skipped() {
            editor
                .note(Diagnostic::new(Code::SkippedFile, format!("{text}; add it as a path, or name it to --exclude")));
        }
    }

    /// Prepares to ask what the kustomizations around the files make of them.
    pub fn impact(&self, editor: &Editor) -> Impact<'_> {
        let on_disk = || self.files.iter().filter_map(|file| Some((file.real.as_ref()?, file)));
        let on_disk = || on_disk().filter(|(real, _)| !self.pipes.contains(real));
        let named = on_disk().filter(|(_, file)| file.is_named).map(|(real, _)| real);
        let paths = self.folders.iter().chain(named).cloned().collect();
        Impact::new(editor, on_disk().map(|(real, file)| (real.as_path(), file.source)).collect(), paths)
    }

    /// Returns the input if it is stdin or a single pipe, whose result goes to stdout.
    pub fn stream(&self) -> Option<&InputFile> {
        self.files.first().filter(|input| input.real.is_none())
    }
}
