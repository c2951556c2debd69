//! Finds the source line that has caused a change.
//!
//! A value's origin says which line decided it, but that line may be as it always was: a patch has been removed, or a
//! new entry has brought the file in. So the cause is the first of these that exists:
//!
//! 1. An edited line that has written the field, in the new version or in the old.
//! 2. An entry that is in only one version, and leads to a file that has written the field.
//! 3. For a reference, what has added, removed or renamed the resource that it names.
//! 4. The edited line that is nearest to such a write or to its entry, as when a patch gets another target.
//! 5. An edited line among the target's inputs, at best one that mentions the field or the resource.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::edits::{EditedLine, FileEdits, SourceEdits};
use super::entries::{Entries, Entry, file_of};
use super::fields::{FieldChange, Node};
use super::resources::ObjectKey;
use super::version::{PATH_FIELDS, Version};
use super::{Cause, Op, Side};
use crate::kustomize::model::Resource;
use crate::kustomize::{Builder, Source, SourceLocation, history};
use crate::review::Target;
use crate::review::gitops::{contains, value_at};
use crate::yaml::{Origin, Value};

/// An edit that is further than this many lines from a write, or from its entry, is not taken to belong to it.
const MAX_DISTANCE: usize = 8;
/// The most edited lines that are searched for a mention of one field.
const MAX_SEARCHED_LINES: usize = 2_000;
const DELETION: &str = "$patch: delete";
const NEW_FIRST: [Side; 2] = [Side::New, Side::Old];

/// A place that has had a part in one version of a value.
struct Write {
    side: Side,
    location: SourceLocation,
}

/// Finds the causes of one target's changes.
pub struct Causes<'c> {
    builder: &'c Builder,
    edits: &'c SourceEdits<'c>,
    versions: &'c [Version<'c>; 2],
    targets: [Option<&'c Target>; 2],
    entries: [OnceCell<Entries<'c>>; 2],
    target_causes: [OnceCell<Option<Cause>>; 2],
    files_with_directives: [OnceCell<Vec<Arc<Source>>>; 2],
    /// The entries that lead to each file that has been asked about.
    chains: RefCell<FxHashMap<(Side, PathBuf), Rc<Chain<'c>>>>,
}

struct Chain<'c> {
    entries: Vec<Entry<'c>>,
    /// The nearest of them that the other version lacks.
    first_edited: Option<Entry<'c>>,
}

impl<'c> Causes<'c> {
    pub fn new(edits: &'c SourceEdits<'c>, versions: &'c [Version<'c>; 2], targets: [Option<&'c Target>; 2]) -> Self {
        // Either builder knows the origins of both versions.
        let builder = &versions[1].deployments.builder;
        let (entries, target_causes, files_with_directives, chains) = Default::default();
        Self { builder, edits, versions, targets, entries, target_causes, files_with_directives, chains }
    }

