//! The lists of paths: `resources`, `components`, `generators` and `transformers`.

use std::path::Path;

use super::KustomizationEditor;
use super::glob::{Pattern, not_found};
use crate::diagnostic::{Code, Diagnostic, Result, did_you_mean};
use crate::edit::Field;
use crate::kustomize::remote::{is_http, is_remote, redact};
use crate::system::normalize;
use crate::yaml::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum PathList {
    Resources,
    Components,
    Generators,
    Transformers,
}

impl PathList {
    /// The list's key, and then the deprecated key whose entries kustomize joins to its end.
    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Resources => &["resources", "bases"],
            Self::Components => &["components"],
            Self::Generators => &["generators"],
            Self::Transformers => &["transformers"],
        }
    }
}

/// The ways in which people sort paths. Each gives the text to compare.
const SORT_KEYS: [fn(&str) -> String; 3] = [
    |path| path.trim_start_matches("./").into(),
    |path| path.trim_start_matches("./").to_lowercase(),
    |path| path.trim_start_matches("./").trim_end_matches(".yaml").trim_end_matches(".yml").to_lowercase(),
];

impl KustomizationEditor<'_> {
    /// Adds the files, folders and URLs that the patterns name. A URL is not fetched.
    pub fn add_matches(&mut self, list: PathList, patterns: &[String]) -> Result<()> {
        let files = self.editor.file_system();
        let mut paths = Vec::new();
        for pattern in patterns {
            if is_http(pattern) || is_remote(Path::new(pattern)) {
                paths.push(pattern.clone());
                continue;
            }
            let found = Pattern::new(pattern)?.expand(&*files);
            match list {
                _ if !found.is_empty() => paths.extend(found),
                PathList::Resources => return Err(not_found(&*files, pattern).hint("create it, or pass --no-verify")),
                PathList::Components => return Err(not_found(&*files, pattern)),
                PathList::Generators | PathList::Transformers => self.editor.warn(not_found(&*files, pattern)),
            }
        }
        self.add_paths(list, &paths)
    }

    /// Adds folders to `resources`. Each must exist, and be new.
    pub fn add_bases(&mut self, folders: &[String]) -> Result<()> {
        let files = self.editor.file_system();
        for folder in folders {
            if !files.exists(Path::new(folder)) && !is_remote(Path::new(folder)) {
                return Err(not_found(&*files, folder));
            }
            if let Some(entry) = self.entry_for(PathList::Resources, folder) {
                let error = Diagnostic::new(Code::EntryExists, format!("{:?} is listed already", redact(folder)));
                return Err(self.point_at(error, &entry));
            }
        }
        self.add_paths(PathList::Resources, folders)
    }

    /// Adds paths as they are, but for those that are listed already, and for the kustomization's own file.
    pub fn add_paths(&mut self, list: PathList, paths: &[String]) -> Result<()> {
        if paths.iter().any(String::is_empty) {
            return Err(Diagnostic::new(Code::InvalidArgument, "a path is empty"));
        }
        // The order of resources shows in the build only under `fifo`. That of the other lists always matters.
        let is_fifo = self.model.sort_options.as_ref().is_some_and(|options| &*options.order == "fifo");
        let may_sort = list == PathList::Resources && !is_fifo;
        let is_used = |field: &Field| !self.items(field).is_empty();
        let mut fields = list.keys().iter().map(|key| self.top(key));
        let field = fields.rfind(|field| !may_sort && is_used(field)).unwrap_or_else(|| self.top(list.keys()[0]));
        let old = self.item_texts(&field);
        let sort_key = (SORT_KEYS.into_iter())
            .find(|sort_key| may_sort && !old.is_empty() && old.is_sorted_by_key(|path| sort_key(path)));
        for path in paths {
            if let Some(entry) = self.entry_for(list, path) {
                self.note_present(&format!("{:?}", redact(path)), &entry);
            } else if normalize(Path::new(path)) != Path::new(self.file_name) {
                let listed = self.item_texts(&field);
                let index = sort_key.map_or(listed.len(), |key| listed.partition_point(|other| key(other) < key(path)));
                self.insert(&field, index, Value::string(path))?;
            }
        }
        Ok(())
    }

    /// Removes the entries that match the patterns, as they are spelt. The files need not exist.
    pub fn remove_matches(&mut self, list: PathList, patterns: &[String]) -> Result<()> {
        let listed: Vec<String> = self.entries(list).map(|entry| self.text(&entry)).collect();
        let mut matchers = Vec::new();
        for text in patterns {
            let pattern = Pattern::new(text)?;
            if !listed.iter().any(|path| pattern.matches(path)) {
                let (key, shown) = (list.keys()[0], redact(text));
                let names: Vec<_> = listed.iter().filter(|path| !path.contains('\n')).map(|it| redact(it)).collect();
                let warning = Diagnostic::new(Code::MissingEntry, format!("no entry of `{key}` matches {shown:?}"));
                self.editor.warn(warning.hint(did_you_mean(&shown, &names, key)));
            }
            matchers.push(pattern);
        }
        for key in list.keys() {
            let mut items = self.items(&self.top(key));
            items.retain(|item| matchers.iter().any(|pattern| pattern.matches(&self.text(item))));
            self.remove_children(&items)?;
        }
        Ok(())
    }

    fn entries(&self, list: PathList) -> impl Iterator<Item = Field> {
        list.keys().iter().flat_map(|key| self.items(&self.top(key)))
    }

    /// Finds the entry that lists a path. Another spelling counts for a resource, which cannot be built twice.
    fn entry_for(&self, list: PathList, path: &str) -> Option<Field> {
        let tidy = |path: &str| normalize(Path::new(path));
        self.entries(list).find(|entry| {
            let listed = self.text(entry);
            listed == path || (list == PathList::Resources && tidy(&listed) == tidy(path))
        })
    }
}
