//! Runs a function in a process or a container of its own, as kpt does.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::process::Command;
use std::time::{Duration, SystemTime};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::functions::registry::specs_of_image;
use crate::kpt::StepFunction;
use crate::system::process::{self, Orphans, ProcessLimits, ProcessOutput, Termination};
use crate::system::{Disk, FileSystem, env_var, signals};
use crate::yaml::MAX_INPUT;

/// The number of bytes that any function may print.
const BASE_OUTPUT: usize = 128 << 20;
/// The number of bytes that it may print beyond that, for each byte that it was sent.
const OUTPUT_PER_BYTE: usize = 8;
/// The exit status with which a container engine reports its own failure.
const ENGINE_FAILED: i32 = 125;
/// The limits for removing a container, which a signal must not interrupt.
const REMOVAL_LIMITS: ProcessLimits =
    ProcessLimits { time: Duration::from_secs(30), output: 1 << 20, stops_on_signal: false, orphans: Orphans::Keep };

/// Runs external functions. Tests use one that starts no process.
pub trait Launcher {
    /// Gives a function `input` on stdin and waits for it. `on_slow` is called once if that takes long.
    fn run(&self, function: &StepFunction, input: String, on_slow: &dyn Fn()) -> Result<RawOutput>;
}

/// The [`Launcher`] that starts programs and containers.
pub struct ProcessLauncher {
    pub timeout: Duration,
    /// The value for the container engine's `--pull`.
    pub pull: &'static str,
}

/// What an external function printed, before it is parsed.
pub struct RawOutput {
    pub stdout: Vec<u8>,
    pub stderr: String,
    /// Why the function failed, if it did.
    pub failure: Option<Diagnostic>,
}

/// What a container gets beyond kpt's sandbox, which has no network and runs as `nobody`.
#[derive(Default)]
pub struct ContainerOptions {
    pub has_network: bool,
    pub runs_as_current_user: bool,
    /// More arguments for the engine's `run`, such as mounts and variables.
    pub arguments: Vec<String>,
}

impl Launcher for ProcessLauncher {
    fn run(&self, function: &StepFunction, input: String, on_slow: &dyn Fn()) -> Result<RawOutput> {
        match function {
            StepFunction::Image(image) => {
                let extend_hint = |hint: &str| or_builtin(hint, function);
                self.run_image(&image.reference()?, &ContainerOptions::default(), input, on_slow, &extend_hint)
            }
            StepFunction::Exec { program, arguments } => {
                self.run_program(Command::new(program).args(arguments), input, on_slow).map_err(|error| {
                    Diagnostic::new(Code::FunctionNotStarted, format!("cannot run {program:?}: {error}"))
                        .hint("a program is looked for on the PATH, and a path starts at the working directory")
                })
            }
        }
    }
}

impl ProcessLauncher {
    /// Runs a function that is a program. It is an error only if the program does not start.
    pub fn run_program(&self, command: &mut Command, input: String, on_slow: &dyn Fn()) -> io::Result<RawOutput> {
        let limits = self.limits(&input, Orphans::Kill);
        let outcome = signals::deferring(|| process::run(command, input, &limits, on_slow))?;
        Ok(raw_output(outcome, &limits))
    }

    /// Runs a function in a container. `extend_hint` may add to the hint for an image that cannot be run.
    pub fn run_image(
        &self,
        reference: &str,
        options: &ContainerOptions,
        input: String,
        on_slow: &dyn Fn(),
        extend_hint: &dyn Fn(&str) -> String,
    ) -> Result<RawOutput> {
        // A container engine's helpers are meant to outlive its client.
        let limits = self.limits(&input, Orphans::Keep);
        let engine = engine(extend_hint)?;
        let outcome = signals::deferring(|| self.run_container(reference, options, &engine, input, &limits, on_slow))?;
        let has_engine_failed =
            matches!(outcome.termination, Termination::Exited(status) if status.code() == Some(ENGINE_FAILED));
        let mut output = raw_output(outcome, &limits);
        if has_engine_failed {
            let failure = Diagnostic::new(Code::FunctionNotStarted, "the container engine cannot run the image");
            let hint = "check that the engine is running, and that it has the image or can pull it";
            output.failure = Some(failure.hint(extend_hint(hint)));
        }
        Ok(output)
    }

    fn limits(&self, input: &str, orphans: Orphans) -> ProcessLimits {
        let output = BASE_OUTPUT.saturating_add(input.len().saturating_mul(OUTPUT_PER_BYTE)).min(MAX_INPUT);
        ProcessLimits { time: self.timeout, output, stops_on_signal: true, orphans }
    }

