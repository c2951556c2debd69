//! kpt and kustomize walk a function's output beside its input, to restore comments and the order
//! of keys. Each edit here must come through that pass as `inlay apply` writes it.

use crate::support::{Sandbox, documents};

const HEADER: &str = "# Copyright header\n";

/// Whether the item may keep its ids, without which kpt drops its licence header.
#[derive(Clone, Copy, PartialEq)]
enum Ids {
    Kept,
    Dropped,
}
use Ids::{Dropped, Kept};

/// A name, the lines after `metadata.name`, and JSON patch operations.
#[rustfmt::skip]
const CASES: &[(&str, Ids, &str, &str)] = &[
    ("scalar-to-list", Dropped, "a: 1 # one", "{op: replace, path: /a, value: [x]}"),
    ("list-to-mapping", Dropped, "a:\n- x", "{op: replace, path: /a, value: {k: v}}"),
    ("mapping-to-scalar", Dropped, "a:\n  k: v", "{op: replace, path: /a, value: x}"),
    ("insert-mapping", Dropped, "a:\n- n: x # kpt-set: ${x}\n- n: z", "{op: add, path: /a/0, value: {n: w}}"),
    ("remove-mapping", Dropped, "a:\n- n: x # kpt-set: ${x}\n- n: z", "{op: remove, path: /a/0}"),
    ("insert-plain-mapping", Kept, "a:\n- n: x\n- n: z", "{op: add, path: /a/0, value: {n: w}}"),
    ("insert-other-key-order", Dropped, "a:\n- k: 1\n  n: x", "{op: add, path: /a/0, value: {n: w, k: 2}}"),
    ("insert-nested-key-order", Dropped, "a:\n- m: {k: 1, n: x}", "{op: add, path: /a/0, value: {m: {n: w, k: 2}}}"),
    ("insert-other-shape", Dropped, "a:\n- n: x", "{op: add, path: /a/0, value: {n: [w]}}"),
    ("reorder-mappings", Dropped, "a:\n- n: x # ex\n- n: z", "{op: move, from: /a/0, path: /a/1}"),
    ("empty-a-commented-list", Dropped, "a: # kpt-set: ${a}\n- x\nz: 1", "{op: remove, path: /a/0}"),
    ("empty-a-commented-mapping", Dropped, "a: # note\n  k: v\nz: 1", "{op: remove, path: /a/k}"),
    ("fill-an-empty-list", Kept, "a: [] # note\nz: 1", "{op: add, path: /a/-, value: x}"),
    ("fill-a-commented-blank", Dropped, "a: # note\nz: 1", "{op: replace, path: /a, value: x}"),
    ("blank-to-mapping", Kept, "a:\nz: 1", "{op: replace, path: /a, value: {k: v}}"),
    ("null-to-scalar", Kept, "a: null # note\nz: 1", "{op: replace, path: /a, value: x}"),
    ("null-to-mapping", Dropped, "a: null # note\nz: 1", "{op: replace, path: /a, value: {k: {l: v}}}"),
    ("list-to-null", Kept, "a:\n- x\nz: 1", "{op: replace, path: /a, value: null}"),
    ("commented-list-to-null", Dropped, "a: # note\n- x\nz: 1", "{op: replace, path: /a, value: null}"),
    ("scalar-to-scalar", Kept, "a: 1 # note\nz: 1", "{op: replace, path: /a, value: 2}"),
    ("scalar-to-block", Kept, "a: x # note\nz: 1", r#"{op: replace, path: /a, value: "x\nw\n"}"#),
    ("flow-to-flow", Kept, "a: [x] # note\nz: 1", "{op: add, path: /a/-, value: w}"),
    ("append-mapping", Kept, "a:\n- n: x # note", "{op: add, path: /a/-, value: {n: w}}"),
    ("remove-last-mapping", Kept, "a:\n- n: x\n- n: z # note", "{op: remove, path: /a/1}"),
    ("prepend-scalar", Kept, "a:\n- x # note\n- z", "{op: add, path: /a/0, value: w}"),
    ("remove-scalar", Kept, "a:\n- x # note\n- z", "{op: remove, path: /a/0}"),
    ("prepend-equal-scalar", Dropped, "a:\n- x # note\n- z", "{op: add, path: /a/0, value: x}"),
    ("remove-one-of-equal-scalars", Dropped, "a:\n- -v # note\n- -v", "{op: remove, path: /a/0}"),
    ("prepend-equal-below-comment", Dropped, "a:\n# note\n- x\n- z", "{op: add, path: /a/0, value: x}"),
    ("replace-list-of-scalars", Kept, "a:\n- x\n- z", "{op: replace, path: /a, value: [x, w]}"),
    ("insert-list-in-lists", Dropped, "a:\n- - x # note", "{op: add, path: /a/0, value: [x, w]}"),
    ("remove-commented-key", Kept, "# about a\na: 1 # note\nz: 1", "{op: remove, path: /a}"),
    ("rename-last-key", Kept, "z: 1\na: 1 # note", "{op: move, from: /a, path: /b}"),
    ("replace-mapping", Kept, "a:\n  k: 1 # note\n  l: 2", "{op: replace, path: /a, value: {k: 3, l: 4}}"),
    ("edit-through-alias", Dropped, "a: &a\n  k: 1\nb: *a", "{op: replace, path: /b/k, value: 2}"),
    ("edit-anchored", Dropped, "a: &a\n  k: 1\nb: *a", "{op: replace, path: /a/k, value: 2}"),
    ("replace-scalar-alias", Kept, "a: &a x\nb: *a # note", "{op: replace, path: /b, value: w}"),
    ("alias-of-mapping-to-scalar", Kept, "a: &a\n  k: 1\nb: *a", "{op: replace, path: /b, value: w}"),
    ("anchored-mapping-to-scalar", Dropped, "a: &a\n  k: 1\nb: *a", "{op: replace, path: /a, value: w}"),
    ("edit-anchored-scalar", Kept, "a: &a x # one\nb: *a # two", "{op: replace, path: /a, value: w}"),
    ("remove-anchored", Dropped, "a: &a [x]\nb: *a", "{op: remove, path: /a}"),
    ("edit-beside-alias", Kept, "a: &a [x]\nb: *a", "{op: add, path: /c, value: 1}"),
    ("override-merged-key", Kept, "a: &a\n  k: 1\nb:\n  <<: *a\n  l: 2", "{op: replace, path: /b/k, value: [2]}"),
    ("remove-merged-key", Kept, "a: &a\n  k: 1\n  m: 1\nb:\n  <<: *a", "{op: remove, path: /b/k}"),
    ("replace-annotations", Kept, "  annotations:\n    k: v # note", "{op: replace, path: /metadata/annotations, value: {l: w}}"),
    ("add-annotations", Kept, "a: 1", "{op: add, path: /metadata/annotations, value: {l: w}}"),
    ("remove-annotations", Kept, "  annotations:\n    k: v\na: 1", "{op: remove, path: /metadata/annotations}"),
    ("replace-metadata", Kept, "  labels:\n    k: v", "{op: replace, path: /metadata, value: {name: replace-metadata}}"),
    ("nothing", Kept, "a: 1 # note", "{op: test, path: /a, value: 1}"),
];

fn resource(name: &str, body: &str) -> String {
    format!("apiVersion: example.test/v1\nkind: Thing\nmetadata:\n  name: {name}\n{body}\n")
}

/// A file for each case in `package` and in `direct`, where `inlay apply` has edited it.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut config = "apiVersion: inlay.krm/v1\nkind: ApplyPatches\nmetadata:\n  name: edits\n  annotations:\n    \
                      config.kubernetes.io/function: 'exec: {path: apply-patches}'\npatches:\n"
        .to_string();
    for (name, _, body, operations) in CASES {
        sandbox.write(format!("package/{name}.yaml"), format!("{HEADER}\n{}", resource(name, body)));
        config += &format!("- target: {{name: {name}}}\n  patch: [{operations}]\n");
    }
    sandbox.write("edits.yaml", config);
    sandbox.sh("cp -r package direct && inlay apply -c edits.yaml direct").ok();
    sandbox
}

