//! The table of functions.

use schemars::JsonSchema;

use super::FunctionSpec;
use super::pipeline::{Pipeline, PipelineConfig};
use super::spec::{Constructor, Registration};
use crate::functions::cluster_api::{ExpandClusterClass, ExpandClusterClassConfig, RenderCluster, RenderClusterConfig};
use crate::functions::images::{self, CatalogConfig, SetImagesConfig, TransformerConfig};
use crate::functions::patches::{self, ApplyPatchesConfig, PatchTransformerConfig};
use crate::functions::replacements::{ApplyReplacements, ApplyReplacementsConfig};
use crate::functions::setters::{ApplySetters, ApplySettersConfig, ConfigMap, CreateSetters, ListSetters};
use crate::krm::API_VERSION;

/// The functions that `inlay` chooses among. A config goes to the first one that has its kind.
pub const BY_KIND: &[Registration] = &[
    APPLY_SETTERS,
    APPLY_PATCHES,
    APPLY_REPLACEMENTS,
    SET_IMAGE_BY_KIND,
    RENDER_CLUSTER,
    EXPAND_CLUSTER_CLASS,
    PIPELINE,
];

pub const APPLY_SETTERS: Registration = Registration {
    spec: FunctionSpec {
        name: "apply-setters",
        help: include_str!("../../../functions/apply-setters/help.txt"),
        kinds: &[("ConfigMap", "v1"), ("ApplySetters", API_VERSION)],
        takes_any_data: true,
        error_prefix: "",
        constructor: Constructor::FromConfig(|config, editor| Ok(Box::new(ApplySetters::from_config(config, editor)?))),
    },
    schema: |kind, schemas| match kind {
        "ConfigMap" => ConfigMap::json_schema(schemas),
        _ => ApplySettersConfig::json_schema(schemas),
    },
};

pub const CREATE_SETTERS: Registration = Registration {
    spec: FunctionSpec {
        name: "create-setters",
        help: include_str!("../../../functions/create-setters/help.txt"),
        kinds: &[("ConfigMap", "v1")],
        takes_any_data: false,
        error_prefix: "failed to create setters: ",
        constructor: Constructor::FromConfig(|config, editor| {
            Ok(Box::new(CreateSetters::from_config(config, editor.tree())?))
        }),
    },
    schema: |_, schemas| ConfigMap::json_schema(schemas),
};

pub const LIST_SETTERS: Registration = Registration {
    spec: FunctionSpec {
        name: "list-setters",
        help: include_str!("../../../functions/list-setters/help.txt"),
        kinds: &[],
        takes_any_data: false,
        error_prefix: "failed to list setters: ",
        constructor: Constructor::WithoutConfig(|| Box::new(ListSetters)),
    },
    schema: |_, _| true.into(),
};

pub const APPLY_PATCHES: Registration = Registration {
    spec: FunctionSpec {
        name: "apply-patches",
        help: include_str!("../../../functions/apply-patches/help.txt"),
        kinds: &[("ApplyPatches", API_VERSION), ("PatchTransformer", "builtin")],
        takes_any_data: false,
        error_prefix: "",
        constructor: Constructor::FromConfig(|config, editor| Ok(Box::new(patches::compile(config, editor)?))),
    },
    schema: |kind, schemas| match kind {
        "PatchTransformer" => PatchTransformerConfig::json_schema(schemas),
        _ => ApplyPatchesConfig::json_schema(schemas),
    },
};

pub const APPLY_REPLACEMENTS: Registration = Registration {
    spec: FunctionSpec {
        name: "apply-replacements",
        help: include_str!("../../../functions/apply-replacements/help.txt"),
        kinds: &[("ApplyReplacements", "fn.kpt.dev/v1alpha1"), ("ReplacementTransformer", "builtin")],
        takes_any_data: false,
        error_prefix: "",
        constructor: Constructor::FromConfig(|config, editor| {
            Ok(Box::new(ApplyReplacements::from_config(config, editor)?))
        }),
    },
    schema: |_, schemas| ApplyReplacementsConfig::json_schema(schemas),
};

const RENDER_CLUSTER: Registration = Registration {
    spec: FunctionSpec {
        name: "inlay",
        help: include_str!("../../../functions/inlay/README.md"),
        kinds: &[("RenderCluster", API_VERSION)],
        takes_any_data: false,
        error_prefix: "",
        constructor: Constructor::FromConfig(|config, editor| {
            Ok(Box::new(RenderCluster::from_config(config, editor.tree())?))
        }),
    },
    schema: |_, schemas| RenderClusterConfig::json_schema(schemas),
};

const EXPAND_CLUSTER_CLASS: Registration = Registration {
    spec: FunctionSpec {
        name: "inlay",
        help: include_str!("../../../functions/inlay/README.md"),
        kinds: &[("ExpandClusterClass", API_VERSION)],
        takes_any_data: false,
        error_prefix: "",
        constructor: Constructor::FromConfig(|config, editor| {
            Ok(Box::new(ExpandClusterClass::from_config(config, editor.tree())?))
        }),
    },
    schema: |_, schemas| ExpandClusterClassConfig::json_schema(schemas),
};

const IMAGE_KINDS: &[(&str, &str)] = &[
    ("SetImages", API_VERSION),
    ("ImageTagTransformer", "builtin"),
    ("SetImage", "fn.kpt.dev/v1alpha1"),
    ("ConfigMap", "v1"),
];

pub const SET_IMAGE: Registration = Registration {
    spec: FunctionSpec {
        name: "set-image",
        help: include_str!("../../../functions/set-image/help.txt"),
        kinds: IMAGE_KINDS,
        takes_any_data: false,
        error_prefix: "",
        constructor: Constructor::FromConfig(|config, editor| images::from_config(config, editor.tree())),
    },
    schema: |kind, schemas| match kind {
        "ImageTagTransformer" => TransformerConfig::json_schema(schemas),
        "SetImage" => CatalogConfig::json_schema(schemas),
        _ => SetImagesConfig::json_schema(schemas),
    },
};

/// `set-image` without its `ConfigMap` kind, which `inlay` gives to `apply-setters`.
const SET_IMAGE_BY_KIND: Registration = Registration {
    spec: FunctionSpec { kinds: IMAGE_KINDS.split_at(IMAGE_KINDS.len() - 1).0, ..SET_IMAGE.spec },
    ..SET_IMAGE
};

const PIPELINE: Registration = Registration {
    spec: FunctionSpec {
        name: "inlay",
        help: include_str!("../../../functions/inlay/help.txt"),
        kinds: &[("Pipeline", API_VERSION)],
        takes_any_data: false,
        error_prefix: "",
        constructor: Constructor::FromConfig(|config, editor| {
            Ok(Box::new(Pipeline::from_config(&specs(), config, editor)?))
        }),
    },
    schema: |_, schemas| PipelineConfig::json_schema(schemas),
};

/// Returns the functions that one of Inlay's images runs. `name` is the last part of the image's name.
pub fn specs_of_image(name: &str) -> Option<Vec<FunctionSpec>> {
    if name == PIPELINE.spec.name {
        return Some(specs());
    }
    let mut all = [CREATE_SETTERS, LIST_SETTERS, SET_IMAGE].iter().chain(BY_KIND);
    all.find(|registration| registration.spec.name == name).map(|registration| vec![registration.spec])
}

/// Returns the functions of [`BY_KIND`], without their schemas.
pub fn specs() -> Vec<FunctionSpec> {
    BY_KIND.iter().map(|registration| registration.spec).collect()
}
