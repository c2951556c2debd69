//! Finds the fields of a resource that hold the name of another.
//!
//! kustomize's table and `configurations` list such fields by their paths. In any other kind they are known by the
//! conventions of Kubernetes' API: a mapping with a `kind` and a `name`, or a key such as `secretRef`.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use crate::diagnostic::Result;
use crate::krm::CRD;
use crate::krm::kustomization::Gvk;
use crate::kustomize::field_spec::{NameReference, split_escaped};
use crate::review::impact::outline::Body;
use crate::yaml::{NodeId, Shape, Tree};

/// The keys whose value is a name, a mapping with a `name` or a list of those, each with the kind that it means.
const CONVENTIONS: [(&str, &str); 25] = [
    ("activeService", "Service"),
    ("backendRefs", "Service"),
    ("canaryService", "Service"),
    ("certSecretRef", "Secret"),
    ("certificateRefs", "Secret"),
    ("claimName", "PersistentVolumeClaim"),
    ("configMap", "ConfigMap"),
    ("configMapKeyRef", "ConfigMap"),
    ("configMapRef", "ConfigMap"),
    ("existingClaim", "PersistentVolumeClaim"),
    ("existingSecret", "Secret"),
    ("imagePullSecrets", "Secret"),
    ("ingressClassName", "IngressClass"),
    ("issuerRef", "Issuer"),
    ("parentRefs", "Gateway"),
    ("previewService", "Service"),
    ("runtimeClassName", "RuntimeClass"),
    ("scaleTargetRef", "Deployment"),
    ("secretKeyRef", "Secret"),
    ("secretName", "Secret"),
    ("secretRef", "Secret"),
    ("secretStoreRef", "SecretStore"),
    ("serviceAccountName", "ServiceAccount"),
    ("stableService", "Service"),
    ("storageClassName", "StorageClass"),
];
/// The references in well-known kinds whose key alone says too little: the kind, the path, and the kind that it means.
const KNOWN_PATHS: [(&str, &[&str], &str); 9] = [
    ("Application", &["spec", "project"], "AppProject"),
    ("ApplicationSet", &["spec", "template", "spec", "project"], "AppProject"),
    (CRD, &["spec", "conversion", "webhook", "clientConfig", "service"], "Service"),
    ("Gateway", &["metadata", "annotations", "cert-manager.io/cluster-issuer"], "ClusterIssuer"),
    ("Gateway", &["metadata", "annotations", "cert-manager.io/issuer"], "Issuer"),
    ("Ingress", &["metadata", "annotations", "cert-manager.io/cluster-issuer"], "ClusterIssuer"),
    ("Ingress", &["metadata", "annotations", "cert-manager.io/issuer"], "Issuer"),
    ("IngressRoute", &["spec", "routes", "middlewares"], "Middleware"),
    ("IngressRoute", &["spec", "routes", "services"], "Service"),
];
/// The keys below which a `kind` and a `name` select or describe, and do not refer.
const NOT_REFERENCES: [&str; 6] =
    ["ignoreDifferences", "metadata", "patches", "patchesJson6902", "replacements", "status"];

/// A scalar that holds the name of a resource.
pub struct Reference {
    /// The kinds that it may mean.
    pub kinds: Vec<Gvk>,
    /// The namespace that is written beside it.
    pub namespace: Option<SmolStr>,
}

pub struct ReferenceFinder<'f> {
    pub tree: &'f Tree,
    pub tables: [&'f [NameReference]; 2],
    pub is_wanted: &'f dyn Fn(&str) -> bool,
}

fn of_kind(kind: &str) -> Gvk {
    Gvk { kind: kind.into(), ..Gvk::default() }
}

type Found = BTreeMap<NodeId, Reference>;

