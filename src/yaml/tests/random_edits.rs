//! Makes the same random edits to a tree and to the reference model, and compares the two.

use fastrand::Rng;

use super::generate::{self, one_in};
use super::model::{Plain, Reader};
use super::script::open_strings;
use super::{parse, untouched};
use crate::yaml::{ArrangedItem, Data, Error, Path, SourceId, Step, Tree, Value};

#[derive(Debug)]
pub enum Change {
    Set(Value),
    SetNode(Value),
    Insert(usize, Vec<Value>),
    Remove,
    Arrange(Vec<ArrangedItem>),
    Comment,
}

impl Change {
    /// Makes the change at `path`, which starts at the list of documents.
    pub fn apply(&self, tree: &mut Tree, source: SourceId, path: &[Step]) -> Result<(), Error> {
        let root = tree.stream(source);
        open_strings(tree, root, path)?;
        match self {
            Self::Set(value) => tree.set_at(root, path, value).map(drop),
            Self::SetNode(value) => tree.set(tree.find(root, path).ok_or(Error::NoSuchPath)?, value).map(drop),
            Self::Insert(index, items) => tree.insert_at(root, path, *index, items),
            Self::Remove => tree.remove_at(root, path),
            Self::Arrange(items) => tree.arrange_at(root, path, items).map(drop),
            Self::Comment => match tree.set_comment(root, path, "# mark") {
                Err(Error::NoRoomForComment) => Ok(()),
                result => result,
            },
        }
    }
}

struct EditSession<'r> {
    rng: &'r mut Rng,
    tree: Tree,
    source: SourceId,
    plain: Plain,
}

