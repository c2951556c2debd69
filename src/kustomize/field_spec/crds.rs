//! Reads field specs from the files of `crds`, which hold OpenAPI definitions by type name.

use super::{FieldSpec, FieldSpecs, NameReference, Section, TransformerConfig};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::Gvk;
use crate::kustomize::context::Context;
use crate::yaml::Value;

/// Types that refer to each other more deeply than this are taken for a circle.
const MAX_DEPTH: usize = 64;

pub fn read_crds(context: &Context, document: &Value) -> Result<TransformerConfig> {
    if document.as_map().is_none() || document.children().any(|it| it.as_map().is_none() && !it.is_null()) {
        return Err(Diagnostic::new(
            Code::InvalidSchema,
            "`crds` takes a mapping of type names to OpenAPI definitions",
        )
        .at_origin(document.origin)
        .hint("a CustomResourceDefinition belongs under `resources`"));
    }
    let mut config = TransformerConfig::default();
    for (name, _) in document.entries() {
        let is_kind = |own: &Value| ["apiVersion", "kind", "metadata"].iter().all(|key| own.get(key).is_some());
        if properties(document, name).is_some_and(is_kind) {
            let kind = Gvk { kind: name.rsplit('.').next().unwrap_or(name).into(), ..Gvk::default() };
            let mut reader = KindReader { context, document, kind, config: TransformerConfig::default() };
            reader.read_type(name, &mut Vec::new())?;
            config.add_all(&reader.config)?;
        }
    }
    Ok(config)
}

fn properties<'d>(document: &'d Value, type_name: &str) -> Option<&'d Value> {
    let (_, schema) = document.get(type_name)?.entries().find(|(key, _)| key.eq_ignore_ascii_case("schema"))?;
    schema.get("properties")
}

struct KindReader<'d> {
    context: &'d Context<'d>,
    document: &'d Value,
    kind: Gvk,
    config: TransformerConfig,
}

impl<'d> KindReader<'d> {
    fn read_type(&mut self, type_name: &str, path: &mut Vec<&'d str>) -> Result<()> {
        for (name, property) in properties(self.document, type_name).into_iter().flat_map(Value::entries) {
            self.context.charge(100).map_err(|error| error.at_origin(property.origin))?;
            if path.len() > MAX_DEPTH {
                let error = Diagnostic::new(Code::InvalidSchema, format!("the type {type_name} refers to itself"));
                return Err(error.at_origin(property.origin).hint("remove the `$ref`, on which kustomize never ends"));
            }
            path.push(name);
            self.read_property(property, &path.join("/"))?;
            if let Some(reference) = property.get_text("$ref") {
                self.read_type(reference, path)?;
            }
            path.pop();
        }
        Ok(())
    }

    fn read_property(&mut self, property: &Value, path: &str) -> Result<()> {
        let spec = |path: &str| FieldSpec { origin: property.origin, ..FieldSpec::new(self.kind.clone(), path, false) };
        for (extension, set) in [
            ("x-kubernetes-annotation", Section::CommonAnnotations),
            ("x-kubernetes-label-selector", Section::CommonLabels),
            ("x-kubernetes-identity", Section::NamePrefix),
        ] {
            if property.get_text(extension).is_some() {
                self.config.specs_mut(set).add(&spec(path))?;
            }
        }
        let reference = |part: &str| property.get_text(&format!("x-kubernetes-object-ref-{part}"));
        if let (Some(version), Some(kind)) = (reference("api-version"), reference("kind")) {
            self.config.name_references.push(NameReference {
                target: Gvk { version: version.into(), kind: kind.into(), ..Gvk::default() },
                referrers: FieldSpecs(vec![spec(&format!("{path}/{}", reference("name-key").unwrap_or("name")))]),
            });
        }
        Ok(())
    }
}
