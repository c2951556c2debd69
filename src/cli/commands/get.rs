//! `inlay get`: prints the values of a field, in files or in what a kustomization builds.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::deployed::{Deployed, deployments_around};
use super::{load_inputs, print_result};
use crate::cli::args::SelectArgs;
use crate::cli::input::{PathArgs, display_name};
use crate::cli::output::ReportFormat;
use crate::cli::output::values::{self, FoundValue};
use crate::cli::repository::RepositoryArgs;
use crate::diagnostic::Result;
use crate::edit::{Editor, Field, IfMissing};
use crate::functions::fields::FieldSelection;
use crate::krm::{FILE_NAMES, ResourceId, Role};
use crate::kustomize::query::Match;
use crate::kustomize::{Options, history};
use crate::schema::SchemaSources;
use crate::system::progress;
use crate::yaml::{LineIndex, NodeId, Shape};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  inlay get 'spec.template.spec.containers[*].image' --kind Deployment deploy/\n  inlay get spec.replicas --name web --in overlays/prod"
)]
pub struct GetArgs {
    /// A path such as spec.replicas or 'spec.containers[name=app].image'. It goes on into strings that hold YAML or JSON
    field: String,
    /// Reads what this kustomization's folder or this target deploys, and not the files as they are
    #[arg(long = "in", value_name = "TARGET", conflicts_with_all = ["given", "exclude"])]
    targets: Vec<String>,
    /// Prints each value with its file, line, resource and field, for a program to read
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<ReportFormat>,
    #[command(flatten)]
    paths: PathArgs,
    #[command(flatten)]
    select: SelectArgs,
    #[command(flatten)]
    repository: RepositoryArgs,
}

pub fn run(args: &GetArgs, editor: &mut Editor) -> Result<ExitCode> {
    if !args.targets.is_empty() {
        let built = args.read_targets(&args.targets, editor)??;
        return print_result(&args.format(built.into_iter().map(Ok))?);
    }
    let mut selection = args.selection()?;
    let inputs = load_inputs("get", &args.paths, editor)?;
    inputs.note_skipped(editor);
    let read = |editor: &mut Editor| {
        let mut impact = inputs.impact(editor);
        let elsewhere = impact.resolve_namespaces(editor, &mut selection.selector)?;
        let (built, reads_files) = args.read_overlays(&selection, &elsewhere, editor)?;
        let fields = if reads_files { impact.read(editor, selection)? } else { Vec::new() };
        let (shows_places, mut lines) = (args.shows_places(), LineIndex::default());
        let in_files = fields.iter().filter_map(|field| Some((field, editor.node(field)?)));
        let in_files = in_files.map(|(field, node)| in_file(editor, field, node, shows_places.then_some(&mut lines)));
        args.format(in_files.chain(built.into_iter().map(Ok)))
    };
    print_result(&progress::during("searching", || editor.step(false, &SchemaSources::default(), read))?)
}

/// The values that were found, or the reason why no resource has the field.
type Found = Result<Vec<FoundValue>>;

impl GetArgs {
    fn selection(&self) -> Result<FieldSelection> {
        self.select.fields(&self.field)
    }

    fn shows_places(&self) -> bool {
        self.output.is_some() || std::io::stdout().is_terminal()
    }

    fn format(&self, found: impl Iterator<Item = Result<FoundValue>>) -> Result<String> {
        match self.output {
            Some(ReportFormat::Json) => values::as_json(found),
            None if self.shows_places() => values::for_terminal(&found.collect::<Result<Vec<_>>>()?),
            None => values::as_text(found),
        }
    }

