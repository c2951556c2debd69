//! Each form of an image, and what `set-image` reports about it.

use super::{check, set, set_in_file};
use crate::functions::testing::{Outcome, run};

#[test]
fn each_argument_changes_its_parts() {
    for (argument, expected) in [
        ("web:2", "web:2"),
        ("web=:2", "web:2"),
        ("web=*:2", "web:2"),
        ("web@sha256:%B", "web@sha256:%B"),
        ("web:2@sha256:%B", "web:2@sha256:%B"),
        ("web=localhost:5000/web", "localhost:5000/web:1@sha256:%A"),
        ("web=shop/web:*", "shop/web:1@sha256:%A"),
        ("web:1=web:2", "web:2"),
        ("web=new,new:3", "new:3"),
    ] {
        check(&[(argument, "image: web:1@sha256:%A\n", &format!("image: {expected}\n"))]);
    }
    check(&[
        (
            "host:5000/web:2",
            "- image: host:5000/web\n- image: host:5000",
            "- image: host:5000/web:2\n- image: host:5000",
        ),
        ("web:1=web:2", "[{image: 'web:1'}, {image: 'web:3'}]", "[{image: 'web:2'}, {image: 'web:3'}]"),
        ("web:2", "a: {image: \"\\x77eb:1\"}", "a: {image: \"\\x77eb:2\"}"),
        ("IMAGE=web:2", "\u{feff}image: IMAGE  # a\r\nb: c", "\u{feff}image: web:2  # a\r\nb: c"),
    ]);
}

#[test]
fn split_values_keep_their_keys() {
    check(&[
        (
            "a.io/web:1.20",
            "{registry: a.io, repository: web, tag: 1}",
            "{registry: a.io, repository: web, tag: \"1.20\"}",
        ),
        ("a.io/web:v2", "{registry: a.io, image: web, tag: v1}", "{registry: a.io, image: web, tag: v2}"),
        ("web:v2", "{image: web, imageTag: v1}", "{image: web, imageTag: v2}"),
        ("web:v2", "{repo: web, tag: v1, sha: 3f2a1bc}", "{repo: web, tag: v2, sha: 3f2a1bc}"),
        ("web:v2", "image: {repository: web, version: v1}", "image: {repository: web, version: v2}"),
        ("a/web:v2", "image: {repository: a, name: web, tag: v1}", "image: {repository: a, name: web, tag: v2}"),
        ("a/web:v2", "image: {repository: a/web, name: x, tag: v1}", "image: {repository: a/web, name: x, tag: v2}"),
        ("a/web:v2", "{repository: a, image: web, version: v1}", "{repository: a, image: web, version: v2}"),
        ("web:v2", "image: {name: web, tag: v1}", "image: {name: web, tag: v2}"),
        ("web:v2", "image:\n  repository: web\n", "image:\n  repository: web\n  tag: v2\n"),
        ("web:v2", "repository: web\ntag:\ndigest: sha256:%A\n", "repository: web\ntag: v2\ndigest: \"\"\n"),
        ("web:v2", "{repository: web, tag: v1, sha: %A}", "{repository: web, tag: v2, sha: \"\"}"),
        ("web:v2", "{repository: web, tag: 'v1@sha256:%A'}", "{repository: web, tag: 'v2'}"),
        ("web@sha256:%B", "repository: web\ntag: v1\n", "repository: web\ntag: v1@sha256:%B\n"),
        ("web@sha256:%B", "{repository: web, tag: v1, digest: ''}", "{repository: web, tag: v1, digest: 'sha256:%B'}"),
        ("web:v2@sha256:%B", "{repository: web, tag: v1, sha: ''}", "{repository: web, tag: v2, sha: '%B'}"),
        ("web=new", "{repository: web, tag: 1.20}", "{repository: new, tag: 1.20}"),
        ("a.io/web=b:5/c/d", "registry: a.io\nrepository: web\ntag: v\n", "registry: b:5\nrepository: c/d\ntag: v\n"),
        (
            "a.io/x/web=a.io/x/y",
            "{registry: a.io/x, repository: web, tag: v}",
            "{registry: a.io/x, repository: \"y\", tag: v}",
        ),
        ("a.io/web=c/d", "{registry: a.io, repository: web, tag: v}", "{registry: docker.io, repository: c/d, tag: v}"),
    ]);
}

