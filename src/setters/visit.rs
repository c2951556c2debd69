//! Walks the values of a resource as they are written, on into the documents in its strings.

use super::marker::{holds_marker, stray_markers};
use crate::krm::{Diagnostic, Package, Report, ResourceId, Result, listing};
use crate::yaml::{NodeId, NotEmbedded, Path, Shape, Step, Tree};

/// One step down, kept as nodes, since few of the paths that are walked are ever spelt out.
#[derive(Clone, Copy)]
enum Via {
    Key(NodeId),
    Index(u32),
    Inside,
}

/// Where a walk is.
pub struct Place {
    pub resource: ResourceId,
    pub node: NodeId,
    /// Each holder of the node, from the top, with the step taken from it.
    trail: Vec<(NodeId, Via)>,
}

impl Place {
    pub fn path(&self, tree: &Tree) -> Path {
        let mut path = Path(Vec::with_capacity(self.trail.len()));
        for &(_, via) in &self.trail {
            path.push(match via {
                Via::Key(key) => Step::key(&tree.text(key).unwrap_or_default()),
                Via::Index(index) => Step::Index(index as usize),
                Via::Inside => Step::Inside,
            });
        }
        path
    }

    /// Whether [`Self::path`] would give `path`.
    pub fn is_at(&self, tree: &Tree, path: &Path) -> bool {
        let is_step = |(&(_, via), step): (&(NodeId, Via), &Step)| match (via, step) {
            (Via::Key(key), Step::Key(name)) => tree.is_named(key, name),
            (Via::Index(index), Step::Index(other)) => index as usize == *other,
            (via, step) => matches!((via, step), (Via::Inside, Step::Inside)),
        };
        self.trail.len() == path.len() && self.trail.iter().zip(path.iter()).rev().all(is_step)
    }

    /// The key that the node stands under.
    pub fn key(&self) -> Option<NodeId> {
        self.trail.last().and_then(|&(_, via)| if let Via::Key(key) = via { Some(key) } else { None })
    }

    /// Whether the value is in a Secret, in a patch aimed at one, or in a `secretGenerator`.
    pub fn is_secret(&self, package: &Package) -> bool {
        self.is_secret_at(package, &self.path(&package.tree))
    }

    /// The same, where [`Self::path`] is at hand.
    pub fn is_secret_at(&self, package: &Package, path: &Path) -> bool {
        let tree = &package.tree;
        let is_secret = |map| tree.get_text(map, "kind").is_some_and(|kind| kind == "Secret");
        let is_aimed = |map| ["target", "selector"].into_iter().filter_map(|key| tree.get(map, key)).any(is_secret);
        let selects = |map| {
            tree.get(map, "targets")
                .is_some_and(|all| tree.items(all).filter_map(|one| tree.get(one, "select")).any(is_secret))
        };
        package.is_secret(self.resource)
            || self.trail.iter().zip(path.iter()).any(|(&(holder, _), step)| {
                let Step::Key(key) = step else { return false };
                match key.as_str() {
                    "secretGenerator" | "stringData" => true,
                    // A patch in a file of its own does not say what it is aimed at.
                    "data" => is_secret(holder) || (package.has_secrets && tree.get(holder, "kind").is_none()),
                    "value" => tree.get_text(holder, "path").is_some_and(|path| {
                        path.starts_with("/stringData") || (package.has_secrets && path.starts_with("/data"))
                    }),
                    "patch" | "jsonPatches" => is_aimed(holder),
                    "sourceValue" => selects(holder),
                    _ => false,
                }
            })
    }

    /// Whether the value is a name, a namespace or a label, which even a Secret shows to all.
    pub fn is_public(&self, tree: &Tree) -> bool {
        let is = |at: usize, names: &[&str]| matches!(self.trail.get(at), Some(&(_, Via::Key(key))) if tree.text(key).is_some_and(|key| names.contains(&&*key)));
        is(0, &["metadata"]) && is(1, &["name", "namespace", "labels"])
    }

    /// Fails where the way here goes by a repeated key, since the edit might not count.
    pub fn insist_on_unique_keys(&self, tree: &Tree) -> Result<()> {
        for &(holder, via) in &self.trail {
            if let Via::Key(key) = via {
                tree.insist_on_unique(holder, key)?;
            }
        }
        Ok(())
    }

