//! Finds the setters that fill a Secret. Their values are hidden in their other fields too, and in the configs that
//! give them.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::diagnostic::Result;
use crate::edit::{Cursor, Editor, Field, Sensitivity, WalkAction};
use crate::krm::{ResourceId, mentions_secrets};
use crate::yaml::{NodeId, Shape, Tree};

/// The keys under which a config maps setters to their values.
const CONFIG_KEYS: [&str; 3] = ["configMap", "data", "setters"];

/// The setters whose values no message may show.
#[derive(Default)]
pub(in crate::edit) struct SecretSetters {
    pub names: FxHashSet<SmolStr>,
    /// The newest resource that has been searched for such setters.
    last_searched: Option<ResourceId>,
}

impl Editor {
    /// Keeps the setter's value out of every later message.
    pub fn mark_setter_secret(&mut self, name: &str) {
        self.secret_setters.names.insert(name.into());
    }

    /// Searches the resources that are new since the last call for setters that fill a Secret. Each step begins with
    /// this.
    pub fn find_secret_setters(&mut self) -> Result<()> {
        if !self.may_hold_secrets() {
            return Ok(());
        }
        self.workspace.resources.resolve_roles();
        let ids: Vec<ResourceId> = match self.secret_setters.last_searched {
            None => self.resources().ids_ignoring_scope().collect(),
            Some(last) => self.resources().ids().filter(|&id| id > last).collect(),
        };
        self.secret_setters.last_searched = ids.last().copied().or(self.secret_setters.last_searched);
        for id in ids {
            if !self.may_fill_secret(id) {
                continue;
            }
            for (field, names) in self.marked_fields(id)? {
                if self.is_secret_by_position(&field) {
                    self.secret_setters.names.extend(names);
                }
            }
        }
        Ok(())
    }

    /// Returns whether the field is secret because of where it stands, and not because a secret setter marks it.
    pub fn is_secret_by_position(&mut self, field: &Field) -> bool {
        let secret = std::mem::take(&mut self.secret_setters.names);
        let is_secret = self.sensitivity_except_metadata(field).is_secret;
        self.secret_setters.names = secret;
        is_secret
    }

    /// Returns whether a setter's value may be shown.
    pub fn setter_sensitivity(&self, name: &str) -> Sensitivity {
        Sensitivity { is_secret: self.secret_setters.names.contains(name) }
    }

    /// Returns the fields of a resource that have a marker, also inside its strings, each with the names of its
    /// setters.
    pub fn marked_fields(&mut self, id: ResourceId) -> Result<Vec<(Field, Vec<SmolStr>)>> {
        let mut fields = Vec::new();
        let visit = |editor: &mut Self, cursor: &Cursor| {
            let tree = editor.tree();
            let names: Vec<SmolStr> = setters_of(tree, cursor.node).map(SmolStr::from).collect();
            if !names.is_empty() {
                fields.push((cursor.field(tree), names));
            }
            if tree.shape(cursor.node) != Shape::Scalar {
                return Ok(WalkAction::Children);
            }
            if tree.is_alias(cursor.node) || !tree.text(cursor.node).is_some_and(|text| has_marker_word(&text)) {
                return Ok(WalkAction::Skip);
            }
            Ok(editor.embedded(cursor.node).map_or(WalkAction::Skip, WalkAction::Inside))
        };
        self.walk(id, Tree::may_have_comments, visit)?;
        Ok(fields)
    }

    /// Returns whether the node holds a secret setter's value. That is so if a marker on it, on an ancestor or in its
    /// text names one, or if it is that setter's entry in a config.
    pub(super) fn holds_secret_setter(&self, node: NodeId) -> bool {
        if self.secret_setters.names.is_empty() {
            return false;
        }
        let tree = self.tree();
        let is_secret = |name: &str| self.secret_setters.names.contains(name);
        let key = |node| tree.key_of(node).and_then(|key| tree.text(key));
        let is_in_config =
            |node| tree.ancestors(node).nth(1).and_then(key).is_some_and(|key| CONFIG_KEYS.contains(&&*key));
        let is_set_by_one = |node| {
            setters_of(tree, node).any(is_secret)
                || (key(node).is_some_and(|key| is_secret(&key)) && is_in_config(node))
        };
        tree.ancestors(node).any(is_set_by_one)
            || (tree.is_alias(node) && tree.ancestors(tree.resolve(node)).any(is_set_by_one))
            || tree.text(node).is_some_and(|text| text.lines().flat_map(setters_in).any(is_secret))
    }

    /// Returns false only if no field of the resource can be secret, which spares most resources a walk.
    fn may_fill_secret(&self, id: ResourceId) -> bool {
        let resource = self.resources().resource(id);
        let text = self.tree().parsed_lines(resource.root);
        let has_data = || text.match_indices("data").any(|(at, _)| !text[..at].ends_with("meta"));
        resource.feeds_secret || text.is_empty() || mentions_secrets(text) || has_data()
    }
}

fn has_marker_word(text: &str) -> bool {
    text.contains("kpt-set") || text.contains("$imagepolicy")
}

/// Returns the setters that the node's marker names.
fn setters_of(tree: &Tree, node: NodeId) -> impl Iterator<Item = &str> {
    let above = || tree.comment_above_value(node).filter(|comment| comment.contains("$imagepolicy"));
    tree.comment(node).or_else(above).into_iter().flat_map(setters_in)
}

/// Returns the setters that a line's marker names. A malformed marker counts too, since its field holds the value.
fn setters_in(line: &str) -> impl Iterator<Item = &str> {
    let comment = line.split_once('#').map(|(_, comment)| comment).filter(|it| has_marker_word(it)).unwrap_or("");
    let in_pattern = comment.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    // Flux's marker and kpt v0's are JSON with one entry. Only Flux's has a third part, which is no name.
    let in_json = comment.split('"').nth(3).map(|it| it.match_indices(':').nth(1).map_or(it, |(at, _)| &it[..at]));
    in_pattern.chain(in_json)
}
