//! The words of a selector that match nothing, for finding typos.

use std::borrow::Cow;

use super::{Selector, needs_regex};
use crate::diagnostic::Result;
use crate::krm::{Identity, Resources};

type ReadPart = fn(&Identity) -> &str;

impl Selector {
    /// A word that no resource has, with one that a resource has and that `is_typo` takes it for.
    /// Of a selector that does not reject, only the negated labels count, since any other typo selects nothing.
    pub fn find_typo(
        &self,
        resources: &Resources,
        rejects: bool,
        is_typo: impl Fn(&str, &str) -> bool,
    ) -> Result<Option<(String, String)>> {
        let tree = &resources.tree;
        let search = |typed: &str, present: &mut dyn Iterator<Item = Cow<str>>| {
            let mut meant = None;
            for word in present {
                tree.budget.charge(1)?;
                if word == typed {
                    return Ok(None);
                }
                if meant.is_none() && is_typo(typed, &word) {
                    meant = Some((typed.to_owned(), word.into_owned()));
                }
            }
            Result::Ok(meant)
        };
        let parts: [(_, ReadPart); 3] =
            [(&self.name, |of| &of.name), (&self.kind, |of| &of.kind), (&self.namespace, |of| &of.namespace)];
        for (pattern, read) in parts.into_iter().filter(|_| rejects) {
            for typed in pattern.text().split('|').filter(|word| !word.is_empty() && !needs_regex(word)) {
                let resources = resources.ids().map(|id| resources.resource(id));
                let identities =
                    resources.flat_map(|resource| resource.previous_identities.iter().chain([&resource.identity]));
                if let found @ Some(_) = search(typed, &mut identities.map(|identity| read(identity).into()))? {
                    return Ok(found);
                }
            }
        }
        for (selector, under) in [(&self.labels, "metadata.labels"), (&self.annotations, "metadata.annotations")] {
            let maps = || resources.ids().filter_map(|id| tree.get_dotted(resources.root(id), under));
            for (key, values) in selector.terms(!rejects) {
                let mut keys = maps().flat_map(|map| tree.entries(map)).filter_map(|(key, _)| tree.text(key));
                if let found @ Some(_) = search(key, &mut keys)? {
                    return Ok(found);
                }
                for value in values {
                    if let found @ Some(_) = search(value, &mut maps().filter_map(|map| tree.get_text(map, key)))? {
                        return Ok(found);
                    }
                }
            }
        }
        Ok(None)
    }
}
