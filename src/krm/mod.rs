//! The Kubernetes Resource Model: resources and their roles, selectors, field paths, configs, image references, SOPS,
//! and the ResourceList protocol.

mod builtin_kinds;
mod config;
mod diagnostics;
mod field_path;
pub mod image;
mod kptfile;
pub mod kustomization;
mod resource;
mod resource_list;
mod resources;
mod select;
mod sops;

#[cfg(test)]
pub use builtin_kinds::deserialize;
pub use builtin_kinds::is_cluster_scoped;
pub use config::{API_VERSION, Config, ConfigFolder, Located, Raw, ResolvedPath, SHARED_KEYS};
pub use field_path::{FieldPath, Segment};
pub use image::{Image, digest_error, name_error, tag_error};
pub use kptfile::{ConfigRef, KPTFILE, Kptfile, KptfileStep, StepSelector};
pub use kustomization::{FILE_NAMES, GROUP, Use, is_kustomization_file};
pub use resource::{CRD, Disposition, LOCAL_CONFIG, Resource, Role};
pub use resource_list::{HelmAnnotations, ResourceList, Results};
pub use resources::{ResourceId, Resources, mentions_secrets};
pub use select::{
    FieldTest, LabelSelector, Matching, Pattern, Purpose, Selector, SelectorConfig, Typo, needs_regex, strip_dotted,
};
pub use sops::{SopsMode, is_encrypted};

pub use crate::diagnostic::{FileRef, Identity};
