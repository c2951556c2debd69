//! Tells the comments that programs read from those that are only for people.

/// These count anywhere in a comment, since prose may stand before them.
const WORDS: [&str; 14] = [
    "$imagepolicy",
    "renovate",
    "yamllint",
    "noqa",
    "nosec",
    "nosemgrep",
    "nosonar",
    "checkov",
    "trivy:",
    "kics-scan",
    "gitleaks:",
    "allowlist secret",
    "x-release-please",
    "keep-sorted",
];

/// No list of tools is ever whole, so the look of a directive counts too: JSON or a sign, as in
/// `@schema`; a first word such as `tool:` or `key=value`; or one word such as `prettier-ignore`.
pub fn is_for_a_tool(comment: &str) -> bool {
    let text = comment.trim_start_matches('#').trim();
    let first = text.split_whitespace().next().unwrap_or("");
    let is_directive = first.starts_with(|c: char| c.is_ascii_lowercase())
        && !first.contains("://")
        && (first.contains([':', '=']) || (first == text && first.contains(['-', '_'])));
    let lower = text.to_lowercase();
    is_directive || text.starts_with(['{', '@', '$', '+', '!']) || WORDS.iter().any(|word| lower.contains(word))
}

#[test]
fn directives_are_told_from_prose() {
    for comment in [
        r#"# {"$openapi":"tag"}"#,
        "# renovate: datasource=docker",
        "#@ data.values.tag",
        "# @schema type:string",
        "# ratchet:exclude",
        "# prettier-ignore",
        "# depName=web",
        "# a test key # pragma: allowlist secret",
        "# NOSONAR",
    ] {
        assert!(is_for_a_tool(comment), "{comment}");
    }
    for comment in ["# pinned", "# TODO: bump", "# long-lived token", "# https://example.test/why", "#", "## the tag"] {
        assert!(!is_for_a_tool(comment), "{comment}");
    }
}
