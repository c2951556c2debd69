//! What an external function changed within a document is reconciled with the smallest edits.

use super::{TestPackage, Value, config_map, yaml};

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n";

/// A function gives a Pod the `spec` that `after` means, and the file must then be `after`.
#[track_caller]
fn reconciles(before: &str, after: &str) {
    let (before, after) = (format!("{POD}spec:\n{before}"), format!("{POD}spec:\n{after}"));
    let package = TestPackage::with(&[("pkg/pod.yaml", &before)]);
    let mut expected = yaml(&after);
    expected.apply_merge().unwrap();
    package.render_items(|items| items[0]["spec"] = expected["spec"].clone()).ok();
    assert_eq!(package.read("pkg/pod.yaml"), after);
}

/// What becomes of a ConfigMap's `rest` when a function replaces pieces of its input's text.
#[track_caller]
fn after_replacing(rest: &str, replacements: &[(&str, &str)]) -> String {
    let package = TestPackage::with(&[("pkg/map.yaml", &config_map("map", rest))]);
    let replace = |text: String, (old, new): &(&str, &str)| {
        assert!(text.contains(old), "{old:?} is not in: {text}");
        text.replace(old, new)
    };
    package.render_text(|sent| replacements.iter().fold(sent, replace)).ok();
    package.read("pkg/map.yaml").replace(&config_map("map", ""), "")
}

fn env(items: &[&str]) -> String {
    format!("  containers:\n  - name: web\n    env:\n{}", items.concat())
}

const A: &str = "    # About A.\n    - name: A\n      value: 'on'   # kpt-set: ${a}\n";
const B: &str = "    - name: B\n      value: two # kpt-set: ${b}\n";
const NEW: &str = "    - name: NEW\n      value: fresh\n";

#[test]
fn a_marker_stays_with_its_item() {
    reconciles(&env(&[A, B]), &env(&[NEW, A, B]));
    reconciles(&env(&[A, B]), &env(&[B]));
    reconciles(&env(&[A, B]), &env(&[B, A]));
    reconciles(&env(&[A, B]), &env(&[NEW, &B.replace("two", "three"), &A.replace("'on'", "'no more'")]));
}

#[test]
fn an_item_with_another_key_is_renamed_only_if_it_is_otherwise_alike_and_in_its_place() {
    reconciles(&env(&[A, B]), &env(&[&A.replace("name: A", "name: C"), B]));
    reconciles(&env(&[A, B]), &env(&[NEW, B]));
    reconciles(&env(&[B, NEW]), &env(&[NEW, "    - name: C\n      value: two\n"]));
    reconciles("  imagePullSecrets:\n  - name: a # ours\n", "  imagePullSecrets:\n  - name: b # ours\n");
}

#[test]
fn items_with_no_key_are_paired_by_content() {
    let list =
        |items: &str| format!("  args:\n{}", items.split(',').map(|item| format!("  - {item}\n")).collect::<String>());
    for (before, after) in [
        ("--level=info # loud,x # last", "--new,--level=debug # loud,x # last"),
        ("-v # one,a,-v # two,b", "-v # two,b"),
        ("a # 1,a # 2,a # 3", "a # 1,b # 2,a # 3"),
        ("-a,p # of a,-b,q # of b", "-a,q # of a,-b,r # of b"),
        ("a # 1,b # 2,c # 3", "c # 3,a # 1,b # 2"),
        ("gone # 1,kept # 2", "kept # 2,added"),
        ("'1.1' # 1,'1.10' # 2", "'1.10' # 2"),
        ("{key: a} # 1,{key: b} # 2", "{key: c},{key: a} # 1,{key: b} # 2"),
    ] {
        reconciles(&list(before), &list(after));
    }
    let old = "  - key: a # ours\n    effect: NoSchedule\n";
    reconciles(
        &format!("  tolerations:\n{old}"),
        &format!("  tolerations:\n  - key: z\n{}", old.replace("NoSchedule", "NoExecute")),
    );
}

