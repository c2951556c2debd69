//! The files, or the stream, that a command works on.

pub mod paths;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::cli::input::paths::{File, Link, Paths, name_of};
use crate::diagnostic::{Code, Diagnostic, Result, bare_listing};
use crate::edit::Editor;
use crate::kpt;
use crate::krm::{FileRef, HelmAnnotations, Role};
use crate::system::{self, FileSystem, STDIN, SkipReason, Skipped, parallel, progress};
use crate::yaml::SourceId;

/// With the thread that parses, which one more can keep busy.
const READERS: usize = 2;
/// Only files up to this size are read ahead of the parser, which bounds the memory that they take.
const READ_AHEAD_SIZE: usize = 16 << 10;

pub(in crate::cli) struct InputFile {
    /// As the user would write it.
    pub name: String,
    /// With no links in it; none for a stream.
    pub real: Option<PathBuf>,
    pub source: SourceId,
    /// What the file held, which is `source` unless it is new or another has taken its name.
    pub read: Option<SourceId>,
    /// The user named it, rather than a folder that holds it.
    pub is_named: bool,
}

#[derive(Default)]
pub(in crate::cli) struct Inputs {
    pub inputs: Vec<InputFile>,
    /// The real paths of the folders that were given.
    pub folders: Vec<PathBuf>,
    /// The folder is a kpt package, which was walked by kpt's rules.
    pub is_package: bool,
    /// kpt reads no file that is named just `Kustomization`.
    pub unread_kustomizations: Vec<PathBuf>,
    pub links: Vec<Link>,
    pub skipped: Vec<Skipped>,
    /// The `real` paths of the inputs that are pipes. A pipe that is the only input is a stream instead.
    pub pipes: Vec<PathBuf>,
    pub from_helm: HelmAnnotations,
}

impl Inputs {
    /// As [`Self::load_quietly`], with a note for the paths that were skipped.
    pub fn load(paths: &Paths, editor: &mut Editor) -> Result<Self> {
        let workspace = Self::load_quietly(paths, editor)?;
        workspace.note_passed_over(editor);
        Ok(workspace)
    }

    /// Goes on past a file that cannot be read, so that one run names them all.
    pub fn load_quietly(paths: &Paths, editor: &mut Editor) -> Result<Self> {
        if paths.is_stdin() {
            return Self::of_stream(STDIN, system::read_stdin()?, editor);
        }
        let fs = editor.file_system();
        let mut found = progress::during("finding files", || paths.find(&*fs))?;
        if let ([File { name, real, is_pipe: true, .. }], []) = (&found.files[..], &found.errors[..]) {
            return Self::of_stream(name, fs.read_text(name, real)?, editor);
        }
        let pipes = found.files.iter().filter(|file| file.is_pipe).map(|file| file.real.clone()).collect();
        let mut workspace =
            Self { folders: found.folders, links: found.links, skipped: found.skipped, pipes, ..Self::default() };
        found.errors.extend(workspace.read(found.files, editor));
        let Some(last) = found.errors.pop() else { return Ok(workspace) };
        found.errors.into_iter().for_each(|error| editor.fail(error));
        Err(last)
    }

    fn of_stream(name: &str, text: String, editor: &mut Editor) -> Result<Self> {
        let (mut workspace, source) =
            (Self::default(), progress::during("reading", || editor.workspace().parse(name, text))?);
        workspace.add(InputFile { name: name.into(), real: None, source, read: Some(source), is_named: true }, editor);
        workspace.from_helm = editor.workspace().hide_helm_annotations(source);
        Ok(workspace)
    }