    pub fn locate(&self, diagnostic: Diagnostic, package: &Package) -> Diagnostic {
        let path = self.path(&package.tree);
        diagnostic.at(self.node).hiding_line(self.is_secret_at(package, &path)).in_resource(
            package,
            self.resource,
            &path,
        )
    }
}

/// Where to go from a value.
pub enum Next {
    Skip,
    Children,
    /// The root of the document that the value holds.
    Inside(NodeId),
}

/// Visits each wanted value before what it holds. Aliases are visited but not followed.
pub fn walk(
    package: &mut Package,
    id: ResourceId,
    is_wanted: impl Fn(&Tree, NodeId) -> bool,
    visit: &mut impl FnMut(&mut Package, &Place) -> Result<Next>,
) -> Result<()> {
    let mut place = Place { resource: id, node: package.root(id), trail: Vec::with_capacity(16) };
    // A List's items are resources of their own.
    let own_items = package.resource(id).is_list.then(|| package.tree.get(place.node, "items")).flatten();
    let mut pending = Vec::with_capacity(16);
    loop {
        let next = if Some(place.node) == own_items { Next::Skip } else { visit(package, &place)? };
        let (tree, holder, depth, first) = (&package.tree, place.node, place.trail.len(), pending.len());
        match next {
            Next::Inside(root) => pending.push((depth, holder, Via::Inside, root)),
            Next::Children if tree.is_alias(holder) => {}
            Next::Children if tree.shape(holder) == Shape::Map => {
                for (key, value) in tree.written_entries(holder) {
                    if is_wanted(tree, value) && !tree.is_hidden(key) {
                        pending.push((depth, holder, Via::Key(key), value));
                    }
                }
            }
            Next::Children => {
                let items = (0..).zip(tree.items(holder)).filter(|&(_, item)| is_wanted(tree, item));
                pending.extend(items.map(|(index, item)| (depth, holder, Via::Index(index), item)));
            }
            Next::Skip => {}
        }
        pending[first..].reverse();
        let Some((depth, holder, via, node)) = pending.pop() else { return Ok(()) };
        place.trail.truncate(depth);
        place.trail.push((holder, via));
        place.node = node;
    }
}

/// Calls `found` for each marker, as `read` makes it of a comment, and warns of those that cannot
/// work. `found` tells whether the whole value is taken care of, so that markers within it do not count.
pub fn markers<M>(
    package: &mut Package,
    id: ResourceId,
    report: &mut Report,
    mut read: impl FnMut(&str) -> Option<std::result::Result<M, &'static str>>,
    mut found: impl FnMut(&mut Package, &Place, M, &mut Report) -> Result<bool>,
) -> Result<()> {
    package.tree.read_ahead(package.root(id));
    if !package.resource(id).is_list {
        for pattern in stray_markers(package.tree.parsed_lines(package.root(id))) {
            let message =
                format!("a marker of {} has a line to itself, and changes nothing", listing(pattern.setters()));
            report.warn(
                Diagnostic::new(message).hint("put it after the value, or after a list's key").about(package, id),
            );
        }
    }
    walk(package, id, Tree::may_have_comments, &mut |package, place| {
        match package.tree.comment(place.node).and_then(&mut read) {
            Some(Ok(marker)) => {
                let is_taken_care_of = found(package, place, marker, report)?;
                if is_taken_care_of {
                    return Ok(Next::Skip);
                }
            }
            Some(Err(why)) => {
                let warning = Diagnostic::new(format!("this marker is malformed and changes nothing: {why}"));
                report.warn(place.locate(warning.hint("write it as `# kpt-set: ${name}`"), package));
            }
            None => {}
        }
        let tree = &mut package.tree;

        if tree.shape(place.node) != Shape::Scalar {
            return Ok(Next::Children);
        }
        if tree.is_alias(place.node) || !tree.text(place.node).is_some_and(|text| holds_marker(&text)) {
            return Ok(Next::Skip);
        }
        let why = match tree.embedded(place.node) {
            Ok(root) => return Ok(Next::Inside(root)),
            Err(NotEmbedded::Limit(error)) => return Err(place.locate(error.into(), package)),
            Err(NotEmbedded::Syntax(error)) => format!("does not parse as YAML (in the string, {error})"),
            Err(NotEmbedded::JustAValue) => "is not a YAML mapping or list".into(),
        };
        let warning = Diagnostic::new(format!("a marker in this string is ignored, because the string {why}"));
        report.warn(place.locate(warning.hint("mend the string, or mark it as a whole on its `|` line"), package));
        Ok(Next::Skip)
    })
}
