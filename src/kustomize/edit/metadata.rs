//! The fields that give all resources their metadata: names, the namespace, labels, annotations and `buildMetadata`.

use super::KustomizationEditor;
use super::arguments::{labels_entry, parse_pair};
use super::document::texts;
use crate::diagnostic::{Code, Diagnostic, Result, did_you_mean};
use crate::edit::Field;
use crate::krm::kustomization::Pair;
use crate::yaml::{Step, Value};

/// A mapping of labels or annotations.
#[derive(Clone, Copy, PartialEq)]
pub enum PairList {
    CommonLabels,
    CommonAnnotations,
    /// The `pairs` of an entry of `labels` that leaves selectors alone.
    Labels {
        includes_templates: bool,
    },
}

/// What to do about a key that is there already.
#[derive(Clone, Copy, PartialEq)]
pub enum IfPresent {
    Fail,
    Overwrite,
}

impl PairList {
    fn key(self) -> &'static str {
        match self {
            Self::CommonLabels => "commonLabels",
            Self::CommonAnnotations => "commonAnnotations",
            Self::Labels { .. } => "labels",
        }
    }
}

impl KustomizationEditor<'_> {
    /// Sets a top-level string, such as `namespace`. An empty text removes it.
    pub fn set_string(&mut self, key: &str, text: &str) -> Result<()> {
        self.put_text(&self.top(key), text)
    }

    /// Writes `KEY:VALUE` arguments. Of two with one key, the last counts.
    pub fn set_pairs(&mut self, list: PairList, arguments: &[String], if_present: IfPresent) -> Result<()> {
        let mut pairs = Value::map([]);
        for argument in texts(arguments) {
            let Pair { key, value } = parse_pair(&argument)?;
            pairs.insert(&key, Value::string(&value));
        }
        let top = self.top(list.key());
        let map = match list {
            PairList::Labels { includes_templates } => match labels_entry(&self.model.labels, includes_templates) {
                Some(index) => self.child(&top.child(Step::Index(index)), "pairs"),
                None => {
                    let flag = includes_templates.then(|| ("includeTemplates", Value::plain("true")));
                    return self.append(&top, Value::map([("pairs", pairs)].into_iter().chain(flag)));
                }
            },
            _ => top,
        };
        for (key, value) in pairs.entries() {
            let field = map.child(Step::key(key));
            if if_present == IfPresent::Fail && self.editor.node(&field).is_some() {
                let error = Diagnostic::new(Code::EntryExists, format!("`{}` has {key:?} already", list.key()));
                return Err(self.point_at(error.hint("pass --force to overwrite it"), &field));
            }
            self.put(&field, value.clone())?;
        }
        Ok(())
    }

    /// Does the same as [`Self::set_pairs`] for annotations, but refuses a key that the API server would.
    pub fn set_annotations(&mut self, arguments: &[String]) -> Result<()> {
        for argument in texts(arguments) {
            let key = parse_pair(&argument)?.key;
            if !is_qualified_name(&key) {
                return Err(Diagnostic::new(Code::InvalidArgument, format!("{:?} is no annotation key", &*key))
                    .hint("write KEY:VALUE; a key is [DOMAIN/]NAME, of letters, digits, \"-\", \"_\" and \".\""));
            }
        }
        self.set_pairs(PairList::CommonAnnotations, arguments, IfPresent::Overwrite)
    }

    /// Removes keys of `commonLabels` or `commonAnnotations`.
    pub fn remove_pairs(&mut self, list: PairList, keys: &[String], ignores_missing: bool) -> Result<()> {
        let map = self.top(list.key());
        let tree = self.editor.tree();
        let entries = self.node(&map).into_iter().flat_map(|node| tree.entries(node));
        let present: Vec<String> = entries.filter_map(|(key, _)| Some(tree.text(key)?.into())).collect();
        if let Some(key) = keys.iter().find(|key| !ignores_missing && !present.contains(key)) {
            let mut labels = self.model.labels.iter().flat_map(|entry| &entry.pairs);
            let hint = if list == PairList::CommonLabels && labels.any(|pair| *pair.key == **key) {
                "it is under `labels`, which this command does not reach; use `inlay unset`".into()
            } else {
                did_you_mean(key, &present, "keys")
            };
            return Err(Diagnostic::new(Code::MissingEntry, format!("`{}` has no {key:?}", list.key())).hint(hint));
        }
        let removed = present.iter().filter(|key| keys.contains(key));
        self.remove_children(&removed.map(|key| map.child(Step::key(key))).collect::<Vec<_>>())
    }

    pub fn add_build_metadata(&mut self, options: &[String]) -> Result<()> {
        let list = self.top("buildMetadata");
        for option in options {
            if let Some(item) = self.items(&list).iter().find(|item| self.text(item) == *option) {
                let error = Diagnostic::new(Code::EntryExists, format!("{option:?} is listed already"));
                return Err(self.point_at(error, item));
            }
            self.append(&list, Value::string(option))?;
        }
        Ok(())
    }

    pub fn set_build_metadata(&mut self, options: &[String]) -> Result<()> {
        let list = self.top("buildMetadata");
        for option in options {
            if !self.item_texts(&list).contains(option) {
                self.append(&list, Value::string(option))?;
            }
        }
        self.remove_children(&self.build_metadata_where(|option| !options.contains(option)))
    }

    pub fn remove_build_metadata(&mut self, options: &[String]) -> Result<()> {
        let listed = self.item_texts(&self.top("buildMetadata"));
        for option in options.iter().filter(|option| !listed.contains(option)) {
            self.editor.warn(Diagnostic::new(Code::MissingEntry, format!("`buildMetadata` has no {option:?}")));
        }
        self.remove_children(&self.build_metadata_where(|option| options.contains(option)))
    }

    fn build_metadata_where(&self, is_wanted: impl Fn(&String) -> bool) -> Vec<Field> {
        self.items(&self.top("buildMetadata")).into_iter().filter(|item| is_wanted(&self.text(item))).collect()
    }
}

fn is_qualified_name(key: &str) -> bool {
    let is_part = |part: &str, longest: usize, punctuation: &str| {
        let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
        part.len() <= longest
            && part.starts_with(is_alphanumeric)
            && part.ends_with(is_alphanumeric)
            && part.chars().all(|c| is_alphanumeric(c) || punctuation.contains(c))
    };
    match key.split_once('/') {
        Some((domain, name)) => is_part(domain, 253, "-.") && is_part(name, 63, "-_."),
        None => is_part(key, 63, "-_."),
    }
}
