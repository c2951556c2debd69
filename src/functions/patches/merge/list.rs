//! Merges a list by its keys, or replaces one that has none.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::directive::{Directive, Nulls, as_value, is_list_directive, replaces_list};
use super::keys::{EntryIndex, EntryKey, Indexes, MergeKeys};
use super::order::{EntryId, interleave};
use super::shape::ensure_same_shape;
use super::{MergeContext, unkeyed};
use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::edit::{Editor, Field};
use crate::schema::Schema;
use crate::yaml::{ArrangedItem, NodeId, Shape, Step, Value};

/// Merges one entry of a patch into one entry of a list.
type MergeValue = fn(&mut Editor, &mut MergeContext, &mut Field, &Value) -> Result<()>;

/// The parts of a patch that apply to one list.
pub(super) struct ListPatch<'p> {
    /// The patch's list. There is none if the patch only reorders.
    pub entries: Option<&'p Value>,
    /// The list's `$setElementOrder`.
    pub order: Option<&'p Value>,
    pub merge_value: MergeValue,
}

/// Merges a patch's list into the list at `field`.
///
/// ```yaml
/// env: [{name: A, value: a}, {name: B, value: b}] # before
/// env: [{name: B, value: c}]                      # patch
/// env: [{name: A, value: a}, {name: B, value: c}] # after
/// ```
pub(super) fn merge(
    editor: &mut Editor,
    context: &mut MergeContext,
    field: &mut Field,
    patch: &ListPatch,
) -> Result<()> {
    let schema = editor.schema(field)?;
    let list = editor.node(field).filter(|&node| editor.tree().shape(node) == Shape::List);
    let all = patch.entries.map_or(&[][..], Value::items);
    let is_replaced = patch.entries.is_some_and(replaces_list);
    let entries: SmallVec<[&Value; 4]> =
        all.iter().filter(|entry| !is_list_directive(entry) || Directive::of(entry) == Directive::Delete).collect();
    let keys = if is_replaced { None } else { context.keys_of_list(editor.schemas(), schema)? };
    if let (Some(keys), Some(whole), [entry]) = (&keys, patch.entries, &entries[..])
        && editor.schemas().is_merge_key_optional(schema)
    {
        match list.map_or(0, |list| editor.tree().len(list)) {
            0 => return editor.set(field, &as_value(whole, Nulls::Drop)).map(drop),
            1 if pairs_by_position(editor, field, keys, entry)? => {
                return editor
                    .within(field, Step::Index(0), |editor, item| (patch.merge_value)(editor, context, item, entry));
            }
            _ => {}
        }
    }
    let mut given = SmallVec::<[EntryKey; 2]>::new();
    if let Some(keys) = &keys {
        for entry in &entries {
            given.push(keys.given(entry)?);
        }
    }
    let ListPatch { order, merge_value, .. } = *patch;
    match (list, keys, patch.entries) {
        (Some(list), Some(keys), _) => {
            KeyedMerge { keys: &keys, schema, entries: &entries, given: &given, order, merge_value }
                .run(editor, context, field, list)
        }
        _ if context.if_absent && editor.node(field).is_some_and(|node| !editor.tree().is_null(node)) => Ok(()),
        (_, None, Some(whole)) if !is_replaced => {
            ensure_same_shape(editor, field, whole)?;
            unkeyed::replace(editor, field, list, whole)
        }
        (_, _, Some(whole)) => editor.set(field, &as_value(whole, Nulls::Drop)).map(drop),
        (Some(list), None, None) => {
            KeyedMerge { keys: &MergeKeys::of_set(), schema, entries: &[], given: &[], order, merge_value }
                .run(editor, context, field, list)
        }
        (None, _, None) => Ok(()),
    }
}

