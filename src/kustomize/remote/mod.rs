//! Fetches remote bases with the user's `git`, and remote files over HTTP.
//!
//! Each remote is fetched once in a run. A base that is pinned to a commit hash is kept in the user's cache.

mod credentials;
mod git;
mod http;
mod url;

use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::context::lock;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::system::signals;

pub use credentials::{may_hold_credentials, redact, redact_in};
pub use git::Checkout;
pub use url::{GitUrl, is_http, is_remote};

/// All that a run has fetched. Several builds may share it, on any thread.
#[derive(Default)]
pub struct Remotes {
    may_fetch: bool,
    /// The checkouts by repository, ref, and whether they have submodules.
    checkouts: Memo<(String, String, bool), Arc<Checkout>>,
    files: Memo<String, Arc<[u8]>>,
    client: OnceLock<http::Client>,
}

impl Remotes {
    /// Without `may_fetch`, only the cache is read.
    pub fn new(may_fetch: bool) -> Self {
        Self { may_fetch, ..Self::default() }
    }

    /// Fails unless the user allows fetching. `what` names the remote.
    pub(super) fn ensure_may_fetch(&self, what: &str) -> Result<()> {
        if self.may_fetch {
            return Ok(());
        }
        Err(Diagnostic::new(Code::NeedsFlag, format!("{what} must be fetched, which needs --fetch"))
            .hint("pass --fetch, or set INLAY_FETCH=1"))
    }

    /// Returns the files of a repository at the URL's ref.
    pub(super) fn checkout(&self, url: &GitUrl) -> Result<Arc<Checkout>> {
        let key = (url.repository.clone(), url.reference.clone(), url.has_submodules);
        self.checkouts.get_or_compute(key, || {
            if let Some(cached) = Checkout::cached(url) {
                return Ok(Arc::new(cached));
            }
            self.ensure_may_fetch(&url.name)?;
            // The deferral lets a partial clone, whose config holds the credentials, be removed after a signal.
            signals::deferring(|| Checkout::fetch(url)).map(Arc::new)
        })
    }

    /// Returns the body at an `http` or `https` URL.
    pub(super) fn file(&self, url: &str) -> Result<Arc<[u8]>> {
        self.ensure_may_fetch(&redact(url))?;
        self.files.get_or_compute(url.into(), || self.client.get_or_init(http::Client::new).get(url).map(Arc::from))
    }
}

/// The outcome of some slow work for each key. A second thread that asks for a key waits for the first.
pub struct Memo<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<Result<V>>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get_or_compute(&self, key: K, compute: impl FnOnce() -> Result<V>) -> Result<V> {
        let outcome = lock(&self.0).entry(key).or_default().clone();
        outcome.get_or_init(compute).clone()
    }
}
