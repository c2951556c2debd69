//! Exec functions, container functions and legacy plugins.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kustomize::context::Context;
use crate::kustomize::load::Folder;
use crate::kustomize::model::{Resource, ResourceSet};

pub fn generate(_: &Context, _: &Folder, _: &Resource) -> Result<Vec<Resource>> {
    Err(Diagnostic::new(Code::BuildFailed, "Inlay cannot run plugins yet"))
}

pub fn transform(_: &Context, _: &Folder, _: &Resource, _: &mut ResourceSet) -> Result<()> {
    Err(Diagnostic::new(Code::BuildFailed, "Inlay cannot run plugins yet"))
}
