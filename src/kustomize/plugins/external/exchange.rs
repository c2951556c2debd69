//! Turns resources into the documents that a plugin gets, and its documents back into resources.

use rustc_hash::FxHashMap;

use super::invalid_output;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kustomize::context::Context;
use crate::kustomize::model::{Id, KnownSecrets, Resource, ResourceSet, RoundTrip, reencode, scalar};
use crate::kustomize::model::{restore_origins, set_origins};
use crate::yaml::{Origin, Value, canonical};

/// The annotation that tells a transformer which resource a document was.
const ID: &str = "kustomize.config.k8s.io/id";

/// The resources that a transformer gets.
pub struct Request {
    /// Each resource's document, in the order of the resources.
    documents: Vec<Value>,
}

impl Request {
    pub fn new(context: &Context, resources: &ResourceSet) -> Result<Self> {
        let mut documents = Vec::new();
        for resource in resources.iter() {
            let mut marked = resource.clone();
            marked.set_annotation(ID, scalar::string(&id_text(&resource.id), Origin::UNKNOWN));
            marked.normalize_annotations(context);
            documents.push(document_of(context, marked)?);
        }
        Ok(Self { documents })
    }

    pub fn documents(&self) -> Vec<Value> {
        self.documents.clone()
    }

    /// Puts the transformer's documents in place of the resources. `cause` is the origin of whatever has changed.
    ///
    /// A resource that keeps its identity keeps its position. Any other goes last.
    pub fn apply(
        &self,
        context: &Context,
        output: Vec<Value>,
        cause: Origin,
        resources: &mut ResourceSet,
    ) -> Result<()> {
        let old: Vec<Resource> = std::mem::take(resources).into_resources().collect();
        let by_id: FxHashMap<_, usize> = old.iter().enumerate().map(|(at, it)| (it.id.key(), at)).collect();
        let by_marker: FxHashMap<&str, usize> =
            self.documents.iter().enumerate().filter_map(|(at, it)| Some((marker(it)?, at))).collect();
        let secrets = KnownSecrets::of(&old);
        let mut kept: Vec<Option<Resource>> = vec![None; old.len()];
        let mut added = Vec::new();
        for document in output {
            let id = Id::of(context, &document);
            let position = by_id.get(&id.key()).copied();
            let sent = position.or_else(|| by_marker.get(marker(&document)?).copied());
            let mut resource = receive(context, document, sent.map(|at| &self.documents[at]), cause)?;
            resource.take_annotation(ID);
            if let Some(at) = sent {
                resource.inherit_lineage(&old[at]);
            }
            secrets.taint_copies(&mut resource, sent.map(|at| &self.documents[at]), &[]);
            resource.normalize_annotations(context);
            match position {
                Some(at) if kept[at].is_some() => {
                    let message = format!("the plugin prints {} twice", id.identity());
                    return Err(Diagnostic::new(Code::DuplicateResource, message).hint("give each its own name"));
                }
                Some(at) => kept[at] = Some(Resource { vars: old[at].vars.clone(), ..resource }),
                None => added.push(resource),
            }
        }
        for resource in kept.into_iter().flatten().chain(added) {
            resources.push(resource)?;
        }
        resources.ensure_unique(context, |_, _| cause)
    }
}

/// Returns a resource as kustomize prints it for a plugin, with all that it remembers in annotations.
pub fn document_of(context: &Context, mut resource: Resource) -> Result<Value> {
    context.charge(resource.size)?;
    resource.expose_history();
    resource.expose_provenance();
    let changed =
        reencode(context, &resource.root, RoundTrip::Output).map_err(|error| error.about_built(&resource.id))?;
    Ok(changed.unwrap_or(resource.root))
}

/// Takes a plugin's document as a resource. What is as in `sent` keeps its origin, and the rest gets `cause`.
pub fn receive(context: &Context, mut document: Value, sent: Option<&Value>, cause: Origin) -> Result<Resource> {
    match sent {
        Some(sent) => restore_origins(sent, &mut document, cause),
        None => set_origins(&mut document, cause),
    }
    let mut resource = Resource::new(context, document).map_err(invalid_output)?;
    resource.absorb_provenance();
    Ok(resource)
}

fn marker(document: &Value) -> Option<&str> {
    document.get("metadata")?.get("annotations")?.get_text(ID)
}

fn id_text(Id { gvk, name, namespace, .. }: &Id) -> String {
    let parts = [
        ("group", &gvk.group),
        ("kind", &gvk.kind),
        ("name", name),
        ("namespace", namespace),
        ("version", &gvk.version),
    ];
    let parts = parts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(key, text)| (key, Value::string(text)));
    let mut text = String::new();
    canonical::write(&Value::map(parts), &mut text);
    text
}
