//! Matches the entries of a patch with those of a list, by the list's merge keys.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;

use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::schema::{ListMerge, Schema, Schemas};
use crate::yaml::{NodeId, Scalar, ScalarKind, Tree, Value};

/// An entry's value for each of the list's keys. In a set, an entry is its own one key.
pub(super) type EntryKey = SmallVec<[Option<SmolStr>; 2]>;
/// The positions of the entries that match, of which there is nearly always just one.
pub(super) type Indexes = SmallVec<[usize; 2]>;

/// A list of up to this many entries is searched with no index.
const SCAN_LIMIT: usize = 16;

/// Returns the text by which a key's value is compared, so that `80` equals `0x50`. Null has none.
fn key_text(scalar: &Scalar) -> Option<SmolStr> {
    match scalar.kind {
        ScalarKind::Null => None,
        ScalarKind::String => Some(scalar.text.clone()),
        _ => Some(scalar.canonical().into()),
    }
}

/// The keys by which a list's entries are matched.
pub(super) struct MergeKeys {
    /// The names of the keys. A set of scalars has none.
    pub names: Vec<SmolStr>,
    /// The schema's default for each key, such as `TCP` for a port's `protocol`.
    pub defaults: EntryKey,
    /// Whether every entry of a patch must have the first of `names`.
    pub has_merge_key: bool,
}

impl MergeKeys {
    pub fn of_set() -> Self {
        Self { names: Vec::new(), defaults: smallvec![None], has_merge_key: true }
    }

    /// Returns the keys that the schema gives a list, or none if a patch replaces the list.
    pub fn of_list(schemas: &mut Schemas, schema: Schema) -> Result<Option<Self>> {
        match schemas.merge(schema)?.cloned() {
            Some(ListMerge::ByKeys { keys: names, has_merge_key }) => {
                let item = schemas.item(schema)?;
                let default = |name: &SmolStr| {
                    let field = schemas.field(item, name)?;
                    Ok(schemas.default_of(field)?.as_ref().and_then(key_text))
                };
                Ok(Some(Self { defaults: names.iter().map(default).collect::<Result<_>>()?, names, has_merge_key }))
            }
            Some(ListMerge::Set) => Ok(Some(Self::of_set())),
            Some(ListMerge::Replace) | None => Ok(None),
        }
    }

    /// Returns the key values of a patch's entry, and fails if it lacks those that it needs.
    pub fn given(&self, entry: &Value) -> Result<EntryKey> {
        let text = |value: Option<&Value>| value.and_then(Value::as_scalar).and_then(key_text);
        let key: EntryKey = match &self.names[..] {
            [] => smallvec![text(Some(entry))],
            [only] => smallvec![text(under(entry, only))],
            names => names.iter().map(|name| text(under(entry, name))).collect(),
        };
        let needed = if self.has_merge_key { 1 } else { key.len() };
        if key[..needed].iter().any(Option::is_some) {
            return Ok(key);
        }
        Err(match self.names.get(..needed) {
            Some(names) => Diagnostic::new(
                Code::MissingMergeKey,
                format!("an entry of the patch has no {}, which is this list's merge key", listing(names)),
            )
            .hint("add it; `- $patch: replace` as an entry replaces the whole list, and null removes it"),
            None => Diagnostic::new(
                Code::TypeMismatch,
                format!("this list is a set of scalars, but an entry of the patch is {}", entry.describe()),
            ),
        })
    }

    /// Fills in the defaults of the values that an entry leaves out.
    pub fn with_defaults(&self, key: &EntryKey) -> EntryKey {
        key.iter().zip(&self.defaults).map(|(value, default)| value.clone().or_else(|| default.clone())).collect()
    }

    fn of_node(&self, tree: &Tree, item: NodeId) -> EntryKey {
        let text = |node: Option<NodeId>| node.and_then(|node| tree.scalar(node)).as_ref().and_then(key_text);
        match &self.names[..] {
            [] => smallvec![text(Some(item))],
            [only] => smallvec![text(tree.get_dotted(item, only)).or_else(|| self.defaults[0].clone())],
            names => self.with_defaults(&names.iter().map(|name| text(tree.get_dotted(item, name))).collect()),
        }
    }

