//! KRM functions that edit Kubernetes YAML and change nothing else.
//!
//! This library exists for the binaries, and offers only their entry points. Each layer uses only
//! the layers below it:
//!
//! | Layer | Job |
//! |---|---|
//! | `cli` | The `inlay` command: streams, files and diffs |
//! | `render` | Kptfile pipelines; foreign functions, and laying their answers back |
//! | `registry` | Every function once; steps, pipelines and the ResourceList driver |
//! | `setters`, `patches`, `replacements`, `images`, `fields` | The functions; none uses another |
//! | `edit` | The one way to find, change and account for a field |
//! | `params` | Variables, their schemas, and Go templates |
//! | `schema` | Built-in types, CRDs, OpenAPI and hints |
//! | `krm` | Resources, selectors, configs, diagnostics and the ResourceList |
//! | `yaml` | Lossless parsing, reading, editing and writing |

mod cli;
mod cluster;
mod edit;
mod fields;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod images;
mod krm;
mod params;
mod patches;
mod registry;
mod render;
mod replacements;
mod schema;
mod setters;
mod yaml;

use std::process::ExitCode;

/// Runs this process as `apply-setters`.
pub fn apply_setters() -> ExitCode {
    registry::main(const { registry::APPLY_SETTERS.maker })
}

/// Runs this process as `create-setters`.
pub fn create_setters() -> ExitCode {
    registry::main(const { registry::CREATE_SETTERS.maker })
}

/// Runs this process as `list-setters`.
pub fn list_setters() -> ExitCode {
    registry::main(const { registry::LIST_SETTERS.maker })
}

/// Runs this process as `apply-patches`.
pub fn apply_patches() -> ExitCode {
    registry::main(const { registry::APPLY_PATCHES.maker })
}

/// Runs this process as `apply-replacements`.
pub fn apply_replacements() -> ExitCode {
    registry::main(const { registry::APPLY_REPLACEMENTS.maker })
}

/// Runs this process as `set-image`.
pub fn set_image() -> ExitCode {
    registry::main(const { registry::SET_IMAGE.maker })
}

/// Runs this process as `inlay`: the command line, or with no arguments a function.
pub fn inlay() -> ExitCode {
    cli::main()
}
