//! The one place where a function meets stdin, stdout and the exit status.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use super::wire::ResourceList;
use super::{Diagnostic, Function, Package, Report, Result, read_stdin};

const USAGE_ERROR: u8 = 2;

/// The whole of a function's binary.
pub fn main<F: Function>(name: &str, help: &str) -> ExitCode {
    let text = match std::env::args_os().nth(1) {
        None if !std::io::stdin().is_terminal() => return serve::<F>(),
        None => help.to_string(),
        Some(flag) if flag == "--help" || flag == "-h" => help.to_string(),
        Some(flag) if flag == "--version" || flag == "-V" => format!("{name} {}\n", env!("CARGO_PKG_VERSION")),
        Some(other) => {
            let _ = writeln!(
                std::io::stderr(),
                "error: unexpected argument {other:?}\n  hint:     {name} reads a ResourceList on stdin; see --help"
            );
            return ExitCode::from(USAGE_ERROR);
        }
    };
    conclude(print_text(&text))
}

/// Answers the ResourceList on stdin.
pub fn serve<F: Function>() -> ExitCode {
    let mut report = Report::from_env();
    let mut package = Package::default();
    let list = match read_stdin().and_then(|input| ResourceList::read(input, &mut package)) {
        Ok(list) => list,
        Err(error) => return conclude(Err(error)),
    };
    if let Err(error) = run::<F>(&list, &mut package, &mut report) {
        report.error(error);
    }
    let has_failed = report.settle();
    let _ = std::io::stderr().write_all(report.render(&package).as_bytes());
    let written = print(|sink| match has_failed {
        true => list.write_unedited(&package.tree, &report.diagnostics, sink),
        false => list.write(&mut package.tree, &report.diagnostics, sink),
    });
    // The process is about to end, which frees all this far sooner.
    std::mem::forget((package, report, list));
    if has_failed && written.is_ok() { ExitCode::FAILURE } else { conclude(written) }
}

fn run<F: Function>(list: &ResourceList, package: &mut Package, report: &mut Report) -> Result<()> {
    let config = list.config(package)?;
    if let Some(config) = &config {
        report.strict |= config.is_strict(&package.tree)?;
    }
    let function = F::from_config(config.as_ref(), package)?;
    function.apply(package, report)?;
    std::mem::forget(function);
    list.finish(package, report)
}

/// Gives `write` a sink for stdout, and reports the first failure to write there.
pub fn print(write: impl FnOnce(&mut dyn FnMut(&str)) -> Result<()>) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    let mut outcome = Ok(());
    write(&mut |text| {
        if outcome.is_ok() {
            outcome = stdout.write_all(text.as_bytes());
        }
    })?;
    outcome.and_then(|()| stdout.flush()).map_err(|error| Diagnostic::new(format!("cannot write to stdout: {error}")))
}

pub fn print_text(text: &str) -> Result<()> {
    print(|sink| {
        sink(text);
        Ok(())
    })
}

fn conclude(outcome: Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    let _ = std::io::stderr().write_all(error.render(&Package::default()).as_bytes());
    ExitCode::FAILURE
}