/// Whether a patch's only container stands for the only one of a Knative list, because one of them has no name.
fn pairs_by_position(editor: &Editor, list: &Field, keys: &MergeKeys, entry: &Value) -> Result<bool> {
    if keys.given(entry).is_err() {
        return Ok(true);
    }
    let old = editor.node(&list.child(Step::Index(0)));
    if old.is_some_and(|old| editor.tree().get_text(old, "name").is_some()) {
        return Ok(false);
    }
    if entry.get("image").is_some() || Directive::of(entry) == Directive::Delete {
        return Err(Diagnostic::new(
            Code::AmbiguousListEntry,
            "the only container has no name, so the patch's may be that one or a second one",
        )
        .hint("to change it, leave out `name` in the patch; to add a second, first give it a name of its own"));
    }
    Ok(true)
}

/// Returns the items that the list at `field` lacks, for `ifAbsent` in a JSON patch. The list has an item
/// if one of its own is equal, or has the same merge keys.
pub fn missing_items(editor: &mut Editor, field: &Field, items: &[Value]) -> Result<Vec<Value>> {
    let Some(list) = editor.node(field) else { return Ok(items.to_vec()) };
    let mut missing = unkeyed::difference(items, &editor.tree().bare_value(list)?);
    let schema = editor.schema(field)?;
    if let Some(keys) = MergeKeys::of_list(editor.schemas(), schema)? {
        let old = EntryIndex::new(editor.tree(), list, &keys, &[]);
        let is_there = |item: &Value| {
            let found = keys.given(item).map(|given| old.find(&keys, &keys.with_defaults(&given)));
            // An item that matches several entries is there too.
            found.is_ok_and(|found| found.map_or(true, |found| !found.is_empty()))
        };
        missing.retain(|item| !is_there(item));
    }
    Ok(missing)
}

/// Carries out `$deleteFromPrimitiveList`.
pub(super) fn delete_scalars(editor: &mut Editor, field: &Field, unwanted: &Value) -> Result<()> {
    let tree = editor.tree();
    let Some(list) = editor.node(field).filter(|&node| !tree.is_null(node)) else { return Ok(()) };
    if tree.shape(list) != Shape::List || tree.items(list).any(|item| tree.shape(item) != Shape::Scalar) {
        return Err(Diagnostic::new(Code::TypeMismatch, "`$deleteFromPrimitiveList` needs a list of scalars")
            .hint("use `$patch: delete` on an entry of a list of mappings"));
    }
    tree.budget.charge(2 * tree.len(list) + unwanted.items().len())?;
    let unwanted: FxHashSet<&Value> = unwanted.items().iter().collect();
    let kept = tree
        .items(list)
        .enumerate()
        .filter(|&(_, item)| tree.scalar(item).is_none_or(|scalar| !unwanted.contains(&Value::from(scalar))));
    let kept: Vec<ArrangedItem> = kept.map(|(index, _)| ArrangedItem::Keep(index)).collect();
    editor.arrange(field, &kept)
}

/// The merge of a patch's entries into one list that has merge keys.
#[derive(Clone, Copy)]
struct KeyedMerge<'m> {
    keys: &'m MergeKeys,
    schema: Schema,
    entries: &'m [&'m Value],
    /// The key values of each of `entries`.
    given: &'m [EntryKey],
    order: Option<&'m Value>,
    merge_value: MergeValue,
}

/// The deletions, additions and order that a patch's entries result in.
#[derive(Default)]
struct ListPlan {
    /// For each old entry, whether the patch deletes it.
    is_deleted: SmallVec<[bool; 16]>,
    new: Vec<Value>,
    new_by_key: FxHashMap<EntryKey, usize>,
    /// The entries that the patch names, in its order.
    named: SmallVec<[EntryId; 2]>,
    /// The positions of patch entries that repeat a new entry, and are merged into it afterwards.
    repeats: Vec<usize>,
}

impl ListPlan {
    /// Puts the old entries among `named` back in their old order, for `ifAbsent`.
    fn keep_old_order(&mut self) {
        let is_old = |id: &EntryId| matches!(id, EntryId::Old(_));
        let mut old: Vec<EntryId> = self.named.iter().copied().filter(is_old).collect();
        old.sort_unstable();
        for (id, sorted) in self.named.iter_mut().filter(|id| is_old(id)).zip(old) {
            *id = sorted;
        }
    }

