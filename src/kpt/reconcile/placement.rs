//! Adds, moves and deletes documents as a function's output asks, and orders each file by their indexes.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::kpt::PackageFiles;
use crate::kpt::item::PackageItem;
use crate::krm::{Identity, KPTFILE, ResourceId, Resources};
use crate::yaml::{NodeId, Value};

const OTHER_PATH: &str = "give the resource another path; a copy has that of its original";

/// Returns the path that kpt gives to a new resource.
pub fn default_path(Identity { kind, name, namespace, .. }: &Identity) -> String {
    format!("./{namespace}/{}_{name}.yaml", kind.to_lowercase())
}

/// Refuses to add, remove or reorder the documents of an encrypted file. SOPS signs them together, so the file can
/// only move whole.
fn ensure_encrypted_files_stay_whole(
    resources: &Resources,
    files: &PackageFiles,
    file: usize,
    roots: &[NodeId],
) -> Result<()> {
    let is_encrypted =
        |root: &NodeId| resources.id_of(*root).is_some_and(|id| resources.resource(id).sops_mode.is_some());
    let before = files.documents(resources, file);
    // A new document that the function itself has encrypted may go anywhere.
    let was_read = |root: &&NodeId| resources.id_of(**root).is_some_and(|id| resources.resource(id).file.is_some());
    if before != roots && !roots.is_empty() && before.iter().chain(roots.iter().filter(was_read)).any(is_encrypted) {
        let name = &files.all[file].name;
        let message =
            format!("{name} would gain, lose or reorder documents that SOPS has encrypted, and no longer decrypt");
        return Err(Diagnostic::new(Code::Encrypted, message).hint("give the other resources a file of their own"));
    }
    Ok(())
}

/// Refuses to put anything else into a Kptfile, whose package could then not be rendered again.
fn ensure_kptfile_stays_alone(
    resources: &Resources,
    files: &PackageFiles,
    file: usize,
    roots: &[NodeId],
) -> Result<()> {
    let kinds = roots.iter().filter_map(|&root| resources.id_of(root)).map(|id| resources.identity(id).kind.as_str());
    if files.all[file].path.rsplit('/').next() != Some(KPTFILE) || kinds.eq([KPTFILE]) {
        return Ok(());
    }
    let message = format!("{} must hold one Kptfile and nothing else, but would gain a resource", files.all[file].name);
    Err(Diagnostic::new(Code::UnwritableFile, message).hint(OTHER_PATH))
}

/// Refuses a second document in a JSON file, since Kubernetes reads no `---` there.
fn ensure_one_document_in_json(files: &PackageFiles, file: usize, roots: &[NodeId]) -> Result<()> {
    if files.is_json(file) && roots.len() > 1 {
        let message = format!("{} can hold only one resource, but would gain another", files.all[file].name);
        return Err(Diagnostic::new(Code::UnwritableFile, message).hint(OTHER_PATH));
    }
    Ok(())
}

/// A document that is new to a file.
struct Arrival {
    id: ResourceId,
    index: Option<usize>,
    /// The file that the document leaves, unless it is new.
    from: Option<usize>,
}

/// The planned additions, moves and deletions of documents, which [`Self::finish`] makes all at once.
#[derive(Default)]
pub struct Placement {
    /// The new documents of each file whose list of documents changes.
    arrivals: BTreeMap<usize, Vec<Arrival>>,
    /// The documents that leave their file, by a move or a deletion.
    departures: FxHashSet<ResourceId>,
    deleted: Vec<ResourceId>,
    /// The new indexes of documents that stay in their file.
    indexes: FxHashMap<ResourceId, usize>,
}

impl Placement {
    /// Creates a document from `value`, and plans to put it into `file`.
    pub fn add(
        &mut self,
        editor: &mut Editor,
        files: &PackageFiles,
        file: usize,
        index: Option<usize>,
        value: &Value,
    ) -> Result<ResourceId> {
        let text = if files.is_json(file) { value.to_json() } else { value.to_yaml()? };
        let id = editor.add_document(&files.all[file].name, text)?;
        self.arrive(id, file, index);
        Ok(id)
    }

    /// Plans to put a resource that is in no file yet into `file`.
    pub fn arrive(&mut self, id: ResourceId, file: usize, index: Option<usize>) {
        self.arrivals.entry(file).or_default().push(Arrival { id, index, from: None });
    }

