//! Flux's OCIRepository and ImageRepository.

use super::{check, check_quiet, set};
use crate::diagnostic::Code;

fn artifact(reference: &str) -> String {
    format!("kind: OCIRepository\nspec:\n  url: oci://r.test/web\n{reference}")
}

#[test]
fn the_field_of_ref_that_decides_is_set() {
    for (argument, old, new) in [
        ("r.test/web:1.10", "  ref:\n    tag: 1.9 # ours\n", "  ref:\n    tag: \"1.10\" # ours\n"),
        ("oci://r.test/web:v2", "  ref: {tag: v1}\n", "  ref: {tag: v2}\n"),
        ("r.test/web:v2", "", "  ref:\n    tag: v2\n"),
        ("r.test/web:v2", "  ref:\n    digest: sha256:%A\n", "  ref:\n    tag: v2\n"),
        ("r.test/web:v2", "  ref:\n    tag: v1\n    digest: sha256:%A\n", "  ref:\n    tag: v2\n"),
        ("r.test/web:v1", "  ref: {tag: v1, digest: 'sha256:%A'}\n", "  ref: {tag: v1, digest: 'sha256:%A'}\n"),
        ("r.test/web:v2@sha256:%B", "  ref:\n    tag: v1\n", "  ref:\n    tag: v2\n    digest: sha256:%B\n"),
        ("r.test/web:v2@sha256:%B", "", "  ref:\n    tag: v2\n    digest: sha256:%B\n"),
        ("r.test/web:1.5.0", "  ref: {semver: 1.4.0}\n", "  ref: {semver: 1.5.0}\n"),
    ] {
        check(&[(argument, &artifact(old), &artifact(new))]);
    }
    let ranged = artifact("  ref: {semver: 1.x}\n");
    check(&[("r.test/web=m.test/web", &ranged, &ranged.replace("r.test", "m.test"))]);
    set("r.test/web=shop/web", &ranged).fails_with(Code::InvalidImage, &["needs a registry", "docker.io/shop/web"]);
    check_quiet(
        "r.test/web",
        &["- {op: add, path: /spec/url, value: 'oci://r.test/web'}\n- {op: add, path: /spec/ref/tag, value: OLD}"],
    );
}

#[test]
fn a_shared_ref_stays_for_the_other_artifact() {
    let text = |second: &str| {
        format!("- {{url: 'oci://r.test/db', ref: &ref {{tag: v1}}}}\n- {{url: 'oci://r.test/web', ref: {second}}}\n")
    };
    check(&[("r.test/web:v2", &text("*ref"), &text("{tag: v2}"))]);
}

#[test]
fn a_helm_repository_gets_no_ref() {
    set("r.test/web:v2", "kind: HelmRepository\nspec: {type: oci, url: 'oci://r.test/web'}")
        .fails_with(Code::ImageNotFound, &["only in this string", "spec.url"]);
}

#[test]
fn an_image_repository_gets_a_name_but_no_version() {
    let scan = |name: &str| format!("kind: ImageRepository\nspec: {{image: {name}}}\n");
    let both = |name: &str, tag: &str| format!("{}---\nimage: {name}:{tag}\n", scan(name));
    check_quiet("web", &[&both("web", "OLD")]);
    check(&[
        ("web=new:2", &both("web", "1"), &both("new", "2")),
        ("web=new:2", &scan("web"), &scan("new")),
        ("web=new:2", &scan("new"), &scan("new")),
    ]);
    set("web:2", &scan("web")).fails_with(Code::ImageNotSet, &["an ImageRepository takes a name, but never a version"]);
}
