//! Tells directives, which are comments that programs read, from prose.

use crate::yaml::Tree;

/// The starts of directives that apply to a whole file. Some of them work only on its first line.
const HEADERS: [&str; 5] = ["!", "cloud-config", "template:", "yaml-language-server", "yamllint disable-file"];

/// The words that make a comment a directive wherever they stand in it, since prose may come first.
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

/// Returns whether a comment is probably meant for a program. No list of tools is complete, so the form
/// counts too: JSON or a leading sign, as in `@schema`; a first word such as `tool:` or `key=value`; or
/// a single word such as `prettier-ignore`.
pub fn is_directive(comment: &str) -> bool {
    let text = comment.trim_start_matches('#').trim();
    let first = text.split_whitespace().next().unwrap_or("");
    let looks_like_one = first.starts_with(|c: char| c.is_ascii_lowercase())
        && !first.contains("://")
        && (first.contains([':', '=']) || (first == text && first.contains(['-', '_'])));
    let lower = text.to_lowercase();
    looks_like_one || text.starts_with(['{', '@', '$', '+', '!']) || WORDS.iter().any(|word| lower.contains(word))
}

impl Tree {
    /// Returns the start of the topmost directive among the comment lines just above `line`, or else
    /// `line`. A new comment goes there, because a directive such as `# renovate:` must stay next to the
    /// line below it.
    pub(in crate::yaml) fn start_of_directives(&self, line: usize, floor: usize) -> usize {
        let mut start = line;
        let mut at = line;
        while at > floor && self.byte(at - 1) == b'\n' {
            at = self.line_start(at - 1);
            let Some(comment) = self.comment_at(at).map(|span| &self.text[span]).filter(|_| at >= floor) else { break };
            if HEADERS.iter().any(|header| comment.trim_start_matches(['#', ' ']).starts_with(header)) {
                break;
            }
            if is_directive(comment) {
                start = at;
            }
        }
        start
    }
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
        assert!(is_directive(comment), "{comment}");
    }
    for comment in ["# pinned", "# TODO: bump", "# long-lived token", "# https://example.test/why", "#", "## the tag"] {
        assert!(!is_directive(comment), "{comment}");
    }
}
