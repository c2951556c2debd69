//! Gives `-n` the namespaces that the builds put each document in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::Impact;
use super::outline::{Instance, Outline, Presence, Renames, RootKind};
use crate::diagnostic::{Code, Diagnostic, Result, bare_listing};
use crate::edit::{Editor, Field};
use crate::krm::{ResourceId, Selector};
use crate::yaml::NodeId;

/// The namespaces of one document, each with the first target that gives it. `None` is one that is not known, and
/// an empty one stands for a build that does not deploy the document.
type Namespaces = BTreeMap<Option<SmolStr>, String>;

impl Impact<'_> {
    /// Makes a selector test the namespaces that the documents are deployed to, in place of those that they spell.
    ///
    /// A document that is in a matching namespace and in another, or in an unknown one, is selected for now. That is an
    /// error only if the command goes on to use it.
    ///
    /// Returns the resources that only their files put in a matching namespace. A build of their folder alone may do so
    /// too, so that folder must not be taken for an overlay.
    pub fn resolve_namespaces(&mut self, editor: &mut Editor, selector: &mut Selector) -> Result<Vec<ResourceId>> {
        if !selector.needs_namespaces() {
            return Ok(Vec::new());
        }
        self.repositories.look_for_includers(editor);
        if self.repositories.around(editor)?.is_empty() {
            return Ok(Vec::new());
        }
        let mut elsewhere = editor.resources().select(selector)?;
        let mut known = FxHashMap::<NodeId, Vec<SmolStr>>::default();
        for (root, mut namespaces) in self.namespaces(editor)? {
            if namespaces.len() > 1 {
                namespaces.remove(&Some(SmolStr::default()));
            }
            let resources = editor.resources();
            let id = resources.id_of(root).filter(|&id| !resources.is_cluster_scoped(resources.identity(id)));
            let Some(id) = id else { continue };
            let matches = |namespace: &Option<SmolStr>| namespace.as_ref().map(|it| selector.namespace().is_match(it));
            let answers: FxHashSet<Option<bool>> = namespaces.keys().map(matches).collect();
            if answers.len() > 1 || answers.contains(&None) {
                self.undecided.insert(id, editor.locate(undecided(&namespaces), &Field::root(id)));
            }
            known.insert(root, namespaces.into_keys().collect::<Option<Vec<_>>>().unwrap_or_default());
        }
        let first_namespace = |id| known.get(&editor.resources().root(id)).and_then(|all| all.first()).cloned();
        let mut namespaces: FxHashMap<_, _> = elsewhere.iter().map(|&id| (id, first_namespace(id))).collect();
        selector.set_namespaces(known);
        let selected = editor.resources().select(selector)?;
        elsewhere
            .retain(|id| selected.binary_search(id).is_err() && selector.may_edit(editor.resources().resource(*id)));
        let (&[id, ..], []) = (&elsewhere[..], &selected[..]) else { return Ok(elsewhere) };
        let place = match namespaces.remove(&id).flatten().filter(|namespace| !namespace.is_empty()) {
            Some(namespace) => format!("is deployed to {namespace:?}"),
            None => "is not deployed".into(),
        };
        let error =
            Diagnostic::new(Code::OtherNamespace, format!("({selector}) selects no resource: this one {place}"));
        Err(editor.locate(error.hint("-n tests the namespace that the kustomizations give"), &Field::root(id)))
    }

    pub(super) fn ensure_decided(&self, used: impl Iterator<Item = ResourceId>) -> Result<()> {
        let first = used.filter(|id| self.undecided.contains_key(id)).min();
        first.and_then(|id| self.undecided.get(&id)).cloned().map_or(Ok(()), Err)
    }

    pub(super) fn ensure_changes_are_decided(&self, editor: &Editor) -> Result<()> {
        self.ensure_decided(editor.journal().changes().map(|change| change.resource))
    }

    /// Returns the namespaces of each document that is in a build. The outline answers for those that fail.
    fn namespaces(&self, editor: &mut Editor) -> Result<FxHashMap<NodeId, Namespaces>> {
        let outline = self.outline(editor, &Renames::default())?;
        let paths: Vec<PathBuf> = self.files.iter().map(|&(path, _)| path.into()).collect();
        let documents = self.documents(editor);
        let mut found = FxHashMap::<NodeId, Namespaces>::default();
        let mut failed = FxHashSet::default();
        let builds = self.build_readers(editor, &paths)?;
        for build in &builds {
            let (builder, target) = (&build.deployments.builder, build.target);
            // A folder stands as a target of its own if the parent of its Flux or Argo CD object does not build.
            let is_plain = target.controller().is_none();
            let lacks_object = is_plain && outline.deployed_folders.contains(&target.folder);
            let Some(resources) = build.built.resources.as_ref().ok().filter(|_| !lacks_object) else {
                failed.insert(&*target.folder);
                continue;
            };
            let default = if is_plain { outline.default_namespace(&target.folder) } else { Some("default".into()) };
            for resource in resources {
                if let Some(id) = documents.source_of(builder.sources(), resource) {
                    let namespaces = found.entry(editor.resources().root(id)).or_default();
                    namespaces
                        .entry(known_namespace(&resource.id.namespace, &default))
                        .or_insert_with(|| target.name.clone());
                }
            }
        }
        self.add_outlined(editor, &outline, &failed, &mut found);
        Ok(found)
    }

    /// Adds the resources that no build has placed, and gives patches and kustomizations the namespaces that they reach.
    fn add_outlined(
        &self,
        editor: &Editor,
        outline: &Outline,
        failed: &FxHashSet<&Path>,
        found: &mut FxHashMap<NodeId, Namespaces>,
    ) {
        let built = found.clone();
        let is_resource = |root| {
            editor.resources().id_of(root).is_some_and(|id| editor.resources().resource(id).role().is_resource())
        };
        for root in
            outline.roots.iter().filter(|root| matches!(root.kind, RootKind::Kustomization | RootKind::GitOps(_)))
        {
            let (name, has_failed) = (self.repositories.name_of(&root.folder), failed.contains(&*root.folder));
            let is_plain = root.kind == RootKind::Kustomization;
            let default = if is_plain { outline.default_namespace(&root.folder) } else { Some("default".into()) };
            for instance in root
                .instances
                .iter()
                .filter(|it| !it.is_cluster_scoped && (has_failed || it.presence != Presence::Assumed))
            {
                let own = outlined_namespace(instance, &default);
                let namespaces =
                    match built.get(&instance.document).filter(|built| !has_failed && !built.contains_key(&own)) {
                        Some(built) => built.clone(),
                        None => Namespaces::from([(own, name.clone())]),
                    };
                let steps = instance.steps.iter().copied().filter(|&step| !is_resource(step));
                for document in steps.chain([instance.document]) {
                    let known = found.entry(document).or_default();
                    for (namespace, target) in &namespaces {
                        known.entry(namespace.clone()).or_insert_with(|| target.clone());
                    }
                }
            }
        }
    }
}

fn outlined_namespace(instance: &Instance, default: &Option<SmolStr>) -> Option<SmolStr> {
    let namespace = &instance.last().namespace;
    match instance.presence {
        Presence::Deleted => Some(SmolStr::default()),
        Presence::Assumed if namespace.is_empty() => None,
        _ => known_namespace(namespace, default).filter(|_| instance.is_namespace_known),
    }
}

/// Returns the namespace that a resource goes to, unless a variable is left in it.
fn known_namespace(written: &str, default: &Option<SmolStr>) -> Option<SmolStr> {
    if written.is_empty() { default.clone() } else { (!written.contains('$')).then(|| written.into()) }
}

fn undecided(namespaces: &Namespaces) -> Diagnostic {
    let reason = match namespaces.get(&None) {
        Some(target) => format!("its namespace in {target} is not known here"),
        None => {
            let places =
                namespaces.iter().filter_map(|(name, target)| Some(format!("{:?} (by {target})", name.as_ref()?)));
            format!("it is put in {}", bare_listing(places))
        }
    };
    Diagnostic::new(Code::AmbiguousNamespace, format!("-n cannot decide on this document: {reason}"))
        .hint("to work on one overlay, name it with --in; to work on this file for all of them, select it without -n")
}
