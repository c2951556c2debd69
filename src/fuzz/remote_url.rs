//! Checks how the URL of a remote base is split and shown. Nothing is fetched.

use crate::kustomize::remote::{GitUrl, redact_in};

const PASSWORD: &str = "hunter2";

/// Checks that no URL becomes an option or a helper of `git`, and that no password in one is shown.
pub fn remote_url(data: &[u8]) {
    let Some(text) = str::from_utf8(data).ok().filter(|text| !text.contains(PASSWORD)) else { return };
    if let Some(url) = GitUrl::parse(text) {
        let start = url.repository.split([':', '@']).next().unwrap_or_default();
        assert!(start.starts_with(|c: char| c.is_ascii_alphabetic()), "{url:?}");
        assert!(!url.repository[start.len()..].starts_with("::"), "{url:?}");
        assert!(!url.folder.starts_with('/') && !url.timeout.is_zero(), "{url:?}");
    }
    let with_password = format!("https://me:{PASSWORD}@{text}");
    if let Some(url) = GitUrl::parse(&with_password) {
        assert!(!url.name.contains(PASSWORD), "{url:?}");
        let shown = redact_in(&format!("cannot access '{}'", url.repository), &url.repository);
        assert!(!shown.contains(PASSWORD), "{shown}");
    }
}

#[test]
fn a_url_is_no_option_and_shows_no_password() {
    let words = ["https://", "git@", "git::", "h.test/a/b", "-u", ":", "//", "?ref=", "&timeout=1m", "@", ".git", " "];
    super::sample(remote_url, 5000, &[&words]);
}
