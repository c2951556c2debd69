//! `namespace`, and the builtin `NamespaceTransformer`.

use std::sync::LazyLock;

use super::field_mut;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::{Gvk, Text};
use crate::kustomize::context::Context;
use crate::kustomize::field_spec::{Create, FieldSpec};
use crate::kustomize::model::{Resource, ResourceSet, scalar};
use crate::yaml::{Data, Shape, Value};

/// The subjects of a role binding that get the namespace.
#[derive(Clone, Copy, Default)]
pub enum Subjects {
    #[default]
    NamedDefault,
    ServiceAccounts,
    None,
}

pub struct Namespace<'n> {
    pub name: &'n Text,
    pub specs: &'n [FieldSpec],
    /// A field that has a value keeps it.
    pub is_only_for_unset: bool,
    pub subjects: Subjects,
}

impl Namespace<'_> {
    pub fn apply(&self, context: &Context, resources: &mut ResourceSet) -> Result<()> {
        if self.name.is_empty() {
            return Ok(());
        }
        for resource in resources.iter_mut(context)?.filter(|resource| !resource.history.is_from_helm) {
            resource.remember_id();
            self.set_in(resource)?;
            resource.refresh_id(context);
        }
        resources.ensure_unique(context, |_, _| self.name.origin)
    }

    pub fn set_in(&self, resource: &mut Resource) -> Result<()> {
        static OWN_FIELD: LazyLock<FieldSpec> =
            LazyLock::new(|| FieldSpec::new(Gvk::default(), "metadata/namespace", true));
        if !resource.id.is_cluster_scoped {
            self.set_at(resource, &OWN_FIELD)?;
        }
        if is_role_binding(&resource.id.gvk.kind) {
            self.set_subjects(resource).map_err(|error| error.about_built(&resource.id))?;
        }
        for spec in self.specs {
            if spec.gvk.selects(&resource.id.gvk) && !has_own_rule(spec, resource) {
                self.set_at(resource, spec)?;
            }
        }
        Ok(())
    }

    fn set_at(&self, resource: &mut Resource, spec: &FieldSpec) -> Result<()> {
        for location in spec.locate(resource, Create::Scalar(self.name.origin))? {
            if let Some(field) =
                field_mut(resource, &location, Shape::Scalar)?.filter(|field| self.may_set(Some(field)))
            {
                scalar::assign(field, scalar::string_of(self.name));
            }
        }
        Ok(())
    }

    fn may_set(&self, field: Option<&Value>) -> bool {
        !self.is_only_for_unset || field.is_none_or(|field| field.is_null() || field.text() == Some(""))
    }

    fn set_subjects(&self, binding: &mut Resource) -> Result<()> {
        let (key, wanted) = match self.subjects {
            Subjects::NamedDefault => ("name", "default"),
            Subjects::ServiceAccounts => ("kind", "ServiceAccount"),
            Subjects::None => return Ok(()),
        };
        let Some(subjects) = binding.root.get("subjects").filter(|subjects| !subjects.is_null()) else { return Ok(()) };
        if subjects.as_list().is_none_or(|all| all.iter().any(|it| it.shape() != Shape::Map && !it.is_null())) {
            return Err(
                Diagnostic::new(Code::TypeMismatch, "`subjects` must be a list of mappings").at_origin(subjects.origin)
            );
        }
        let gets_namespace =
            |subject: &Value| subject.get_text(key) == Some(wanted) && self.may_set(subject.get("namespace"));
        if subjects.items().iter().any(gets_namespace)
            && let Some(Data::List(subjects)) = binding.root.get_mut("subjects").map(|subjects| &mut subjects.data)
        {
            for subject in subjects.iter_mut().filter(|subject| gets_namespace(subject)) {
                scalar::set_entry(subject, "namespace", scalar::string_of(self.name));
            }
        }
        Ok(())
    }
}

fn is_role_binding(kind: &str) -> bool {
    matches!(kind, "RoleBinding" | "ClusterRoleBinding")
}

/// Whether kustomize ignores the spec, because a rule above decides on its field.
fn has_own_rule(spec: &FieldSpec, resource: &Resource) -> bool {
    match spec.path.as_str() {
        "metadata/namespace" => true,
        "metadata/name" => !resource.id.gvk.group.is_empty() || resource.id.gvk.version != "v1",
        "subjects" | "subjects/namespace" => is_role_binding(&spec.gvk.kind),
        _ => false,
    }
}
