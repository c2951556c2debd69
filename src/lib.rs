//! KRM functions that edit Kubernetes YAML and change nothing else.
//!
//! This library exists for the binaries, and offers only their entry points. Each layer uses only
//! the layers below it:
//!
//! | Layer | Job |
//! |---|---|
//! | `cli` | The `inlay` command: its arguments and its output |
//! | `review` | Deployment targets, with Flux and Argo CD; `diff` and `check` |
//! | `kustomize` | Builds kustomizations as kustomize does |
//! | `kpt` | Kptfile pipelines, external functions, and reconciling their output with the files |
//! | `functions` | Setters, patches, replacements, images, fields and Cluster API, and their registry |
//! | `report` | Results, `--explain` and JSON: views of the editor's journal |
//! | `edit` | The one way to find, change and account for a field |
//! | `schema` | Built-in types, CRDs, OpenAPI, hints and validation |
//! | `krm` | Resources, selectors, field paths, configs and the ResourceList |
//! | `go` | Go's regexes, templates and semantic versions |
//! | `diagnostic` | Errors, warnings and notes, with their codes |
//! | `yaml` | Lossless parsing, reading, editing and writing |
//! | `system` | Files, folder walks, stdio, signals and processes |

#![cfg_attr(test, allow(clippy::disallowed_methods))]

mod cli;
mod diagnostic;
mod edit;
mod functions;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod go;
mod kpt;
mod krm;
mod kustomize;
mod report;
mod review;
mod schema;
mod system;
mod yaml;

use std::process::ExitCode;

use functions::registry;

/// Runs this process as `apply-setters`.
pub fn apply_setters() -> ExitCode {
    registry::main(const { registry::APPLY_SETTERS.spec })
}

/// Runs this process as `create-setters`.
pub fn create_setters() -> ExitCode {
    registry::main(const { registry::CREATE_SETTERS.spec })
}

/// Runs this process as `list-setters`.
pub fn list_setters() -> ExitCode {
    registry::main(const { registry::LIST_SETTERS.spec })
}

/// Runs this process as `apply-patches`.
pub fn apply_patches() -> ExitCode {
    registry::main(const { registry::APPLY_PATCHES.spec })
}

/// Runs this process as `apply-replacements`.
pub fn apply_replacements() -> ExitCode {
    registry::main(const { registry::APPLY_REPLACEMENTS.spec })
}

/// Runs this process as `set-image`.
pub fn set_image() -> ExitCode {
    registry::main(const { registry::SET_IMAGE.spec })
}

/// Runs this process as `inlay`: the command line, or with no arguments a function.
pub fn inlay() -> ExitCode {
    cli::main()
}
