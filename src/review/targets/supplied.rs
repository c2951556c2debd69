//! The variables that are not in git, from `--var` and `--with`.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kustomize::Builder;
use crate::kustomize::model::Resource;
use crate::review::gitops::flattened;

#[derive(Clone, Default)]
pub struct Supplied {
    /// Each variable's name and value.
    pub variables: Vec<(String, String)>,
    /// The name and the text of each file of ConfigMaps and Secrets.
    pub files: Vec<(String, String)>,
}

impl Supplied {
    /// Returns the ConfigMaps and the Secrets of the files.
    pub fn resources(&self, builder: &Builder) -> Result<Vec<Resource>> {
        let mut resources = Vec::new();
        for (name, text) in &self.files {
            let (source, count) = (builder.sources().outside_build(name, text)?, resources.len());
            for document in builder.documents(&source)?.iter().flat_map(flattened) {
                if matches!(document.get_text("kind"), Some("ConfigMap" | "Secret")) {
                    resources.push(Resource::new(&builder.context(), document.clone())?);
                }
            }
            if resources.len() == count {
                return Err(Diagnostic::new(Code::InvalidArgument, format!("{name} holds no ConfigMap and no Secret"))
                    .hint(
                        "--with takes the resources that `substituteFrom` names; give a single variable with --var",
                    ));
            }
        }
        Ok(resources)
    }
}
