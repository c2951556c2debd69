//! What becomes of the edits: files in place, a stream, a diff or just a verdict.

use std::process::ExitCode;

use super::change::Change;
use super::options::How;
use super::workspace::{Input, Workspace};
use super::{diff, progress, save, unprinted};
use crate::edit::Editor;
use crate::krm::{
    API_VERSION, Diagnostic, LOCAL_CONFIG, Package, Result, Role, bare_listing, plural, print, print_text, tell,
};
use crate::registry::config_kinds;
use crate::yaml::{NodeId, Path, Tree};

pub(super) fn finish(workspace: &Workspace, how: &How, editor: &mut Editor) -> Result<ExitCode> {
    editor.finish()?;
    editor.restore_helm_annotations(&workspace.from_helm)?;
    let generated: Vec<NodeId> = editor.package().generated().collect();
    let prints_resources = how.stdout || (workspace.stream().is_some() && !how.diff && !how.check);
    if !generated.is_empty() && !prints_resources {
        return Err(Diagnostic::new("the pipeline's `resources` add documents, which have no file to go to")
            .hint("use --stdout, or name their files as paths"));
    }
    if workspace.stream().is_some_and(|input| editor.tree().source_text(input.source).trim().is_empty())
        && generated.is_empty()
    {
        return Err(Diagnostic::new("the input is empty").hint("pipe YAML to stdin, or name files and folders"));
    }
    if prints_resources && how.output.is_some() {
        return Err(
            Diagnostic::new("stdout cannot hold both the documents and the report").hint("name files, or add --check")
        );
    }
    if how.stdout {
        unprinted::check(workspace, editor)?;
    }
    editor.tell_messages();
    if editor.has_failed() {
        return Ok(ExitCode::FAILURE);
    }
    let edited = editor.changed_count();
    if prints_resources && (workspace.stream().is_none() || !generated.is_empty()) {
        editor.terminate_all();
    }
    let (package, tree) = (editor.package(), editor.tree());
    // A long stream then need not be in memory twice.
    let direct =
        workspace.stream().filter(|input| prints_resources && generated.is_empty() && tree.keeps_layout(input.source));
    let changes =
        workspace.inputs.iter().filter(|_| direct.is_none()).filter_map(|input| change(input, tree).transpose());
    let changes = progress::during("checking the edits", || changes.collect::<Result<Vec<_>>>())?;
    match workspace.stream() {
        _ if how.diff => diff::print(&changes)?,
        _ if how.check => {}
        Some(input) if direct.is_some() => print(|sink| {
            tree.write_to(input.source, sink);
            Ok(())
        })?,
        Some(input) if generated.is_empty() => print_text(
            changes.first().map_or(tree.source_text(input.source), |change| change.new.as_deref().unwrap_or("")),
        )?,
        _ if prints_resources => print_resources(workspace, &generated, package)?,
        _ => save::files(&changes)?,
    }
    if how.explain {
        tell(editor.explain());
    }
    let files = if prints_resources || workspace.stream().is_some() { &[] } else { &changes[..] };
    let edited = if changes.is_empty() && !prints_resources { 0 } else { edited };
    let passed_over = editor.passed_over().map(|text| format!("; {text}")).unwrap_or_default();
    tell([summary(files, edited, how.diff || how.check) + &passed_over]);
    Ok(if how.check && !changes.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// None if the input's text is still the same.
fn change<'t>(input: &Input, tree: &'t Tree) -> Result<Option<Change<'t>>> {
    if input.read == Some(input.source) && !tree.is_edited(tree.stream(input.source)) {
        return Ok(None);
    }
    let old = input.read.map(|read| tree.source_text(read));
    let Some(new) = tree.write_checked(input.source) else {
        let message =
            format!("the edits to {} would not read back as they were meant, so nothing is written", input.name);
        return Err(
            Diagnostic::new(message).hint("this is a fault in inlay; please report it, with the file and the config")
        );
    };
    let is_deleted = input.real.is_some() && tree.documents(input.source).next().is_none();
    let (name, path) = (input.name.clone(), input.real.clone().unwrap_or_else(|| input.name.clone().into()));
    let new = (!is_deleted).then_some(new);
    Ok((old != new.as_deref()).then_some(Change { name, path, old, new }))
}

fn print_resources(workspace: &Workspace, generated: &[NodeId], package: &Package) -> Result<()> {
    let tree = &package.tree;
    let of_inputs =
        workspace.inputs.iter().flat_map(|input| tree.documents(input.source).map(|root| (root, input.is_named)));
    let roots = of_inputs
        .chain(generated.iter().map(|&root| (root, false)))
        .filter(|&(root, is_named)| is_printed(package, root, is_named));
    let roots: Vec<NodeId> = roots.map(|(root, _)| root).collect();
    // To a GitOps tool, empty output means that everything is to be deleted.
    if roots.is_empty() && package.deleted_count() == 0 {
        return Err(Diagnostic::new("there are no resources to print")
            .hint("of a folder, --stdout leaves out configs, kustomizations and documents with no `kind`"));
    }
    print(|sink| {
        for (position, &root) in roots.iter().enumerate() {
            let text = tree.write_document(root);
            // Kubernetes takes a stream that starts with a brace for JSON, which has no `---`.
            if position > 0 || (roots.len() > 1 && text.trim_start().starts_with('{')) {
                sink(if text.ends_with("\r\n") { "---\r\n" } else { "---\n" });
            }
            sink(&text);
        }
        Ok(())
    })
}

/// Of a folder, only what a cluster would take.
fn is_printed(package: &Package, root: NodeId, is_named: bool) -> bool {
    let Some(resource) = package.id_of(root).map(|id| package.resource(id)) else { return false };
    let local = package.tree.find(root, &Path::of_keys(&["metadata", "annotations", LOCAL_CONFIG]));
    let is_local = local.and_then(|local| package.tree.text(local)).is_some_and(|text| text != "false");
    let identity = &resource.identity;
    let is_config = ["builtin", API_VERSION, "fn.kpt.dev/v1alpha1"].contains(&identity.api_version.as_str())
        // Any other kind that lacks an apiVersion is for the cluster to refuse, not for us to drop.
        || (identity.api_version.is_empty()
            && config_kinds().iter().chain(&["Component"]).any(|kind| identity.kind == *kind));
    match resource.role() {
        Role::Kustomize | Role::Fragment => is_named,
        role => (role.is_resource() || resource.is_list) && (is_named || !(is_local || is_config)),
    }
}

/// `changes` are those to files that are, or would be, written.
fn summary(changes: &[Change], edited: usize, is_dry_run: bool) -> String {
    let (verb, nothing) =
        if is_dry_run { ("would change", "nothing would change") } else { ("changed", "nothing changed") };
    let fate = |change: &Change| match (change.old, &change.new) {
        (None, _) => " (new)",
        (_, None) => " (deleted)",
        _ => "",
    };
    match changes {
        [] if edited == 0 => nothing.into(),
        [] => format!("{verb} {}", plural(edited, "document")),
        _ => {
            let names = bare_listing(changes.iter().map(|change| format!("{}{}", change.name, fate(change))));
            // A `List` that has lost its items is no resource, but is a document.
            let edited = edited.max(1);
            format!("{verb} {} in {}: {names}", plural(edited, "document"), plural(changes.len(), "file"))
        }
    }
}
