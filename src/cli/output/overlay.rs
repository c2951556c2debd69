//! Delivers the edits of a command with `--in`.

use std::ops::Range;
use std::process::ExitCode;

use rustc_hash::FxHashMap;

use super::diff::{self, Secrets};
use super::{OutputArgs, summary};
use crate::diagnostic::{Result, bare_listing};
use crate::edit::{Editor, Redactor};
use crate::kustomize::write_back::{Effect, Outcome, Placement, Request};
use crate::report::{self, ExplainedChange};
use crate::system::transaction::{self, Moves};
use crate::system::{CommittedChanges, FileChange, print, print_stderr};
use crate::yaml::{Shape, Step, Tree};

/// Writes or prints the edited files as `args` ask, and prints the reports and the summary.
pub fn finish(requests: &[Request], outcome: Outcome, args: &OutputArgs, editor: &mut Editor) -> Result<ExitCode> {
    let Outcome { files, placements, includers, notes, may_hold_secrets } = outcome;
    editor.report_all(notes);
    let changes = files.iter().map(|(file, text)| {
        let path = file.real.clone().unwrap_or_default();
        Ok(FileChange { name: file.name.clone(), path, old: Some(file.text()?), new: Some(text.clone()) })
    });
    let changes = changes.collect::<Result<Vec<_>>>()?;
    report::print_diagnostics(editor);

    let mut saved = CommittedChanges::default();
    match (args.diff, args.check) {
        // `--check` is for hooks and CI, whose output goes to logs.
        (true, true) if may_hold_secrets => {
            let is_secret = requests.iter().any(|it| it.editor.journal().changes().any(|change| change.is_secret));
            let ranges = |text: Option<&str>| secret_ranges(text.unwrap_or_default(), is_secret);
            let secrets = changes.iter().map(|it| Secrets { old: ranges(it.old), new: ranges(it.new.as_deref()) });
            diff::print_redacted(&changes, &secrets.collect::<Vec<_>>())?;
        }
        (true, _) => diff::print(&changes)?,
        (false, true) => {}
        (false, false) => saved = transaction::commit_all(&changes, &Moves::default())?,
    }
    let explained = || requests.iter().flat_map(|request| explain(request, &placements));
    if args.output.is_some() {
        let printed: Result<()> = print(|sink| {
            report::write_json_with(explained(), editor, sink);
            Ok(())
        });
        printed.map_err(|error| error.hint(saved.undo()))?;
    }
    if args.explain {
        print_stderr(explained().map(|change| change.to_string()));
    }
    let is_dry_run = args.diff || args.check;
    let edited = changes.iter().map(changed_documents).sum();
    print_stderr([
        summary::describe_changes(&changes, edited, is_dry_run) + &describe_includers(&includers, is_dry_run)
    ]);
    Ok(if args.check && !changes.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Counts the documents that differ. An edit adds and removes none, and a file that is not YAML counts as one.
fn changed_documents(change: &FileChange) -> usize {
    let [old, new] = [change.old, change.new.as_deref()].map(|text| {
        let mut tree = Tree::default();
        let source = tree.parse(text.unwrap_or_default().into()).ok();
        let roots = source.into_iter().flat_map(|source| tree.documents(source));
        roots.map(|root| tree.bare_value(root).ok()).collect::<Vec<_>>()
    });
    old.iter().zip(&new).filter(|(old, new)| old != new).count().max(1)
}

/// Returns the changes to an overlay's built resources, each with the line in which it has been written.
fn explain<'r>(request: &'r Request, placements: &'r [Placement]) -> impl Iterator<Item = ExplainedChange<'r>> {
    let mut by_resource = FxHashMap::<usize, Vec<&Placement>>::default();
    for placement in placements.iter().filter(|placement| placement.folder == request.overlay.folder) {
        by_resource.entry(placement.resource).or_default().push(placement);
    }
    let changes = request.editor.journal().changes().zip(report::explained_changes(&request.editor));
    changes.filter_map(move |(change, explained)| {
        let candidates = by_resource.get(&request.position_of(change.resource)?)?;
        let shared = |path: &[Step]| path.iter().zip(change.field.path.iter()).take_while(|(a, b)| a == b).count();
        let Placement { place, .. } = candidates.iter().max_by_key(|placement| shared(&placement.path))?;
        Some(explained.at(&place.file, place.line))
    })
}

/// Returns what a log must not show of a text. That is all of it if the edit is to a secret, or if the text is not a
/// manifest, since an env file or a whole file may feed a Secret too.
fn secret_ranges(text: &str, is_edit_secret: bool) -> Vec<Range<usize>> {
    let mut editor = Editor::default();
    let source = editor.workspace().parse_unnamed("", text.into()).ok();
    let tree = editor.tree();
    let has_resources = |root| ["kind", "resources", "bases"].iter().any(|key| tree.get(root, key).is_some());
    let is_manifest = |root| tree.shape(root) == Shape::Map && has_resources(root);
    match source.filter(|&source| !is_edit_secret && tree.documents(source).all(is_manifest)) {
        Some(source) => Redactor::new(&editor).in_old_text(source),
        None => std::iter::once(0..text.len()).collect(),
    }
}

/// Says what the edit does to the kustomizations that include an edited overlay, each part after a `; `.
fn describe_includers(includers: &[(String, Effect)], is_dry_run: bool) -> String {
    let phrases = [
        (Effect::Follows, if is_dry_run { ["would follow"; 2] } else { ["follows", "follow"] }),
        (Effect::Unchanged, ["overrides it", "override it"]),
        (Effect::Unknown, ["may follow, but cannot be built here"; 2]),
    ];
    let describe = |(effect, verbs): (Effect, [&str; 2])| {
        let names: Vec<String> =
            includers.iter().filter(|(_, own)| *own == effect).map(|(name, _)| name.clone()).collect();
        let verb = verbs[usize::from(names.len() > 1)];
        (!names.is_empty()).then(|| format!("; {} {verb}", bare_listing(names.into_iter())))
    };
    phrases.into_iter().filter_map(describe).collect()
}