    /// For the files that `render` has read in the package at `root`.
    pub fn of_package(fs: &dyn FileSystem, root: &Path, inputs: Vec<InputFile>) -> Result<Self> {
        let real_root =
            fs.canonicalize(root).map_err(|error| system::cannot_read(&root.display().to_string(), &error))?;
        let kpt::Extras { links, kustomizations } = kpt::extras(fs, root)?;
        let unread_kustomizations = kustomizations.iter().map(|within| root.join(within)).collect();
        let mut workspace = Self { inputs, is_package: true, unread_kustomizations, ..Self::default() };
        for within in links {
            let (path, location) = (root.join(&within), real_root.join(&within));
            let reason = match fs.canonicalize(&location) {
                Ok(target) if fs.is_file(&target) => {
                    workspace.links.push(Link { path, target });
                    continue;
                }
                Ok(target) if target.starts_with(&real_root) => continue,
                Ok(_) => SkipReason::OutsideLink,
                Err(_) => SkipReason::BrokenLink,
            };
            workspace.skipped.push(Skipped { path, location, reason });
        }
        workspace.folders.push(real_root);
        Ok(workspace)
    }

    /// Gives an error for each file that cannot be read.
    fn read(&mut self, files: Vec<File>, editor: &mut Editor) -> Vec<Diagnostic> {
        let fs = editor.file_system();
        let mut errors = Vec::new();
        self.inputs.reserve(files.len());
        editor.workspace().expect_files(files.len());
        progress::counting("reading", files.len(), |progress| {
            let read_small = |path: &Path| String::from_utf8(fs.read_at_most(path, READ_AHEAD_SIZE).ok()?).ok();
            let read = |file: File| (if file.is_pipe { None } else { read_small(&file.real) }, file);
            parallel::for_each(READERS, files, read, |(text, File { name, real, is_named, .. })| {
                match editor.workspace().open_with(&name, &real, text) {
                    Ok(source) => {
                        self.add(InputFile { name, real: Some(real), source, read: Some(source), is_named }, editor)
                    }
                    Err(error) if is_named => errors.push(error),
                    Err(error) => errors.push(error.hint("mend the file, or skip it with --exclude or a .krmignore")),
                }
                progress.count_file();
            });
        });
        // A later file may show that one of these feeds a Secret.
        errors.into_iter().map(|error| editor.redact_syntax_error(error)).collect()
    }

    fn add(&mut self, input: InputFile, editor: &mut Editor) {
        let roots: Vec<_> = editor.tree().documents(input.source).collect();
        // Of a stream, no one document is singled out unless it is the only one.
        let is_meant = input.is_named && (input.real.is_some() || roots.len() == 1);
        for (index, root) in roots.into_iter().enumerate() {
            // A wide selector must not reach whatever else lies in a folder, such as a package.json.
            let is_resource = input.is_named || editor.tree().get(root, "kind").is_some();
            let file =
                input.real.is_some().then(|| FileRef { path: input.name.as_str().into(), index, ..FileRef::default() });
            let id = editor.workspace().add_item(root, if is_resource { Role::Ordinary } else { Role::Kindless }, file);
            if is_meant {
                editor.workspace().set_named(id);
            }
        }
        self.inputs.push(input);
    }

    /// Names the skipped paths, with one text for each reason. A chart's templates are no YAML, and are not missed.
    pub fn passed_over(&self) -> Vec<String> {
        let mut by_reason: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for skipped in self.skipped.iter().filter(|skipped| skipped.reason != SkipReason::ChartTemplate) {
            by_reason.entry(skipped.reason.describe()).or_default().push(name_of(&skipped.path));
        }
        let describe = |(why, names): (_, Vec<_>)| format!("passed over {} ({why})", bare_listing(names.into_iter()));
        by_reason.into_iter().map(describe).collect()
    }

    /// For a command that prints no summary line.
    pub fn note_passed_over(&self, editor: &mut Editor) {
        for text in self.passed_over() {
            editor
                .note(Diagnostic::new(Code::SkippedFile, format!("{text}; add it as a path, or name it to --exclude")));
        }
    }

    pub fn stream(&self) -> Option<&InputFile> {
        self.inputs.first().filter(|input| input.real.is_none())
    }
}
