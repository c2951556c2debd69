//! Prints the finished resources.

use rustc_hash::FxHashSet;

use super::context::Context;
use super::model::{Id, Resource, RoundTrip, reencode};
use crate::diagnostic::Result;
use crate::yaml::{Origin, canonical};

/// One built resource.
pub struct Document {
    id: Id,
    /// Its YAML in whole lines, with no `---`.
    pub text: String,
}

impl Document {
    /// Returns the name of each document's file under `-o FOLDER`.
    pub fn file_names(documents: &[Self]) -> Vec<String> {
        let namespaced = documents.iter().filter(|document| !document.id.is_cluster_scoped);
        let has_several_namespaces =
            namespaced.map(|it| it.id.effective_namespace()).collect::<FxHashSet<_>>().len() > 1;
        let file_name = |Self { id, .. }: &Self| {
            let namespace = if has_several_namespaces && !id.is_cluster_scoped { id.effective_namespace() } else { "" };
            let parts = [namespace, &id.gvk.group, &id.gvk.version, &id.gvk.kind, &id.name];
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_").to_lowercase() + ".yaml"
        };
        documents.iter().map(file_name).collect()
    }
}

/// Gives each resource the values that it has once kustomize has printed it.
pub fn as_printed(context: &Context, resources: Vec<Resource>) -> Result<Vec<Resource>> {
    let convert = |mut resource: Resource| {
        context.charge(resource.size)?;
        let changed = reencode(context, &resource.root, RoundTrip::Output);
        if let Some(root) = changed.map_err(|error| error.about_built(&resource.id))? {
            resource.root = root;
        }
        Ok(resource)
    };
    context.map_in_parallel(resources, convert).into_iter().collect()
}

pub fn documents(context: &Context, resources: &[Resource]) -> Vec<Document> {
    context.map_in_parallel(resources.iter().collect(), |resource| print(context, resource))
}

fn print(context: &Context, resource: &Resource) -> Document {
    let mut text = String::with_capacity(resource.size * 32);
    if context.options.blames {
        let comment =
            |origin: Origin| context.sources.file_and_line(origin).map(|line| line.replace(char::is_control, " "));
        canonical::write_with_comments(&resource.root, &comment, &mut text);
    } else {
        canonical::write(&resource.root, &mut text);
    }
    Document { id: resource.id.clone(), text }
}
