//! Narrows a search by name, namespace, kind, label or file, so that thousands of named patches do not
//! each visit every resource. A table is built on first use and only ever gains entries: it may
//! offer too many resources, never too few.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Selector;
use super::file::FileGlob;
use crate::krm::{Identity, ResourceId, Resources};
use crate::yaml::{NodeId, Tree};

/// With this few candidates, asking another index does not pay.
const FEW: usize = 16;
/// Each index is a pass over the resources, and dots in other places need another.
const MAX_TABLES: usize = 64;
const MAX_EXPLAINED_MISSES: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Field {
    Name,
    Namespace,
    Kind,
}

/// A field, and the positions in it that a pattern's dots leave open.
#[derive(PartialEq, Eq, Hash)]
struct Lookup(Field, Vec<usize>);

impl Lookup {
    fn text<'i>(&self, identity: &'i Identity) -> &'i SmolStr {
        static DEFAULT: SmolStr = SmolStr::new_static("default");
        match self.0 {
            Field::Name => &identity.name,
            Field::Namespace if identity.namespace.is_empty() => &DEFAULT,
            Field::Namespace => &identity.namespace,
            Field::Kind => &identity.kind,
        }
    }

    fn enter(&self, id: ResourceId, identity: &Identity, table: &mut Table) {
        let known = if self.1.is_empty() { table.get_mut(self.text(identity).as_str()) } else { None };
        match known {
            Some(ids) => ids.push(id),
            None => table.entry(self.key(identity)).or_default().push(id),
        }
    }

    fn key(&self, identity: &Identity) -> SmolStr {
        let text = self.text(identity);
        if self.1.is_empty() {
            return text.clone();
        }
        text.chars().enumerate().map(|(at, c)| if self.1.binary_search(&at).is_ok() { '.' } else { c }).collect()
    }
}

type Table = FxHashMap<SmolStr, Vec<ResourceId>>;

fn listed<'t>(table: Option<&'t Table>, text: &str) -> &'t [ResourceId] {
    table.and_then(|table| table.get(text)).map_or(&[], Vec::as_slice)
}

fn enter_label(tree: &Tree, root: NodeId, id: ResourceId, key: &str, table: &mut Table) {
    let label = ["metadata", "labels", key].into_iter().try_fold(root, |map, key| tree.get(map, key));
    if let Some(value) = label.and_then(|label| tree.text(label)) {
        let ids = table.entry(value.into()).or_default();
        ids.extend((ids.last() != Some(&id)).then_some(id));
    }
}

pub struct Index {
    tables: FxHashMap<Lookup, Table>,
    /// By key.
    labels: FxHashMap<SmolStr, Table>,
    files: Option<Table>,
    /// By each name in the path of a resource's file.
    path_names: Option<Table>,
    explained_misses: usize,
}

impl Default for Index {
    /// Every run asks for some kind, and that table is quicker to fill as the resources are read.
    fn default() -> Self {
        let tables = [(Lookup(Field::Kind, Vec::new()), Table::default())].into_iter().collect();
        Self { tables, labels: FxHashMap::default(), files: None, path_names: None, explained_misses: 0 }
    }
}

impl Index {
    /// With every table left for its first use.
    pub fn unbuilt() -> Self {
        Self { tables: FxHashMap::default(), ..Self::default() }
    }

    /// `known` is an identity under which the resource has been added before.
    pub fn add(&mut self, id: ResourceId, identity: &Identity, known: Option<&Identity>) {
        for (lookup, table) in &mut self.tables {
            if known.is_none_or(|known| lookup.text(known) != lookup.text(identity)) {
                lookup.enter(id, identity, table);
            }
        }
    }

    /// For a resource of which only the name has changed, or else only the namespace.
    pub fn add_renamed(&mut self, id: ResourceId, identity: &Identity, is_name: bool) {
        let field = if is_name { Field::Name } else { Field::Namespace };
        for (lookup, table) in self.tables.iter_mut().filter(|(lookup, _)| lookup.0 == field) {
            lookup.enter(id, identity, table);
        }
    }

    pub fn forget_files(&mut self) {
        (self.files, self.path_names) = (None, None);
    }

    pub(super) fn may_explain(&mut self) -> bool {
        self.explained_misses += 1;
        self.explained_misses <= MAX_EXPLAINED_MISSES
    }
}

