//! `inlay set-image` on files: its flags, its errors, and the hints that involve other commands.

use super::{POD, application, artifact, check, check_quiet, digests, refuse_then, set};
use crate::support::Sandbox;

#[test]
fn a_lone_tag_belongs_to_the_image_of_the_values_that_it_overrides() {
    let tag = "parameters: [{name: image.tag, value: OLD}, {name: db.image.tag, value: v1}]";
    check_quiet(
        "shop/web",
        &[
            &application(&format!("{{helm: {{valuesObject: {{image: {{repository: shop/web, tag: OLD}}}}, {tag}}}}}")),
            &application(&format!("{{helm: {{values: 'image: {{repository: shop/web, tag: OLD}}', {tag}}}}}")),
        ],
    );
    let files = [
        ("charts/web/values.yaml", "image: {repository: shop/web, tag: OLD}\n".into()),
        ("stages/live.yaml", "image: {tag: OLD}\n".into()),
        ("charts/web/unused.yaml", "image: {tag: v1}\n".into()),
        ("charts/web/.argocd-source-web.yaml", format!("helm: {{{tag}}}\n")),
        ("charts/db/values.yaml", "image: {repository: shop/db, tag: v1}\n".into()),
        (
            "apps/web.yaml",
            application(&format!("{{path: charts/web, helm: {{valueFiles: [../../stages/live.yaml], {tag}}}}}")),
        ),
        ("apps/db.yaml", application("{path: charts/db, helm: {parameters: [{name: image.tag, value: v1}]}}")),
        (
            "apps/fork.yaml",
            application(
                "{path: charts/web, helm: {valuesObject: {image: {repository: fork/web}}, \
                 parameters: [{name: image.tag, value: v1}]}}",
            ),
        ),
    ];
    let sandbox = Sandbox::new();
    for (name, text) in &files {
        sandbox.write(name, text.replace("OLD", "v1"));
    }
    assert!(sandbox.sh("inlay set-image shop/web:v2 .").ok().stderr.starts_with("changed 4 documents"));
    for (name, text) in &files {
        assert_eq!(sandbox.read(name), text.replace("OLD", "v2"), "{name}");
    }
}

#[test]
fn a_lone_tag_of_an_unknown_chart_is_refused_if_it_is_the_old_one() {
    let app = |parameters: &str| application(&format!("{{chart: web, helm: {{parameters: [{parameters}]}}}}"));
    let sandbox = Sandbox::with(&[
        ("values.yaml", "image: {repository: shop/web, tag: v1}\n"),
        ("other.yaml", &app("{name: image.tag, value: v7}")),
        ("app.yaml", &app("{name: image.tag, value: v1}")),
    ]);
    sandbox.sh("inlay set-image shop/web:v2 .").fails_with(&["app.yaml", "add the parameter `image.repository`"]);
    let named = app("{name: image.repository, value: shop/web}, {name: image.tag, value: v1}");
    sandbox.write("app.yaml", &named);
    sandbox.sh("inlay set-image shop/web:v2 .").ok();
    assert_eq!(sandbox.read("app.yaml"), named.replace("v1", "v2"));
}

#[test]
fn a_digest_under_an_unknown_key_is_refused() {
    let after = refuse_then(
        "image: {repository: web, tag: v1, digestChroot: 'sha256:%A'}",
        "inlay set-image web:v2 a.yaml",
        &["`digestChroot` would keep a digest", "first empty it"],
        "inlay set image.digestChroot '' a.yaml && inlay set-image web:v2 a.yaml",
    );
    assert_eq!(after, "image: {repository: web, tag: v2, digestChroot: ''}");
    let other = "{image: web, tag: v1, configChecksum: 'sha256:%A'}";
    check(&[("web:v2", other, &other.replace("v1", "v2"))]);
}

#[test]
fn a_range_is_never_taken_for_a_tag() {
    for (reference, tag) in [("    semver: '>=1.0.0'\n", "1.5.0"), ("    semver: 1.4.0\n", "latest")] {
        let after = refuse_then(
            &artifact(&format!("  ref:\n    tag: v1\n{reference}")),
            &format!("inlay set-image r.test/web:{tag} a.yaml"),
            &["inlay unset spec.ref.semver"],
            &format!("inlay unset spec.ref.semver a.yaml && inlay set-image r.test/web:{tag} a.yaml"),
        );
        assert_eq!(after, artifact(&format!("  ref:\n    tag: {tag}\n")));
    }
}

#[test]
fn the_next_bump_keeps_the_new_registry() {
    let sandbox = Sandbox::with(&[("a.yaml", "image: a/web:1 # kpt-set: a/web:${tag}\n")]);
    sandbox.sh("inlay set-image a/web=b/web a.yaml && inlay apply --set tag=2 a.yaml").ok();
    assert_eq!(sandbox.read("a.yaml"), "image: b/web:2 # kpt-set: b/web:${tag}\n");
}

