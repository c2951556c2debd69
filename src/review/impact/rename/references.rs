//! Decides which resource each reference means, by its kind, its namespace and what is built with it.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::reference_fields::{Reference, ReferenceFinder};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kustomize::field_spec::TransformerConfig;
use crate::review::impact::outline::{
    Form, Instance, Mention, Name, Outline, Presence, Root, RootKind, keep_nearest, or_default,
};
use crate::yaml::{NodeId, Tree};

#[derive(Default)]
pub struct References {
    pub mentions: Vec<Mention>,
    /// A warning for each reference that may mean a renamed resource, though that cannot be told.
    pub doubts: FxHashMap<NodeId, Diagnostic>,
}

/// A resource, with the root that it is in.
type Placed<'o> = (&'o Root, &'o Instance);

enum Resolution<'o> {
    Means(Vec<Placed<'o>>),
    /// It may mean a renamed resource, for this reason.
    Unsure(&'static str),
}

/// Resolves each reference that holds a name which a renamed resource has or had.
pub fn resolve(tree: &Tree, outline: &Outline) -> Result<References> {
    let all = || outline.roots.iter().flat_map(|root| root.instances.iter().map(move |instance| (root, instance)));
    let old_names = all().flat_map(|(_, instance)| &*instance.names).filter(|name| name.renamed.is_some());
    let mut by_name: FxHashMap<&str, Vec<Placed>> = old_names.map(|name| (&*name.name, Vec::new())).collect();
    for (root, instance) in all().filter(|(_, instance)| instance.presence != Presence::Assumed) {
        for name in instance.names.iter().map(|name| &*name.name).collect::<FxHashSet<_>>() {
            by_name.entry(name).and_modify(|namesakes| namesakes.push((root, instance)));
        }
    }
    let tables = [&*TransformerConfig::builtin().name_references, &*outline.name_references];
    let finder = ReferenceFinder { tree, tables, is_wanted: &|name| by_name.contains_key(name) };
    let mut known = FxHashMap::default();
    let mut references = References::default();
    for (root, referrer) in all() {
        for body in &referrer.bodies {
            let found = match known.entry((body.node, &referrer.gvk)) {
                Entry::Occupied(found) => found.into_mut(),
                Entry::Vacant(vacant) => vacant.insert(finder.find(&referrer.gvk, body)?),
            };
            for (&node, reference) in &*found {
                let name = tree.text(node).unwrap_or_default();
                let namesakes = by_name.get(&*name).map_or(&[][..], Vec::as_slice);
                tree.budget.charge(namesakes.len())?;
                references.add(node, &name, (root, referrer), choose(reference, &name, (root, referrer), namesakes));
            }
        }
    }
    Ok(references)
}

impl References {
    fn add(&mut self, node: NodeId, name: &str, (root, referrer): Placed, resolution: Resolution) {
        let meant: Vec<Rc<[Name]>> = match resolution {
            // The reference is to something outside the repository, which keeps its name.
            Resolution::Means(targets) if targets.is_empty() && referrer.is_present() => {
                vec![[Name { name: name.into(), ..Name::default() }].into()]
            }
            Resolution::Means(targets) => targets.into_iter().map(|(_, target)| target.names.clone()).collect(),
            Resolution::Unsure(reason) => {
                let message = format!("this reference keeps the old name, and may mean the renamed resource: {reason}");
                let warning =
                    Diagnostic::new(Code::StaleReference, message).hint("if it does, change it with `inlay set`");
                self.doubts.insert(node, warning);
                Vec::new()
            }
        };
        let is_unused = root.kind == RootKind::UnusedComponent;
        self.mentions.push(Mention { node, form: Form::Exact, meant, is_unused });
    }
}

fn choose<'o>(reference: &Reference, name: &str, (root, referrer): Placed, namesakes: &[Placed<'o>]) -> Resolution<'o> {
    let is_renamed = |(_, target): &Placed| target.names.iter().any(|own| own.name == name && own.renamed.is_some());
    let is_beside = |(other, _): &Placed| std::ptr::eq(*other, root);
    // Another build has only the final name to offer.
    let is_candidate = |placed @ (other, target): &Placed| {
        reference.kinds.iter().any(|kind| kind.selects(&target.gvk))
            && (is_beside(placed) || (target.last().name == name && other.kind != RootKind::UnusedComponent))
    };
    let (mut found, elsewhere): (Vec<Placed>, Vec<Placed>) = (namesakes.iter().copied().filter(is_candidate))
        .partition(|placed| root.kind == RootKind::UnusedComponent || can_see(referrer, reference, placed.1));
    if found.is_empty() && reference.namespace.is_none() {
        found.extend(elsewhere.iter().filter(|(_, target)| is_cluster_wide(&target.gvk.kind)));
    }
    if found.is_empty() {
        // `kubectl apply -n` may give the one the namespace of the other.
        let lacks_namespace = |(_, target): &Placed| match reference.namespace {
            Some(_) => target.last().namespace.is_empty(),
            None => root.kind == RootKind::Manifests && referrer.last().namespace.is_empty(),
        };
        if elsewhere.iter().any(|it| is_renamed(it) && is_beside(it) && lacks_namespace(it)) {
            return Resolution::Unsure("just one of the two gives a namespace");
        }
    }
    keep_if_any(&mut found, is_beside);
    keep_if_any(&mut found, |(_, target)| target.is_present());
    // Of several that once had the name, the one that went through the same overlays is meant.
    keep_if_any(&mut found, |(_, target)| target.prefix == referrer.prefix && target.suffix == referrer.suffix);
    keep_nearest(&mut found, &referrer.file, |(_, target)| &target.file);
    // Flux and Argo CD deploy several folders to one cluster, while two kustomizations may each be for another.
    let is_apart =
        |placed: &Placed| !is_beside(placed) && [root.kind, placed.0.kind].contains(&RootKind::Kustomization);
    match found.iter().filter(|placed| is_renamed(placed)).count() {
        0 => Resolution::Means(found),
        count if count < found.len() => Resolution::Unsure("another one has that name too"),
        _ if found.iter().all(is_apart) => Resolution::Unsure("no build holds them both"),
        _ => Resolution::Means(found),
    }
}

/// Whether the target is in the namespace that a reference reaches.
fn can_see(referrer: &Instance, reference: &Reference, target: &Instance) -> bool {
    target.is_cluster_scoped
        || match &reference.namespace {
            Some(namespace) => target.names.iter().any(|own| or_default(&own.namespace) == namespace),
            None => {
                referrer.is_cluster_scoped
                    || or_default(&referrer.last().namespace) == or_default(&target.last().namespace)
            }
        }
}

/// Whether a kind is named like a cluster-scoped one. Its CRD is seldom in the repository, and kustomize then gives it a
/// namespace that the cluster ignores.
fn is_cluster_wide(kind: &str) -> bool {
    kind.strip_prefix("Cluster").is_some_and(|rest| !rest.is_empty()) || kind.ends_with("Class")
}

fn keep_if_any<T>(items: &mut Vec<T>, test: impl Fn(&T) -> bool) {
    if items.iter().any(&test) {
        items.retain(test);
    }
}
