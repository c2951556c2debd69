//! The description of a function in the registry, and the choice of one for a config.

use schemars::{Schema, SchemaGenerator};

use crate::diagnostic::{Code, Diagnostic, Result, nearest};
use crate::edit::{Editor, Function};
use crate::krm::{API_VERSION, Config};

/// A function with the schema of its config. The two are apart so that a function's own binary links no schema code.
#[derive(Clone, Copy)]
pub struct Registration {
    pub spec: FunctionSpec,
    /// Returns the JSON Schema of a kind's own fields.
    pub schema: fn(&str, &mut SchemaGenerator) -> Schema,
}

/// All that is needed to choose and construct a function.
#[derive(Clone, Copy)]
pub struct FunctionSpec {
    /// The name of the function's binary and of its image.
    pub name: &'static str,
    pub help: &'static str,
    /// The config kinds, each with its apiVersion in the tool that it comes from. A function with no kinds takes any
    /// config, or none.
    pub kinds: &'static [(&'static str, &'static str)],
    /// Whether the function, when run under its own name, takes a config of any kind that has `data`, as the
    /// catalog's does.
    pub takes_any_data: bool,
    /// The words that the catalog's function puts before its errors, if any.
    pub error_prefix: &'static str,
    pub constructor: Constructor,
}

#[derive(Clone, Copy)]
pub enum Constructor {
    /// Checks the whole config, and reads the files that it names. It edits nothing.
    FromConfig(fn(&Config, &mut Editor) -> Result<Box<dyn Function>>),
    WithoutConfig(fn() -> Box<dyn Function>),
}

/// Returns the first of `specs` that takes the config's kind.
pub(super) fn choose<'c>(specs: &[FunctionSpec], config: Option<&'c Config>) -> Result<(FunctionSpec, &'c Config)> {
    let all = || specs.iter().flat_map(|spec| spec.kinds.iter().map(move |kind| (spec, kind)));
    let kinds = || all().map(|(_, (kind, _))| *kind).collect::<Vec<_>>();
    let Some(config) = config else {
        let hint = format!("give a functionConfig; the kinds for this function are {}", kinds().join(", "));
        return Err(Diagnostic::new(Code::InvalidConfig, "the function has no config").hint(hint));
    };
    let kind = config.kind();
    let version = config.identity.api_version.as_str();
    let Some((spec, &(_, upstream_version))) = all().find(|(_, (known, _))| *known == kind) else {
        let message = match kind {
            "" => "the config has no `kind`".into(),
            _ => format!("this function takes no config of kind {kind:?}"),
        };
        return Err(config.location.error(message).hint(match nearest(kind, kinds()) {
            Some(near) => format!("did you mean {near:?}?"),
            None => format!("the kinds are {}", kinds().join(", ")),
        }));
    };
    if !["", API_VERSION, upstream_version].contains(&version) {
        let hint =
            format!("write apiVersion: {}", if upstream_version == "v1" { upstream_version } else { API_VERSION });
        return Err(config.location.error(format!("{kind} has no apiVersion {version:?}")).hint(hint));
    }
    Ok((*spec, config))
}
