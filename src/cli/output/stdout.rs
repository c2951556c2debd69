//! Chooses and prints the documents for `--stdout` on files and folders. A GitOps tool deploys all that is printed and deletes
//! all that is not, so the output is either what the folder stands for or an error.

use super::document_separator;
use super::stdout_check::ListedFiles;
use crate::cli::input::display_name;
use crate::cli::input::{InputFile, Inputs};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::functions::registry::config_kinds;
use crate::krm::{API_VERSION, LOCAL_CONFIG, Resources, Role};
use crate::system::{SkipReason, Skipped, print};
use crate::yaml::{NodeId, Path, Tree};

/// The documents that `--stdout` prints.
#[derive(Default)]
pub struct PrintedDocuments<'w> {
    roots: Vec<NodeId>,
    /// The files with resources that are left out, because the kustomization above them does not list them.
    pub unlisted: Vec<&'w str>,
}

/// Why a document is among those that may be printed.
#[derive(Clone, Copy, PartialEq)]
enum Inclusion {
    /// The user named the document's file.
    Named,
    /// A kustomization lists the document's file.
    Listed,
    /// The document lies in a folder, or a pipeline brought it in.
    Walked,
}

impl<'w> PrintedDocuments<'w> {
    /// Chooses the documents, or fails if they would not be all that the paths stand for.
    pub fn select(inputs: &'w Inputs, generated: &[NodeId], editor: &mut Editor) -> Result<Self> {
        let listed = ListedFiles::read(inputs, generated, editor)?;
        if let Some(skipped) =
            inputs.skipped.iter().find(|skipped| listed.kustomization_over(&skipped.location).is_none())
        {
            return Err(skipped_path_error(skipped, inputs));
        }
        let mut printed = Self::default();
        for input in &inputs.files {
            printed.add(input, inputs, &listed, editor.resources())?;
        }
        printed.roots.extend(generated.iter().filter(|&&root| is_printed(editor.resources(), root, Inclusion::Walked)));
        printed.ensure_no_kustomization_among_resources(inputs, editor.resources())?;
        if printed.roots.is_empty() && editor.resources().deleted_count() == 0 {
            return Err(Diagnostic::new(Code::EmptyInput, "there are no resources to print").hint(
                "of a folder, --stdout leaves out configs, documents with no `kind`, and files that its kustomization does not list",
            ));
        }
        Ok(printed)
    }

    /// Adds those documents of one file that are to be printed.
    fn add(
        &mut self,
        input: &'w InputFile,
        inputs: &Inputs,
        listed: &ListedFiles,
        resources: &Resources,
    ) -> Result<()> {
        let tree = &resources.tree;
        let real = input.real.as_ref();
        if real.is_some_and(|real| inputs.pipes.contains(real)) && tree.source_text(input.source).trim().is_empty() {
            let error = Diagnostic::new(Code::EmptyInput, format!("the pipe {} is empty", input.name));
            return Err(error.hint("check the command that writes to it"));
        }
        let inclusion = match real {
            _ if input.is_named => Inclusion::Named,
            Some(real) if listed.contains(real) => Inclusion::Listed,
            _ => Inclusion::Walked,
        };
        if inclusion == Inclusion::Listed
            && let Some(root) =
                tree.documents(input.source).find(|&root| !tree.is_null(root) && tree.get(root, "kind").is_none())
        {
            let message = format!("a kustomization lists {}, but this document has no `kind`", input.name);
            return Err(Diagnostic::new(Code::NotAResource, message)
                .at(root)
                .hint("give it one, or take the file out of `resources`"));
        }
        let mut roots = tree.documents(input.source).filter(|&root| is_printed(resources, root, inclusion)).peekable();
        match real.filter(|_| inclusion == Inclusion::Walked).and_then(|real| listed.kustomization_over(real)) {
            None => self.roots.extend(roots),
            Some(_) if roots.peek().is_none() => {}
            Some(kustomization) if input.original.is_none() => {
                let message = format!("a function has made {}, which {kustomization} does not list", input.name);
                return Err(Diagnostic::new(Code::NeedsBuild, message).hint("add the file to its `resources`"));
            }
            Some(_) => self.unlisted.push(&input.name),
        }
        Ok(())
    }

