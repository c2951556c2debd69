//! Writes a value as a text of its own, for a new file or for another program to read.

use rustc_hash::FxHashSet;

use super::{Data, Style, Value};
use crate::yaml::node::flag;
use crate::yaml::scalar::{may_read_as_other_type, quote};
use crate::yaml::write::Indent;
use crate::yaml::{Error, MAX_INPUT, NodeId, Scalar, SyntaxError, Tree};

impl Value {
    /// Returns the value as one YAML document, with its comments and a final line break.
    pub fn to_yaml(&self) -> Result<String, Error> {
        self.to_indented_yaml(Indent::default())
    }

    /// Does the same as [`Self::to_yaml`], with the indentation of another text.
    pub fn to_indented_yaml(&self, indent: Indent) -> Result<String, Error> {
        let mut tree = Tree::default();
        // The value is in memory already, so it may take all the growth that any input could.
        tree.used.input = MAX_INPUT;
        tree.budget.allow_for_input(MAX_INPUT);
        let source = tree.parse(String::new()).map_err(|_: SyntaxError| Error::NoSuchPath)?;
        tree.insert_at(tree.stream(source), &[], 0, std::slice::from_ref(self))?;
        let head = self.comments_above().iter().map(String::as_str).chain(self.comment());
        Ok(head.flat_map(|line| [line, "\n"]).collect::<String>() + &tree.write_indented(source, indent))
    }

    /// Returns the value as indented JSON, with a final line break.
    pub fn to_json(&self) -> String {
        let mut out = String::new();
        self.push_json(&mut out, "\n");
        out + "\n"
    }

    fn push_json(&self, out: &mut String, new_line: &str) {
        let (open, close) = match &self.data {
            Data::Scalar(scalar) => return quote::push_json(out, scalar),
            Data::List(_) => ('[', ']'),
            Data::Map(_) => ('{', '}'),
        };
        let inner = format!("{new_line}  ");
        let keyed = self.entries().map(|(key, value)| (Some(key), value));
        out.push(open);
        for (index, (key, value)) in self.items().iter().map(|item| (None, item)).chain(keyed).enumerate() {
            out.extend([if index > 0 { "," } else { "" }, &inner]);
            if let Some(key) = key {
                quote::push_json_string(out, key);
                out.push_str(": ");
            }
            value.push_json(out, &inner);
        }
        out.push_str(if self.children().next().is_some() { new_line } else { "" });
        out.push(close);
    }
}

impl Tree {
    /// Copies a document like [`Self::value`], with the comment lines just above it too.
    pub fn document_value(&self, root: NodeId) -> Result<Value, Error> {
        let mut value = self.value(root)?;
        let lines = self
            .parsed_lines(root)
            .lines()
            .map(|line| line.trim_start_matches('\u{feff}').trim_ascii_start().trim_end());
        let head: Vec<String> = lines.take_while(|line| line.starts_with('#')).map(String::from).collect();
        if !head.is_empty() {
            value.trivia.get_or_insert_default().above = head;
        }
        Ok(value)
    }

    /// Puts the aliases and merge keys back into `value`, which is a copy of `root`. The result is good
    /// only for [`Value::to_yaml`].
    ///
    /// The anchors get names that start with `prefix`, and unquoted scalars such as dates stay unquoted.
    /// The mappings along the path `own_keys` stay expanded, so that the caller can add entries to them.
    pub fn restore_aliases(&self, root: NodeId, mut value: Value, prefix: &str, own_keys: &[&str]) -> Value {
        AliasRestorer { tree: self, prefix, anchored: FxHashSet::default() }.restore(root, &mut value, Some(own_keys));
        value
    }
}

/// The state of [`Tree::restore_aliases`].
struct AliasRestorer<'a> {
    tree: &'a Tree,
    prefix: &'a str,
    /// The nodes that have been given their anchor, so that later uses become aliases.
    anchored: FxHashSet<NodeId>,
}

impl AliasRestorer<'_> {
    fn restore(&mut self, id: NodeId, value: &mut Value, own_keys: Option<&[&str]>) {
        let tree = self.tree;
        let target = self.tree.resolve(id);
        if own_keys.is_none() && tree.node(target).has(flag::SHARED) {
            let name = format!("{}{}", self.prefix, target.index());
            let tag = value.trivia.as_mut().and_then(|trivia| trivia.tag.take());
            if !self.anchored.insert(target) {
                value.data = Data::Scalar(Scalar::string(&format!("*{name}")));
                value.style = Style::Verbatim;
                return;
            }
            // The writer has no field for a new anchor, but puts the tag just where an anchor belongs.
            let props = tag.map_or(format!("&{name}"), |tag| format!("&{name} {tag}"));
            value.trivia.get_or_insert_default().tag = Some(props);
            if value.is_null() {
                value.data = Data::Scalar(Scalar::plain("null"));
            }
        }
        match &mut value.data {
            Data::Scalar(scalar) => {
                let is_numeric = scalar.text.starts_with(|c: char| c.is_ascii_digit());
                let is_bare = value.style == Style::Plain && tree.parsed_tag(target).is_none();
                if is_bare && is_numeric && !tree.is_edited(target) && may_read_as_other_type(&scalar.text) {
                    value.style = Style::Verbatim;
                }
            }
            Data::List(items) => {
                for (id, item) in tree.items(target).zip(items) {
                    self.restore(id, item, None);
                }
            }
            Data::Map(entries) => {
                let merge = self.merge_of(target);
                let mut ids = tree.entries(target).map(|(_, id)| id);
                let own_keys = own_keys.and_then(<[_]>::split_first);
                entries.retain_mut(|(key, child)| {
                    let Some(id) = ids.next() else { return true };
                    let own_keys = own_keys.filter(|(first, _)| key.text == **first).map(|(_, rest)| rest);
                    let is_written = merge.is_none() || own_keys.is_some() || tree.node(id).parent == target;
                    if is_written {
                        self.restore(id, child, own_keys);
                    }
                    is_written
                });
                if let Some(mut merged) = merge {
                    merged.trivia.get_or_insert_default().is_merged = true;
                    // Some readers let a `<<` override the entries before it.
                    entries.insert(0, (Scalar::string("<<").into(), merged));
                }
            }
        }
    }

    /// Returns the value to write under a mapping's `<<`, if it has only one and that names an anchor.
    fn merge_of(&mut self, map: NodeId) -> Option<Value> {
        let tree = self.tree;
        let merges = tree.node(map).has(flag::MERGES).then(|| tree.merge_entries(map).collect::<Vec<_>>())?;
        let [(_, named)] = merges[..] else { return None };
        if !tree.items(named).chain([named]).any(|id| tree.node(tree.resolve(id)).has(flag::SHARED)) {
            return None;
        }
        let is_sent = self.anchored.contains(&tree.resolve(named));
        let mut value = if is_sent { Value::map([]) } else { tree.value(named).ok()? };
        self.restore(named, &mut value, None);
        Some(value)
    }
}
