//! A kustomization in the editor, with the reads and writes that all subcommands share.

use std::path::Path;
use std::rc::Rc;

use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::edit::{Cause, Editor, Field};
use crate::krm::ResourceId;
use crate::krm::kustomization::{FILE_NAMES, Kustomization, Text};
use crate::system::FileSystem;
use crate::yaml::{NodeId, Origin, Shape, Step, Style, Tree, Value};

/// Returns the name of the kustomization file in the working directory.
pub fn kustomization_file(files: &dyn FileSystem) -> Result<&'static str> {
    let found: Vec<&str> = FILE_NAMES.into_iter().filter(|name| files.is_file(Path::new(name))).collect();
    match found[..] {
        [name] => Ok(name),
        [] => Err(Diagnostic::new(Code::MissingFile, "the working directory has no kustomization.yaml")
            .hint("run the command in the kustomization's folder; an empty file will do to start one")),
        _ => Err(Diagnostic::new(Code::BuildFailed, format!("the working directory has both {}", listing(found)))
            .hint("keep one of them")),
    }
}

/// Returns a key as the mapping spells it. kustomize reads keys in any letter case.
pub(super) fn spelling(tree: &Tree, map: NodeId, key: &str) -> Option<String> {
    let names = tree.entries(map).filter_map(|(name, _)| tree.text(name));
    names.filter(|name| name.eq_ignore_ascii_case(key)).max().map(String::from)
}

/// Reads a kustomization, and fails if kustomize would. `name` is that of its file.
pub(super) fn read_model(tree: &Tree, root: NodeId, name: &str) -> Result<Kustomization> {
    let (model, problems) = Kustomization::in_tree(tree, root);
    if tree.shape(root) != Shape::Map {
        return Err(Diagnostic::new(Code::InvalidConfig, format!("{name} is {}, not a mapping", tree.describe(root))));
    }
    let Some(problem) = problems.into_iter().find(|problem| problem.code != Code::RepeatedKey) else {
        return Ok(model);
    };
    Err(match tree.position_at(problem.origin()) {
        // The line may hold a Secret's literal.
        Some((_, position)) => problem.at_position(name, position).hide_source_line(true),
        None => problem,
    })
}

/// Returns arguments as the model's strings.
pub(super) fn texts(arguments: &[String]) -> Vec<Text> {
    arguments.iter().map(|argument| Text::new(argument, Origin::UNKNOWN)).collect()
}

/// Returns a mapping of the strings that are not empty.
pub(super) fn string_map<'k>(entries: impl IntoIterator<Item = (&'k str, &'k str)>) -> Value {
    Value::map(entries.into_iter().filter(|(_, text)| !text.is_empty()).map(|(key, text)| (key, Value::string(text))))
}

/// Makes one edit to the kustomization of the working directory.
pub struct KustomizationEditor<'e> {
    pub(super) editor: &'e mut Editor,
    /// The kustomization as it was before the edit.
    pub(super) model: Kustomization,
    pub(super) file_name: &'static str,
    root: Field,
}

impl<'e> KustomizationEditor<'e> {
    pub fn open(editor: &'e mut Editor, id: ResourceId, file_name: &'static str) -> Result<Self> {
        let model = read_model(editor.tree(), editor.resources().root(id), file_name)?;
        editor.set_cause(&Rc::new(Cause::new("inlay edit", "edited")));
        Ok(Self { editor, model, file_name, root: Field::root(id) })
    }

    /// Returns a top-level field, which need not exist.
    pub(super) fn top(&self, key: &str) -> Field {
        self.child(&self.root, key)
    }

    pub(super) fn child(&self, map: &Field, key: &str) -> Field {
        let written = self.editor.node(map).and_then(|node| spelling(self.editor.tree(), node, key));
        map.child(Step::key(written.as_deref().unwrap_or(key)))
    }

    /// Returns the field's node, unless it is missing or null.
    pub(super) fn node(&self, field: &Field) -> Option<NodeId> {
        self.editor.node(field).filter(|&node| !self.editor.tree().is_null(node))
    }

    /// Returns a string's text. A missing one is empty.
    pub(super) fn text(&self, field: &Field) -> String {
        self.node(field).and_then(|node| self.editor.tree().text(node)).unwrap_or_default().into()
    }

    pub(super) fn items(&self, list: &Field) -> Vec<Field> {
        let length = self.node(list).map_or(0, |node| self.editor.tree().len(node));
        (0..length).map(|index| list.child(Step::Index(index))).collect()
    }

