//! Narrows a search by name, namespace, kind, label or file, so that thousands of named patches do not
//! each visit every resource. A table is built on first use and only ever gains entries: it may
//! offer too many resources, never too few.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Selector;
use super::file::FileGlob;
use crate::krm::{Identity, ResourceId, Resources};
use crate::yaml::{NodeId, Tree};

/// The number of candidates below which asking another table does not pay.
const FEW: usize = 16;
/// The most tables of one sort. Building each takes a pass over the resources.
const MAX_TABLES: usize = 64;
const MAX_EXPLAINED_MISSES: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum IdentityPart {
    Name,
    Namespace,
    Kind,
}

/// Says what a table of identities is indexed by.
#[derive(PartialEq, Eq, Hash)]
struct TableKey {
    part: IdentityPart,
    /// The positions at which the pattern has a dot, which matches any character.
    wildcards: Vec<usize>,
}

impl TableKey {
    fn text<'i>(&self, identity: &'i Identity) -> &'i SmolStr {
        static DEFAULT: SmolStr = SmolStr::new_static("default");
        match self.part {
            IdentityPart::Name => &identity.name,
            IdentityPart::Namespace if identity.namespace.is_empty() => &DEFAULT,
            IdentityPart::Namespace => &identity.namespace,
            IdentityPart::Kind => &identity.kind,
        }
    }

    fn insert(&self, id: ResourceId, identity: &Identity, table: &mut Table) {
        let known = if self.wildcards.is_empty() { table.get_mut(self.text(identity).as_str()) } else { None };
        match known {
            Some(ids) => ids.push(id),
            None => table.entry(self.key(identity)).or_default().push(id),
        }
    }

    /// Returns the identity's text for this part, with a dot at each wildcard position.
    fn key(&self, identity: &Identity) -> SmolStr {
        let text = self.text(identity);
        if self.wildcards.is_empty() {
            return text.clone();
        }
        text.chars()
            .enumerate()
            .map(|(at, c)| if self.wildcards.binary_search(&at).is_ok() { '.' } else { c })
            .collect()
    }
}

type Table = FxHashMap<SmolStr, Vec<ResourceId>>;

fn ids_under<'t>(table: Option<&'t Table>, text: &str) -> &'t [ResourceId] {
    table.and_then(|table| table.get(text)).map_or(&[], Vec::as_slice)
}

fn insert_label(tree: &Tree, root: NodeId, id: ResourceId, key: &str, table: &mut Table) {
    let label = ["metadata", "labels", key].into_iter().try_fold(root, |map, key| tree.get(map, key));
    if let Some(value) = label.and_then(|label| tree.text(label)) {
        let ids = table.entry(value.into()).or_default();
        if ids.last() != Some(&id) {
            ids.push(id);
        }
    }
}

/// The tables that map a text to the resources that may have it.
pub struct Index {
    tables: FxHashMap<TableKey, Table>,
    /// A table of values for each label key.
    labels: FxHashMap<SmolStr, Table>,
    /// The resources by the path of their file.
    files: Option<Table>,
    /// The resources by each folder name and file name in the path of their file.
    path_names: Option<Table>,
    explained_misses: usize,
}

impl Default for Index {
    /// Starts with the table of kinds. Every run asks for some kind, and that table is faster to fill during loading.
    fn default() -> Self {
        let tables =
            [(TableKey { part: IdentityPart::Kind, wildcards: Vec::new() }, Table::default())].into_iter().collect();
        Self { tables, labels: FxHashMap::default(), files: None, path_names: None, explained_misses: 0 }
    }
}

impl Index {
    /// Returns an index that builds every table on its first use.
    pub fn unbuilt() -> Self {
        Self { tables: FxHashMap::default(), ..Self::default() }
    }

    /// Lists a resource under an identity. `known` is an identity that it is listed under already.
    pub fn add(&mut self, id: ResourceId, identity: &Identity, known: Option<&Identity>) {
        for (table_key, table) in &mut self.tables {
            if known.is_none_or(|known| table_key.text(known) != table_key.text(identity)) {
                table_key.insert(id, identity, table);
            }
        }
    }

    /// Lists a resource again of which only the name has changed, or without `is_name` only the namespace.
    pub fn add_renamed(&mut self, id: ResourceId, identity: &Identity, is_name: bool) {
        let part = if is_name { IdentityPart::Name } else { IdentityPart::Namespace };
        for (table_key, table) in self.tables.iter_mut().filter(|(table_key, _)| table_key.part == part) {
            table_key.insert(id, identity, table);
        }
    }

