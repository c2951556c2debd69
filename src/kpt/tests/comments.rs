//! A function's new comment on a line that has one already.

use super::{Rendered, TestPackage, config_map};

/// Runs a function that keeps all other comments, and writes `comment` beside the value `x`.
fn comment_on(package: &TestPackage, comment: &str) -> Rendered {
    let value = regex::Regex::new(r": x\b.*").unwrap();
    package.render_text(|sent| value.replace_all(&sent, regex::NoExpand(&format!(": x {comment}"))).into())
}

#[test]
fn the_old_comment_stays_and_the_new_one_goes_above_once() {
    for (before, after) in [
        ("data:\n  k: x # kpt-set: ${k}\n", "data:\n  # checked\n  k: x # kpt-set: ${k}\n"),
        ("data:\n  k: x   # why\n", "data:\n  # checked\n  k: x   # why\n"),
        ("data:\n  # renovate: a=b\n  k: x # why\n", "data:\n  # checked\n  # renovate: a=b\n  k: x # why\n"),
        ("list:\n- k: x # why\n  j: z\n", "list:\n# checked\n- k: x # why\n  j: z\n"),
    ] {
        let package = TestPackage::with(&[("pkg/a.yaml", &config_map("a", before))]);
        for _ in 0..2 {
            comment_on(&package, "# checked").quiet();
            assert_eq!(package.read("pkg/a.yaml"), config_map("a", after));
        }
    }
}

#[test]
fn a_new_marker_stays_beside_its_value() {
    for (old, after) in [
        ("# Why it is so", "data:\n  # Why it is so\n  k: x # kpt-set: ${new}\n"),
        ("# kpt-set: ${old}", "data:\n  k: x # kpt-set: ${new}\n"),
    ] {
        let package = TestPackage::with(&[("pkg/a.yaml", &config_map("a", &format!("data:\n  k: x {old}\n")))]);
        comment_on(&package, "# kpt-set: ${new}").ok();
        assert_eq!(package.read("pkg/a.yaml"), config_map("a", after));
    }
}

#[test]
fn a_marker_does_not_replace_another_tools_comment() {
    for old in [r#"# {"$imagepolicy": "flux:web"}"#, "# renovate: datasource=docker", "# nosec"] {
        let before = config_map("a", &format!("data:\n  k: x {old}\n"));
        let package = TestPackage::with(&[("pkg/a.yaml", &before)]);
        comment_on(&package, "# kpt-set: ${k}").fails_with(&[
            "another tool reads",
            "a.yaml:6",
            "remove the old comment",
        ]);
        assert_eq!(package.read("pkg/a.yaml"), before);
        package.write("pkg/a.yaml", before.replace(old, ""));
        comment_on(&package, "# kpt-set: ${k}").ok();
        assert!(package.read("pkg/a.yaml").contains("# kpt-set: ${k}"));
    }
}
