//! Inlay's own functions within a build.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::Patch;
use crate::kustomize::context::Context;
use crate::kustomize::load::Folder;
use crate::kustomize::model::{Resource, ResourceSet};
use crate::yaml::Value;

fn not_yet<T>() -> Result<T> {
    Err(Diagnostic::new(Code::BuildFailed, "Inlay cannot run its own functions in a build yet"))
}

pub fn generate(_: &Context, _: &Folder, _: &Resource) -> Result<Vec<Resource>> {
    not_yet()
}

pub fn transform(_: &Context, _: &Folder, _: &Resource, _: &mut ResourceSet) -> Result<()> {
    not_yet()
}

pub fn run_patch(_: &Context, _: &Folder, _: &mut ResourceSet, _: &Patch) -> Result<()> {
    not_yet()
}

pub fn run_replacement(_: &Context, _: &Folder, _: &mut ResourceSet, _: &Value) -> Result<()> {
    not_yet()
}

pub fn run_on_result(_: &Context, resources: Vec<Resource>) -> Result<Vec<Resource>> {
    Ok(resources)
}
