//! The files, or the stream, that a command works on.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::edit::Editor;
use crate::krm::{self, Diagnostic, FileRef, Result, Role, STDIN, manifests_in};
use crate::yaml::SourceId;

pub(super) struct Input {
    /// As the user would write it.
    pub name: String,
    /// With no links in it; none for stdin.
    pub real: Option<PathBuf>,
    pub source: SourceId,
    /// The user named it, rather than a folder that holds it.
    pub is_named: bool,
}

pub(super) struct Workspace {
    pub inputs: Vec<Input>,
}

impl Workspace {
    pub fn load(paths: &[PathBuf], editor: &mut Editor) -> Result<Self> {
        let mut workspace = Self { inputs: Vec::new() };
        if paths.is_empty() || paths == [Path::new("-")] {
            let source = editor.parse(STDIN, krm::read_stdin()?)?;
            workspace.add(Input { name: STDIN.into(), real: None, source, is_named: true }, editor);
            return Ok(workspace);
        }
        let mut seen = FxHashSet::default();
        let named: FxHashSet<PathBuf> = paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
        for path in paths {
            let is_named = !path.is_dir();
            let files = if is_named { vec![path.clone()] } else { manifests_in(path)? };
            if files.is_empty() {
                return Err(Diagnostic::new(format!("{} holds no YAML or JSON files", path.display()))
                    .hint("a walk honours .gitignore and .krmignore"));
            }
            for file in files {
                let name = file.strip_prefix(".").unwrap_or(&file).display().to_string();
                let real = file.canonicalize().map_err(|error| krm::cannot_read(&name, &error))?;
                if is_named && !real.is_file() {
                    return Err(
                        krm::cannot_read(&name, &"it is not a regular file").hint("pipe it to stdin, and give no path")
                    );
                }
                if seen.insert(real.clone()) {
                    // A folder that holds the file may have come first.
                    let is_named = named.contains(&real);
                    let source = editor.open(&name, &real);
                    let source = source.map_err(|error| {
                        if is_named { error } else { error.hint("mend the file, or name it in a .krmignore file") }
                    })?;
                    workspace.add(Input { name, real: Some(real), source, is_named }, editor);
                }
            }
        }
        Ok(workspace)
    }

    fn add(&mut self, input: Input, editor: &mut Editor) {
        for (index, root) in editor.tree().documents(input.source).enumerate().collect::<Vec<_>>() {
            // A wide selector must not reach whatever else lies in a folder, such as a package.json.
            let is_resource = input.is_named || editor.tree().get(root, "kind").is_some();
            let file =
                input.real.is_some().then(|| FileRef { path: input.name.as_str().into(), index, ..FileRef::default() });
            editor.add_item(root, if is_resource { Role::Ordinary } else { Role::Data }, file);
        }
        self.inputs.push(input);
    }

    pub fn stream(&self) -> Option<&Input> {
        self.inputs.first().filter(|input| input.real.is_none())
    }
}