    pub(super) fn item_texts(&self, list: &Field) -> Vec<String> {
        self.items(list).iter().map(|item| self.text(item)).collect()
    }

    /// Writes a value, and makes the mappings above it that are missing or null.
    pub(super) fn put(&mut self, field: &Field, mut value: Value) -> Result<()> {
        if let Some(Step::Key(key)) = field.path.last().filter(|_| self.node(&field.parent()).is_none()) {
            return self.put(&field.parent(), Value::map([(key.as_str(), value)]));
        }
        // A new top-level collection would otherwise copy the style of a short `resources: [a]`.
        if value.shape() != Shape::Scalar && field.path.len() == 1 && self.node(field).is_none() {
            value.style = Style::Block;
        }
        let field = if value.shape() == Shape::Scalar { &self.respelt(field)? } else { field };
        self.editor.set(field, &value).map(drop).map_err(|error| self.editor.locate(error, field))
    }

    /// Gives a field's key its usual letter case, since the editor refuses to write under what looks like a typo.
    fn respelt(&mut self, field: &Field) -> Result<Field> {
        let (map, key) = (field.parent(), field.path.last().and_then(Step::as_key).unwrap_or_default());
        let schema = self.editor.schema_within(&map)?;
        let known = self.editor.schemas().closed_keys(schema).unwrap_or_default();
        let usual = known.into_iter().find(|known| *known != key && known.eq_ignore_ascii_case(key)).map(String::from);
        match usual {
            Some(usual) if self.editor.rename(field, &usual)? => Ok(map.child(Step::key(&usual))),
            _ => Ok(field.clone()),
        }
    }

    /// Writes a string. An empty one means the same as none, so its field goes.
    pub(super) fn put_text(&mut self, field: &Field, text: &str) -> Result<()> {
        match text {
            _ if self.text(field) == text => Ok(()),
            "" => self.editor.remove(field),
            _ => self.put(field, Value::string(text)),
        }
    }

    /// Inserts an item into a list, which may be missing or null.
    pub(super) fn insert(&mut self, list: &Field, index: usize, item: Value) -> Result<()> {
        if self.node(list).is_none() {
            return self.put(list, Value::list([item]));
        }
        self.editor.insert(&list.child(Step::Index(index)), &[item]).map_err(|error| self.editor.locate(error, list))
    }

    pub(super) fn append(&mut self, list: &Field, item: Value) -> Result<()> {
        self.insert(list, self.items(list).len(), item)
    }

    /// Removes children of one top-level collection, which come in their order. If none is left, its key goes too.
    pub(super) fn remove_children(&mut self, children: &[Field]) -> Result<()> {
        let Some(parent) = children.first().map(Field::parent) else { return Ok(()) };
        if self.is_dispensable(&parent, children.len()) {
            return self.editor.remove_keeping_comments(&parent);
        }
        for child in children.iter().rev() {
            let removed = if self.editor.node(child).is_some_and(|node| self.editor.tree().has_shared_comments(node)) {
                self.editor.remove_keeping_comments(child)
            } else {
                self.editor.remove(child)
            };
            removed.map_err(|error| self.editor.locate(error, child))?;
        }
        Ok(())
    }

    /// Whether a collection holds just `count` children and no comment, and the file builds without its key.
    fn is_dispensable(&self, collection: &Field, count: usize) -> bool {
        let tree = self.editor.tree();
        self.node(collection).is_some_and(|node| {
            tree.items(node).count() + tree.entries(node).count() == count
                && !tree.may_have_comments(node)
                && tree.key_of(node).is_some_and(|key| !tree.has_comments(key))
                // kustomize refuses a file with no key but `apiVersion` and `kind`.
                && self.model.keys.len() > 1
        })
    }

    /// Notes that an addition has nothing to do.
    pub(super) fn note_present(&mut self, what: &str, at: &Field) {
        self.editor.note(self.point_at(Diagnostic::new(Code::EntryExists, format!("{what} is listed already")), at));
    }

    /// Gives a diagnostic the line of a field. The line's text is not shown, since it may hold a credential.
    pub(super) fn point_at(&self, diagnostic: Diagnostic, field: &Field) -> Diagnostic {
        match self.editor.node(field) {
            Some(node) => diagnostic.at(node).hide_source_line(true),
            None => diagnostic,
        }
    }
}
