//! A function's new comment on a line that has one already.

use crate::support::foreign::config_map;
use crate::support::{Outcome, Sandbox};

/// Runs a function that keeps all other comments, and writes `comment` beside the value `x`.
fn comment_on(sandbox: &Sandbox, comment: &str) -> Outcome {
    sandbox.write("fn.sed", format!("s/: x\\b.*/: x {comment}/"));
    sandbox.sh("inlay eval --strict --exec 'sed -f fn.sed' a.yaml")
}

#[test]
fn the_old_comment_stays_and_the_new_one_goes_above_once() {
    for (before, after) in [
        ("data:\n  k: x # kpt-set: ${k}\n", "data:\n  # checked\n  k: x # kpt-set: ${k}\n"),
        ("data:\n  k: x   # why\n", "data:\n  # checked\n  k: x   # why\n"),
        ("data:\n  # renovate: a=b\n  k: x # why\n", "data:\n  # checked\n  # renovate: a=b\n  k: x # why\n"),
        ("list:\n- k: x # why\n  j: z\n", "list:\n# checked\n- k: x # why\n  j: z\n"),
    ] {
        let sandbox = Sandbox::with(&[("a.yaml", &config_map("a", before))]);
        for _ in 0..2 {
            assert!(!comment_on(&sandbox, "# checked").ok().stderr.contains("note:"));
            assert_eq!(sandbox.read("a.yaml"), config_map("a", after));
        }
    }
}

#[test]
fn a_new_marker_stays_beside_its_value() {
    for (old, after) in [
        ("# Why it is so", "data:\n  # Why it is so\n  k: x # kpt-set: ${new}\n"),
        ("# kpt-set: ${old}", "data:\n  k: x # kpt-set: ${new}\n"),
    ] {
        let sandbox = Sandbox::with(&[("a.yaml", &config_map("a", &format!("data:\n  k: x {old}\n")))]);
        comment_on(&sandbox, "# kpt-set: ${new}").ok();
        assert_eq!(sandbox.read("a.yaml"), config_map("a", after));
    }
}

#[test]
fn a_marker_does_not_replace_another_tools_comment() {
    for old in [r#"# {"$imagepolicy": "flux:web"}"#, "# renovate: datasource=docker", "# nosec"] {
        let before = config_map("a", &format!("data:\n  k: x {old}\n"));
        let sandbox = Sandbox::with(&[("a.yaml", &before)]);
        comment_on(&sandbox, "# kpt-set: ${k}").fails_with(&[
            "another tool reads",
            "a.yaml:6",
            "remove the old comment",
        ]);
        assert_eq!(sandbox.read("a.yaml"), before);
        sandbox.write("a.yaml", before.replace(old, ""));
        comment_on(&sandbox, "# kpt-set: ${k}").ok();
        assert!(sandbox.read("a.yaml").contains("# kpt-set: ${k}"));
    }
}
