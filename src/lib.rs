//! KRM functions that edit Kubernetes YAML and change nothing else.
//!
//! This library exists for the binaries, and offers only their entry points. Each layer uses only
//! the layers below it:
//!
//! | Layer | Job |
//! |---|---|
//! | `cli` | The `inlay` command: streams, files and diffs |
//! | `pipeline` | Dispatch on a config's kind; several steps in one process |
//! | `setters`, `patches`, `replacements` | The functions; none uses another |
//! | `schema` | Built-in types, CRDs, OpenAPI and hints |
//! | `krm` | Resources, selectors, configs, diagnostics and the ResourceList driver |
//! | `yaml` | Lossless parsing, reading, editing and writing |

mod cli;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod krm;
mod params;
mod patches;
mod pipeline;
mod replacements;
mod schema;
mod setters;
mod yaml;

use std::process::ExitCode;

/// A function's README is also its `--help`.
macro_rules! run_function {
    ($function:ty, $name:literal) => {
        krm::main::<$function>($name, include_str!(concat!("../functions/", $name, "/README.md")))
    };
}

/// Runs this process as `apply-setters`.
pub fn apply_setters() -> ExitCode {
    run_function!(setters::ApplySetters, "apply-setters")
}

/// Runs this process as `create-setters`.
pub fn create_setters() -> ExitCode {
    run_function!(setters::CreateSetters, "create-setters")
}

/// Runs this process as `list-setters`.
pub fn list_setters() -> ExitCode {
    run_function!(setters::ListSetters, "list-setters")
}

/// Runs this process as `apply-patches`.
pub fn apply_patches() -> ExitCode {
    run_function!(patches::ApplyPatches, "apply-patches")
}

/// Runs this process as `apply-replacements`.
pub fn apply_replacements() -> ExitCode {
    run_function!(replacements::ApplyReplacements, "apply-replacements")
}

/// Runs this process as `inlay`: the command line, or with no arguments a function.
pub fn inlay() -> ExitCode {
    cli::main()
}