#[test]
fn entries_are_found_by_either_name() {
    let entry = |fields: &str| format!("images:\n- name: web\n{fields}");
    for (argument, old, new) in [
        ("web:v2", "  newName: a/web\n  digest: sha256:%A\n", "  newName: a/web\n  newTag: v2\n"),
        ("a/web:v2", "  newName: a/web\n  newTag: v1\n", "  newName: a/web\n  newTag: v2\n"),
        ("web=a/web", "  newTag: v1\n", "  newTag: v1\n  newName: a/web\n"),
        ("web@sha256:%B", "  newTag: v1\n", "  digest: sha256:%B\n"),
        ("web:v2@sha256:%B", "  newTag: v1@sha256:%A\n", "  newTag: v2@sha256:%B\n"),
        ("web:v2", "  newName: a/web:v1\n", "  newName: a/web\n  newTag: v2\n"),
    ] {
        check(&[(argument, &entry(old), &entry(new))]);
    }
}

#[test]
fn patches_and_strings_are_reached() {
    for text in [
        "- {op: test, path: /spec/containers/0/image, value: 'web:OLD'}\n- {op: add, path: /spec/containers/0/image, value: 'web:OLD'}",
        "- {op: add, path: /v/image/repository, value: web}\n- {op: add, path: /w/tag, value: v0}\n- {op: add, path: /v/image/tag, value: OLD}",
        "- {op: add, path: /v/image, value: {name: web, tag: OLD}}",
        "- {op: add, path: /images/-, value: {name: web, newTag: OLD}}",
        "a: [image: 'web:OLD']\nb:\n  ? image\n  : web:OLD\nc: {d: &n web}\ne: {f: {repository: *n, tag: OLD}}\n",
        "volumes: [{image: {reference: 'web:OLD'}}]",
        "a: '{\"image\":\"web:OLD\"}'\nb: \"image:\\n  repository: web\\n  tag: OLD\\n\"\n",
        "a: |\n  b: |\n    image: web:OLD\n  ---\n  image: web:OLD\n",
        "kind: List\nitems:\n- {kind: Pod, image: 'web:OLD'}\n",
        "image: web:OLD\nlabels: {image: web}\nname: web\nrepository: web\ndescription: 'image: web'\nb: {image: a/web}\n",
    ] {
        check(&[("web:v2", &text.replace("OLD", "v1"), &text.replace("OLD", "v2"))]);
    }
}

#[test]
fn aliases_follow_their_anchor_but_never_lead_to_another_image() {
    let two = "a: {repository: a, tag: &t v1}\nb: {repository: b, tag: *t}\n";
    let merged = "a: &a\n  repository: a\n  tag: v1\nb:\n  <<: *a\n  repository: b\nc:\n  <<: *a\n";
    check(&[
        ("web:2", "x: &i web:1\na: {image: *i}\nimage: *i\n", "x: &i web:2\na: {image: *i}\nimage: *i\n"),
        ("web:2", "name: &n web\nimage: *n\n", "name: &n web\nimage: web:2\n"),
        ("a:v2,b:v2", two, &two.replace("v1", "v2")),
        ("b:v2", two, &two.replace("*t", "v2")),
        ("a:v2,b:v1", two, &two.replace("v1", "v2").replace("*t", "v1")),
        ("a:v2", merged, &merged.replace("v1", "v2").replace("repository: b\n", "repository: b\n  tag: v1\n")),
        ("a:v2,b:v2", merged, &merged.replace("repository: b\n", "repository: b\n  tag: v1\n").replace("v1", "v2")),
        ("b:v2", merged, &merged.replace("repository: b\n", "repository: b\n  tag: v2\n")),
        ("a:v2", "image: &a\n  repository: a\nb: *a\n", "image: &a\n  repository: a\n  tag: v2\nb: *a\n"),
    ]);
}