    /// Builds each kustomization's folder among the paths in which no resource has the field. Returns the values, and
    /// whether the files are to be read as well. A folder with a resource that `-n` finds `elsewhere` is not built.
    fn read_overlays(
        &self,
        selection: &FieldSelection,
        elsewhere: &[ResourceId],
        editor: &mut Editor,
    ) -> Result<(Vec<FoundValue>, bool)> {
        let files = editor.file_system();
        let has_kustomization = |path: &&PathBuf| FILE_NAMES.iter().any(|name| files.exists(&path.join(name)));
        let mut overlays: Vec<&PathBuf> = self.paths.given.iter().filter(has_kustomization).collect();
        for file in elsewhere.iter().filter_map(|&id| editor.resources().resource(id).file.as_ref()) {
            overlays.retain(|folder| !Path::new(file.path.as_str()).starts_with(display_name(folder)));
        }
        let (mut is_in_resource, mut is_in_kustomization, mut is_in_patch) = (false, false, false);
        let ids = if overlays.is_empty() { Vec::new() } else { editor.select_ignoring_roles(&selection.selector)? };
        for id in ids {
            if overlays.is_empty() || editor.find(id, &selection.query, IfMissing::Skip)?.fields.is_empty() {
                continue;
            }
            let resource = editor.resources().resource(id);
            match resource.file.as_ref().filter(|_| selection.selector.may_edit(resource)) {
                Some(file) => {
                    is_in_resource = true;
                    overlays.retain(|folder| !Path::new(file.path.as_str()).starts_with(display_name(folder)));
                }
                None => {
                    is_in_kustomization |= resource.role() == Role::Kustomize;
                    is_in_patch |= resource.role() == Role::Fragment;
                }
            }
        }
        if overlays.is_empty() {
            return Ok((Vec::new(), true));
        }
        let overlays: Vec<String> = overlays.iter().map(|folder| folder.to_string_lossy().into_owned()).collect();
        // A field such as `images` is the kustomization's own, and must be readable whether or not that builds.
        match self.read_targets(&overlays, editor) {
            Ok(Ok(built)) => Ok((built, is_in_resource)),
            Ok(Err(_)) if is_in_resource || is_in_patch || is_in_kustomization => Ok((Vec::new(), true)),
            Err(_) if is_in_kustomization => Ok((Vec::new(), true)),
            Err(error) if is_in_patch => {
                let consequence = "the value is a patch's and may not be the deployed one, because the build fails: ";
                editor.note(error.prefixed(consequence));
                Ok((Vec::new(), true))
            }
            Err(error) if is_in_resource => {
                editor.warn(error.prefixed("the folders are read only as they are written, because a build fails: "));
                Ok((Vec::new(), true))
            }
            Ok(Err(error)) | Err(error) => Err(error),
        }
    }

    /// Builds the targets. One that `--in` names and that lacks the field gets a warning, unless all lack it.
    fn read_targets(&self, targets: &[String], editor: &mut Editor) -> Result<Found> {
        let selection = self.selection()?;
        let options = Options { keeps_history: self.shows_places(), ..self.repository.options(editor.file_system())? };
        let deployments = deployments_around(targets.first().map_or(".", String::as_str), &self.repository, options)?;
        let (mut found, mut misses) = (Vec::new(), Vec::new());
        for target in targets {
            match in_target(&Deployed::build(&deployments, target)?, target, &selection, editor) {
                Ok(values) => found.extend(values),
                Err(miss) if targets.len() == 1 => misses.push(miss),
                Err(miss) => misses.push(miss.prefixed(&format!("in {target}: "))),
            }
        }
        if found.is_empty() && !misses.is_empty() {
            return Ok(Err(misses.swap_remove(0)));
        }
        for miss in misses.into_iter().filter(|_| !self.targets.is_empty()) {
            editor.warn(miss);
        }
        Ok(Ok(found))
    }
}

/// Copies a value from a file. Its place is looked up only if `lines` is given, since that takes a pass over the file.
fn in_file(editor: &Editor, field: &Field, node: NodeId, lines: Option<&mut LineIndex>) -> Result<FoundValue> {
    let (tree, resources) = (editor.tree(), editor.resources());
    let value = if tree.shape(node) == Shape::Scalar { tree.bare_value(node)? } else { tree.value(node)? };
    let mut found =
        FoundValue { field: String::new(), file: None, line: None, resource: String::new(), target: None, value };
    if let Some(lines) = lines {
        let place =
            lines.of(tree, node).and_then(|(source, line)| Some((resources.sources.name(source)?.into(), line)));
        (found.file, found.line) = place.unzip();
        (found.resource, found.field) = (resources.identity(field.resource).to_string(), field.path.to_string());
    }
    // Aliases can repeat a long text very often.
    tree.spend(found.resource.len() + found.field.len() + found.value.text().map_or(0, str::len))?;
    Ok(found)
}

/// Returns the values that one target deploys, each with the line of its newest write if the history is kept.
fn in_target(deployed: &Deployed, target: &str, selection: &FieldSelection, editor: &mut Editor) -> Found {
    let Deployed { sources, resources, .. } = deployed;
    let fields = deployed.search().find(selection, IfMissing::Skip)?;
    deployed.note_unresolved(fields.iter().filter_map(|field| Some(field.value.as_ref()?.origin)), editor);
    let located = |Match { resource, path, value }| {
        let resource = &resources[resource];
        let place = history::writes(sources, resource, &path).first().and_then(|write| sources.locate(write.origin));
        let (file, line) = place.map(|place| (place.file.name.clone(), place.line)).unzip();
        let (resource, field) = (resource.id.identity().to_string(), path.to_string());
        Some(FoundValue { field, file, line, resource, target: Some(target.into()), value: value? })
    };
    Ok(fields.into_iter().filter_map(located).collect())
}