    fn run_container(
        &self,
        reference: &str,
        options: &ContainerOptions,
        engine: &OsStr,
        input: String,
        limits: &ProcessLimits,
        on_slow: &dyn Fn(),
    ) -> Result<ProcessOutput> {
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let name = format!("inlay-{}-{:x}", std::process::id(), now.as_nanos());
        let network = if options.has_network { "host" } else { "none" };
        let user = process::current_user().filter(|_| options.runs_as_current_user);
        let mut command = Command::new(engine);
        command.args(["run", "--rm", "-i", "--network", network, "--user", user.as_deref().unwrap_or("nobody")]);
        command.arg("--security-opt=no-new-privileges").args(&options.arguments);
        command.args(["--pull", self.pull, "--name", &name, reference]);
        let outcome = process::run(&mut command, input, limits, on_slow).map_err(|error| {
            let failure = Diagnostic::new(
                Code::FunctionNotStarted,
                format!("cannot run the container engine {}: {error}", engine.display()),
            );
            if error.kind() == ErrorKind::NotFound {
                failure.hint("install it, or unset KRM_FN_RUNTIME")
            } else {
                failure
            }
        })?;
        // A container goes on when the engine's client is killed.
        if !matches!(outcome.termination, Termination::Exited(status) if status.code().is_some()) {
            let _ = process::run(
                Command::new(engine).args(["rm", "--force", &name]),
                String::new(),
                &REMOVAL_LIMITS,
                &|| (),
            );
        }
        Ok(outcome)
    }
}

/// Keeps what a function printed, and says why it failed if it did.
fn raw_output(outcome: ProcessOutput, limits: &ProcessLimits) -> RawOutput {
    let failure = match outcome.termination {
        Termination::Exited(status) if status.success() => None,
        Termination::Exited(status) => {
            Some(Diagnostic::new(Code::FunctionFailed, format!("the function failed with {status}")))
        }
        Termination::TimedOut => Some(
            Diagnostic::new(
                Code::FunctionTimeout,
                format!("the function timed out after {:?}, and was stopped", limits.time),
            )
            .hint("if it needs longer, raise --timeout"),
        ),
        Termination::TooMuchOutput => Some(Diagnostic::new(
            Code::SizeLimit,
            format!("the function printed more than the limit of {} MiB, and was stopped", limits.output >> 20),
        )),
        Termination::Interrupted => Some(Diagnostic::new(Code::FunctionFailed, "the function was interrupted")),
    };
    // The output of a function that was stopped is incomplete.
    let stdout = if matches!(outcome.termination, Termination::Exited(_)) { outcome.stdout } else { Vec::new() };
    RawOutput { stdout, stderr: String::from_utf8_lossy(&outcome.stderr).into(), failure }
}

/// Returns the container engine that the environment names, or else the first that is installed.
fn engine(extend_hint: &dyn Fn(&str) -> String) -> Result<OsString> {
    let chosen = ["KRM_FN_RUNTIME", "KPT_FN_RUNTIME"].into_iter().filter_map(env_var);
    let folders = env_var("PATH").unwrap_or_default();
    let is_installed = |name: &&str| {
        let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        std::env::split_paths(&folders).any(|folder| Disk.is_file(&folder.join(&file)))
    };
    let installed = ["docker", "podman"].into_iter().filter(is_installed).map(OsString::from);
    // kpt reads the names of its three engines in any case. Any other value is a program's name or path.
    let chosen = chosen.map(|engine| {
        let known = ["docker", "podman", "nerdctl"].into_iter().find(|name| engine.eq_ignore_ascii_case(name));
        known.map_or(engine, OsString::from)
    });
    chosen.chain(installed).find(|engine| !engine.is_empty()).ok_or_else(|| {
        Diagnostic::new(
            Code::FunctionNotStarted,
            "the function is an image, and neither docker nor podman is on the PATH",
        )
        .hint(extend_hint("install one, or name another container engine in KRM_FN_RUNTIME"))
    })
}

/// Extends a hint for an image that has a built-in function's name under another registry path.
fn or_builtin(hint: &str, function: &StepFunction) -> String {
    let name = function.name();
    match function {
        StepFunction::Image(image) if !image.allows_builtin() && specs_of_image(name).is_some() => {
            format!(
                "{hint}; to run Inlay's own {name}, call the image `{name}`, or set KPT_IMAGE_PREFIX to its registry path"
            )
        }
        _ => hint.into(),
    }
}
