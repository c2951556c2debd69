//! Follows the objects of one cluster from its entry point. Each child is taken from its parent's output.

mod relations;
mod targets;
mod variables;

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::deployment::{Deployment, Plan};
use super::discovery::{Discovery, Explored};
use super::entry_points::Coverage;
use super::listed::{Listed, objects_in};
use crate::diagnostic::{Code, Diagnostic};
use crate::kustomize::model::Resource;
use crate::kustomize::{Built, Options};
use crate::review::flux::{Resolver, SourceRef};
use crate::review::gitops::{Controller, Inputs, Object, Resolved, skipped, value_at};
use crate::review::{argocd, flux};
use crate::yaml::Value;

/// A variable can give each generation of a cycle a new name, so a chain may come to one folder only this often.
const MAX_VISITS: usize = 4;
const MAX_OBJECTS: usize = 10_000;
/// How often an object that patches itself is built again.
const MAX_SELF_UPDATES: usize = 3;

/// An object that is not a target yet.
struct Candidate {
    object: Object,
    parent: Option<usize>,
    /// The object is from a file, because its parent's build has failed, and that build may have changed it.
    is_unpatched: bool,
}

impl Candidate {
    fn all_of(listed: Vec<Listed>, parent: Option<usize>) -> Vec<Self> {
        listed.into_iter().map(|Listed { object, is_unpatched }| Self { object, parent, is_unpatched }).collect()
    }
}

struct Node {
    deployment: Deployment,
    folder: PathBuf,
    inputs: Arc<Inputs>,
    parent: Option<usize>,
    /// The `kubeConfig` of the remote cluster that gets its output.
    destination: Option<Value>,
    /// The nodes whose output gives its source or its variables, and the files that do.
    providers: Vec<usize>,
    provider_files: Inputs,
    depth: usize,
    /// Its output may hold objects, sources or variables that other nodes need.
    is_needed: bool,
    self_updates: usize,
}

pub struct Cluster<'c, 'd> {
    discovery: &'c mut Discovery<'d>,
    folder: PathBuf,
    entry_inputs: Arc<Inputs>,
    is_orphan: bool,
    nodes: Vec<Node>,
    /// The nodes of each controller, namespace and name.
    by_key: FxHashMap<(Controller, SmolStr, SmolStr), Vec<usize>>,
    /// The objects whose ExternalArtifact no output has defined so far.
    waiting: Vec<Candidate>,
    /// The ConfigMaps, the Secrets and the sources in all output so far, each with the node that gave it.
    outputs: Vec<(Option<usize>, Resource)>,
    findings: Vec<Diagnostic>,
}

impl<'c, 'd> Cluster<'c, 'd> {
    pub fn explore(discovery: &'c mut Discovery<'d>, folder: PathBuf, entry: Inputs, is_orphan: bool) -> Explored {
        let mut cluster = Self {
            discovery,
            folder,
            entry_inputs: Arc::new(entry),
            is_orphan,
            nodes: Vec::new(),
            by_key: FxHashMap::default(),
            waiting: Vec::new(),
            outputs: Vec::new(),
            findings: Vec::new(),
        };
        let mut roots = cluster.roots();
        // An object that deploys the entry point, as `flux-system` does, is the parent of the others there.
        if let Some((at, folder)) =
            roots.iter().enumerate().find_map(|(at, it)| Some((at, cluster.self_reference(it)?)))
        {
            cluster.folder = folder;
            cluster.add(roots.remove(at));
            cluster.settle();
            let mut coverage = Coverage::default();
            for node in &cluster.nodes {
                coverage.add(&node.folder, &node.inputs);
            }
            roots = coverage.rest_of(&cluster.entry_inputs).map_or_else(Vec::new, |_| roots);
        }
        for root in roots {
            cluster.add(root);
        }
        cluster.settle();
        cluster.into_targets()
    }

    /// Returns the objects at the entry point.
    fn roots(&mut self) -> Vec<Candidate> {
        let (scan, inputs) = (self.discovery.scan, self.entry_inputs.clone());
        if let Some(&index) = inputs.kustomizations.first() {
            // Flux has no load restrictor, and the kustomization's own target reports what plain kustomize refuses.
            let (file_system, given) = (self.discovery.confined.clone(), scan.builder.options().clone());
            let options = Options { restricts_loading: false, file_system, ..given };
            let built = scan.builder.build_with(&scan.repository.kustomizations[index].folder, &options);
            if let Ok(resources) = built.resources {
                return self.take_output(None, &resources);
            }
        }
        Candidate::all_of(objects_in(scan, self.discovery.catalog, &inputs, None), None)
    }