#[test]
fn what_may_surprise_is_a_note() {
    for (input, note) in [
        ("image: a/web:1@sha256:%A", "the old digest is dropped"),
        ("[{image: 'a/web:1'}, {image: 'a/web:*'}]", "its tag is a pattern"),
        ("{image: 'a/web:v1', version: '1'}", "`version` still has the old version"),
        ("image: a/web", "held only a name"),
        ("image: a/web:1 # kpt-set: a/web:${tag}", "give the setter its new value"),
        ("repository: a/web\ntag: v1 # {\"$imagepolicy\": \"ns:web:tag\"}", "ImagePolicy"),
        ("image: a/web:1\nargs: [--sidecar=a/web:1]", "names the image \"a/web:1\" too"),
        ("image: a/web:1\nb: |\n  {{ if .a }}\n  image: a/web:1\n", "names the image \"a/web:1\" too"),
        ("repository: a/web\ntag: &t v1\nother: *t", "change with it"),
    ] {
        let messages = set("a/web:2", input).ok_strictly().messages;
        assert!(messages.starts_with("note: ") && messages.contains(note), "{input}: {messages}");
    }
    assert_eq!(set("redis:7", "image: redis:6\naddress: redis:6379").ok().messages, "");
    assert!(set("old=new:2", "image: new:2").ok().messages.contains("is there already"));
}

#[test]
fn a_suffix_is_missed_only_where_no_tag_gets_it() {
    let config = "{kind: SetImages, images: [{name: web, tagSuffix: -debug}]}";
    let entry = "kind: Kustomization\nimages: [{name: web, newName: a/web}]";
    assert!(run(entry, config).ok().messages.starts_with("warning: this image has no tag"));
    let outcome = run(&format!("{entry}\n---\nkind: Pod\nimage: web:v1"), config).ok();
    assert!(outcome.text.contains("web:v1-debug") && outcome.messages.is_empty(), "{}", outcome.messages);
}

#[test]
fn a_step_finds_what_an_earlier_one_wrote() {
    let patch = "{kind: ApplyPatches, patches: [{target: {kind: K}, patch: {a: {b: [{image: 'web:1'}]}}}]}";
    let config =
        format!("kind: Pipeline\nsteps:\n- {patch}\n- {{kind: SetImages, images: [{{name: web, newTag: v2}}]}}");
    assert!(run("kind: K\na: {}", &config).ok().text.contains("web:v2"));
}

#[test]
fn an_entry_that_names_a_version_gets_a_twin_for_the_new_one() {
    let pod = "kind: Pod\nspec: {containers: [{image: 'web:v1'}]}\n";
    let entry = "kind: Kustomization\nimages:\n- name: web:v1\n  newName: mirror/web\n";
    let twin = "  newTag: v2\n- name: web:v2\n  newName: mirror/web\n  newTag: v2\n";
    let expected = format!("{}---\n{entry}{twin}", pod.replace("v1", "v2"));
    check(&[("web:v2", &format!("{pod}---\n{entry}"), &expected), ("web:v2", &expected, &expected)]);
}

#[test]
fn a_name_with_a_version_is_found_and_a_merged_tag_stays_with_another_registry() {
    let merged = "a: &a\n  registry: a.test\n  repository: web\n  tag: v1\nb:\n  <<: *a\n  registry: b.test\n";
    check(&[
        ("web:v2", "image: {name: web, version: v1}", "image: {name: web, version: v2}"),
        ("a.test/web:v2", merged, &(merged.replace("v1", "v2") + "  tag: v1\n")),
    ]);
}

#[test]
fn split_values_in_a_template_get_a_note() {
    let values = "values: |\n  image:\n    repository: shop/web\n    tag: v1\n  {{- if .ha }}\n  a: 3\n  {{- end }}\n";
    let Outcome { text, messages, .. } =
        set_in_file("shop/web:v2", &format!("kind: K\nimage: shop/web:v1\n{values}")).ok();
    assert!(messages.starts_with("note: this string names the image \"shop/web\", but does not parse"), "{messages}");
    assert_eq!(text, format!("kind: K\nimage: shop/web:v2\n{values}"));
}
