//! What the registry knows of a function.

use schemars::{Schema, SchemaGenerator};

use crate::diagnostic::{Code, Diagnostic, Result, nearest};
use crate::edit::{Editor, Function};
use crate::krm::{API_VERSION, Config};

/// The two parts are apart so that a function's own binary links only the first.
#[derive(Clone, Copy)]
pub struct Registration {
    pub spec: FunctionSpec,
    /// The JSON Schema of a kind's own fields.
    pub schema: fn(&str, &mut SchemaGenerator) -> Schema,
}

#[derive(Clone, Copy)]
pub struct FunctionSpec {
    /// Its binary's, and its image's.
    pub name: &'static str,
    pub help: &'static str,
    /// Each with the apiVersion that it has in the tool that it comes from. A function with no
    /// kinds takes any config, or none.
    pub kinds: &'static [(&'static str, &'static str)],
    /// Under its own name it takes a config of any kind that has `data`, as the catalog's function does.
    pub takes_any_data: bool,
    /// What its errors begin with, where the catalog's function has such words.
    pub error_prefix: &'static str,
    pub constructor: Constructor,
}

#[derive(Clone, Copy)]
pub enum Constructor {
    /// Checks the whole config, and reads the files that it names. It edits nothing.
    FromConfig(fn(&Config, &mut Editor) -> Result<Box<dyn Function>>),
    WithoutConfig(fn() -> Box<dyn Function>),
}

/// The first of `specs` that takes the config's kind.
pub(super) fn choose<'c>(specs: &[FunctionSpec], config: Option<&'c Config>) -> Result<(FunctionSpec, &'c Config)> {
    let all = || specs.iter().flat_map(|spec| spec.kinds.iter().map(move |kind| (spec, kind)));
    let kinds = || all().map(|(_, (kind, _))| *kind).collect::<Vec<_>>();
    let Some(config) = config else {
        let hint = format!("give a functionConfig; the kinds for this function are {}", kinds().join(", "));
        return Err(Diagnostic::new(Code::InvalidConfig, "the function has no config").hint(hint));
    };
    let (kind, version) = (config.kind(), config.identity.api_version.as_str());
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
