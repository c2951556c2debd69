//! The graph of the kustomizations in a build. Each folder is read once, however often it is included.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::chart_namespaces::split_by_namespace;
use super::remote_entry::{self, RemoteEntry};
use super::{Folder, Source, kustomization_in, no_kustomization};
use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::krm::kustomization::{FILE_NAMES, GROUP, Kustomization, Text};
use crate::kustomize::context::Context;
use crate::system::FileType;

pub type NodeIndex = usize;

/// What an entry of `resources`, `components` or a list of plugins names.
#[derive(Clone)]
pub enum Entry {
    /// A file, by its canonical path.
    File { path: Text, real: PathBuf },
    /// A file that is fetched over HTTP.
    Url(Text),
    /// A folder with a kustomization.
    Folder { path: Text, node: NodeIndex },
    /// A plugin's config that is written in place.
    Inline(Text),
}

/// A kustomization, with the entries that it includes.
#[derive(Clone)]
pub struct Node {
    pub folder: Folder,
    pub file: Arc<Source>,
    pub file_name: &'static str,
    pub kustomization: Arc<Kustomization>,
    pub resources: Vec<Entry>,
    pub components: Vec<Entry>,
    pub generators: Vec<Entry>,
    pub transformers: Vec<Entry>,
    pub validators: Vec<Entry>,
    /// The length of the longest chain of kustomizations below this one.
    pub height: usize,
    /// The namespace for its charts that have none: its own, or that of the nearest kustomization up the chain.
    pub chart_namespace: Text,
}

impl Node {
    /// The kustomizations that this one includes, each with the path that names it.
    pub fn children(&self) -> impl Iterator<Item = (&Text, NodeIndex)> {
        let lists = [&self.resources, &self.generators, &self.components, &self.transformers, &self.validators];
        lists.into_iter().flatten().filter_map(|entry| match entry {
            Entry::Folder { path, node } => Some((path, *node)),
            _ => None,
        })
    }
}

/// All the kustomizations of a build. The first is the one that is built.
pub struct Graph {
    pub nodes: Vec<Node>,
    /// The nodes in the order in which kustomize first loads them.
    pub load_order: Vec<NodeIndex>,
}

impl Graph {
    pub fn load(context: &Context, top: Folder) -> Result<Self> {
        let mut loader = Loader { context, nodes: Vec::new(), by_folder: FxHashMap::default() };
        loader.node_for(top, &Text::default())?;
        let mut next = 0;
        while next < loader.nodes.len() {
            loader.resolve_entries(next)?;
            next += 1;
        }
        let mut graph = Self { nodes: loader.nodes, load_order: Vec::new() };
        graph.measure_heights()?;
        graph.ensure_no_base_is_above(&loader.by_folder)?;
        if let Some(nodes) = split_by_namespace(&graph.nodes) {
            graph = Self { nodes, load_order: Vec::new() };
            graph.measure_heights()?;
        }
        Ok(graph)
    }

    /// Goes through the graph depth first, with a stack of its own because a chain may be thousands long.
    fn measure_heights(&mut self) -> Result<()> {
        let children: Vec<Vec<NodeIndex>> =
            self.nodes.iter().map(|node| node.children().map(|(_, child)| child).collect()).collect();
        let mut is_open = vec![false; self.nodes.len()];
        let mut is_done = is_open.clone();
        let mut stack = vec![(0, 0)];
        while let Some((node, position)) = stack.pop() {
            if position == 0 {
                self.load_order.push(node);
                is_open[node] = true;
            }
            let Some(&child) = children[node].get(position) else {
                self.nodes[node].height =
                    children[node].iter().map(|&child| self.nodes[child].height + 1).max().unwrap_or(0);
                is_open[node] = false;
                is_done[node] = true;
                continue;
            };
            stack.push((node, position + 1));
            if is_open[child] {
                let chain = stack.iter().map(|&(node, _)| node).skip_while(|&node| node != child).chain([child]);
                let names: Vec<String> = chain.map(|node| self.nodes[node].folder.name()).collect();
                let path = self.nodes[node].children().nth(position).map(|(path, _)| path.origin);
                let message = format!("the kustomizations include each other: {}", names.join(" -> "));
                return Err(Diagnostic::new(Code::BaseCycle, message)
                    .at_origin(path.unwrap_or_default())
                    .hint("remove one of these entries"));
            }
            if !is_done[child] {
                stack.push((child, 0));
            }
        }
        Ok(())
    }