#[test]
fn new_values_take_the_style_of_the_file() {
    reconciles(
        "    a:   1 # one\n\n    b: [x,  z]\n",
        "    a:   2 # one\n\n    b: [x,  z,  w]\n\n    c:\n        d: e\n",
    );
    reconciles("  a: 1 # one\n  b: 2\n", "  a: # one\n    c: d\n");
    reconciles("  text: |  # a script\n    one\n    two\n", "  text: |  # a script\n    one\n    more\n    two\n");
}

#[test]
fn the_output_is_not_typed_or_refused_by_a_schema() {
    reconciles("  priority: 3\n  hostname: '7'\n", "  priority: high\n  hostname: 7\n");
    assert_eq!(
        after_replacing("data:\n  a: true\n  b: 3\n", &[("true", "'true'"), (": 3\n", ": '3'\n")]),
        "data:\n  a: 'true'\n  b: '3'\n"
    );
}

#[test]
fn a_value_that_was_only_respelt_has_not_changed() {
    for (written, returned) in [
        ("0644", "420"),
        ("0x1F", "31"),
        ("1.10", "1.1"),
        ("1000000", "1e+06"),
        ("9007199254740993", "9007199254740992"),
        ("yes", "true"),
        ("yes", "\"yes\""),
        ("'y'", "y"),
        ("1e3", "\"1e3\""),
        ("~", "null"),
        ("22:22", "1342"),
        ("2020-01-01T00:00:00Z", "2020-01-01 00:00:00+00:00"),
        ("2020-03-01T01:30:00.123456789+02:00", "2020-02-29 23:30:00.123456"),
        ("2020-01-01", "\"2020-01-01T00:00:00Z\""),
        ("!Ref name", "name"),
    ] {
        let rest = format!("v: {written} # here\nlist:\n- {written} # and here\n");
        let swaps = [
            (&*format!("{written} # here"), returned),
            (&format!("{written} # and here"), &format!("new\n  - {returned}")),
        ];
        let after = after_replacing(&rest, &swaps);
        assert_eq!(after.replace("'new'", "new"), rest.replace("list:\n", "list:\n- new\n"));
    }
    let rest = "mode: 0644\nbytes: !!binary aGVsbG8=\n";
    assert_eq!(after_replacing(rest, &[(" 0644", " 644"), ("aGVsbG8=", "\"aGVs\\nbG8=\\n\"")]), rest);
    let keys = "on: 1\n80: 2\n1.10: 3\n";
    assert_eq!(after_replacing(keys, &[("  on:", "  true:"), ("80:", "'80':"), ("1.10:", "1.1:")]), keys);
}

#[test]
fn a_value_that_only_looks_respelt_has_changed() {
    for (written, returned) in
        [("'1.10'", "'1.1'"), ("2020-01-01T00:00:00Z", "'2020-01-01T00:00:01Z'"), ("yes", "false"), ("'22:22'", "1342")]
    {
        let after =
            after_replacing(&format!("v: {written}\n"), &[(&format!("v: {written}"), &format!("v: {returned}"))]);
        assert_eq!(after, format!("v: {returned}\n"));
    }
}

#[test]
fn aliases_stay_where_the_output_allows() {
    let shared = "  a: &labels {app: shop}\n  b: *labels\n  c:\n    <<: *labels\n    own: 1\n  d: &n 1\n  e: *n\n";
    reconciles(shared, &shared.replace("own: 1", "own: 2"));
    reconciles(shared, &shared.replace("shop", "store").replace("&n 1", "&n 2"));
    reconciles(shared, &shared.replace("shop}", "shop, tier: front}"));
    reconciles(shared, &shared.replace("e: *n", "e: 2"));
    reconciles("  a: &list [x]\n  b: *list\n", "  a: &list [w, x]\n  b: *list\n");
    reconciles("  a: &n 1\n  b: *n\n  c: *n\n", "  a: &n 2\n  b: *n\n  c: 1\n");
}

