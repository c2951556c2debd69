//! Helm charts.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::{HelmChart, Text};
use crate::kustomize::context::Context;
use crate::kustomize::load::Folder;
use crate::kustomize::model::Resource;

pub fn render(_: &Context, _: &Folder, chart: &HelmChart, _namespace: &Text) -> Result<Vec<Resource>> {
    Err(Diagnostic::new(Code::BuildFailed, "Inlay cannot build charts yet").at_origin(chart.origin))
}
