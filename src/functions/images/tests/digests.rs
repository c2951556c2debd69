//! When a digest stays, and how each chart spells one.

use super::{check, refuse_then};
use crate::diagnostic::Code;

#[test]
fn a_chart_keeps_its_convention() {
    for (argument, old, new) in [
        ("web:v2", "digest: 'sha256:%A', useDigest: true", "digest: '', useDigest: false"),
        ("web:v2", "useDigest: true", "useDigest: false"),
        ("web:v2@sha256:%B", "digest: 'sha256:%A', useDigest: true", "digest: 'sha256:%B', useDigest: true"),
        ("web:v2@sha256:%B", "digest: '', useDigest: false", "digest: 'sha256:%B', useDigest: true"),
        ("web:v2@sha256:%B", "sha: 'sha256:%A'", "sha: 'sha256:%B'"),
        ("web:v2@sha256:%B", "sha: '%A'", "sha: '%B'"),
        ("web:v2@sha256:%B", "digest: '%A'", "digest: '%B'"),
        ("web:v2@sha256:%B", "imageDigest: 'sha256:%A'", "imageDigest: 'sha256:%B'"),
        ("web:v2", "imageDigest: 'sha256:%A'", "imageDigest: ''"),
    ] {
        let text = |tag: &str, rest: &str| format!("image: {{repository: web, tag: {tag}, {rest}}}");
        check(&[(argument, &text("v1", old), &text("v2", new))]);
    }
    check(&[
        ("web:v2", "{image: 'web:v1', imageDigest: 'sha256:%A'}", "{image: 'web:v2', imageDigest: ''}"),
        ("web:v2@sha256:%B", "{image: 'web:v1', digest: 'sha256:%A'}", "{image: 'web:v2', digest: 'sha256:%B'}"),
        (
            "web:v2@sha256:%B",
            "{repository: web, tag: 'v1@sha256:%A', digest: ''}",
            "{repository: web, tag: 'v2@sha256:%B', digest: ''}",
        ),
    ]);
}

#[test]
fn no_key_is_guessed_for_a_digest() {
    let after = refuse_then(
        Code::ImageNotSet,
        "image:\n  repository: web\n",
        "web@sha256:%B",
        &["no field for a digest", "NAME:TAG@DIGEST"],
        "web:v2@sha256:%B",
    );
    assert_eq!(after, "image:\n  repository: web\n  tag: v2@sha256:%B\n");
}
