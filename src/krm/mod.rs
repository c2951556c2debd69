//! What every function stands on: resources, selectors, field paths, configs, diagnostics, and
//! the ResourceList protocol with its one driver.

mod config;
mod diagnostic;
mod driver;
mod field_path;
mod files;
mod function;
pub mod go_pattern;
mod input;
mod package;
mod report;
mod resource;
mod scope;
mod select;
mod suggest;
mod walk;
mod wire;

pub use config::{API_VERSION, Config, Located, Raw, Site};
pub use diagnostic::{Diagnostic, Result, Severity};
pub use driver::{main, print, print_text, serve};
pub use field_path::{FieldPath, Segment};
pub use files::{Folder, Location};
pub use function::Function;
pub use input::{STDIN, cannot_read, read_stdin};
pub use package::{Package, ResourceId};
pub use report::Report;
pub use resource::{CRD, FileRef, Identity, LOCAL_CONFIG, Role};
pub use select::{Matching, Selector, SelectorConfig, compile_regex, needs_regex, strip_dotted};
pub use suggest::{did_you_mean, listing, nearest, plural};
pub use walk::manifests_in;