    /// Returns the cause of a change. `referent` gives that of a new name for the resource that the field refers to.
    pub fn of_change(
        &self,
        resources: [Option<&Resource>; 2],
        change: &FieldChange,
        referent: &dyn Fn() -> Option<Cause>,
    ) -> Option<Cause> {
        if let Some(cause) = self.in_text(change) {
            return Some(cause);
        }
        let edited = |writes: &[Write]| writes.iter().find_map(|write| self.if_edited(write, change.op));
        let entry = |writes: &[Write]| writes.iter().find_map(|write| self.edited_entry(write));
        let nodes = NEW_FIRST.into_iter().filter_map(|side| Some((side, [change.old, change.new][side as usize]?)));
        let versions = NEW_FIRST.into_iter().filter_map(|side| Some((side, resources[side as usize]?)));
        let last_resort =
            |writes: &[Write]| self.any_edit(resources, change).or_else(|| writes.first().map(|it| self.cause_at(it)));
        if change.segments.is_empty() {
            let (side, resource) = versions.clone().next()?;
            let document = self.locate([(side, resource.root.origin)].into_iter());
            let names = || self.locate(name_origins(resource).map(|origin| (side, origin)));
            return edited(&document)
                .or_else(|| entry(&document))
                .or_else(|| self.of_target(side).cloned())
                .or_else(|| edited(&names()))
                .or_else(|| {
                    let deletions = self.deletions(side.other(), resource);
                    deletions.chunks(1).find_map(|patch| edited(patch).or_else(|| entry(patch)))
                })
                .or_else(|| last_resort(&document));
        }
        let values = self.locate(nodes.flat_map(|(side, node)| origins_in(node).into_iter().map(move |it| (side, it))));
        if let Some(cause) = edited(&values) {
            return Some(cause);
        }
        let (mut deciding, mut overridden) = (Vec::new(), Vec::new());
        for (side, resource) in versions {
            let writes = history::writes(self.builder.sources(), resource, &change.path_in(side));
            for (age, write) in writes.iter().enumerate() {
                let origins = [write.origin].into_iter().chain(write.from).map(|origin| (side, origin));
                if age == 0 { deciding.extend(origins) } else { overridden.extend(origins) }
            }
        }
        let [mut deciding, overridden] = [deciding, overridden].map(|origins| self.locate(origins.into_iter()));
        deciding.extend(values);
        (edited(&deciding).or_else(|| entry(&deciding)))
            .or_else(|| edited(&overridden).or_else(|| entry(&overridden)))
            .or_else(referent)
            .or_else(|| self.nearest_edit(&deciding))
            .or_else(|| last_resort(&deciding))
    }

    /// Returns why a Flux Kustomization or an Application brings or takes all its resources: it is only in this
    /// version, or has another path in the other.
    fn of_target(&self, side: Side) -> Option<&Cause> {
        let find = || {
            let (version, target) = (&self.versions[side as usize], self.targets[side as usize]?);
            let counterpart = self.targets[side.other() as usize];
            if counterpart.is_some_and(|it| it.folder == target.folder) {
                return None;
            }
            let object = version.file_of_object(target).and_then(|file| version.object(target, &file));
            let fields = ["metadata.name", "metadata.namespace"].into_iter().chain(PATH_FIELDS);
            let fields = fields.filter_map(|keys| Some(value_at(object.as_ref()?, keys)?.origin));
            let start = counterpart.is_none().then(|| target.origin());
            let writes = self.locate(start.into_iter().chain(fields).map(|origin| (side, origin)));
            let edited = writes.iter().find_map(|write| self.if_edited(write, Op::Remove));
            edited.or_else(|| writes.iter().find_map(|write| self.edited_entry(write)))
        };
        self.target_causes[side as usize].get_or_init(find).as_ref()
    }

    /// Returns the directives by which one version may delete a resource, the nearest to its name first.
    fn deletions(&self, side: Side, resource: &Resource) -> Vec<Write> {
        let builder = &self.versions[side as usize].deployments.builder;
        let sources = self.files_with_directives[side as usize].get_or_init(|| {
            let sources = self.entries(side).files().filter_map(|file| builder.read(file).ok());
            sources.filter(|source| contains(&source.bytes, DELETION)).collect()
        });
        let name = format!("name: {}", resource.original_id().name);
        let mut found = Vec::new();
        for source in sources.iter().filter(|source| contains(&source.bytes, ObjectKey::of(&resource.root).kind)) {
            let names: Vec<usize> = memmem::find_iter(&source.bytes, &name).collect();
            for offset in memmem::find_iter(&source.bytes, DELETION) {
                let distance = names.iter().map(|it| it.abs_diff(offset)).min().unwrap_or(usize::MAX);
                found.push((distance, &source.name, offset, source.origin_at(offset)));
            }
        }
        found.sort_unstable();
        self.locate(found.into_iter().map(|(.., origin)| (side, origin)))
    }

    /// Returns the line at which a resource is written, which a new name or namespace does not change.
    pub fn place_of(&self, resource: &Resource) -> Option<String> {
        self.builder.sources().file_and_line(resource.root.origin)
    }

