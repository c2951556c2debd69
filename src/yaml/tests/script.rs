//! A short notation for edits, for tables of examples.

use super::parse_root;
use crate::yaml::{ArrangedItem, Error, NodeId, NotEmbedded, SourceId, Step, Tree, Value};

/// One edit. Its path is in the notation of [`path`], and its value is YAML.
#[derive(Clone, Copy, Debug)]
pub enum Edit<'a> {
    Set(&'a str, &'a str),
    /// Sets a value as a setter does: at the node, and so at its aliases too.
    SetNode(&'a str, &'a str),
    Insert(&'a str, usize, &'a str),
    Remove(&'a str),
    Keep(&'a str, &'a [usize]),
    Comment(&'a str, &'a str),
}

/// Parses a path such as `a/0/>/b`, in which `>` enters a string. A leading `$` stands for the list of
/// documents.
pub fn path(text: &str) -> Vec<Step> {
    let step = |part: &str| match part.parse() {
        Ok(index) => Step::Index(index),
        _ if part == ">" => Step::Inside,
        _ => Step::key(part),
    };
    text.split('/').filter(|part| !matches!(*part, "" | "$")).map(step).collect()
}

/// Parses a value as a patch gives it: with its comments, and with no style of its own.
pub fn value(yaml: &str) -> Value {
    let (tree, _, root) = parse_root(yaml);
    let mut value = tree.value(root).unwrap();
    value.forget_style();
    value
}

/// Opens each string that `path` goes into.
pub fn open_strings(tree: &mut Tree, root: NodeId, path: &[Step]) -> Result<(), Error> {
    for at in (0..path.len()).filter(|&at| path[at] == Step::Inside) {
        match tree.embedded(tree.find(root, &path[..at]).ok_or(Error::NoSuchPath)?) {
            Ok(_) => {}
            Err(NotEmbedded::Limit(error)) => return Err(error),
            Err(_) => return Err(Error::NoSuchPath),
        }
    }
    Ok(())
}

impl Edit<'_> {
    pub fn apply(self, tree: &mut Tree, source: SourceId) -> Result<(), Error> {
        let (Self::Set(at, _)
        | Self::SetNode(at, _)
        | Self::Insert(at, ..)
        | Self::Remove(at)
        | Self::Keep(at, _)
        | Self::Comment(at, _)) = self;
        let stream = tree.stream(source);
        let root = if at.starts_with('$') { stream } else { tree.item(stream, 0).unwrap() };
        let at = path(at);
        open_strings(tree, root, &at)?;
        match self {
            Self::Set(_, yaml) => tree.set_at(root, &at, &value(yaml)).map(drop),
            Self::SetNode(_, yaml) => tree.set(tree.find(root, &at).unwrap(), &value(yaml)).map(drop),
            Self::Insert(_, index, yaml) => tree.insert_at(root, &at, index, &[value(yaml)]),
            Self::Remove(_) => tree.remove_at(root, &at),
            Self::Keep(_, order) => {
                tree.arrange_at(root, &at, &order.iter().copied().map(ArrangedItem::Keep).collect::<Vec<_>>()).map(drop)
            }
            Self::Comment(_, comment) => tree.set_comment(root, &at, comment),
        }
    }
}

pub fn edited(before: &str, edits: &[Edit]) -> Result<String, Error> {
    let (mut tree, source) = super::parse(before);
    edits.iter().try_for_each(|edit| edit.apply(&mut tree, source))?;
    Ok(tree.write(source))
}

/// Checks each row of before, edits and after, and the same with CRLF line ends.
#[track_caller]
pub fn check(rows: &[(&str, &[Edit], &str)]) {
    let mut failures = Vec::new();
    for &(before, edits, after) in rows {
        let newlines = if before.contains('\r') || !before.contains('\n') { &["\n"][..] } else { &["\n", "\r\n"] };
        failures.extend(newlines.iter().find_map(|newline| {
            let before = before.replace('\n', newline);
            let after = after.replace('\n', newline);
            let got = edited(&before, edits).unwrap_or_else(|error| format!("error: {error}"));
            (got != after).then(|| format!("{before:?} {edits:?}\n  want {after:?}\n   got {got:?}"))
        }));
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
