//! `inlay list`: prints what a repository deploys.

mod mermaid;

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use crate::cli::repository::RepositoryArgs;
use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::edit::Editor;
use crate::review::{Controller, Deployments, Graph, Role, Target};
use crate::system::{cannot_read, escape_controls, print_text, progress};

#[derive(Args)]
#[command(after_help = "Examples:\n  inlay list\n  inlay list clusters/prod --output mermaid")]
pub struct ListArgs {
    /// Lists only the targets under this path
    #[arg(value_name = "PATH")]
    path: Option<PathBuf>,
    /// The form of the list
    #[arg(short, long, value_name = "FORMAT", value_enum, default_value = "text")]
    output: Format,
    #[command(flatten)]
    repository: RepositoryArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// One name on each line
    Text,
    /// Each target with its bases and its components
    Json,
    /// A flowchart of the targets, their bases and their components
    Mermaid,
}

pub fn run(args: &ListArgs, editor: &mut Editor) -> Result<ExitCode> {
    let files = editor.file_system();
    let given = args.path.as_deref().unwrap_or(Path::new("."));
    let real = files.canonicalize(given).map_err(|error| cannot_read(&given.to_string_lossy(), &error))?;
    // Exiting frees the memory far sooner than dropping the builder would.
    let deployments = ManuallyDrop::new(args.repository.deployments(args.repository.options(files)?, given)?);
    let targets: Vec<&Target> = progress::during("finding targets", || match args.path {
        Some(_) => deployments.under(&[real]),
        None => deployments.targets().map(|all| all.iter().collect()),
    })?;
    let mut findings = deployments.discovery_findings()?.to_vec();
    if targets.is_empty() {
        let place = args.path.as_ref().map_or("in the repository".into(), |path| format!("under {}", path.display()));
        findings.push(Diagnostic::new(Code::UnknownTarget, format!("there is no target {place}")).hint(
            "a target is a Flux Kustomization, an Argo CD Application, or a kustomization that nothing includes; a hidden folder is searched only if you name it",
        ));
    }
    let warnings = findings.into_iter().map(|finding| finding.with_severity(Severity::Warning)).collect();
    editor.report_all(deployments.builder.sources().locate_all(warnings));
    print_text(&match args.output {
        Format::Text => targets.iter().map(|target| format!("{}\n", one_line(&target.name))).collect(),
        Format::Json => {
            let graph = Graph::new(&deployments)?;
            let targets: Vec<Value> = targets.iter().map(|target| describe(&deployments, &graph, target)).collect();
            format!("{:#}\n", json!({ "targets": targets }))
        }
        Format::Mermaid => mermaid::format(&Graph::new(&deployments)?, &targets),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn one_line(name: &str) -> String {
    escape_controls(name).replace('\n', "\\n")
}

fn describe(deployments: &Deployments, graph: &Graph, target: &Target) -> Value {
    let edges = graph.all_edges(target);
    let names = |role| {
        let mut names: Vec<&str> = edges.iter().filter(|edge| edge.role == role).map(|edge| &*edge.to).collect();
        names.sort_unstable();
        names.dedup();
        names
    };
    let location = deployments.builder.sources().locate(target.origin());
    json!({
        "target": target.name,
        "kind": match target.controller() {
            Some(Controller::Flux) => "flux",
            Some(Controller::ArgoCd) => "argocd",
            None => "kustomize",
        },
        "folder": deployments.builder.name_of(&target.folder),
        "parent": target.parent,
        "file": location.as_ref().map(|location| &location.file.name),
        "line": location.as_ref().map(|location| location.line),
        "bases": names(Role::Base),
        "components": names(Role::Component),
    })
}