impl Resources {
    /// In order, the resources that are of a kind now, whatever their role.
    pub fn of_kind(&self, kind: &str) -> Vec<ResourceId> {
        let mut ids = self.candidates(&Selector::of_kind(kind));
        ids.retain(|&id| !self.resource(id).is_removed() && self.identity(id).kind == kind);
        ids
    }

    /// In order, the resources that have just this identity now.
    pub fn identical_to(&self, identity: &Identity) -> Vec<ResourceId> {
        let mut ids = self.of_kind(&identity.kind);
        ids.retain(|&id| **self.identity(id) == *identity);
        ids
    }

    /// In order, every resource that the selector might match.
    pub(in crate::krm) fn candidates(&self, selector: &Selector) -> Vec<ResourceId> {
        let Index { tables, labels, path_names, .. } = &mut *self.index.borrow_mut();
        let mut best: Option<(usize, Lookup, &str)> = None;
        for (field, pattern) in
            [(Field::Name, &selector.name), (Field::Kind, &selector.kind), (Field::Namespace, &selector.namespace)]
        {
            let Some(wildcards) = pattern.wildcards().filter(|_| best.as_ref().is_none_or(|best| best.0 > FEW)) else {
                continue;
            };
            let lookup = Lookup(field, wildcards);
            if !tables.contains_key(&lookup) && (lookup.1.is_empty() || tables.len() < MAX_TABLES) {
                tables.insert(Lookup(field, lookup.1.clone()), self.table(&lookup));
            }
            let count = tables.get(&lookup).map(|table| table.get(pattern.text()).map_or(0, Vec::len));
            if let Some(count) = count.filter(|&count| best.as_ref().is_none_or(|best| count < best.0)) {
                best = Some((count, lookup, pattern.text()));
            }
        }
        let mut best = best.map(|(_, lookup, text)| listed(tables.get(&lookup), text));
        for (key, _) in selector.labels.equalities().filter(|_| best.is_none_or(|ids| ids.len() > FEW)) {
            if !labels.contains_key(key) && labels.len() < MAX_TABLES {
                let table = labels.entry(key.into()).or_default();
                self.ids().for_each(|id| enter_label(&self.tree, self.root(id), id, key, table));
            }
        }
        for (table, value) in selector.labels.equalities().filter_map(|(key, value)| Some((labels.get(key)?, value))) {
            best = best.into_iter().chain([listed(Some(table), value)]).min_by_key(|ids| ids.len());
        }
        if let Some(glob) = selector.file.as_deref().filter(|_| best.is_none_or(|ids| ids.len() > FEW)) {
            let table = &*path_names.get_or_insert_with(|| self.table_of_path_names(glob));
            let by_name = glob.literal_names.iter().map(|name| listed(Some(table), name));
            best = best.into_iter().chain(by_name).min_by_key(|ids| ids.len());
        }
        let Some(mut ids) = best.map(<[_]>::to_vec) else { return self.ids().collect() };
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// Call it for a new resource, and after an edit that may have reached its labels.
    pub(in crate::krm) fn index_labels(&mut self, id: ResourceId) {
        let root = self.root(id);
        self.index.get_mut().labels.iter_mut().for_each(|(key, table)| enter_label(&self.tree, root, id, key, table));
    }

    fn table(&self, lookup: &Lookup) -> Table {
        let mut table = Table::default();
        for id in self.ids() {
            let (resource, implied) = (self.resource(id), self.resource(id).implied_identity());
            for identity in
                resource.previous_identities.iter().chain([&resource.identity]).map(|known| &**known).chain(&implied)
            {
                lookup.enter(id, identity, &mut table);
            }
        }
        table
    }

    fn table_of_path_names(&self, glob: &FileGlob) -> Table {
        let mut table = Table::default();
        for id in self.ids() {
            for name in self.resource(id).file.iter().flat_map(|file| glob.names_of(file)) {
                table.entry(name).or_default().push(id);
            }
        }
        table
    }

    /// The items that the orchestrator read from a file.
    pub(in crate::krm) fn in_file(&self, path: &str) -> Vec<ResourceId> {
        let mut index = self.index.borrow_mut();
        let files = index.files.get_or_insert_with(|| {
            let mut table = Table::default();
            for id in self.ids() {
                if let Some(file) = self.resource(id).file.as_ref().filter(|_| !self.resource(id).is_member) {
                    table.entry(file.path.clone()).or_default().push(id);
                }
            }
            table
        });
        let mut ids = files.get(path).cloned().unwrap_or_default();
        ids.retain(|&id| !self.resource(id).is_removed());
        ids
    }
}
