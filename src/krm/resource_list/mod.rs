//! The ResourceList that kpt and kustomize exchange with a function. The output is the input with its edits and its
//! `results`, and nothing else changes.

mod bookkeeping;
mod helm;
mod repair;
mod results;

use super::{Config, ConfigFolder, Disposition, ResourceId, Resources, Role};
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::system::STDIN;
use crate::yaml::{NodeId, Path, Shape, SourceId, Tree, Value};
use bookkeeping::Bookkeeping;

pub use helm::HelmAnnotations;
pub use results::Results;

/// A parsed ResourceList, whose items have been registered as resources.
pub struct ResourceList {
    source: SourceId,
    root: NodeId,
    /// The items that an orchestrator has annotated, each with those annotations.
    tracked: Vec<(ResourceId, Bookkeeping)>,
}

impl ResourceList {
    /// Parses a ResourceList, and adds its items to `resources`.
    pub fn read(input: String, resources: &mut Resources) -> Result<Self> {
        let source = resources.parse_unnamed(STDIN, input)?;
        let root = Self::root_of(&resources.tree, source)?;
        let items = resources.tree.get_unique(root, "items")?;
        let items: Vec<NodeId> = items.map(|items| resources.tree.all_items(items)).unwrap_or_default();
        // The config may become a resource too.
        resources.reserve(items.len() + 1);
        let mut tracked = Vec::new();
        for (index, item) in items.into_iter().enumerate() {
            if resources.tree.shape(item) != Shape::Map {
                return Err(malformed(
                    &resources.tree,
                    item,
                    &format!("items[{index}] is {}, not a resource", resources.tree.describe(item)),
                ));
            }
            let id = resources.add(item, Role::Ordinary, Disposition::Item);
            if let Some(bookkeeping) = Bookkeeping::hide(resources, id) {
                tracked.push((id, bookkeeping));
            }
        }
        Ok(Self { source, root, tracked })
    }

    /// Returns the root of the source's only document, or fails if that is no ResourceList.
    fn root_of(tree: &Tree, source: SourceId) -> Result<NodeId> {
        let mut documents = tree.documents(source);
        let Some(root) = documents.next() else {
            return Err(Diagnostic::new(Code::EmptyInput, "the input is empty")
                .hint("a function reads a ResourceList on stdin; see --help"));
        };
        if documents.next().is_some() || tree.get_text(root, "kind").is_none_or(|kind| kind != "ResourceList") {
            let hint = "run this function with kpt or kustomize, or use `inlay apply` for plain manifests";
            return Err(malformed(tree, root, "the input is not one document of kind ResourceList").hint(hint));
        }
        match tree.get(root, "items").filter(|&items| !tree.is_null(items)) {
            Some(items) if tree.shape(items) != Shape::List => Err(malformed(tree, items, "`items` is not a list")),
            None if tree.get(root, "functionConfig").is_none() => {
                Err(malformed(tree, root, "the ResourceList has no `items`").hint("the input may have been cut off"))
            }
            _ => Ok(root),
        }
    }

    /// Returns the `functionConfig`, if there is one.
    pub fn config(&self, resources: &mut Resources) -> Result<Option<Config>> {
        let node = resources.tree.get_unique(self.root, "functionConfig")?;
        let Some(node) = node.filter(|&node| !resources.tree.is_null(node)) else { return Ok(None) };
        let file = bookkeeping::file_of(&resources.tree, node);
        let folder = file.as_ref().map(ConfigFolder::of_item).unwrap_or_default();
        let config = Config::new(&resources.tree, ConfigLocation::new("functionConfig", node), folder)?;
        // A config that lies in the package is an item as well.
        for id in resources.identical_to(&config.identity) {
            resources.set_role(id, Role::Tooling);
        }
        Ok(Some(config))
    }

    /// Restores the orchestrator's annotations, removes the deleted items and appends the generated ones.
    pub fn finish(&self, resources: &mut Resources, diagnostics: &mut Vec<Diagnostic>) -> Result<()> {
        for (id, bookkeeping) in &self.tracked {
            if resources.tree.is_edited(resources.root(*id)) && !resources.resource(*id).is_removed() {
                bookkeeping.restore(resources, *id, diagnostics).map_err(|error| error.about(resources, *id))?;
            }
        }
        resources.sweep()?;
        let generated = resources.generated().map(|root| resources.tree.value(root));
        let generated = generated.collect::<std::result::Result<Vec<_>, _>>()?;
        Ok(append(&mut resources.tree, self.root, "items", &generated)?)
    }

    /// Writes the list to `sink`, with the results that `report` adds.
    pub fn write(
        &self,
        resources: &mut Resources,
        report: &dyn Fn(&Resources, &mut Results),
        sink: &mut dyn FnMut(&str),
    ) -> Result<()> {
        let tree = &resources.tree;
        // Most results can go straight to the output, with no tree in between.
        if tree.is_open_ended(self.source, self.root) && tree.get(self.root, "results").is_none() {
            tree.write_to(self.source, sink);
            Results::write(tree.newline(self.source), sink, |results| report(resources, results));
            return Ok(());
        }
        let mut text = String::new();
        Results::write("\n", &mut |part| text.push_str(part), |results| report(resources, results));
        self.write_with(&mut resources.tree, text, sink)
    }

    /// Parses `results` and adds them through the tree, for a list that text cannot simply be appended to.
    fn write_with(&self, tree: &mut Tree, results: String, sink: &mut dyn FnMut(&str)) -> Result<()> {
        let source = tree.parse(results).map_err(|error| Diagnostic::syntax("the results", error, true))?;
        let list = tree.documents(source).next().and_then(|root| tree.get(root, "results"));
        if let Some(mut results) = list.map(|list| tree.bare_value(list)).transpose()? {
            results.forget_style();
            append(tree, self.root, "results", results.items())?;
        }
        tree.write_to(self.source, sink);
        Ok(())
    }

    /// Writes the items as they came in, with `problems` as the results.
    pub fn write_unedited(&self, tree: &Tree, problems: &[&Diagnostic], sink: &mut dyn FnMut(&str)) -> Result<()> {
        let mut unedited = Resources::default();
        let source = unedited.parse_unnamed(STDIN, tree.source_text(self.source).into())?;
        let list = Self { source, root: Self::root_of(&unedited.tree, source)?, tracked: Vec::new() };
        append(&mut unedited.tree, list.root, "items", &[])?;
        let report = |_: &Resources, results: &mut Results| {
            for problem in problems {
                results.diagnostic(problem);
            }
        };
        list.write(&mut unedited, &report, sink)
    }
}

/// Appends items to the list under `key`, and creates that list if there is none.
fn append(tree: &mut Tree, root: NodeId, key: &str, items: &[Value]) -> std::result::Result<(), crate::yaml::Error> {
    let path = Path::of_keys(&[key]);
    match tree.get(root, key).filter(|&list| tree.shape(list) == Shape::List) {
        Some(list) => tree.insert_at(root, &path, tree.len(list), items),
        None => tree.set_at(root, &path, &Value::list(items.iter().cloned())).map(drop),
    }
}

fn malformed(tree: &Tree, node: NodeId, reason: &str) -> Diagnostic {
    let place = tree.position(node).map(|(_, at)| format!("line {}, column {}: ", at.line, at.column));
    Diagnostic::new(Code::InvalidResourceList, format!("cannot read {STDIN}: {}{reason}", place.unwrap_or_default()))
}
