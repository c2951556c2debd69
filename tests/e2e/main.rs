//! The functions under real kpt, kustomize, Helm, Docker and cargo: `make e2e`.

#![allow(clippy::disallowed_methods)]

#[path = "../support/mod.rs"]
mod support;

mod action;
mod build_additions;
mod build_external;
mod diffs;
mod docs;
mod hosts;
mod images;
mod install;
mod kpt;
mod krmignore;
mod kustomize;
mod kustomize_edit;
mod render;
mod repair;
mod review_diff;
mod review_targets;
mod set_image;
mod sops;
mod terminal;
mod work_trees;

const FUNCTIONS: [&str; 7] =
    ["apply-setters", "create-setters", "list-setters", "apply-patches", "apply-replacements", "set-image", "inlay"];
