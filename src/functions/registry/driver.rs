//! Runs a function as a process: its flags, the ResourceList on stdin and stdout, and the exit status.

use std::io::IsTerminal;
use std::process::ExitCode;

use super::{FunctionSpec, Step, read_environment};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::krm::ResourceList;
use crate::report;
use crate::system::{print_stderr, print_text, read_stdin};

/// The exit status for wrong arguments.
pub const USAGE_ERROR: u8 = 2;

/// Runs this process as one function's binary.
pub fn main(spec: FunctionSpec) -> ExitCode {
    let FunctionSpec { name, help, .. } = spec;
    let text = match std::env::args_os().nth(1) {
        None if !std::io::stdin().is_terminal() => return serve(&[spec]),
        None => help.to_string(),
        Some(flag) if flag == "--help" || flag == "-h" => help.to_string(),
        Some(flag) if flag == "--version" || flag == "-V" => format!("{name} {}\n", env!("CARGO_PKG_VERSION")),
        Some(other) => {
            let hint = format!("  hint:     {name} reads a ResourceList on stdin; see --help");
            print_stderr([format!("error: unexpected argument {other:?}"), hint]);
            return ExitCode::from(USAGE_ERROR);
        }
    };
    exit_code(print_text(&text).map_err(Into::into))
}

/// Reads a ResourceList on stdin, runs its config, and prints the result.
pub fn serve(specs: &[FunctionSpec]) -> ExitCode {
    let mut editor = Editor::default();
    let list = match read_environment(&mut editor)
        .and_then(|()| Ok(read_stdin()?))
        .and_then(|input| editor.workspace().read_resource_list(input))
    {
        Ok(list) => list,
        Err(error) => return exit_code(Err(error)),
    };
    if let Err(error) = run(specs, &list, &mut editor) {
        editor.fail(error);
    }
    report::print_diagnostics(&mut editor);
    let written = report::print_resource_list(&mut editor, &list);
    let has_failed = editor.has_failed();
    // The process is about to end, which frees all this far sooner.
    std::mem::forget((editor, list));
    if has_failed && written.is_ok() { ExitCode::FAILURE } else { exit_code(written) }
}

fn run(specs: &[FunctionSpec], list: &ResourceList, editor: &mut Editor) -> Result<()> {
    let config = editor.workspace().function_config(list)?;
    if let Some(config) = &config {
        editor.enable_strict(config.is_strict(editor.tree())?);
    }
    let step = Step::new(specs, config.as_ref(), editor)?;
    step.apply(editor)?;
    std::mem::forget(step);
    editor.report_violations();
    if let Some(summary) = report::skipped_summary(editor) {
        editor.info(Diagnostic::new(Code::SkippedResource, summary));
    }
    let diagnostics = editor.workspace().finish_resource_list(list)?;
    editor.report_all(diagnostics);
    Ok(())
}

fn exit_code(outcome: Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    print_stderr(error.render(&|_| None));
    ExitCode::FAILURE
}