#[test]
fn kpt_writes_every_edit_as_it_was_meant() {
    let sandbox = sandbox();
    // A run of `cat` gives the direct edits kpt's formatting.
    sandbox.sh("kpt fn eval package --exec apply-patches --fn-config edits.yaml --image-pull-policy Never").ok();
    sandbox.sh("kpt fn eval direct --exec cat --image-pull-policy Never").ok();
    let mut faults = String::new();
    for (name, ids, ..) in CASES {
        let direct = sandbox.read(format!("direct/{name}.yaml"));
        let body = direct.strip_prefix(HEADER).unwrap();
        let expected = &format!("{}{body}", if *ids == Kept { HEADER } else { "" });
        let written = sandbox.read(format!("package/{name}.yaml"));
        if written != *expected {
            faults += &format!("{name}:\n{}\n", crate::support::diff(expected, &written));
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

/// Skipping the pass would keep the key's place, but cost the licence header, which is the greater loss.
#[test]
fn kpt_moves_a_renamed_key_to_the_end_and_loses_nothing() {
    let before = format!("{HEADER}\n{}", resource("a", "# above\na: 1 # note\nz: 1"));
    let config = "apiVersion: inlay.krm/v1\nkind: ApplyPatches\nmetadata: {name: edits}\n\
                  patches: [{target: {name: a}, patch: [{op: move, from: /a, path: /b}]}]\n";
    let sandbox = Sandbox::with(&[("package/a.yaml", &before), ("edits.yaml", config)]);
    sandbox.sh("kpt fn eval package --exec apply-patches --fn-config edits.yaml --image-pull-policy Never").ok();
    assert_eq!(sandbox.read("package/a.yaml"), format!("{HEADER}{}", resource("a", "z: 1\n# above\nb: 1 # note")));
}

#[test]
fn kustomize_builds_every_edit_as_it_was_meant() {
    let sandbox = sandbox();
    let files = CASES.iter().map(|(name, ..)| format!("{name}.yaml")).collect::<Vec<_>>().join(", ");
    sandbox.write("direct/kustomization.yaml", format!("resources: [{files}]\n"));
    sandbox.write("package/kustomization.yaml", format!("resources: [{files}]\ntransformers: [edits.yaml]\n"));
    let built =
        sandbox.sh("cp edits.yaml package && kustomize build --enable-alpha-plugins --enable-exec package").ok();
    let (built, direct) = (documents(&built.stdout), documents(&sandbox.sh("kustomize build direct").ok().stdout));
    assert_eq!(built.len(), CASES.len());
    built.iter().zip(&direct).for_each(|(built, direct)| assert_eq!(built, direct));
}

#[test]
fn a_list_setter_leaves_no_marker_on_the_next_field() {
    for (before, value, after) in [
        ("l: # kpt-set: ${l}\n- a", "[]", "l: [] # kpt-set: ${l}"),
        ("l: # kpt-set: ${l}\n- a", "[b, c]", "l: # kpt-set: ${l}\n- b\n- c"),
        ("l: [a] # kpt-set: ${l}", "[b, c]", "l: [b, c] # kpt-set: ${l}"),
        ("l: # kpt-set: ${l}", "b", "l: b # kpt-set: ${l}"),
    ] {
        let sandbox = Sandbox::with(&[("a.yaml", &resource("a", &format!("{before}\nz: 1")))]);
        sandbox.sh(&format!("kpt fn eval --exec apply-setters -- 'l={value}'")).ok();
        assert_eq!(sandbox.read("a.yaml"), resource("a", &format!("{after}\nz: 1")));
    }
}