impl EditSession<'_> {
    fn path(&mut self) -> Path {
        let mut path = Path::default();
        let mut plain = &mut self.plain;
        loop {
            plain.open();
            let step = match &*plain {
                Plain::List(items) if !items.is_empty() => Step::Index(self.rng.usize(..items.len())),
                Plain::Map(entries) if !entries.is_empty() => Step::key(&entries[self.rng.usize(..entries.len())].0),
                Plain::Document(root) if root.is_collection() => Step::Inside,
                Plain::Documents(list) if list.items().len() > 1 && list.items().iter().all(Plain::is_collection) => {
                    Step::Inside
                }
                _ => return path,
            };
            if one_in(self.rng, if path.len() < 2 { 12 } else { 5 }) {
                return path;
            }
            plain = plain.at(std::slice::from_ref(&step));
            path.push(step);
        }
    }

    /// Returns a new value, or a copy of one in the tree with its style and comments.
    fn value(&mut self) -> (Value, Plain) {
        let path = self.path();
        let root = self.tree.stream(self.source);
        if self.rng.bool() || path.len() < 2 {
            let value = generate::value(self.rng, 2);
            return (value.clone(), Plain::from(&value));
        }
        open_strings(&mut self.tree, root, &path).unwrap();
        let mut value = self.tree.value(self.tree.find(root, &path).unwrap()).unwrap();
        if self.rng.bool() {
            value.forget_style();
        }
        (value, self.plain.at(&path).clone())
    }

    /// Turns the setting of a value into that of a collection around it, as a patch might.
    fn widen(&mut self, mut path: Path, mut value: Value) -> (Path, Change) {
        let root = self.tree.stream(self.source);
        open_strings(&mut self.tree, root, &path).unwrap();
        while path.len() > 1 && path.last() != Some(&Step::Inside) && !one_in(self.rng, 3) {
            let step = path.pop();
            let mut outer = self.tree.value(self.tree.find(root, &path).unwrap()).unwrap();
            match (step, &mut outer.data) {
                (Some(Step::Index(index)), Data::List(items)) => items[index] = value,
                (Some(Step::Key(key)), _) => outer.insert(&key, value),
                _ => unreachable!(),
            }
            value = outer;
        }
        (path, Change::Set(value))
    }

    /// Chooses a change, and makes it on the plain values.
    fn change(&mut self) -> Option<(Path, Change)> {
        let ((value, new), path, choice) = (self.value(), self.path(), self.rng.usize(..12));
        let holds_documents = |plain: &mut Plain, path: &[Step]| match path.split_last() {
            Some((_, host)) => matches!(plain.at(host), Plain::Documents(_)),
            None => true,
        };
        let is_stream = holds_documents(&mut self.plain, &path);
        let is_document = !is_stream && holds_documents(&mut self.plain, &path[..path.len() - 1]);
        if (is_stream || is_document) && !new.is_collection() {
            return None;
        }
        let change = match (self.plain.at(&path), choice) {
            (Plain::List(items), 0..=3) => {
                let index = self.rng.usize(..=items.len());
                let count = self.rng.usize(1..3);
                items.splice(index..index, vec![new; count]);
                Change::Insert(index, vec![value; count])
            }
            (Plain::List(items), 4..=6) => {
                let mut order: Vec<ArrangedItem> =
                    (0..items.len()).filter(|_| !one_in(self.rng, 4)).map(ArrangedItem::Keep).collect();
                if self.rng.bool() {
                    order.push(ArrangedItem::New(value));
                }
                self.rng.shuffle(&mut order);
                let item = |item: &ArrangedItem| {
                    if let ArrangedItem::Keep(at) = item { items[*at].clone() } else { new.clone() }
                };
                *items = order.iter().map(item).collect();
                Change::Arrange(order)
            }
            _ if is_stream => return None,
            (Plain::Map(entries), 0..=5) => {
                let key = generate::key(self.rng);
                entries.retain(|(name, _)| *name != key);
                entries.push((key.clone(), new));
                return Some((path.join(Step::key(&key)), Change::Set(value)));
            }
            (_, 7) => Change::Comment,
            (_, 8..=10) => {
                match (self.plain.at(&path[..path.len() - 1]), path.last()?) {
                    (Plain::List(items), Step::Index(index)) => drop(items.remove(*index)),
                    (Plain::Map(entries), Step::Key(key)) => entries.retain(|(name, _)| name != key),
                    _ => return None,
                }
                Change::Remove
            }
            (old, _) => {
                *old = new;
                match self.rng.usize(..3) {
                    0 => Change::SetNode(value),
                    1 => Change::Set(value),
                    _ => return Some(self.widen(path, value)),
                }
            }
        };
        Some((path, change))
    }

    fn own_value(&self) -> Value {
        self.tree.bare_value(self.tree.stream(self.source)).unwrap()
    }

    fn step(&mut self, text: &str, log: &mut String) -> Result<(), String> {
        let Some((path, change)) = self.change() else { return Ok(()) };
        let is_first = log.is_empty();
        *log += &format!("  {:?} {change:?}\n", &path[..]);
        change.apply(&mut self.tree, self.source, &path).map_err(|error| error.to_string())?;
        if matches!(change, Change::SetNode(_) | Change::Comment) && text.contains('*') {
            // These edits reach aliases, which plain values do not have.
            // A string that is down to one document stays a list until it is read anew.
            let is_lone = |&(source, root)| root == self.tree.stream(source) && self.tree.len(root) == 1;
            if self.tree.embedded.values().any(is_lone) {
                (self.tree, self.source) = parse(&self.tree.write(self.source));
            }
            self.plain = Plain::from(&self.own_value());
        }
        let output = self.tree.write(self.source);
        let explain = |who: &str, difference: String| format!("  out {output:?}\n  {who}: {difference}");
        for reader in [Reader::Ours, Reader::Serde] {
            reader.finds(self.plain.items(), &output).map_err(|wrong| explain(&format!("{reader:?}"), wrong))?;
        }
        Reader::Ours.compare(&self.plain, &self.own_value()).map_err(|wrong| explain("the tree", wrong))?;
        if is_first {
            untouched::check(text, &output, &path, &change).map_err(|wrong| explain("bytes", wrong))?;
        }
        Ok(())
    }
}

/// Edits `text` at random, and checks the output after each edit.
pub fn check(rng: &mut Rng, text: &str) -> Result<(), String> {
    let (tree, source) = parse(text);
    assert_eq!(tree.write(source), text);
    let plain = Plain::from(&tree.bare_value(tree.stream(source)).unwrap());
    Reader::Serde.finds(plain.items(), text).map_err(|difference| format!("as parsed: {difference}"))?;
    let steps = rng.usize(1..7);
    let mut log = String::new();
    let mut session = EditSession { rng, tree, source, plain };
    (0..steps).try_for_each(|_| session.step(text, &mut log)).map_err(|failure| log + &failure)
}
