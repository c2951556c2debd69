//! `--stdout` on a folder prints what the folder stands for, or fails.

use crate::support::{Outcome, Sandbox, documents};

const KPTFILE: &str = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: p}\n";

fn map(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\n")
}

fn overlay(kustomization: &str) -> Sandbox {
    Sandbox::with(&[
        ("live/kustomization.yaml", kustomization),
        ("live/map.yaml", &map("map")),
        ("live/map.txt", &map("text")),
        ("live/values.yaml", "a: 1\n"),
        ("live/extra/job.yaml", &map("job")),
        ("live/inner/Kustomization", "resources: [../map.yaml, ..]\n"),
        ("live/renamed/kustomization.yaml", "resources: [../map.yaml]\nnamespace: shop\n"),
        ("live/far/kustomization.yml", "resources: [../../base]\n"),
        ("base/kustomization.yaml", "resources: [web.yaml]\n"),
        ("base/web.yaml", &map("web")),
        ("part/kustomization.yaml", "kind: Component\nnamePrefix: a-\n"),
        ("more.yaml", "kind: Pipeline\nresources: [base/web.yaml]\n"),
    ])
}

#[track_caller]
fn names(outcome: Outcome) -> String {
    let outcome = outcome.ok();
    assert_eq!(outcome.stderr.lines().count(), 1, "{}", outcome.stderr);
    let documents = documents(&outcome.stdout);
    documents.iter().map(|document| document["metadata"]["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn what_the_kustomization_would_build_is_never_left_out() {
    for (kustomization, arguments, missing) in [
        ("resources: [../base, map.yaml]", "live", "error: base/kustomization.yaml brings in \"web.yaml\""),
        ("bases: [far]", "./live/", "\"web.yaml\""),
        ("resources: [../base/web.yaml]", "live", "add base/web.yaml as a path"),
        ("resources: [example.test/shop//base?ref=v1]", "live", "example.test"),
        ("resources: [map.txt]", "live", "\"map.txt\""),
        ("resources: [map.yaml]", "--exclude map.yaml live base", "\"map.yaml\""),
        ("configMapGenerator: [{name: m, behavior: merge}]", "live", "`configMapGenerator`"),
        ("helmCharts: [{name: a}]", "live", "`helmCharts`"),
        ("generators: [plugin.yaml]", "live", "`generators`"),
        ("transformers: [plugin.yaml]", "live", "`transformers`"),
        ("buildMetadata: [originAnnotations]", "live", "`buildMetadata`"),
        ("Resources: [map.yaml]", "live", "`Resources`"),
        ("resources: [renamed]", "live", "`namespace` of live/renamed/kustomization.yaml"),
        ("components: [../part]", "live", "`namePrefix` of part/kustomization.yaml"),
        ("secretGenerator: [{name: a}]", "--exclude part .", "`secretGenerator` of live/kustomization.yaml"),
    ] {
        let outcome = overlay(kustomization).sh(&format!("inlay apply --stdout {arguments}"));
        assert_eq!(outcome.fails_with(&[missing, "`inlay build live -c CONFIG`"]).stdout, "");
    }
}

#[test]
fn a_kustomization_that_kustomize_would_refuse_is_refused() {
    for (kustomization, cause) in [
        ("# resources: [map.yaml]", "lists no resources"),
        ("kind: Kustomization", "lists no resources"),
        ("resources: [map.yaml, values.yaml]", "has no `kind`"),
        ("resources: [map.yaml, {path: extra/job.yaml}]", "is not a path"),
        ("resources: [map.yaml]\nresources: [extra/job.yaml]", "resources"),
    ] {
        overlay(kustomization).sh("inlay apply --stdout live base").fails_with(&[cause]);
    }
    assert_eq!(names(overlay("resources: []").sh("inlay apply --stdout live base")), "web");
}

#[test]
fn only_what_is_listed_or_named_is_printed() {
    for (kustomization, arguments, expected) in [
        ("resources: [./map.yaml, inner]\npatches: []\nnamespace:\nsortOptions: {order: fifo}", "live", "map"),
        ("resources: [../base]", "live base", "web"),
        ("resources: [../base]", "-c more.yaml live", "web"),
        ("resources: [far, extra/job.yaml]", "--exclude part .", "web job"),
        ("resources: [map.yaml]", "live live/extra", "job map"),
        ("resources: [map.yaml, map.txt]", "live live/map.txt", "map text"),
        ("resources: [../base/web.yaml]", "live base/web.yaml", "web"),
        ("resources: [map.yaml]", "-c live/map.yaml live", "map"),
        ("namespace: shop", "live/map.yaml", "map"),
        ("namespace: shop", "--exclude '[kK]ustomization*' live", "job map"),
        (
            "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: flux}}",
            "--exclude 'live/*/' live",
            "flux map",
        ),
    ] {
        assert_eq!(
            names(overlay(kustomization).sh(&format!("inlay apply --stdout {arguments}"))),
            expected,
            "{arguments}"
        );
    }
    let summary = overlay("resources: [map.yaml]").sh("inlay apply --stdout live").ok().stderr;
    assert_eq!(summary, "nothing changed; left out live/extra/job.yaml, which no kustomization lists\n");
}

#[test]
fn a_path_that_the_walk_skips_is_an_error_until_it_is_named_or_excluded() {
    for (setup, path, why, is_readable) in [
        ("ln -s ../common/b.yaml app", "app/b.yaml", "leaves the folder", true),
        ("ln -s ../common app/more", "app/more", "leaves the folder", true),
        ("mv common app/.store; ln -s .store app/more", "app/more", "link to a folder", true),
        ("ln -s ../gone.yaml app/b.yaml", "app/b.yaml", "link to nothing", false),
        ("mv common app/gen; echo gen/ > app/.gitignore", "app/gen/b.yaml", ".gitignore", true),
        ("mkdir .git; mv common/b.yaml app; echo b.yaml > .gitignore", "app/b.yaml", ".gitignore", true),
        ("mv common app/templates; touch app/Chart.yaml", "app/templates/b.yaml", "helm template", false),
    ] {
        let sandbox = Sandbox::with(&[
            ("app/a.yaml", &map("a")),
            ("common/b.yaml", &map("b")),
            ("adds.yaml", "kind: Pipeline\nresources: [app]\n"),
        ]);
        assert_eq!(sandbox.sh(&format!("{setup}; inlay apply --stdout app")).fails_with(&[path, why]).stdout, "");
        sandbox.sh("inlay apply -c adds.yaml < /dev/null").fails_with(&[path, ".krmignore"]);
        assert_eq!(names(sandbox.sh(&format!("inlay apply --stdout --exclude {path} app"))), "a");
        if is_readable {
            assert_eq!(names(sandbox.sh(&format!("inlay apply --stdout app {path}"))), "a b", "{setup}");
        }
        sandbox.write("app/.krmignore", path.strip_prefix("app").unwrap());
        assert_eq!(names(sandbox.sh("inlay apply -c adds.yaml < /dev/null")), "a");
        // What a kustomization does not list is not missed.
        sandbox.write("app/kustomization.yaml", "resources: [a.yaml]\n");
        assert_eq!(names(sandbox.sh("rm app/.krmignore; inlay apply --stdout app")), "a");
    }
}

#[test]
fn a_kustomization_that_is_a_link_stands_for_its_own_folder() {
    let sandbox =
        Sandbox::with(&[("a.yaml", &map("a")), ("b.yaml", &map("b")), ("all/0.yaml", "resources: [a.yaml]\n")]);
    assert_eq!(names(sandbox.sh("ln -s all/0.yaml kustomization.yaml; inlay apply --stdout .")), "a");
}

#[test]
fn render_and_eval_keep_the_same_rules() {
    let render = "inlay render --stdout --image-pull-policy Never p";
    let printed = |outcome: Outcome| outcome.ok().stdout;
    for file in ["p/kustomization.yaml", "p/Kustomization"] {
        let sandbox = Sandbox::with(&[("p/Kptfile", KPTFILE), ("p/a.yaml", &map("a")), ("p/b.yaml", &map("b"))]);
        sandbox.write(file, "resources: [a.yaml]\n");
        assert_eq!(printed(sandbox.sh(render)), map("a"));
        let eval = "inlay eval --stdout --image-pull-policy Never --exec 'sed /path:/s/a.yaml/c.yaml/' p";
        sandbox.sh(eval).fails_with(&["a function has made p/c.yaml"]);
        sandbox.write(file, "resources: [a.yaml]\nnamePrefix: x-\n");
        sandbox.sh(render).fails_with(&["`namePrefix`", "render in place, and then run `inlay build p`"]);
    }
    let sandbox = Sandbox::with(&[("p/Kptfile", KPTFILE), ("p/a.yaml", &map("a")), ("common/b.yaml", &map("b"))]);
    sandbox.sh(&format!("ln -s ../common p/more; {render}")).fails_with(&["p/more", ".krmignore"]);
    assert_eq!(printed(sandbox.sh(&format!("echo more > p/.krmignore; {render}"))), map("a"));
}

#[test]
fn a_kustomization_that_a_krmignore_names_is_still_checked() {
    let render = "inlay render --stdout --image-pull-policy Never p";
    let sandbox = Sandbox::with(&[
        ("p/Kptfile", KPTFILE),
        ("p/.krmignore", "kustomization.yaml\n"),
        ("p/a.yaml", &map("a")),
        ("p/b.yaml", &map("b")),
        // Nothing in this folder is read, so nothing that is printed depends on it.
        ("p/overlay/kustomization.yaml", "namespace: other\nresources: [..]\n"),
    ]);
    for command in ["inlay apply --stdout p", "cd p; inlay apply --stdout .", render] {
        sandbox.write("p/kustomization.yaml", "namespace: shop\nresources: [a.yaml]\n");
        sandbox.sh(command).fails_with(&["`namespace` of "]);
        sandbox.write("p/kustomization.yaml", "resources: [a.yaml]\n");
        assert_eq!(sandbox.sh(command).ok().stdout, map("a"), "{command}");
    }
    assert_eq!(names(sandbox.sh("inlay apply --stdout --exclude kustomization.yaml p")), "a b");
    sandbox.sh("rm p/kustomization.yaml").ok();
    assert_eq!(names(sandbox.sh("inlay apply --stdout p")), "a b");
}

#[test]
fn a_kustomization_is_printed_only_on_its_own() {
    let kustomization = "resources: [a.yaml]\n";
    let sandbox =
        Sandbox::with(&[("d/kustomization.yaml", kustomization), ("d/a.yaml", &map("a")), ("d/b.yaml", &map("b"))]);
    for paths in ["d/*.yaml", "d d/kustomization.yaml"] {
        let outcome = sandbox.sh(&format!("inlay apply --stdout {paths}"));
        assert_eq!(outcome.fails_with(&["among the resources", "`--exclude d/kustomization.yaml`"]).stdout, "");
    }
    assert_eq!(names(sandbox.sh("inlay apply --stdout d")), "a");
    assert_eq!(names(sandbox.sh("inlay apply --stdout d/*.yaml --exclude d/kustomization.yaml")), "a b");
    assert_eq!(sandbox.sh("inlay apply --stdout d/kustomization.yaml").ok().stdout, kustomization);
}
