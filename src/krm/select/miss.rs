//! Why a selector has selected nothing.

use super::Selector;
use crate::diagnostic::{Code, Diagnostic, did_you_mean, listing};
use crate::krm::{Identity, Resource, Resources};

impl Selector {
    /// Says that nothing was selected, and which field is the likely reason.
    pub fn explain_miss(&self, resources: &Resources, what: &str) -> Diagnostic {
        let diagnostic = Diagnostic::new(
            Code::NoResource,
            if self.terms().is_empty() {
                "there is no resource in the input".into()
            } else {
                format!("{what} ({self}) selects no resource")
            },
        );
        // A hint needs a pass over the resources, which thousands of misses must not each make.
        if !resources.index.borrow_mut().may_explain() {
            return diagnostic;
        }
        let file_of = |resource: &Resource| resource.file.as_ref().map(|file| file.path.clone());
        let withheld =
            resources.select(self).into_iter().map(|id| resources.resource(id)).filter(|it| !self.may_edit(it));
        if let Some(file) = withheld.filter_map(file_of).next() {
            return diagnostic.hint(format!(
                "it matches in {file}, which is no resource but kustomize's own file, a patch or plain data; name that file on the command line, or select it by `file`"
            ));
        }
        let mut left: Vec<&Resource> =
            resources.ids().filter(|&id| self.may_select(resources, id)).map(|id| resources.resource(id)).collect();
        if let Some(glob) = &self.file {
            let mut files: Vec<_> = left.iter().copied().filter_map(file_of).collect();
            files.dedup();
            left.retain(|resource| resource.file.as_ref().is_some_and(|file| glob.matches(file)));
            if left.is_empty() {
                let near = did_you_mean(&glob.text, &files, "files");
                return diagnostic
                    .hint(format!("no file matches, from the config's folder or the package's root; {near}"));
            }
        }
        let mut left: Vec<&Identity> =
            left.into_iter().filter(|it| self.may_edit(it)).map(|it| &*it.identity).collect();
        let [group, version, kind, name, namespace] = self.identity_patterns();
        for (key, pattern) in [kind, name, namespace, group, version] {
            let read = |identity| match key {
                "group" => Identity::group(identity),
                "version" => identity.version(),
                "kind" => &identity.kind,
                "name" => &identity.name,
                _ => resources.namespace_of(identity),
            };
            let mut present: Vec<&str> = left.iter().map(|identity| read(identity)).collect();
            left.retain(|identity| pattern.matches(read(identity)));
            if left.is_empty() && !pattern.is_any() {
                present.sort_unstable();
                present.dedup();
                return diagnostic.hint(format!(
                    "no {key} matches; {}",
                    did_you_mean(pattern.text(), &present, &format!("{key}s to choose from"))
                ));
            }
        }
        match left.is_empty() {
            true => diagnostic,
            false => diagnostic.hint(format!(
                "check the {} of {}",
                if self.fields.is_some() { "fields" } else { "labels and annotations" },
                listing(left.iter().map(|identity| &identity.name))
            )),
        }
    }
}
