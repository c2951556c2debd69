//! Makes the fields that name a resource follow it to its new name and namespace.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::stale_references;
use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::krm::kustomization::Gvk;
use crate::kustomize::context::Context;
use crate::kustomize::field_spec::{Create, FieldSpec, NameReference};
use crate::kustomize::model::{History, Id, Location, NO_NAMESPACE, Resource, ResourceSet, scalar};
use crate::yaml::{Data, Origin, Value};

pub fn follow_renames(context: &Context, resources: &mut ResourceSet, references: &[NameReference]) -> Result<()> {
    let targets = Targets::new(resources);
    let mut specs_by_kind: FxHashMap<Gvk, Vec<(&Gvk, &FieldSpec)>> = FxHashMap::default();
    for resource in resources.iter_mut(context)? {
        let specs = specs_by_kind.entry(resource.original_id().gvk).or_insert_with_key(|kind| {
            let all = references.iter().flat_map(|it| it.referrers.0.iter().map(move |spec| (&it.target, spec)));
            all.filter(|(_, spec)| spec.gvk.selects(kind)).collect()
        });
        for &(kind, spec) in specs.iter() {
            for location in spec.locate(resource, Create::Nothing)? {
                let reference = Reference { context, targets: &targets, kind, spec };
                reference.update(resource, &location, true).map_err(|error| error.about_built(&resource.id))?;
            }
        }
    }
    if context.options.lints {
        stale_references::report(context, resources);
    }
    Ok(())
}

/// What a reference needs to know of a resource that it may mean.
struct Target {
    id: Id,
    history: History,
    original_namespace: SmolStr,
    /// Where the present name and namespace were written.
    origins: [Origin; 2],
}

struct Targets {
    all: Vec<Target>,
    /// The resources that once had each name, sorted by their present namespace.
    by_previous_name: FxHashMap<SmolStr, SmallVec<[usize; 2]>>,
    by_original_namespace: FxHashMap<SmolStr, Vec<usize>>,
}

impl Targets {
    fn new(resources: &ResourceSet) -> Self {
        let mut targets = Self {
            all: Vec::new(),
            by_previous_name: FxHashMap::default(),
            by_original_namespace: FxHashMap::default(),
        };
        for (position, resource) in resources.iter().enumerate() {
            for previous in resource.history.previous_ids.iter() {
                let positions = targets.by_previous_name.entry(previous.name.clone()).or_default();
                if positions.last() != Some(&position) {
                    positions.push(position);
                }
            }
            let original_namespace = SmolStr::new(resource.original_id().effective_namespace());
            targets.by_original_namespace.entry(original_namespace.clone()).or_default().push(position);
            let origins =
                ["name", "namespace"].map(|key| resource.metadata(key).map_or(Origin::UNKNOWN, |it| it.origin));
            targets.all.push(Target {
                id: resource.id.clone(),
                history: resource.history.clone(),
                original_namespace,
                origins,
            });
        }
        for positions in targets.by_previous_name.values_mut() {
            positions.sort_by_key(|&position| targets.all[position].id.effective_namespace());
        }
        targets
    }