#[test]
fn a_function_sees_aliases_and_no_two_items_share_a_name() {
    let text = |name| config_map(name, "  annotations: &notes {a: b}\none: &x old\ntwo: *x\nnotes: *notes\n");
    let package = TestPackage::with(&[("pkg/a.yaml", &text("a")), ("pkg/b.yaml", &text("b"))]);
    package
        .render_text(|sent| {
            let anchors: Vec<&str> = sent.split_whitespace().filter(|word| word.starts_with('&')).collect();
            assert_eq!(anchors.len(), anchors.iter().collect::<std::collections::BTreeSet<_>>().len(), "{sent}");
            assert_eq!(yaml(&sent)["items"][1]["notes"], yaml("a: b"));
            sent.replace(" old\n", " new\n")
        })
        .ok();
    assert_eq!(package.read("pkg/b.yaml"), text("b").replace("old", "new"));
}

#[test]
fn a_comment_that_was_added_comes_along_and_one_that_was_dropped_or_shifted_stays() {
    let rest = "data:\n  # Above a.\n  a: x   # beside a\n\n  b: z\nlist:\n- name: w\n";
    for (swaps, old, new) in [
        (&[("b: z", "b: z # new")][..], "b: z", "b: z # new"),
        (&[("b: z", "# New.\n    b: z")], "  b: z", "  # New.\n  b: z"),
        (&[("a: x", "# New.\n    a: x")], "  a: x", "  # New.\n  a: x"),
        (&[("- name: w", "# New.\n  - name: w")], "- name", "# New.\n- name"),
        (&[("# beside a", "# other")], "  a: x", "  # other\n  a: x"),
        (&[("b: z", "b: z\n    # About c.\n    c: v # new")], "b: z\n", "b: z\n\n  # About c.\n  c: v # new\n"),
        (&[(" # beside a", ""), ("# Above a.", "")], "b: z", "b: z"),
        (&[(" # beside a", ""), ("b: z", "b: z # beside a")], "b: z", "b: z"),
    ] {
        assert_eq!(after_replacing(rest, swaps), rest.replace(old, new));
    }
}

#[test]
fn a_header_that_a_function_always_adds_is_added_once() {
    let package = TestPackage::with(&[("pkg/map.yaml", &config_map("map", ""))]);
    for _ in 0..2 {
        let header =
            |sent: String| sent.replace("# Made.\n", "").replace("- apiVersion: v1", "# Made.\n- apiVersion: v1");
        package.render_text(header).ok();
        assert_eq!(package.read("pkg/map.yaml"), format!("# Made.\n{}", config_map("map", "")));
    }
}

#[test]
fn bookkeeping_leaves_no_trace() {
    let files = [
        ("pkg/a.yaml", config_map("a", "  annotations: {}\n")),
        ("pkg/b.yaml", config_map("b", "  annotations: # none\n")),
        ("pkg/c.yaml", config_map("c", "  annotations:\n    config.kubernetes.io/path: old.yaml\n")),
        ("pkg/d.yaml", config_map("d", "")),
        ("pkg/kustomization.yaml", "resources: [a.yaml]\n".into()),
    ];
    let package = TestPackage::with(&files.each_ref().map(|(name, text)| (*name, text.as_str())));
    package
        .render_items(|items| {
            for item in items {
                item["x"] = 1.into();
            }
        })
        .ok();
    for (name, text) in &files {
        assert_eq!(package.read(name), format!("{text}x: 1\n"));
    }

    package.write("pkg/a.yaml", config_map("a", "  annotations:\n    only: one\n"));
    package.render_items(|items| items[0]["metadata"]["annotations"] = Value::Null).ok();
    assert_eq!(package.read("pkg/a.yaml"), config_map("a", ""));
}

#[test]
fn files_as_people_save_them_and_output_in_json() {
    let yaml_file = "\u{feff}apiVersion: v1\r\nkind: ConfigMap\r\nmetadata:\t{name: a}\r\ndata:\r\n  k: old\t# tab";
    let json_file = "{\n\t\"apiVersion\": \"v1\",\n\t\"kind\": \"ConfigMap\",\n\t\"metadata\": {\"name\": \"b\"},\n\t\"data\": {\"k\": \"old\"}\n}\n";
    let package = TestPackage::with(&[("pkg/a b#é.yaml", yaml_file), ("pkg/b.json", json_file)]);
    package
        .render_text(|sent| {
            assert!(!sent.contains(['\t', '\r', '\u{feff}']), "{sent}");
            serde_json::to_string(&yaml(&sent)).unwrap().replace("\"old\"", "\"new\"")
        })
        .ok();
    assert_eq!(package.read("pkg/a b#é.yaml"), yaml_file.replace("old", "new"));
    assert_eq!(package.read("pkg/b.json"), json_file.replace("old", "new"));
}

