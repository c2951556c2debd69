//! `inlay render`: runs the pipelines of a kpt package and its subpackages.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use crate::cli::args::{RunnerArgs, parse_assignment};
use crate::cli::input::Inputs;
use crate::cli::output::{OutputArgs, finish};
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::kpt;
use crate::report;
use crate::system::{print_stderr, progress};

#[derive(Args)]
#[command(after_help = "Examples:
  inlay render --set tag=1.5 shop/
  inlay render --check --diff shop/

Nothing is written unless every step succeeds.")]
pub struct RenderArgs {
    /// A setter's value, which is first written into the package's apply-setters config
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_assignment)]
    set: Vec<(String, String)>,
    /// Lets `exec` steps run programs on this machine
    #[arg(long)]
    allow_exec: bool,
    #[command(flatten)]
    runner: RunnerArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// The folder of the Kptfile
    #[arg(value_name = "PKG", default_value = ".")]
    package: PathBuf,
}

pub fn run(args: &RenderArgs, editor: &mut Editor) -> Result<ExitCode> {
    let RenderArgs { set, allow_exec, runner, output, package } = args;
    output.run(editor, |editor| {
        let mut runner = runner.runner();
        let inputs = progress::during("rendering", || {
            Inputs::of_package(package, editor, |editor, layout| {
                kpt::render(editor, &mut runner, layout, set, *allow_exec)
            })
        })?;
        report::print_diagnostics(editor);
        print_stderr(runner.summary());
        finish(&inputs, output, editor)
    })
}