    /// Returns the resources that once had a name, less most of those that the referrer cannot see.
    ///
    /// One base may stand in thousands of namespaces, so a referrer must not look at every copy.
    fn once_called(&self, name: &str, referrer: &Resource) -> SmallVec<[usize; 2]> {
        let Some(positions) = self.by_previous_name.get(name) else { return SmallVec::new() };
        if referrer.id.is_cluster_scoped {
            return positions.clone();
        }
        let subjects = referrer.root.get("subjects").into_iter().flat_map(Value::items);
        let namespaces = subjects.filter_map(|subject| subject.get_text("namespace"));
        let namespace_at = |&position: &usize| self.all[position].id.effective_namespace();
        let mut found = SmallVec::new();
        for namespace in namespaces.chain([referrer.id.effective_namespace(), NO_NAMESPACE]) {
            let namespace = if namespace.is_empty() { "default" } else { namespace };
            let start = positions.partition_point(|position| namespace_at(position) < namespace);
            found.extend(positions[start..].iter().copied().take_while(|position| namespace_at(position) == namespace));
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// One row of the name references: the fields of a spec, which name resources of one kind.
struct Reference<'r> {
    context: &'r Context<'r>,
    targets: &'r Targets,
    kind: &'r Gvk,
    spec: &'r FieldSpec,
}

impl<'r> Reference<'r> {
    /// Updates a field that holds a name, a mapping with a `name`, or a list of those.
    fn update(&self, referrer: &mut Resource, location: &Location, may_be_list: bool) -> Result<()> {
        let Some(field) = location.get(&referrer.root).filter(|field| !field.is_null()) else { return Ok(()) };
        let malformed = || {
            Diagnostic::new(Code::TypeMismatch, "this reference is neither a name nor a mapping with a `name`")
                .at_origin(field.origin)
                .in_field(location.path(&referrer.root))
        };
        let (name, namespace) = match &field.data {
            Data::List(items) if may_be_list => {
                return (0..items.len()).try_for_each(|at| self.update(referrer, &location.child(at), false));
            }
            Data::List(_) => return Err(malformed()),
            Data::Scalar(scalar) => (scalar.text.as_str(), None),
            Data::Map(_) => (
                field.get("name").ok_or_else(malformed)?.text().unwrap_or_default(),
                field.get("namespace").and_then(Value::text),
            ),
        };
        let Some(target) = self.choose(referrer, field, name, namespace)? else { return Ok(()) };
        let is_renamed = target.id.name != name;
        let sets_namespace = field.as_map().is_some() && !target.id.namespace.is_empty();
        if is_renamed && let Some(hazard) = self.hazard(&referrer.root, location, target) {
            let hazard = hazard.at_origin(field.origin).in_field(location.path(&referrer.root));
            self.context.hazard(hazard.about_built(&referrer.id));
        }
        if (is_renamed || sets_namespace)
            && let Some(field) = location.get_mut(&mut referrer.root)
        {
            let name = scalar::string(&target.id.name, target.origins[0]);
            if field.as_map().is_none() {
                scalar::assign(field, name);
            } else if is_renamed {
                scalar::set_entry(field, "name", name);
            }
            if sets_namespace {
                scalar::set_entry(field, "namespace", scalar::string(&target.id.namespace, target.origins[1]));
            }
        }
        Ok(())
    }

    /// Narrows the resources that once had the name down to the one that is meant.
    fn choose(
        &self,
        referrer: &Resource,
        field: &Value,
        name: &str,
        namespace: Option<&str>,
    ) -> Result<Option<&'r Target>> {
        let positions = self.targets.once_called(name, referrer);
        self.context.charge(positions.len())?;
        let role = self.role_kind(&referrer.root);
        let had_kind = |target: &Target, wanted: &Gvk| {
            let previous = target.history.previous_ids.iter();
            previous.into_iter().any(|id| wanted.selects(&Gvk { kind: id.kind.clone(), ..target.id.gvk.clone() }))
        };
        let mut found: SmallVec<[&Target; 2]> = positions.iter().map(|&position| &self.targets.all[position]).collect();
        found.retain(|it| {
            is_visible(referrer, &it.id) && had_kind(it, self.kind) && role.iter().all(|role| had_kind(it, role))
        });
        if let Some(namespace) = namespace.filter(|_| !found.is_empty()) {
            let once_there = self.targets.by_original_namespace.get(namespace).into_iter().flatten();
            let is_original =
                once_there.into_iter().any(|&position| is_visible(referrer, &self.targets.all[position].id));
            found.retain(|it| {
                namespace == if is_original { &it.original_namespace } else { it.id.effective_namespace() }
            });
        }
        for allows_empty in [true, false] {
            if found.len() > 1 {
                found.retain(|it| has_like_affixes(&it.history, &referrer.history, allows_empty));
            }
        }
        let Some(&first) = found.first() else { return Ok(None) };
        let is_like_first = |it: &&Target| {
            it.id.name == first.id.name && (field.as_map().is_none() || it.id.namespace == first.id.namespace)
        };
        if found.iter().all(is_like_first) {
            return Ok(Some(first));
        }
        let names = listing(found.iter().map(|it| it.id.identity().to_string()));
        Err(Diagnostic::new(Code::AmbiguousResource, format!("this reference may mean each of {names}"))
            .at_origin(field.origin)
            .hint("give those resources different names in their bases, or write the final name here"))
    }

    /// Returns the kind that a `roleRef` spells out, if this row is about a `roleRef`.
    fn role_kind(&self, root: &Value) -> Option<Gvk> {
        let role = root.get("roleRef").filter(|_| self.spec.path.ends_with("roleRef/name"))?;
        Some(Gvk { group: role.get_text("apiGroup")?.into(), kind: role.get_text("kind")?.into(), ..Gvk::default() })
    }

    /// Returns a hazard if the field says that it means another kind than the target's, and no resource of
    /// that kind has the new name too.
    fn hazard(&self, root: &Value, location: &Location, target: &Target) -> Option<Diagnostic> {
        let meant: Vec<&str> = match self.spec.path.as_str() {
            "subjects" => vec![location.get(root)?.get_text("kind")?],
            "spec/scaleTargetRef/name" => vec![location.parent().get(root)?.get_text("kind")?],
            "rules/resourceNames" => {
                location.parent().parent().get(root)?.get("resources")?.items().iter().filter_map(Value::text).collect()
            }
            _ => return None,
        };
        let is_meant = |kind: &str| {
            // A rule names kinds in the plural, which differs from the kind in its last letter at most.
            let stem = kind.trim_end_matches('y').to_lowercase();
            meant.iter().any(|&word| {
                let plural = word.split('/').next().and_then(|plural| plural.strip_prefix(&stem));
                word.eq_ignore_ascii_case(kind)
                    || word == "*"
                    || plural.is_some_and(|ending| ["s", "es", "ies", "ys"].contains(&ending))
            })
        };
        if self.targets.all.iter().any(|it| it.id.name == target.id.name && is_meant(&it.id.gvk.kind)) {
            return None;
        }
        let message =
            format!("kustomize renames this after {}, though it is about {}", target.id.identity(), listing(meant));
        let hint = format!("give the {} a name that nothing else here has", target.id.gvk.kind);
        Some(Diagnostic::new(Code::WrongReference, message).hint(hint))
    }
}

/// Whether a referrer can name a resource at all, by their namespaces.
fn is_visible(referrer: &Resource, target: &Id) -> bool {
    let is_subjects_namespace = || {
        let mut subjects = referrer.root.get("subjects").into_iter().flat_map(Value::items);
        subjects.any(|it| {
            it.get_text("kind") == Some("ServiceAccount") && it.get_text("namespace") == Some(&target.namespace)
        })
    };
    referrer.id.is_cluster_scoped
        || target.is_cluster_scoped
        || referrer.id.effective_namespace() == target.effective_namespace()
        || (referrer.id.gvk.kind == "RoleBinding" && target.gvk.kind == "ServiceAccount" && is_subjects_namespace())
}

/// Whether two resources got the same prefixes and suffixes in the outer kustomizations that they share.
fn has_like_affixes(a: &History, b: &History, allows_empty: bool) -> bool {
    [(&a.prefixes, &b.prefixes), (&a.suffixes, &b.suffixes)]
        .into_iter()
        .all(|(a, b)| (allows_empty || a.is_empty() == b.is_empty()) && a.iter().zip(b.iter()).all(|(a, b)| a == b))
}