impl ReferenceFinder<'_> {
    /// Returns the references with a wanted name in a part of a resource of the kind `referrer`.
    pub fn find(&self, referrer: &Gvk, body: &Body) -> Result<Found> {
        let is_position = |token: &&str| *token == "-" || token.parse::<usize>().is_ok();
        let keys: Vec<&str> = body.path.iter().map(SmolStr::as_str).filter(|token| !is_position(token)).collect();
        let mut found = Found::new();
        let mut follow = |path: &[&str], kind: &Gvk| match path.strip_prefix(&keys[..]) {
            Some(rest) => self.follow(body.node, None, rest, kind, &mut found),
            None if keys.strip_suffix(&["name"]) == Some(path) => self.follow(body.node, None, &[], kind, &mut found),
            None => Ok(()),
        };
        for row in self.tables.into_iter().flatten() {
            for spec in row.referrers.0.iter().filter(|spec| spec.gvk.selects(referrer)) {
                let path = split_escaped(spec.path.trim_start_matches('/'), '/');
                let path: Vec<&str> = path.iter().map(|key| key.trim_end_matches("[]")).collect();
                follow(&path, &row.target)?;
            }
        }
        for (_, path, kind) in KNOWN_PATHS.iter().filter(|(kind, ..)| referrer.kind == *kind) {
            follow(path, &of_kind(kind))?;
        }
        if referrer.kind != CRD && !keys.iter().any(|key| NOT_REFERENCES.contains(key)) {
            let is_name = self.tree.shape(body.node) == Shape::Scalar;
            let key = keys.strip_suffix(&["name"]).filter(|_| is_name).unwrap_or(&keys).last().copied();
            self.search(body.node, key.unwrap_or_default(), referrer, &mut found)?;
        }
        Ok(found)
    }

    /// Follows the rest of a path from `node`. `holder` is the mapping that has `node` under `key`, with that key.
    fn follow(
        &self,
        node: NodeId,
        holder: Option<(NodeId, &str)>,
        path: &[&str],
        kind: &Gvk,
        found: &mut Found,
    ) -> Result<()> {
        let tree = self.tree;
        tree.budget.charge(1)?;
        match (tree.shape(node), path) {
            (Shape::List, _) => tree.items(node).try_for_each(|item| self.follow(item, holder, path, kind, found)),
            (Shape::Map, _) => {
                let (key, rest) = path.split_first().map_or(("name", path), |(key, rest)| (*key, rest));
                let child = tree.get(node, key).filter(|&child| !path.is_empty() || tree.shape(child) == Shape::Scalar);
                child.map_or(Ok(()), |child| self.follow(child, Some((node, key)), rest, kind, found))
            }
            (Shape::Scalar, []) => {
                self.add(node, holder, kind, found);
                Ok(())
            }
            (Shape::Scalar, _) => Ok(()),
        }
    }

    /// Looks for conventional references at and below a value, which stands under `key`.
    fn search(&self, node: NodeId, key: &str, referrer: &Gvk, found: &mut Found) -> Result<()> {
        let tree = self.tree;
        tree.budget.charge(2)?;
        if tree.shape(node) == Shape::List {
            return tree.items(node).try_for_each(|item| self.search(item, key, referrer, found));
        }
        let kind = match tree.get_text(node, "kind") {
            Some(kind) => Some(of_kind(&kind)).filter(|_| !key.is_empty() && !kind.is_empty()),
            None if key == "dependsOn" => Some(Gvk { version: SmolStr::default(), ..referrer.clone() }),
            None => CONVENTIONS.iter().find(|(own, _)| *own == key).map(|(_, kind)| of_kind(kind)),
        };
        if let Some(kind) = kind {
            self.follow(node, None, &[], &kind, found)?;
        }
        for (key, child) in tree.entries(node) {
            let key = tree.text(key).unwrap_or_default();
            // The keys of a ConfigMap's or a Secret's data are the user's own.
            let is_data = matches!(&*referrer.kind, "ConfigMap" | "Secret");
            if !is_data && !NOT_REFERENCES.contains(&&*key) {
                self.search(child, &key, referrer, found)?;
            }
        }
        Ok(())
    }

    fn add(&self, node: NodeId, holder: Option<(NodeId, &str)>, kind: &Gvk, found: &mut Found) {
        let tree = self.tree;
        if !tree.text(node).is_some_and(|name| (self.is_wanted)(&name)) {
            return;
        }
        let mut kind = kind.clone();
        let mut namespace = None;
        match holder {
            Some((map, "name")) => {
                let text = |key| tree.get_text(map, key).filter(|text| !text.is_empty());
                if text("kind").is_some_and(|own| own != *kind.kind) {
                    return;
                }
                let of_version = text("apiVersion").map(|it| Gvk::from_api_version(&it, "").group);
                let group = text("apiGroup").or_else(|| text("group")).map(SmolStr::new).or(of_version);
                kind.group = group.filter(|group| kind.group.is_empty() && group != "core").unwrap_or(kind.group);
                namespace = text("namespace").map(SmolStr::new);
            }
            Some((rule, "resourceNames")) => {
                let plurals = tree.get(rule, "resources").into_iter().flat_map(|list| tree.items(list));
                let is_about_kind = |word: &str| {
                    word == "*" || word.strip_suffix('s').is_some_and(|it| it.eq_ignore_ascii_case(&kind.kind))
                };
                if !plurals.filter_map(|word| tree.text(word)).any(|word| is_about_kind(&word)) {
                    return;
                }
            }
            _ => {}
        }
        found.entry(node).or_insert(Reference { kinds: Vec::new(), namespace }).kinds.push(kind);
    }
}