    /// Returns, by [`Self::place_of`], why a resource is removed and added again under another name or namespace.
    pub fn of_renames<'r>(
        &self,
        pairs: impl Iterator<Item = [Option<&'r Resource>; 2]> + Clone,
    ) -> FxHashMap<Option<String>, Cause> {
        let removed = pairs.clone().filter_map(|[old, new]| old.filter(|_| new.is_none()));
        let removed: FxHashMap<String, &Resource> =
            removed.filter_map(|old| Some((self.place_of(old)?, old))).collect();
        let added = pairs.filter_map(|[old, new]| new.filter(|_| old.is_none() && !removed.is_empty()));
        let cause = |new: &Resource| {
            let place = self.place_of(new)?;
            let versions = [(Side::New, new), (Side::Old, *removed.get(&place)?)];
            let writes =
                self.locate(versions.into_iter().flat_map(|(side, it)| name_origins(it).map(move |o| (side, o))));
            Some((Some(place), writes.iter().find_map(|write| self.if_edited(write, Op::Replace))?))
        };
        added.filter_map(cause).collect()
    }

    fn locate(&self, origins: impl Iterator<Item = (Side, Origin)>) -> Vec<Write> {
        let mut seen = FxHashSet::default();
        let write = |(side, origin)| Some(Write { side, location: self.builder.sources().locate(origin)? });
        origins.filter(|origin| seen.insert(*origin)).filter_map(write).collect()
    }

    fn edits_at(&self, location: &SourceLocation) -> Option<Arc<FileEdits>> {
        self.edits.of_file(location.file.real.as_deref()?)
    }

    fn if_edited(&self, Write { side, location }: &Write, op: Op) -> Option<Cause> {
        let edits = self.edits_at(location)?;
        let line = edits.from(*side, location.line).next().filter(|line| line.number == location.line)?;
        // A new line that sets something else only happens to stand where the removed one did.
        let successor = edits.successor(line).filter(|new| op != Op::Remove || new.key() == line.key());
        (!line.is_cosmetic).then(|| cause_of(&location.file.name, successor.unwrap_or(line)))
    }

    /// Returns the edited line within a string of several lines, which is a block or a whole file.
    fn in_text(&self, change: &FieldChange) -> Option<Cause> {
        let values = [change.old?.real, change.new?.real];
        let texts = [values[0].text()?, values[1].text()?];
        let within = |side: Side| {
            let location = self.builder.sources().locate(values[side as usize].origin)?;
            let edits = self.edits_at(&location)?;
            let count = texts[side as usize].lines().count();
            // A Secret holds a file in base64, with other lines than the file's.
            let last = if location.offset == 0 { usize::MAX } else { location.line + count };
            let line = edits.from(side, location.line).next().filter(|line| line.number <= last);
            line.filter(|_| count > 1 || location.offset == 0).map(|line| cause_of(&location.file.name, line))
        };
        NEW_FIRST.into_iter().find_map(within)
    }

