//! Decides whether a source's URL means this repository.
//!
//! URLs are compared by the repository's name alone, so that a fork, a mirror and another protocol all match.

use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Ownership {
    /// The names that this repository is known to have.
    known: FxHashSet<String>,
    /// The names of the sources in which some object deploys a subfolder that exists here.
    likely: FxHashSet<String>,
}

impl Ownership {
    pub fn add_known(&mut self, url: &str) {
        self.known.extend(Some(repository_name(url)).filter(|name| !name.is_empty()));
    }

    /// Takes an empty URL for a source that the repository does not define.
    pub fn add_likely(&mut self, url: &str) {
        self.likely.insert(repository_name(url));
    }

    pub fn is_same(a: &str, b: &str) -> bool {
        repository_name(a) == repository_name(b)
    }

    pub fn is_known(&self, url: &str) -> bool {
        self.known.contains(&repository_name(url))
    }

    /// Whether a source is this repository, given that its path exists here. The root always does, and so proves nothing.
    pub fn is_own(&self, url: &str, is_root: bool) -> bool {
        let name = repository_name(url);
        if !self.known.is_empty() && !name.is_empty() {
            return self.known.contains(&name);
        }
        !is_root || self.likely.is_empty() || self.likely.contains(&name)
    }
}

/// Returns the last part of a URL's path, or nothing if a variable stands there.
fn repository_name(url: &str) -> String {
    let name = url.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or_default();
    if name.contains(['{', '}']) { String::new() } else { name.trim_end_matches(".git").to_lowercase() }
}