    pub fn forget_files(&mut self) {
        self.files = None;
        self.path_names = None;
    }

    /// Counts a selector that found nothing, and returns whether it is among the first few, which get a hint.
    pub(super) fn may_explain(&mut self) -> bool {
        self.explained_misses += 1;
        self.explained_misses <= MAX_EXPLAINED_MISSES
    }
}

impl Resources {
    /// Returns, in order, the resources that have this kind now, whatever their role.
    pub fn of_kind(&self, kind: &str) -> Vec<ResourceId> {
        let mut ids = self.candidates(&Selector::of_kind(kind));
        ids.retain(|&id| !self.resource(id).is_removed() && self.identity(id).kind == kind);
        ids
    }

    /// Returns, in order, the resources that have exactly this identity now.
    pub fn identical_to(&self, identity: &Identity) -> Vec<ResourceId> {
        let mut ids = self.of_kind(&identity.kind);
        ids.retain(|&id| **self.identity(id) == *identity);
        ids
    }

    /// Returns, in order, every resource that the selector might match, from the table that offers the fewest.
    pub(in crate::krm) fn candidates(&self, selector: &Selector) -> Vec<ResourceId> {
        let Index { tables, labels, path_names, .. } = &mut *self.index.borrow_mut();
        let mut best: Option<(usize, TableKey, &str)> = None;
        for (part, pattern) in [
            (IdentityPart::Name, &selector.name),
            (IdentityPart::Kind, &selector.kind),
            (IdentityPart::Namespace, &selector.namespace),
        ] {
            let is_indexed = part != IdentityPart::Namespace || selector.namespaces.is_none();
            let is_useful = is_indexed && best.as_ref().is_none_or(|best| best.0 > FEW);
            let Some(wildcards) = pattern.wildcards().filter(|_| is_useful) else {
                continue;
            };
            let table_key = TableKey { part, wildcards };
            if !tables.contains_key(&table_key) && (table_key.wildcards.is_empty() || tables.len() < MAX_TABLES) {
                tables.insert(TableKey { part, wildcards: table_key.wildcards.clone() }, self.table(&table_key));
            }
            let count = tables.get(&table_key).map(|table| table.get(pattern.text()).map_or(0, Vec::len));
            if let Some(count) = count.filter(|&count| best.as_ref().is_none_or(|best| count < best.0)) {
                best = Some((count, table_key, pattern.text()));
            }
        }
        let mut best = best.map(|(_, table_key, text)| ids_under(tables.get(&table_key), text));
        for (key, _) in selector.labels.equalities().filter(|_| best.is_none_or(|ids| ids.len() > FEW)) {
            if !labels.contains_key(key) && labels.len() < MAX_TABLES {
                let table = labels.entry(key.into()).or_default();
                for id in self.ids() {
                    insert_label(&self.tree, self.root(id), id, key, table);
                }
            }
        }
        for (table, value) in selector.labels.equalities().filter_map(|(key, value)| Some((labels.get(key)?, value))) {
            best = best.into_iter().chain([ids_under(Some(table), value)]).min_by_key(|ids| ids.len());
        }
        if let Some(glob) = selector.file.as_deref().filter(|_| best.is_none_or(|ids| ids.len() > FEW)) {
            let table = &*path_names.get_or_insert_with(|| self.table_of_path_names(glob));
            let by_name = glob.literal_names.iter().map(|name| ids_under(Some(table), name));
            best = best.into_iter().chain(by_name).min_by_key(|ids| ids.len());
        }
        let Some(mut ids) = best.map(<[_]>::to_vec) else { return self.ids().collect() };
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// Lists a resource under its current labels. Call it for a new resource, and after an edit that may have changed
    /// them.
    pub(in crate::krm) fn index_labels(&mut self, id: ResourceId) {
        let root = self.root(id);
        for (key, table) in &mut self.index.get_mut().labels {
            insert_label(&self.tree, root, id, key, table);
        }
    }

    fn table(&self, table_key: &TableKey) -> Table {
        let mut table = Table::default();
        for id in self.ids() {
            let resource = self.resource(id);
            let implied = resource.implied_identity();
            for identity in
                resource.previous_identities.iter().chain([&resource.identity]).map(|known| &**known).chain(&implied)
            {
                table_key.insert(id, identity, &mut table);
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

    /// Returns the documents that were read from the file at `path`.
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