#[test]
fn comments_in_the_output_tell_scalars_apart_but_put_no_marker_on_the_wrong_item() {
    let rest = "list:\n- p # kpt-set: ${a}\n- q # kpt-set: ${b}\n";
    for (a, b) in [("q", "p"), ("q", "r")] {
        let (a, b) = (format!("{a} # kpt-set: ${{a}}"), format!("{b} # kpt-set: ${{b}}"));
        let after = after_replacing(rest, &[("p # kpt-set: ${a}", &a), ("q # kpt-set: ${b}", &b)]);
        assert_eq!(after, format!("list:\n- {a}\n- {b}\n"));
    }
    // This is the output of a function that copies its input's comments by position.
    let rest = "list:\n- name: A\n  v: p # kpt-set: ${a}\n";
    let after = after_replacing(
        rest,
        &[("name: A", "name: NEW"), ("p # kpt-set: ${a}", "z # kpt-set: ${a}\n  - {name: A, v: p}")],
    );
    assert_eq!(after, rest.replace("list:\n", "list:\n- name: NEW\n  v: z\n"));
    // Where its old place has gone, a comment moves with its value.
    assert_eq!(after_replacing(rest, &[("  v: p", "  w: p")]), rest.replace("v: p", "w: p"));
}

#[test]
fn merge_keys_are_sent_as_written() {
    for alias in ["b: *l\n", ""] {
        let rest = format!("a: &l\n  app: shop\n  old: one\n{alias}c:\n  own: 1\n  <<: *l\nd: {{<<: [*l]}}\n");
        assert_eq!(after_replacing(&rest, &[("app: shop", "app: store")]), rest.replace("shop", "store"));
        let more = after_replacing(&rest, &[("old: one", "old: one\n    new: two")]);
        assert_eq!(more, rest.replace("one\n", "one\n  new: two\n"));
        assert_eq!(after_replacing(&rest, &[("    old: one\n", "")]), rest.replace("  old: one\n", ""));
    }
}

#[test]
fn a_function_that_knows_no_merge_keys_changes_none() {
    let text = "x: &m {name: a, annotations: {k: v}}\napiVersion: v1\nkind: Thing\nmetadata:\n  <<: *m\n\
                y: {<<: [*m, {b: c}], name: b}\n";
    let package = TestPackage::with(&[("pkg/a.yaml", text)]);
    package.render_text(|sent| serde_json::to_string(&yaml(&sent)).unwrap()).ok();
    assert_eq!(package.read("pkg/a.yaml"), text);
}

#[test]
fn a_mapping_that_is_to_differ_from_what_it_merges_gains_one_key() {
    let before = "  list:\n  - &c\n    name: a\n    image: one\n    port: 80\n  - <<: *c\n    name: b\n";
    reconciles(before, &format!("{}    image: one\n", before.replace("one", "two")));

    let rest = "a: &c\n  v: 22:22\nb:\n  <<: *c\n";
    let package = TestPackage::with(&[("pkg/map.yaml", &config_map("map", rest))]);
    package.render_items(|items| (items[0]["a"], items[0]["b"]) = (yaml("v: 1"), yaml("v: 1342"))).ok();
    assert_eq!(yaml(&package.read("pkg/map.yaml"))["b"]["v"], "22:22");
}

#[test]
fn a_number_with_an_exponent_stays_one() {
    let rest = "spec:\n  sent: '1e-05'\n  rate: 0.001\n  size: auto\n";
    let replacements = [("0.001", "1e-05"), ("auto", "1.0e-05")];
    assert_eq!(after_replacing(rest, &replacements), rest.replace("0.001", "1e-05").replace("auto", "1.0e-05"));
}