    /// Returns the entries of the target, and of those that deploy its object.
    fn entries(&self, side: Side) -> &Entries<'c> {
        let version = &self.versions[side as usize];
        let lineage = self.targets[side as usize].into_iter().flat_map(|target| version.lineage(target));
        let tops = lineage.flat_map(|target| target.inputs.kustomizations.iter().copied());
        self.entries[side as usize].get_or_init(|| Entries::of(version.repository, tops))
    }

    /// Whether one version of the target reads a file, or is defined in it.
    fn reads(&self, side: Side, file: &Path) -> bool {
        let is_own = |target: &Target| {
            file.starts_with(&target.folder)
                || self.versions[side as usize].file_of_object(target).is_some_and(|it| it == file)
        };
        self.entries(side).reads(file) || self.targets[side as usize].is_some_and(is_own)
    }

    /// Returns the line of a write. In a file that has not changed, it is a line of the new version too.
    fn cause_at(&self, Write { side, location }: &Write) -> Cause {
        let side = if self.edits_at(location).is_some() { *side } else { Side::New };
        Cause { file: location.file.name.clone(), line: location.line, side }
    }

    fn chain(&self, Write { side, location }: &Write) -> Option<Rc<Chain<'c>>> {
        let file = location.file.real.as_ref()?;
        let find = || {
            let entries = self.entries(*side).leading_to(file);
            let is_edited = |entry: &&Entry| {
                file_of(entry.kustomization).is_some_and(|file| self.edits.of_file(file).is_some())
                    && !entry.is_in(self.versions[side.other() as usize].repository)
            };
            Rc::new(Chain { first_edited: entries.iter().find(is_edited).copied(), entries })
        };
        Some(self.chains.borrow_mut().entry((*side, file.clone())).or_insert_with(find).clone())
    }

    fn edited_entry(&self, write: &Write) -> Option<Cause> {
        let location = self.builder.sources().locate(self.chain(write)?.first_edited?.origin())?;
        let entry = Write { side: write.side, location };
        Some(self.if_edited(&entry, Op::Remove).unwrap_or_else(|| self.cause_at(&entry)))
    }

    fn nearest_edit(&self, writes: &[Write]) -> Option<Cause> {
        let entries =
            writes.iter().filter_map(|write| Some((write.side, self.chain(write)?.entries.first()?.origin())));
        let entries = self.locate(entries);
        let nearest = |Write { side, location }: &Write| {
            let edits = self.edits_at(location)?;
            let near = edits.from(*side, location.line.saturating_sub(MAX_DISTANCE));
            let near = near.take_while(|line| line.number <= location.line + MAX_DISTANCE);
            // On the line of the write itself, even an edit to spaces may have changed the value or its place.
            let line = near
                .filter(|line| !line.is_cosmetic || line.number == location.line)
                .min_by_key(|line| line.number.abs_diff(location.line))?;
            Some((
                line.number.abs_diff(location.line),
                cause_of(&location.file.name, edits.successor(line).unwrap_or(line)),
            ))
        };
        writes.iter().chain(&entries).filter_map(nearest).min_by_key(|(distance, _)| *distance).map(|(_, cause)| cause)
    }

    fn any_edit(&self, resources: [Option<&Resource>; 2], change: &FieldChange) -> Option<Cause> {
        let is_input = |file: &&Path| NEW_FIRST.into_iter().any(|side| self.reads(side, file));
        let inputs = self.edits.changed_files().filter(is_input);
        let files: Vec<_> = inputs.filter_map(|file| Some((file, self.edits.of_file(file)?))).collect();
        let lines = files.iter().flat_map(|(file, edits)| edits.lines().iter().map(move |line| (*file, line)));
        let lines = lines.filter(|(_, line)| !line.is_cosmetic).take(MAX_SEARCHED_LINES);
        let name = resources.iter().flatten().next()?.original_id().name;
        let words = change.segments.last().and_then(|last| last.label.as_ref().map(|(_, value)| value.as_str()));
        let words: Vec<&str> =
            words.into_iter().chain(change.keys().next_back()).chain([name.as_str(), "$patch"]).collect();
        let rank = |(_, line): &(&Path, &EditedLine)| {
            (words.iter().position(|word| line.text.contains(word)).unwrap_or(words.len()), line.side == Side::Old)
        };
        lines.min_by_key(rank).map(|(file, line)| cause_of(&self.builder.name_of(file), line))
    }
}

/// Returns the origins of a value, of its key and of all that it holds.
fn origins_in(Node { real, key_origin, .. }: Node) -> Vec<Origin> {
    // A collection starts on the line below its key, and it is the key that is added or removed.
    let mut origins: Vec<Origin> = real.child(0).map(|_| key_origin).into_iter().collect();
    collect_origins(real, &mut origins);
    origins.push(key_origin);
    origins
}

fn name_origins(resource: &Resource) -> impl Iterator<Item = Origin> {
    ["name", "namespace"].into_iter().filter_map(|key| Some(resource.metadata(key)?.origin))
}

fn collect_origins(value: &Value, origins: &mut Vec<Origin>) {
    origins.push(value.origin);
    for child in value.children() {
        collect_origins(child, origins);
    }
}

fn cause_of(file: &str, line: &EditedLine) -> Cause {
    Cause { file: file.into(), line: line.number, side: line.side }
}