    /// Refuses to print a kustomization with other files' documents, as `d/*.yaml` would have it. That output
    /// looks like a build, but has none of the kustomization's changes.
    fn ensure_no_kustomization_among_resources(&self, inputs: &Inputs, resources: &Resources) -> Result<()> {
        let is_kustomization = |root| resources.id_of(root).is_some_and(|id| resources.resource(id).is_kustomization());
        let source_of = |root| resources.tree.document_span(root).0;
        let Some(&kustomization) = self.roots.iter().find(|&&root| is_kustomization(root)) else { return Ok(()) };
        let source = source_of(kustomization);
        let Some(input) = inputs.files.iter().find(|input| input.source == source && input.real.is_some()) else {
            return Ok(());
        };
        if self.roots.iter().all(|&root| is_kustomization(root) || source_of(root) == source) {
            return Ok(());
        }
        let message = format!("--stdout would print {} among the resources, and not build it", input.name);
        let quoted = shlex::try_quote(&input.name).unwrap_or_default();
        let hint = format!(
            "name only its folder, to print what it lists; or add `--exclude {quoted}`, to print the other files as they are"
        );
        Err(Diagnostic::new(Code::NeedsBuild, message).hint(hint))
    }

    pub fn print(&self, tree: &Tree) -> Result<()> {
        print(|sink| {
            for (position, &root) in self.roots.iter().enumerate() {
                let text = tree.write_document(root);
                // Kubernetes takes a stream that starts with a brace for JSON, which has no `---`.
                if position > 0 || (self.roots.len() > 1 && text.trim_start().starts_with('{')) {
                    sink(document_separator(&text));
                }
                sink(&text);
            }
            Ok(())
        })
    }
}

/// Returns the error for a skipped path that the output would lack.
fn skipped_path_error(Skipped { path, reason, .. }: &Skipped, inputs: &Inputs) -> Diagnostic {
    let skip = if inputs.is_package { "name it in the .krmignore" } else { "name it to --exclude or in a .krmignore" };
    let hint = match reason {
        SkipReason::ChartTemplate => {
            "use `helm template CHART | inlay apply -c CONFIG`, or skip the chart with --exclude or a .krmignore".into()
        }
        SkipReason::BrokenLink => format!("mend the link; to leave it out, {skip}"),
        _ if inputs.is_package => format!("to print it, put a copy in its place; to leave it out, {skip}"),
        _ => format!("to print it, add it as a path; to leave it out, {skip}"),
    };
    Diagnostic::new(
        Code::SkippedFile,
        format!("--stdout would leave out {}, which is {}", display_name(path), reason.describe()),
    )
    .hint(hint)
}

/// Whether a document belongs in the output. Unless its file was named, it must be one that a cluster would take.
fn is_printed(resources: &Resources, root: NodeId, inclusion: Inclusion) -> bool {
    let Some(resource) = resources.id_of(root).map(|id| resources.resource(id)) else { return false };
    let local = resources.tree.find(root, &Path::of_keys(&["metadata", "annotations", LOCAL_CONFIG]));
    let is_local = local.and_then(|local| resources.tree.text(local)).is_some_and(|text| text != "false");
    let identity = &resource.identity;
    let is_config = ["builtin", API_VERSION, "fn.kpt.dev/v1alpha1"].contains(&identity.api_version.as_str())
        // Any other kind that lacks an apiVersion is for the cluster to refuse, not for us to drop.
        || (identity.api_version.is_empty()
            && config_kinds().iter().chain(&["Component"]).any(|kind| identity.kind == *kind));
    let is_resource = resource.role().is_resource() || resource.is_list;
    match inclusion {
        Inclusion::Named => is_resource || matches!(resource.role(), Role::Kustomize | Role::Fragment),
        _ if is_local || is_config => false,
        // kustomize builds a listed ConfigMap even if this run takes it as a config too.
        Inclusion::Listed => !identity.kind.is_empty() && identity.kind != "Kptfile",
        Inclusion::Walked => is_resource,
    }
}