#[test]
fn a_name_that_changes_in_both_is_refused() {
    let after = refuse_then(
        "image: a/web:1 # kpt-set: ${registry}/web:${tag}\n",
        "inlay set-image a/web=b/api a.yaml",
        &["does not fit this field's marker", "first write the new name into the marker"],
        "sed 's,}/web,}/api,' a.yaml | inlay set-image a/web=b/api > b.yaml && mv b.yaml a.yaml",
    );
    assert_eq!(after, "image: b/api:1 # kpt-set: ${registry}/api:${tag}\n");
}

#[test]
fn a_marker_that_cannot_be_rewritten_is_refused() {
    let text = "a: {\n  # why\n  image: 'a/web:1', # kpt-set: a/web:${tag}\n  b: c\n}\n";
    let after = refuse_then(
        text,
        "inlay set-image a/web=b/web a.yaml",
        &["cannot be rewritten", "first write the new name into the marker"],
        "sed 's,set: a/,set: b/,' a.yaml | inlay set-image a/web=b/web > b.yaml && mv b.yaml a.yaml",
    );
    assert_eq!(after, text.replace("a/web", "b/web"));
}

#[test]
fn a_stream_overwrites_it_quietly() {
    let sandbox = Sandbox::with(&[
        ("a.yaml", "kind: Pod\nimage: web:${TAG}\n"),
        ("c.yaml", "kind: SetImages\nimages: [{name: web, newTag: v2}]\n"),
    ]);
    for line in ["set-image web:v2 < a.yaml", "set-image web:v2 --stdout a.yaml", "apply -c c.yaml --stdout a.yaml"] {
        let outcome = sandbox.sh(&format!("inlay {line}")).ok();
        assert_eq!((&*outcome.stdout, &*outcome.stderr), ("kind: Pod\nimage: web:v2\n", "changed 1 document\n"));
    }
    check_quiet("web", &["- image: web:OLD\n- image: db:${TAG}\n"]);
}

#[test]
fn a_config_leaves_it_in_place_until_it_is_named() {
    let pod = "kind: Pod\nspec: {containers: [{image: 'web:{{.tag}}'}]}\n";
    let sandbox = Sandbox::with(&[("a.yaml", pod)]);
    for config in
        ["SetImages, images: [{name: web, newTag: v2}]", "ImageTagTransformer, imageTag: {name: web, newTag: v2}"]
    {
        sandbox.write("c.yaml", format!("{{kind: {config}}}"));
        let stderr = sandbox.sh("inlay apply -c c.yaml a.yaml").ok().stderr;
        assert!(stderr.starts_with("warning: ") && stderr.contains("`name: 'web:{{.tag}}'`"), "{stderr}");
        assert_eq!(sandbox.read("a.yaml"), pod);
    }
    sandbox.write("c.yaml", "{kind: SetImages, images: [{name: 'web:{{.tag}}', newTag: v2}]}");
    sandbox.sh("inlay apply --strict -c c.yaml a.yaml").ok();
    assert_eq!(sandbox.read("a.yaml"), pod.replace("{{.tag}}", "v2"));
}

#[test]
fn a_tag_that_is_a_templates_action() {
    let values = "image:\n  repository: shop/web\n  tag: {{ .tag }}\n";
    let sandbox = Sandbox::with(&[("pod.yaml", POD), ("values.yaml", values)]);
    sandbox.sh("inlay set-image shop/web:v2 .").fails_with(&["`tag` is not text", "--exclude"]);
    assert_eq!(sandbox.read("pod.yaml"), POD);
    sandbox.sh("inlay set-image shop/web:v2 --exclude values.yaml .").ok();
    assert_eq!(set("shop/web=b/web", values).ok().stdout, values.replace("shop", "b"));
}

#[test]
fn a_patch_with_no_operation_for_the_tag() {
    let (name, tag) =
        ("- {op: add, path: /image/repository, value: web}\n", "{op: add, path: /image/tag, value: \"\"}");
    let after = refuse_then(
        name,
        "inlay set-image web:v2 a.yaml",
        &["no operation for its `tag`", tag],
        &format!("echo '- {tag}' >> a.yaml && inlay set-image web:v2 a.yaml"),
    );
    assert_eq!(after, format!("{name}- {}\n", tag.replace("\"\"", "\"v2\"")));
}

#[test]
fn containers_that_would_lose_what_a_transformer_gives_them() {
    let text = |image: &str| format!("{POD}---\nkind: ImageTagTransformer\nimageTag: {{{image}}}\n");
    let after = refuse_then(
        &text("name: shop/web, newTag: v5"),
        "inlay set-image shop/web=b/web a.yaml",
        &["would lose its version", "shop/web=b/web:TAG"],
        "inlay set-image shop/web=b/web:v5 a.yaml",
    );
    assert!(after.contains("image: 'b/web:v5'"), "{after}");
    let after = refuse_then(
        &text("name: 'shop/web:v1', newName: b/web"),
        "inlay set-image shop/web:v2 a.yaml",
        &["would lose its new name", "first drop the version"],
        "inlay set imageTag.name shop/web --kind ImageTagTransformer a.yaml && inlay set-image shop/web:v2 a.yaml",
    );
    assert!(after.ends_with("{name: 'shop/web', newName: b/web, newTag: v2}\n"), "{after}");
}

