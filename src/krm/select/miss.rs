//! Explains why a selector has selected nothing.

use smol_str::SmolStr;

use super::Selector;
use crate::diagnostic::{Code, Diagnostic, Result, did_you_mean, listing};
use crate::krm::{Disposition, Resource, Resources};

impl Selector {
    /// Says that nothing was selected, with a hint that names the likely reason. `subject` is, say, `the target`.
    pub fn explain_miss(&self, resources: &Resources, subject: &str) -> Diagnostic {
        let has_documents = || resources.ids().any(|id| resources.resource(id).disposition == Disposition::Item);
        let message = if !self.terms().is_empty() {
            format!("{subject} ({self}) selects no resource")
        } else if has_documents() {
            "every document in the input is passed over, as none is a Kubernetes resource".into()
        } else {
            "there is no resource in the input".into()
        };
        let miss = Diagnostic::new(Code::NoResource, message);
        // A hint needs a pass over the resources, which thousands of misses must not each make.
        if !resources.index.borrow_mut().may_explain() {
            return miss;
        }
        // The miss is certain, so it is reported even if the work limit stops the search for a hint.
        match self.hint_for_miss(resources) {
            Ok(Some(hint)) => miss.hint(hint),
            Ok(None) | Err(_) => miss,
        }
    }

    /// Applies the selector's fields one by one, and describes the first that leaves no resource.
    fn hint_for_miss(&self, resources: &Resources) -> Result<Option<String>> {
        let file_of = |resource: &Resource| resource.file.as_ref().map(|file| file.path.clone());
        let matching = resources.select(self)?.into_iter().map(|id| resources.resource(id));
        if let Some(file) = matching.filter(|resource| !self.may_edit(resource)).find_map(file_of) {
            return Ok(Some(format!(
                "it matches in {file}, which is no resource but kustomize's own file, a patch or plain data; name that file on the command line, or select it by `file`"
            )));
        }
        let mut remaining: Vec<&Resource> =
            resources.ids().filter(|&id| self.may_select(resources, id)).map(|id| resources.resource(id)).collect();
        if let Some(glob) = &self.file {
            let mut files: Vec<_> = remaining.iter().copied().filter_map(file_of).collect();
            files.dedup();
            remaining.retain(|resource| resource.file.as_ref().is_some_and(|file| glob.matches(file)));
            if remaining.is_empty() {
                let suggestion = did_you_mean(&glob.text, &files, "files");
                let start = "the config's folder, the package's root or, for --file, the working directory";
                return Ok(Some(format!("no file matches, from {start}; {suggestion}")));
            }
        }
        remaining.retain(|resource| self.may_edit(resource));
        let [group, version, kind, name, namespace] = self.identity_patterns();
        for (key, pattern) in [kind, name, namespace, group, version] {
            let mut present = Vec::new();
            for resource in std::mem::take(&mut remaining) {
                let identity = &resource.identity;
                let start = present.len();
                match (key, self.built_namespaces(resource)) {
                    ("group", _) => present.push(identity.group()),
                    ("version", _) => present.push(identity.version()),
                    ("kind", _) => present.push(&identity.kind),
                    ("name", _) => present.push(&identity.name),
                    (_, Some(built)) => present.extend(built.iter().map(SmolStr::as_str)),
                    (_, None) => present.push(resources.namespace_of(identity)),
                }
                let mut is_match = present.len() == start;
                for text in &present[start..] {
                    is_match |= pattern.matches(text, &resources.tree.budget)?;
                }
                remaining.extend(is_match.then_some(resource));
            }
            if remaining.is_empty() && !pattern.is_any() {
                present.sort_unstable();
                present.dedup();
                let suggestion = did_you_mean(pattern.text(), &present, &format!("{key}s to choose from"));
                return Ok(Some(format!("no {key} matches; {suggestion}")));
            }
        }
        if remaining.is_empty() {
            return Ok(None);
        }
        let tests = if self.fields.is_some() { "fields" } else { "labels and annotations" };
        Ok(Some(format!("check the {tests} of {}", listing(remaining.iter().map(|resource| &resource.identity.name)))))
    }
}
