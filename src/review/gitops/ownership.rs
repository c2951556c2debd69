//! Decides whether a source's URL means this repository.
//!
//! URLs are compared by the repository's owner and name, so that any host and protocol match. One with the same name
//! and another owner may be a mirror, or else a tenant's repository, so only an existing subfolder speaks for it.

use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Ownership {
    /// The owners and the names that this repository is known to have.
    known: FxHashSet<(String, String)>,
    /// The names of the sources in which some object deploys a subfolder that exists here.
    likely: FxHashSet<String>,
}

impl Ownership {
    pub fn add_known(&mut self, url: &str) {
        self.known.extend(Some(owner_and_name(url)).filter(|(_, name)| !name.is_empty()));
    }

    /// Takes an empty URL for a source that the repository does not define.
    pub fn add_likely(&mut self, url: &str) {
        self.likely.insert(repository_name(url));
    }

    pub fn is_same(a: &str, b: &str) -> bool {
        owner_and_name(a) == owner_and_name(b)
    }

    pub fn has_same_name(a: &str, b: &str) -> bool {
        repository_name(a) == repository_name(b)
    }

    pub fn is_known(&self, url: &str) -> bool {
        self.known.contains(&owner_and_name(url))
    }

    pub fn knows_name_of(&self, url: &str) -> bool {
        let name = repository_name(url);
        self.known.iter().any(|(_, known)| *known == name)
    }

    /// Whether a source is this repository, given that its path exists here. The root always does, and so proves nothing.
    pub fn is_own(&self, url: &str, is_root: bool) -> bool {
        let name = repository_name(url);
        if !self.known.is_empty() && !name.is_empty() {
            return self.is_known(url) || (!is_root && self.knows_name_of(url));
        }
        !is_root || self.likely.is_empty() || self.likely.contains(&name)
    }
}

/// Returns the last two parts of a URL's path. One in which a variable stands is empty.
fn owner_and_name(url: &str) -> (String, String) {
    // Azure DevOps has `_git` in its HTTPS URLs, and not in its SSH ones.
    let parts = url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).filter(|part| *part != "_git");
    let mut parts = parts.map(|part| if part.contains(['{', '}']) { String::new() } else { part.to_lowercase() });
    let name = parts.next().unwrap_or_default();
    (parts.next().unwrap_or_default(), name)
}

fn repository_name(url: &str) -> String {
    owner_and_name(url).1
}
