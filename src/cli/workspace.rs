//! The files, or the stream, that a command works on.

use std::path::PathBuf;

use super::paths::{File, Paths};
use super::{parallel, progress};
use crate::edit::Editor;
use crate::krm::{self, Diagnostic, FileRef, HelmAnnotations, Result, Role, STDIN};
use crate::yaml::SourceId;

/// With the thread that parses, which one more can keep busy.
const READERS: usize = 2;

pub(super) struct Input {
    /// As the user would write it.
    pub name: String,
    /// With no links in it; none for stdin.
    pub real: Option<PathBuf>,
    pub source: SourceId,
    /// What the file held, which is `source` unless it is new or another has taken its name.
    pub read: Option<SourceId>,
    /// The user named it, rather than a folder that holds it.
    pub is_named: bool,
}

#[derive(Default)]
pub(super) struct Workspace {
    pub inputs: Vec<Input>,
    /// The real paths of the folders that were given.
    pub folders: Vec<PathBuf>,
    pub from_helm: HelmAnnotations,
}

impl Workspace {
    /// Goes on past a file that cannot be read, so that one run names them all.
    pub fn load(paths: &Paths, editor: &mut Editor) -> Result<Self> {
        let mut workspace = Self::default();
        if paths.is_stdin() {
            let text = krm::read_stdin()?;
            let source = progress::during("reading", || editor.parse(STDIN, text))?;
            workspace.add(Input { name: STDIN.into(), real: None, source, read: Some(source), is_named: true }, editor);
            workspace.from_helm = editor.hide_helm_annotations(source);
            return Ok(workspace);
        }
        let mut found = progress::during("finding files", || paths.find())?;
        workspace.folders = found.folders;
        found.notes.into_iter().for_each(|note| editor.note(note));
        found.errors.extend(workspace.read(found.files, editor));
        let Some(last) = found.errors.pop() else { return Ok(workspace) };
        found.errors.into_iter().for_each(|error| editor.fail(error));
        Err(last)
    }

    /// Gives an error for each file that cannot be read.
    fn read(&mut self, files: Vec<File>, editor: &mut Editor) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        self.inputs.reserve(files.len());
        editor.expect_files(files.len());
        progress::counting("reading", files.len(), |progress| {
            let read = |file: File| (krm::read_if_small(&file.real), file);
            parallel::for_each(READERS, files, read, |(text, File { name, real, is_named })| {
                match editor.open_with(&name, &real, text) {
                    Ok(source) => {
                        self.add(Input { name, real: Some(real), source, read: Some(source), is_named }, editor)
                    }
                    Err(error) if is_named => errors.push(error),
                    Err(error) => errors.push(error.hint("mend the file, or skip it with --exclude or a .krmignore")),
                }
                progress.count_file();
            });
        });
        // A later file may show that one of these feeds a Secret.
        errors.into_iter().map(|error| editor.as_unreadable(error)).collect()
    }

    fn add(&mut self, input: Input, editor: &mut Editor) {
        let roots: Vec<_> = editor.tree().documents(input.source).collect();
        // Of a stream, no one document is singled out unless it is the only one.
        let is_meant = input.is_named && (input.real.is_some() || roots.len() == 1);
        for (index, root) in roots.into_iter().enumerate() {
            // A wide selector must not reach whatever else lies in a folder, such as a package.json.
            let is_resource = input.is_named || editor.tree().get(root, "kind").is_some();
            let file =
                input.real.is_some().then(|| FileRef { path: input.name.as_str().into(), index, ..FileRef::default() });
            let id = editor.add_item(root, if is_resource { Role::Ordinary } else { Role::Kindless }, file);
            if is_meant {
                editor.set_named(id);
            }
        }
        self.inputs.push(input);
    }

    pub fn stream(&self) -> Option<&Input> {
        self.inputs.first().filter(|input| input.real.is_none())
    }
}