    /// Returns the folder of an object that deploys the entry point, and so deploys itself.
    fn self_reference(&mut self, root: &Candidate) -> Option<PathBuf> {
        let Resolved::Target { folder, inputs, .. } = self.resolve(&root.object, None).0 else { return None };
        let own_file = self.discovery.scan.builder.sources().locate(root.object.root.origin)?.file.real.clone()?;
        let has_top = self.entry_inputs.kustomizations.iter().any(|index| inputs.kustomizations.contains(index));
        (has_top || inputs.manifests.contains(&own_file)).then_some(folder)
    }

    /// Builds the needed nodes, and adds their children, until nothing more can be learnt.
    fn settle(&mut self) {
        loop {
            self.bind_where(Self::is_inherited);
            let is_ready =
                |it: &Node| it.is_needed && it.deployment.variables.is_some() && it.deployment.built.is_none();
            let ready: Vec<usize> = (0..self.nodes.len()).filter(|&index| is_ready(&self.nodes[index])).collect();
            if !ready.is_empty() {
                let (builder, nodes) = (self.discovery.scan.builder, &self.nodes);
                let built = builder.map_in_parallel(ready.clone(), |index| nodes[index].deployment.build(builder));
                for (index, built) in ready.into_iter().zip(built) {
                    self.expand(index, built);
                }
                for candidate in std::mem::take(&mut self.waiting) {
                    self.add(candidate);
                }
            } else if !self.request_providers() && !self.bind_where(Self::is_deployed) && !self.bind_some_needed() {
                if self.waiting.is_empty() {
                    return self.bind_rest();
                }
                for candidate in std::mem::take(&mut self.waiting) {
                    self.add_now(candidate);
                }
            }
        }
    }

    fn expand(&mut self, index: usize, built: Built) {
        let mut children = match &built.resources {
            Ok(resources) => self.take_output(Some(index), resources),
            Err(_) => {
                let Node { inputs, deployment, .. } = &self.nodes[index];
                let Discovery { scan, catalog, .. } = &*self.discovery;
                Candidate::all_of(objects_in(scan, catalog, inputs, Some(&deployment.object)), Some(index))
            }
        };
        let Node { deployment: Deployment { object, .. }, parent, self_updates, .. } = &self.nodes[index];
        let is_update = |child: &Candidate| {
            !child.is_unpatched
                && child.object.key() == object.key()
                && child.object.root.get("spec") != object.root.get("spec")
        };
        // The controller applies an object that is in its own output, and then builds that version.
        let may_update = parent.is_none() && *self_updates < MAX_SELF_UPDATES;
        if let Some(at) = children.iter().position(is_update).filter(|_| may_update) {
            let (self_updates, updated) = (self_updates + 1, Candidate { parent: None, ..children.remove(at) });
            if let Some(node) = self.node_for(updated) {
                self.outputs.retain(|(provider, _)| *provider != Some(index));
                let earlier = std::mem::replace(&mut self.nodes[index], Node { self_updates, is_needed: true, ..node });
                self.nodes[index].provider_files.absorb(&earlier.inputs);
                return;
            }
        }
        self.nodes[index].deployment.built = Some(built);
        for child in children {
            self.add(child);
        }
    }

    /// Keeps what other objects may refer to, and returns the objects.
    fn take_output(&mut self, parent: Option<usize>, resources: &[Resource]) -> Vec<Candidate> {
        let is_kept =
            |it: &&Resource| matches!(&*it.id.gvk.kind, "ConfigMap" | "Secret" | "GitRepository" | "ArtifactGenerator");
        self.outputs.extend(resources.iter().filter(is_kept).map(|resource| (parent, resource.clone())));
        resources
            .iter()
            .filter_map(Object::of_built)
            .map(|object| Candidate { object, parent, is_unpatched: false })
            .collect()
    }

    fn add(&mut self, candidate: Candidate) {
        let reference = SourceRef::of(&candidate.object);
        if reference.kind == "ExternalArtifact" && !self.outputs.iter().any(|(_, it)| reference.is_defined_by(&it.root))
        {
            self.waiting.push(candidate);
        } else {
            self.add_now(candidate);
        }
    }

