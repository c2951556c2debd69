//! The forms of the report.

use super::{WEB, shop};
use crate::support::Sandbox;

#[test]
fn a_name_cannot_start_another_line_or_property() {
    let sandbox = Sandbox::with(&[
        ("a,line=9::b\n::error::c/kustomization.yaml", "resources: [web.yaml]\n"),
        ("a,line=9::b\n::error::c/web.yaml", &WEB.replace("replicas: 1", "\"x%0A\\n::error::\\e[2J\": 1")),
    ]);
    let github = sandbox.sh("inlay check -o github").fails_with(&[]).stdout;
    let start = "::error file=a%2Cline=9%3A%3Ab%0A%3A%3Aerror%3A%3Ac/web.yaml,line=5,title=invalid-field::";
    assert!(github.starts_with(start) && github.contains("x%250A") && github.lines().count() == 1, "{github}");
    let text = sandbox.sh("inlay check").stdout;
    assert!(!text.contains('\x1b') && !text.contains("\n::"), "{text}");
}

#[test]
fn an_annotation_names_its_file_from_the_top_of_the_work_tree() {
    let sandbox = shop(&[("base/web.yaml", &WEB.replace("replicas", "replicsa")), (".git/HEAD", "")]);
    let github = sandbox.sh("cd prod && inlay check -o github").stdout;
    assert!(github.starts_with("::error file=base/web.yaml,line=5,"), "{github}");
}

#[test]
fn no_form_shows_a_secret() {
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata: {a: hunter2!}\nstringData: {b: hunter3, c: 424242}\n";
    let kustomization = "\
resources: [../base, secret.yaml]
replacements:
- source: {kind: Secret, fieldPath: stringData.b}
  targets:
  - select: {kind: Deployment}
    fieldPaths: [metadata.name, spec.template.spec.dnsPolicy]
    options: {create: true}
";
    let sandbox = shop(&[("prod/kustomization.yaml", kustomization), ("prod/secret.yaml", secret)]);
    for form in ["text", "github", "json"] {
        let outcome = sandbox.sh(&format!("inlay check -o {form}")).fails_with(&[]);
        let all = outcome.stdout + &outcome.stderr;
        assert_eq!(all.matches("invalid-field").count(), 3, "{all}");
        assert!(!all.contains("hunter") && !all.contains("424242"), "{all}");
    }
}
