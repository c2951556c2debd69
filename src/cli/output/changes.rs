//! Works out from the edited tree which files change, are created or are deleted.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::diff::Secrets;
use crate::cli::input::{InputFile, Inputs};
use crate::cli::input::{Link, display_name};
use crate::diagnostic::{Code, Diagnostic, Result, bare_listing};
use crate::edit::{Editor, Redactor};
use crate::krm::Resources;
use crate::system::{FileChange, Moves};
use crate::yaml::Tree;

/// Returns a change for each input whose text is no longer the same.
pub fn collect<'t>(inputs: &Inputs, tree: &'t Tree) -> Result<Vec<FileChange<'t>>> {
    let edited = inputs.files.iter().filter(|input| is_edited(input, tree));
    edited.filter_map(|input| change(input, writable_path(input, inputs), tree).transpose()).collect()
}

fn is_edited(input: &InputFile, tree: &Tree) -> bool {
    input.original != Some(input.source) || tree.is_edited(tree.stream(input.source))
}

/// Returns the path that an input can be written to. A stream or a pipe has none.
fn writable_path<'i>(input: &'i InputFile, inputs: &Inputs) -> Option<&'i PathBuf> {
    input.real.as_ref().filter(|real| !inputs.pipes.contains(real))
}

/// Writes an input's new text and checks that it reads back. A file that has lost all its documents is deleted.
fn change<'t>(input: &InputFile, file: Option<&PathBuf>, tree: &'t Tree) -> Result<Option<FileChange<'t>>> {
    let old = input.original.map(|source| tree.source_text(source));
    let Some(new) = tree.write_checked(input.source) else {
        let message =
            format!("the edits to {} would not read back as they were meant, so nothing is written", input.name);
        return Err(Diagnostic::new(Code::ReadBackFailed, message)
            .hint("this is a fault in inlay; please report it, with the file and the config"));
    };
    let is_deleted = file.is_some()
        && tree.documents(input.source).next().is_none()
        && !has_comment_document(old.unwrap_or_default(), &new);
    let path = file.cloned().unwrap_or_else(|| input.name.trim_start_matches('/').into());
    let new = (!is_deleted).then_some(new);
    Ok((old != new.as_deref()).then(|| FileChange { name: input.name.clone(), path, old, new }))
}

/// Whether the `rest` of a file that has lost all its resources has comments that a `---` set apart from them.
fn has_comment_document(old: &str, rest: &str) -> bool {
    let lines = |text| str::trim_start_matches(text, '\u{feff}').lines().map(str::trim);
    let first_content = lines(old).find(|line| !line.is_empty() && !line.starts_with(['#', '%']));
    let is_header_apart = first_content.is_some_and(|line| line.starts_with("---"));
    let mut apart = lines(rest).skip_while(|line| !is_header_apart && !line.starts_with("---"));
    // An editor's modeline is about the resource below it.
    apart.any(|line| line.contains('#') && !line.contains("yaml-language-server:"))
}

/// Returns the secret parts of each change, in the same order.
pub fn secrets(inputs: &Inputs, changes: &[FileChange], editor: &Editor) -> Vec<Secrets> {
    let redactor = Redactor::new(editor);
    let mut files = inputs.files.iter();
    let of_change = |change: &FileChange| {
        let input = files.find(|input| input.name == change.name && is_edited(input, editor.tree()))?;
        Some(Secrets {
            old: input.original.map(|source| redactor.in_old_text(source)).unwrap_or_default(),
            new: change.new.as_ref().map(|new| redactor.in_new_text(input.source, new)).unwrap_or_default(),
        })
    };
    changes.iter().map_while(of_change).collect()
}

/// Finds the files that gain documents from other files, so that they can take over their permissions.
pub fn moves<'w>(inputs: &'w Inputs, resources: &Resources) -> Moves<'w> {
    let tree = &resources.tree;
    let files = || inputs.files.iter().filter_map(|input| Some((input, writable_path(input, inputs)?.as_path())));
    let by_source: FxHashMap<_, &Path> = files().filter_map(|(input, file)| Some((input.original?, file))).collect();
    let read_from = |root| by_source.get(&tree.document_span(tree.document_of(root)?).0);
    // A move to a JSON file deletes the document and adds another of the same identity.
    let deleted: FxHashMap<_, _> =
        resources.removed().filter_map(|it| Some((&it.identity, read_from(it.root)?))).collect();
    let origin_of = |root| read_from(root).or_else(|| deleted.get(resources.identity(resources.id_of(root)?)).copied());
    let mut moves = Moves::default();
    for (input, file) in files().filter(|(input, _)| is_edited(input, tree)) {
        let origins = tree.documents(input.source).filter_map(origin_of);
        let mut origins: Vec<&Path> = origins.copied().collect();
        if origins.iter().any(|&origin| origin != file) {
            origins.sort_by_key(|&origin| (origin != file, origin));
            origins.dedup();
            moves.insert(file, origins);
        }
    }
    moves
}

/// Refuses to change a file that a `.gitignore` names outside a repository. If the file is tracked it must change
/// with the others, and if not it must stay as it is.
pub fn ensure_no_gitignored_file_changes(inputs: &Inputs, changes: &[FileChange]) -> Result<()> {
    let gitignored = inputs.files.iter().filter(|input| input.is_gitignored);
    let gitignored: FxHashSet<&PathBuf> = gitignored.filter_map(|input| input.real.as_ref()).collect();
    let changed: Vec<&FileChange> = changes.iter().filter(|change| gitignored.contains(&change.path)).collect();
    if changed.is_empty() {
        return Ok(());
    }
    let names = bare_listing(changed.iter().map(|change| change.name.clone()));
    let message =
        format!("{names} would change, but a .gitignore matches and there is no git repository to say what is tracked");
    Err(Diagnostic::new(Code::SkippedFile, message)
        .hint("to change a file, add it as a path; to leave it, name it to --exclude or in a .krmignore"))
}

/// Refuses to delete a link's target, which would break the link and take the file from its other users.
pub fn ensure_no_link_breaks(inputs: &Inputs, changes: &[FileChange]) -> Result<()> {
    let deleted: FxHashSet<_> = changes.iter().filter(|it| it.new.is_none()).map(|change| &change.path).collect();
    let Some(Link { path, target }) = inputs.links.iter().find(|link| deleted.contains(&link.target)) else {
        return Ok(());
    };
    let name = display_name(path);
    let message = format!("{name} is a symbolic link, and its target {} would be deleted", target.display());
    let quoted = shlex::try_quote(&name).unwrap_or_default();
    Err(Diagnostic::new(Code::UnwritableFile, message)
        .hint(format!("remove the link with `rm {quoted}`; to delete the target too, then name that")))
}

/// Refuses an in-place edit of a pipe among the files.
pub fn ensure_no_pipe_changes(inputs: &Inputs, tree: &Tree) -> Result<()> {
    match inputs.files.iter().find(|input| writable_path(input, inputs).is_none() && is_edited(input, tree)) {
        Some(pipe) => Err(Diagnostic::new(
            Code::UnwritableFile,
            format!("{} would change, but it is a pipe and cannot be written", pipe.name),
        )
        .hint("use --stdout, --diff or --check")),
        None => Ok(()),
    }
}