    /// Spells an entry's key values for a message, as in `53/UDP`.
    pub fn describe(&self, key: &EntryKey) -> String {
        key.iter().flatten().map(SmolStr::as_str).collect::<Vec<_>>().join("/")
    }
}

/// The key values of a list's entries, for finding those that a patch's entry matches.
pub(super) struct EntryIndex {
    /// The key values of each entry, with defaults filled in.
    pub keys: Vec<EntryKey>,
    /// The entries of a long list, by the position of a key and its value.
    by_part: FxHashMap<(usize, SmolStr), Indexes>,
    /// The key values that some entry of the patch gives in full.
    claimed: FxHashSet<EntryKey>,
}

impl EntryIndex {
    pub fn new(tree: &Tree, list: NodeId, keys: &MergeKeys, given: &[EntryKey]) -> Self {
        let all: Vec<EntryKey> = tree.items(list).map(|item| keys.of_node(tree, item)).collect();
        let mut by_part: FxHashMap<_, Indexes> = FxHashMap::default();
        for (index, key) in all.iter().enumerate().filter(|_| all.len() > SCAN_LIMIT) {
            for part in parts(key) {
                by_part.entry(part).or_default().push(index);
            }
        }
        let complete = given.iter().filter(|key| key.len() > 1 && key.iter().all(Option::is_some));
        Self { keys: all, by_part, claimed: complete.cloned().collect() }
    }

    /// Returns the entries that have the given key values. There are several only if the list holds true duplicates.
    pub fn find(&self, keys: &MergeKeys, given: &EntryKey) -> Result<Indexes> {
        let fits = |wanted: &EntryKey, index: usize| {
            wanted.iter().zip(&self.keys[index]).all(|(wanted, found)| wanted.is_none() || wanted == found)
        };
        let mut found: Indexes = if self.keys.len() <= SCAN_LIMIT {
            (0..self.keys.len()).filter(|&index| fits(given, index)).collect()
        } else {
            let list_value = parts(given).map(|part| self.by_part.get(&part).map_or(&[][..], Indexes::as_slice));
            let fewest = list_value.min_by_key(|indexes| indexes.len()).unwrap_or_default();
            fewest.iter().copied().filter(|&index| fits(given, index)).collect()
        };
        if given.iter().all(Option::is_some) {
            return Ok(found);
        }
        // If the patch also has an entry for 53/UDP, a bare 53 means another port.
        let filled = keys.with_defaults(given);
        found.retain(|&mut index| self.keys[index] == filled || !self.claimed.contains(&self.keys[index]));
        let is_one = |found: &[usize]| found.windows(2).all(|pair| self.keys[pair[0]] == self.keys[pair[1]]);
        if is_one(&found) {
            return Ok(found);
        }
        let by_defaults: Indexes = found.iter().copied().filter(|&index| fits(&filled, index)).collect();
        if by_defaults.is_empty() || !is_one(&by_defaults) {
            let message = format!(
                "an entry of the patch fits several of this list: {}",
                listing(found.iter().map(|&index| keys.describe(&self.keys[index])))
            );
            return Err(Diagnostic::new(Code::AmbiguousListEntry, message)
                .hint(format!("give it all of {}", listing(&keys.names))));
        }
        Ok(by_defaults)
    }
}

/// Looks up a key that may be a dotted path, such as `metadata.name`.
fn under<'v>(map: &'v Value, key: &str) -> Option<&'v Value> {
    map.get(key).or_else(|| {
        let (inner, at) = key.rmatch_indices('.').find_map(|(at, _)| Some((map.get(&key[..at])?, at)))?;
        under(inner, &key[at + 1..])
    })
}

/// Returns the values that a key has, each with its position.
fn parts(key: &EntryKey) -> impl Iterator<Item = (usize, SmolStr)> {
    key.iter().enumerate().filter_map(|(position, value)| Some((position, value.clone()?)))
}