#[test]
fn an_entry_for_a_misspelt_name() {
    let entries = "kind: Kustomization\nimages:\n- name: shop/web\n  newTag: v1\n";
    for name in ["shop/wbe", "shop/webs", "web"] {
        let after = refuse_then(
            entries,
            &format!("inlay set-image {name}:v2 a.yaml"),
            &["did you mean \"shop/web\"?", &format!("{name}={name}:v2")],
            &format!("inlay set-image {name}={name}:v2 a.yaml && inlay set-image --check {name}:v2 a.yaml"),
        );
        assert_eq!(after, format!("{entries}- name: {name}\n  newTag: v2\n"));
    }
    assert!(set("shop/web:v2,shop/webs:v2,shop/api:v2", entries).ok().stdout.contains("shop/webs"));
}

#[test]
fn an_image_in_an_encrypted_document() {
    let encrypted = format!("{POD}sops: {{mac: 'ENC[AES256_GCM,data:bWFj,iv:aXY=,tag:dGFn,type:str]'}}\n");
    let sandbox = Sandbox::with(&[("pod.yaml", POD), ("secret.yaml", &encrypted)]);
    sandbox.sh("inlay set-image shop/web:v2 .").fails_with(&["SOPS", "with --exclude"]);
    sandbox.sh("inlay set-image shop/web:v2 --exclude secret.yaml .").ok();
    assert_eq!([sandbox.read("pod.yaml"), sandbox.read("secret.yaml")], [POD.replace("v1", "v2"), encrypted]);
}

#[test]
fn bad_input_says_what_to_write_and_prints_nothing() {
    let input = "kind: Pod\nimage: a.io/shop/web:1\n---\nkind: Secret\nstringData: {image: 'hunter2:1'}\n";
    for (arguments, expected) in [
        ("a.io/shop/web", "gives no new name, tag or digest"),
        ("a.io/shop/web:", "the tag is empty"),
        ("a.io/shop/web:1+2", "a tag has only"),
        ("a.io/shop/web=Web", "lower case"),
        ("a.io/shop/web@sha256:12", "64 digits"),
        ("a.io/shop/web:2,", "names no image"),
        ("a.io/shop/web:2,a.io/shop/web:3", "given twice"),
        ("a.io/shop/web:2,a.io/shop/wep:2", "did you mean \"a.io/shop/web\"?"),
        ("web:2", "with its registry; did you mean \"a.io/shop/web\"?"),
        ("a.io/shop/web:0=:2", "by that name there is \"a.io/shop/web:1\""),
        ("hunter3:2", "the images are \"a.io/shop/web\"\n"),
        ("a.io/shop/web:2 --kind Secret", "is in no image field"),
        ("a.io/shop/web:2 --kind Pdo", "did you mean \"Pod\"?"),
    ] {
        assert_eq!(set(arguments, input).fails_with(&[expected]).stdout, "");
    }
    set("web:2", "image: web:1\nimage: web:1\n").fails_with(&["image"]);
}

#[test]
fn only_a_named_kustomization_gets_an_entry() {
    let sandbox = Sandbox::with(&[("a/kustomization.yaml", "resources: [../b]\r\n")]);
    sandbox.sh("inlay set-image web:1.20 a").fails_with(&["is in no image field"]);
    sandbox.sh("for _ in 1 2; do inlay set-image web:1.20,db=a/db a/kustomization.yaml; done").ok();
    let expected = "resources: [../b]\nimages:\n- name: web\n  newTag: \"1.20\"\n- name: db\n  newName: a/db\n";
    assert_eq!(sandbox.read("a/kustomization.yaml"), expected.replace('\n', "\r\n"));
}

#[test]
fn a_component_with_a_tag_suffix_can_be_left_out() {
    let component = "kind: Component\nimages: [{name: shop/web, tagSuffix: SUFFIX}]\n";
    let sandbox = Sandbox::with(&[("pod.yaml", POD), ("suffix/kustomization.yaml", component)]);
    sandbox.sh("inlay set-image shop/web:v2 .").fails_with(&["leave its file out with --exclude"]);
    sandbox.sh("inlay set-image shop/web:v2 --exclude suffix/kustomization.yaml .").ok();
    assert_eq!(sandbox.read("pod.yaml"), POD.replace("v1", "v2"));
    assert_eq!(sandbox.read("suffix/kustomization.yaml"), component);
}

#[test]
fn a_dropped_digest_does_not_come_back_with_the_next_setter() {
    let sandbox = Sandbox::with(&[("a.yaml", &digests("image: web:1@sha256:%A # kpt-set: web:${t}@sha256:%A\n"))]);
    sandbox.sh("inlay set-image web:2 a.yaml && inlay apply --set t=3 a.yaml").ok();
    assert_eq!(sandbox.read("a.yaml"), "image: web:3 # kpt-set: web:${t}\n");
}