    /// kustomize takes it for a cycle if a kustomization leads to a folder above its own.
    fn ensure_no_base_is_above(&self, by_folder: &FxHashMap<PathBuf, NodeIndex>) -> Result<()> {
        for node in &self.nodes {
            let above = node.folder.real.ancestors().skip(1).filter_map(|folder| by_folder.get(folder));
            for &outer in above.filter(|&&outer| self.nodes[outer].height < node.height) {
                if let Some(path) = self.entry_leading_to(node, outer) {
                    let (inner, outer) = (node.folder.name(), self.nodes[outer].folder.name());
                    let message =
                        format!("{inner} includes {outer}, which holds it, and kustomize takes that for a cycle");
                    return Err(Diagnostic::new(Code::BaseCycle, message)
                        .at_origin(path.origin)
                        .hint("move the base into a folder beside the overlay"));
                }
            }
        }
        Ok(())
    }

    fn entry_leading_to<'g>(&'g self, from: &'g Node, wanted: NodeIndex) -> Option<&'g Text> {
        let mut pending = vec![from];
        let mut seen = FxHashSet::default();
        while let Some(node) = pending.pop() {
            for (path, child) in node.children() {
                if child == wanted {
                    return Some(path);
                }
                if self.nodes[child].height > self.nodes[wanted].height && seen.insert(child) {
                    pending.push(&self.nodes[child]);
                }
            }
        }
        None
    }
}

/// The list that an entry stands in.
#[derive(Clone, Copy, PartialEq)]
enum List {
    Resources,
    Components,
    Plugins,
}

struct Loader<'c> {
    context: &'c Context<'c>,
    nodes: Vec<Node>,
    by_folder: FxHashMap<PathBuf, NodeIndex>,
}