    /// Whether the list keeps its entries, and the patch names them in their order.
    fn moves_nothing(&self) -> bool {
        self.new.is_empty() && !self.is_deleted.contains(&true) && self.named.is_sorted()
    }
}

impl KeyedMerge<'_> {
    fn run(self, editor: &mut Editor, context: &mut MergeContext, field: &mut Field, list: NodeId) -> Result<()> {
        let old = EntryIndex::new(editor.tree(), list, self.keys, self.given);
        editor.tree().budget.charge(4 * old.keys.len())?;
        let mut plan = ListPlan { is_deleted: smallvec![false; old.keys.len()], ..ListPlan::default() };
        let deletes = |position: &usize| Directive::of(self.entries[*position]) == Directive::Delete;
        for position in (0..self.entries.len()).filter(deletes) {
            for index in old.find(self.keys, &self.given[position])? {
                plan.is_deleted[index] = true;
            }
        }
        for position in (0..self.entries.len()).filter(|position| !deletes(position)) {
            self.entry(editor, context, field, &old, position, &mut plan)?;
        }
        if context.if_absent {
            plan.keep_old_order();
        } else {
            self.report_kept(editor, field, &old, &plan);
        }
        if self.order.is_none() && plan.moves_nothing() {
            return Ok(());
        }

        let ids = self.order(&old, &plan)?;
        let mut new: Vec<Option<Value>> = plan.new.into_iter().map(Some).collect();
        let item = |id| match id {
            EntryId::Old(index) => Some(ArrangedItem::Keep(index)),
            EntryId::New(number) => new[number].take().map(ArrangedItem::New),
        };
        editor.arrange(field, &ids.into_iter().filter_map(item).collect::<Vec<_>>())?;
        for position in plan.repeats.into_iter().filter(|_| !self.keys.names.is_empty()) {
            let list = editor.node(field).unwrap_or(list);
            let given = [self.keys.with_defaults(&self.given[position])];
            KeyedMerge { entries: &self.entries[position..=position], given: &given, order: None, ..self }
                .run(editor, context, field, list)?;
        }
        Ok(())
    }

    /// Merges one entry of the patch into the entries that it matches, or adds it to the plan as a new one.
    fn entry(
        self,
        editor: &mut Editor,
        context: &mut MergeContext,
        field: &mut Field,
        old: &EntryIndex,
        position: usize,
        plan: &mut ListPlan,
    ) -> Result<()> {
        let entry = self.entries[position];
        let given = &self.given[position];
        let mut found = old.find(self.keys, given)?;
        editor.tree().budget.charge(1 + found.len() / 8)?;
        if found.is_empty() && given.len() > 1 {
            found = self.by_first_key(editor, field, old, position, plan)?;
        }
        found.retain(|&mut index| !plan.is_deleted[index]);
        if found.is_empty() {
            let key = self.keys.with_defaults(given);
            if plan.new_by_key.contains_key(&key) {
                plan.repeats.push(position);
                return Ok(());
            }
            let value = as_value(entry, Nulls::Drop);
            let step = Step::Index(old.keys.len() + plan.new.len());
            let value = editor.within(field, step, |editor, item| editor.conform(item, &value))?.unwrap_or(value);
            plan.new_by_key.insert(key, plan.new.len());
            plan.named.push(EntryId::New(plan.new.len()));
            plan.new.push(value);
            return Ok(());
        }
        plan.named.push(EntryId::Old(found[0]));
        if self.keys.names.is_empty() {
            return Ok(());
        }
        // Of two variables with one name the last counts, so each duplicate is patched.
        for index in found {
            editor
                .within(field, Step::Index(index), |editor, item| (self.merge_value)(editor, context, item, entry))?;
        }
        Ok(())
    }

    /// Matches a topology spread constraint by its first key alone, as kubectl does, if it is too incomplete to be a
    /// new one.
    fn by_first_key(
        self,
        editor: &mut Editor,
        field: &Field,
        old: &EntryIndex,
        position: usize,
        plan: &ListPlan,
    ) -> Result<Indexes> {
        let item = editor.schemas().item(self.schema)?;
        if !editor.schemas().builtin_names(item).any(|name| name.ends_with(".TopologySpreadConstraint")) {
            return Ok(Indexes::new());
        }
        let mut first = self.given[position].clone();
        for part in first.iter_mut().skip(1) {
            *part = None;
        }
        let found = old.find(self.keys, &first)?;
        if self.entries[position].get("maxSkew").is_none() {
            return Ok(found);
        }
        if found.iter().any(|&index| !plan.is_deleted[index]) {
            let message = format!(
                "this list merges by {}, so the patch adds an entry where kubectl would change one",
                listing(&self.keys.names)
            );
            let hint = "to replace the old entry, name it too, with `$patch: delete`";
            editor.note_at(Diagnostic::new(Code::AmbiguousListEntry, message).hint(hint), field);
        }
        Ok(Indexes::new())
    }

    /// Returns the entries of the merged list, in their final order.
    fn order(self, old: &EntryIndex, plan: &ListPlan) -> Result<Vec<EntryId>> {
        let kept = (0..old.keys.len()).filter(|&index| !plan.is_deleted[index]).map(EntryId::Old);
        let all: Vec<EntryId> = kept.chain((0..plan.new.len()).map(EntryId::New)).collect();
        let Some(order) = self.order else {
            return Ok(interleave(
                &all,
                &plan.named,
                |id| if let EntryId::Old(index) = id { Some(index) } else { None },
            ));
        };
        let mut named = Vec::new();
        for entry in order.items() {
            let given = self.keys.given(entry).map_err(|error| error.prefixed("in `$setElementOrder`, "))?;
            named.extend(plan.new_by_key.get(&self.keys.with_defaults(&given)).map(|&number| EntryId::New(number)));
            named.extend(
                old.find(self.keys, &given)?.into_iter().filter(|&index| !plan.is_deleted[index]).map(EntryId::Old),
            );
        }
        let listed: FxHashSet<&EntryId> = named.iter().collect();
        if !plan.named.iter().all(|id| listed.contains(id)) {
            return Err(Diagnostic::new(
                Code::InvalidPatch,
                "an entry of the patch is missing from the list's `$setElementOrder`",
            )
            .hint("add it there"));
        }
        // Kubernetes reads the old positions after it has deleted entries and appended new ones
        // in place, so one new entry for each deleted one counts as having been at the end.
        let deleted = plan.is_deleted.iter().filter(|&&is_deleted| is_deleted).count();
        Ok(interleave(&all, &named, |id| match id {
            EntryId::Old(index) => Some(index),
            EntryId::New(number) => (number < deleted).then_some(old.keys.len() + number),
        }))
    }

    /// Reports the old entries that the merge has kept, where kustomize would have replaced the list.
    fn report_kept(self, editor: &mut Editor, field: &Field, old: &EntryIndex, plan: &ListPlan) {
        if self.entries.is_empty() || editor.schemas().merges_everywhere(self.schema) {
            return;
        }
        let named: FxHashSet<&EntryId> = plan.named.iter().collect();
        let kept =
            (0..old.keys.len()).filter(|&index| !plan.is_deleted[index] && !named.contains(&EntryId::Old(index)));
        let kept: Vec<String> = kept.map(|index| self.keys.describe(&old.keys[index])).collect();
        if !kept.is_empty() {
            let names = editor.sensitivity(field).list(&kept, "other");
            let info = Diagnostic::new(
                Code::ListMerged,
                format!(
                    "merged the list and kept {names}; an entry `- $patch: replace` would replace it, as kustomize does"
                ),
            );
            editor.info(info.about(editor.resources(), field.resource).in_field(field.path.to_string()));
        }
    }
}