    /// Plans to keep an item in its file or move it to another. `index` is none unless the function has changed it.
    pub fn put(&mut self, item: &PackageItem, file: usize, index: Option<usize>) {
        if file != item.file {
            self.departures.insert(item.id);
            let index = index.or(Some(item.place.index));
            self.arrivals.entry(file).or_default().push(Arrival { id: item.id, index, from: Some(item.file) });
        } else if let Some(index) = index {
            self.indexes.insert(item.id, index);
        } else {
            return;
        }
        self.arrivals.entry(item.file).or_default();
    }

    /// Plans to delete a document. That happens last, so that its index counts while the others are ordered.
    pub fn delete(&mut self, id: ResourceId) {
        self.departures.insert(id);
        self.deleted.push(id);
    }

    /// Makes the planned changes.
    pub fn finish(self, editor: &mut Editor, files: &mut PackageFiles) -> Result<()> {
        let lists: BTreeMap<usize, Vec<NodeId>> =
            self.arrivals.iter().map(|(&file, arrivals)| (file, self.order(editor, files, file, arrivals))).collect();
        for (&file, arrivals) in &self.arrivals {
            self.record_moves(editor, files, file, &lists[&file]);
            let from = arrivals.first().and_then(|arrival| arrival.from);
            let is_empty = editor.tree().source_text(files.all[file].source).is_empty();
            // A file that only gets another name keeps what stands between its documents too.
            let is_renamed =
                |&from: &usize| editor.tree().documents(files.all[from].source).eq(lists[&file].iter().copied());
            if let Some(from) = from.filter(|_| is_empty).filter(is_renamed) {
                (files.all[from].source, files.all[file].source) = (files.all[file].source, files.all[from].source);
            }
        }
        for (file, roots) in lists {
            if self.arrivals.get(&file).is_some_and(|arrivals| !arrivals.is_empty()) {
                ensure_kptfile_stays_alone(editor.resources(), files, file, &roots)?;
                ensure_one_document_in_json(files, file, &roots)?;
            }
            ensure_encrypted_files_stay_whole(editor.resources(), files, file, &roots)?;
            editor.arrange_documents(files.all[file].source, &roots, |index| files.reference(file, index))?;
        }
        for id in self.deleted {
            editor.delete(id)?;
        }
        Ok(())
    }

    /// Records in the journal each document that comes from another file or changes its place.
    fn record_moves(&self, editor: &mut Editor, files: &PackageFiles, file: usize, roots: &[NodeId]) {
        let name = &files.all[file].name;
        for (id, from) in self.arrivals[&file].iter().filter_map(|arrival| Some((arrival.id, arrival.from?))) {
            editor.record_move(id, &files.all[from].name, name);
        }
        // A new index moves a document only if it changes its rank among those that stay.
        let mut before = files.documents(editor.resources(), file);
        let after: FxHashSet<_> = roots.iter().collect();
        before.retain(|root| after.contains(root));
        let ranks: FxHashMap<NodeId, usize> = before.into_iter().zip(1..).collect();
        for (root, rank) in roots.iter().filter(|root| ranks.contains_key(root)).zip(1..) {
            let id = editor.resources().id_of(*root).filter(|id| ranks[root] != rank && self.indexes.contains_key(id));
            let place = |rank| format!("document {rank} of {name}");
            if let Some(id) = id {
                editor.record_move(id, &place(ranks[root]), &place(rank));
            }
        }
    }

    /// Returns a file's documents in their new order. A document that comes with no index, or with one that is taken,
    /// goes last.
    fn order(&self, editor: &Editor, files: &PackageFiles, file: usize, arrivals: &[Arrival]) -> Vec<NodeId> {
        let resources = editor.resources();
        let staying = files.documents(resources, file).into_iter().enumerate().filter_map(|(index, root)| {
            let id = resources.id_of(root);
            let index = id.and_then(|id| self.indexes.get(&id)).copied().unwrap_or(index);
            id.is_none_or(|id| !self.departures.contains(&id)).then_some((index, root))
        });
        let mut documents: Vec<(usize, NodeId)> = staying.collect();
        let taken: FxHashSet<usize> = documents.iter().map(|&(index, _)| index).collect();
        let is_clear = arrivals.iter().filter_map(|arrival| arrival.index).all(|index| !taken.contains(&index));
        let last = |index: Option<usize>| (usize::MAX / 2).saturating_add(index.unwrap_or(usize::MAX));
        let place = |arrival: &Arrival| arrival.index.filter(|_| is_clear).unwrap_or_else(|| last(arrival.index));
        documents.extend(arrivals.iter().map(|arrival| (place(arrival), resources.root(arrival.id))));
        documents.sort_by_key(|&(index, _)| index);
        documents.into_iter().map(|(_, root)| root).collect()
    }
}