    fn add_now(&mut self, candidate: Candidate) {
        let Candidate { object, parent, .. } = &candidate;
        let is_usable = if parent.is_some() { object.is_complete() } else { object.stands_alone() };
        if !is_usable || self.has_node_for(object, *parent) {
            return;
        }
        let (key, origin) = (object.key(), object.origin());
        match self.node_for(candidate) {
            Some(node) if self.earlier_visits(&node) >= MAX_VISITS || self.nodes.len() >= MAX_OBJECTS => {
                let message = format!(
                    "this object's chain has been to its folder {MAX_VISITS} times, or its cluster has {MAX_OBJECTS} objects"
                );
                let error = Diagnostic::new(Code::SizeLimit, message).at_origin(origin);
                self.findings.push(error.hint("look for objects that deploy each other under ever new names"));
            }
            Some(node) => {
                self.by_key.entry(key).or_default().push(self.nodes.len());
                self.nodes.push(node);
            }
            None => {}
        }
    }

    fn earlier_visits(&self, node: &Node) -> usize {
        self.chain(node.parent).filter(|&ancestor| self.nodes[ancestor].folder == node.folder).count()
    }

    fn node_for(&mut self, Candidate { object, parent, is_unpatched }: Candidate) -> Option<Node> {
        let (resolved, providers, provider_files) = self.resolve(&object, parent);
        let (folder, inputs, plan) = match resolved {
            Resolved::Elsewhere => return None,
            Resolved::Missing(warning) => {
                self.findings.extend((!self.is_orphan && !is_unpatched).then_some(warning));
                return None;
            }
            Resolved::Target { folder, inputs, .. } if is_unpatched => {
                (folder, inputs, Err(skipped("the target that deploys it does not build".into(), object.origin())))
            }
            Resolved::Target { folder, inputs, plan } => (folder, inputs, plan),
        };
        let is_orphan = match parent {
            Some(parent) => self.nodes[parent].deployment.is_orphan,
            None => self.is_orphan || object.own_namespace().is_empty(),
        };
        let plan = plan.unwrap_or_else(Plan::Impossible);
        Some(Node {
            destination: value_at(&object.root, "spec.kubeConfig").or(self.destination(parent)).cloned(),
            deployment: Deployment { object, plan, variables: None, is_orphan, kustomized: None, built: None },
            folder,
            is_needed: inputs.may_deploy(&self.discovery.catalog.parent_files),
            inputs: Arc::new(inputs),
            parent,
            providers,
            provider_files,
            depth: parent.map_or(0, |parent| self.nodes[parent].depth + 1),
            self_updates: 0,
        })
    }

    /// Finds an object's sources. Also returns the nodes and the files that define them.
    fn resolve(&mut self, object: &Object, parent: Option<usize>) -> (Resolved<Plan>, Vec<usize>, Inputs) {
        let (mut providers, mut files) = (Vec::new(), Inputs::default());
        let resolved = if object.controller == Controller::ArgoCd {
            let settings = self.discovery.argocd_settings(&self.folder);
            let Discovery { scan, ownership, confined, .. } = &*self.discovery;
            argocd::plan(scan, ownership, settings, confined, object).map(|plan| Plan::ArgoCd(Box::new(plan)))
        } else {
            let sources =
                self.nearest_first(parent, |it| matches!(&*it.id.gvk.kind, "GitRepository" | "ArtifactGenerator"));
            let sources: Vec<_> = sources.into_iter().map(|it| (it.provider, it.resource.root.clone())).collect();
            let Discovery { scan, catalog, ownership, views, .. } = &mut *self.discovery;
            let mut definition = |reference: SourceRef| {
                if let Some((provider, root)) = sources.iter().find(|(_, root)| reference.is_defined_by(root)) {
                    providers.extend(*provider);
                    return Some(root.clone());
                }
                let (file, root) = catalog.source_near(&self.folder, reference)?;
                files.paths.push(file.clone());
                Some(root.clone())
            };
            let mut resolver = Resolver { scan, ownership, views, cluster: &self.folder, definition: &mut definition };
            flux::plan(&mut resolver, object).map(|plan| Plan::Flux(Box::new(plan)))
        };
        (resolved, providers, files)
    }
}