impl Loader<'_> {
    /// Returns the node of a folder, and reads its kustomization if the folder is new.
    fn node_for(&mut self, folder: Folder, path: &Text) -> Result<NodeIndex> {
        if let Some(&known) = self.by_folder.get(&folder.real) {
            return Ok(known);
        }
        let amendment = self.context.options.amendment.as_ref().filter(|_| self.nodes.is_empty());
        let (file_name, file, mut kustomization) = match (self.kustomization_file(&folder), amendment) {
            (Err(error), Some(amendment)) if error.code == Code::MissingFile => {
                let cause = Text::new("", amendment.origin);
                let file = self.context.sources.generated("the generated kustomization", Vec::new(), &cause)?;
                (FILE_NAMES[0], file, Arc::default())
            }
            (file_name, _) => {
                let file_name = file_name.map_err(|error| error.at_origin(path.origin))?;
                let file = folder.read(self.context, &Text::new(file_name, path.origin))?;
                let kustomization = read_kustomization(self.context, &file, amendment.is_some())?;
                (file_name, file, kustomization)
            }
        };
        if let Some(amendment) = amendment {
            (amendment.apply)(Arc::make_mut(&mut kustomization))?;
        }
        self.by_folder.insert(folder.real.clone(), self.nodes.len());
        self.nodes.push(Node {
            folder,
            file,
            file_name,
            kustomization,
            resources: Vec::new(),
            components: Vec::new(),
            generators: Vec::new(),
            transformers: Vec::new(),
            validators: Vec::new(),
            height: 0,
            chart_namespace: Text::default(),
        });
        Ok(self.nodes.len() - 1)
    }

    fn kustomization_file(&self, folder: &Folder) -> Result<&'static str> {
        let files = folder.files(self.context);
        let found: Vec<&str> = FILE_NAMES.into_iter().filter(|name| files.is_file(&folder.real.join(name))).collect();
        match found[..] {
            [name] => Ok(name),
            [] => Err(no_kustomization(&folder.name())),
            _ => Err(Diagnostic::new(Code::BuildFailed, format!("{} has both {}", folder.name(), listing(found)))
                .hint("keep one of them")),
        }
    }

    fn resolve_entries(&mut self, index: NodeIndex) -> Result<()> {
        let folder = self.nodes[index].folder.clone();
        let own = &self.nodes[index].kustomization;
        let [resources, components, generators, transformers, validators] =
            [&own.resources, &own.components, &own.generators, &own.transformers, &own.validators].map(Vec::clone);
        self.nodes[index].resources = self.entries(&folder, resources, List::Resources)?;
        self.nodes[index].components = self.entries(&folder, components, List::Components)?;
        self.nodes[index].generators = self.entries(&folder, generators, List::Plugins)?;
        self.nodes[index].transformers = self.entries(&folder, transformers, List::Plugins)?;
        self.nodes[index].validators = self.entries(&folder, validators, List::Plugins)?;
        Ok(())
    }

    fn entries(&mut self, folder: &Folder, paths: Vec<Text>, list: List) -> Result<Vec<Entry>> {
        paths.into_iter().map(|path| self.entry(folder, path, list)).collect()
    }

    fn entry(&mut self, folder: &Folder, path: Text, list: List) -> Result<Entry> {
        if list == List::Plugins && path.is_document() {
            return Ok(Entry::Inline(path));
        }
        let refuse = |message: String, hint: &str| {
            Err(Diagnostic::new(Code::BuildFailed, message).at_origin(path.origin).hint(hint))
        };
        if path.is_empty() {
            return refuse("this entry is empty".into(), "remove it");
        }
        let child = match remote_entry::fetch(self.context, folder, &path, list != List::Components)? {
            Some(RemoteEntry::File) => return Ok(Entry::Url(path)),
            Some(RemoteEntry::Base(base)) => *base,
            None => {
                let (real, file_type) = folder.resolve(self.context, &path)?;
                match file_type {
                    FileType::File if list != List::Components => return Ok(Entry::File { path, real }),
                    FileType::Directory if path.starts_with('/') => {
                        return refuse(
                            "kustomize takes no absolute path for a folder".into(),
                            "write it from this folder",
                        );
                    }
                    FileType::Directory => {}
                    _ => {
                        return refuse(
                            format!("{} is not a folder", folder.name_of(&real)),
                            "name a folder with a kustomization",
                        );
                    }
                }
                folder.child(&path, real)
            }
        };
        let node = self.node_for(child, &path)?;
        let child = &self.nodes[node];
        match (child.kustomization.is_component(), list == List::Components) {
            (true, false) => {
                refuse(format!("{} is a Component", child.file.name), "list its folder under `components`")
            }
            (false, true) => refuse(
                format!("{} is not a Component", child.file.name),
                "list its folder under `resources`, or give it `kind: Component`",
            ),
            _ => Ok(Entry::Folder { path, node }),
        }
    }
}

/// A kustomization that is to be amended may be empty.
fn read_kustomization(context: &Context, file: &Source, is_amended: bool) -> Result<Arc<Kustomization>> {
    let (kustomization, problems) = kustomization_in(file)?;
    for problem in problems {
        if !matches!(problem.code, Code::RepeatedKey | Code::InputDropped) {
            return Err(problem);
        }
        context.hazard(problem);
    }
    let invalid = |message: String| Diagnostic::new(Code::InvalidConfig, message);
    if kustomization.keys.is_empty() && !is_amended {
        let error = invalid(format!("{} is empty", file.name)).at_origin(file.origin_at(0));
        return Err(error.hint("list files under `resources`, or write `resources: []`"));
    }
    let Kustomization { kind, api_version, .. } = &*kustomization;
    if !["", "Kustomization", "Component"].contains(&&**kind) {
        let error = invalid(format!("the kind must be Kustomization or Component, not {}", &**kind));
        return Err(error.at_origin(kind.origin));
    }
    let expected = format!("{GROUP}/{}", if kustomization.is_component() { "v1alpha1" } else { "v1beta1" });
    if !api_version.is_empty() && **api_version != expected {
        let error = invalid(format!("kustomize takes no apiVersion {} for this kind", &**api_version));
        return Err(error.at_origin(api_version.origin).hint(format!("write {expected}")));
    }
    Ok(kustomization)
}
