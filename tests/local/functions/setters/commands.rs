//! Markers through the commands and the binaries, where files, configs or the list matter.

use super::{edit, message_count};
use crate::support::{Sandbox, call};

const AMBIGUOUS: &str = "name: my-shop-eu-west # kpt-set: ${app}-${region}\n";

fn policy(text: &str) -> String {
    text.replace('<', "# {\"$imagepolicy\": \"ns:web").replace('>', "\"}")
}

#[test]
fn two_setters_with_one_value_are_refused() {
    edit("create-setters --set 'a=[x, y]' --set 'b=[y, x]'", "l: [x, y]\n").fails_with(&["\"a\" and \"b\""]);
    let sandbox = Sandbox::with(&[("a.yaml", "min: 2\nmax: 2\n")]);
    let hint = "mark the fields of \"max\" by hand with `# kpt-set: ${max}`, then give \"min\" alone";
    sandbox.sh("inlay create-setters --set min=2 --set max=2 a.yaml").fails_with(&[hint]);
    sandbox.write("a.yaml", "min: 2\nmax: 2 # kpt-set: ${max}\n");
    sandbox.sh("inlay create-setters --set min=2 a.yaml").ok();
    assert_eq!(sandbox.read("a.yaml"), "min: 2 # kpt-set: ${min}\nmax: 2 # kpt-set: ${max}\n");
}

#[test]
fn a_null_value_is_empty_text() {
    let outcome = call("apply-setters", "a: x-y # kpt-set: x-${s}", "kind: ConfigMap\ndata: {s: null}").ok();
    assert!(outcome.stdout.contains("a: x- #"));
}

#[test]
fn fluxs_comments_never_fail_a_strict_run_that_is_not_about_them() {
    let text = policy(
        "a: web:1 <>\nb: web:2 <>\n<>\nc: <>\n  d: x <:odd>\ne: |\n  [ <>\nf: x # {\"$imagepolicy\": bad}\n\
         g: x # kpt-set: ${g}\n",
    );
    assert_eq!(edit("apply --strict --set g=z", &text).ok().stdout, text.replace("g: x", "g: z"));
    assert_eq!(message_count(&edit("apply --set g=z", &text)), 0);
    let listed = call("list-setters", &text, "kind: ConfigMap").ok().stdout;
    assert!(listed.contains("Name: ns:web, Value: web:1, Type: str, Count: 2"), "{listed}");
}

#[test]
fn a_malformed_policy_above_an_item_gets_a_warning() {
    for (policy, is_noted, image) in [("web", true, "- web:1"), ("ns:web", false, "- web:2")] {
        let manifest = format!("images:\n# {{\"$imagepolicy\": \"{policy}\"}}\n- web:1\n");
        let outcome = Sandbox::with(&[("a.yaml", &manifest)]).sh("inlay apply --set ns:web=web:2 < a.yaml");
        assert_eq!(
            outcome.stderr.contains("warning: a marker of an image policy on a line of its own is malformed"),
            is_noted
        );
        assert!(outcome.stdout.contains(image), "{}", outcome.stdout);
    }
}

#[test]
fn the_function_reads_the_data_of_any_kind() {
    for config in [
        "apiVersion: example.test/v1\nkind: Settings\nspec: {}\nvariables: mine",
        "apiVersion: fn.kpt.dev/v1alpha1\nkind: ApplySetters",
    ] {
        let outcome = call("apply-setters", "a: x # kpt-set: ${a}", &format!("{config}\ndata: {{a: z}}")).ok();
        assert!(outcome.stdout.contains("a: z #") && outcome.stderr.is_empty(), "{outcome:?}");
    }
    call("apply-setters", "a: x", "kind: ApplySeters\nsetters: {a: z}").fails_with(&["did you mean"]);
    call("inlay", "a: x", "kind: Settings\ndata: {a: z}").fails_with(&["takes no config of kind"]);
}

#[test]
fn a_config_of_the_run_or_the_kptfile_decides_a_split() {
    let kptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\npipeline: {mutators: [{image: apply-setters, configMap: {region: eu-west}}]}\n";
    for (file, text, paths) in
        [("c.yaml", "kind: ConfigMap\ndata: {app: my-shop}\n", "-c c.yaml a.yaml"), ("Kptfile", kptfile, ".")]
    {
        let sandbox = Sandbox::with(&[("a.yaml", AMBIGUOUS), (file, text)]);
        assert_eq!(message_count(&sandbox.sh(&format!("inlay apply --set region=us-east {paths}")).ok()), 0);
        assert_eq!(sandbox.read("a.yaml"), AMBIGUOUS.replace("eu-west", "us-east"));
    }
}

#[test]
fn the_list_shows_no_guessed_value() {
    let outcome = Sandbox::with(&[("a.yaml", AMBIGUOUS)]).sh("inlay list-setters a.yaml").ok();
    assert!(outcome.stdout.contains("app") && !outcome.stdout.contains("shop"), "{}", outcome.stdout);
    assert!(outcome.stderr.contains("note: the value of \"app\" is left empty"));
}

#[test]
fn quotes_and_a_second_comment_stay_out_of_the_value_unless_the_old_text_has_them() {
    for (old, pattern, new) in [
        ("north", "\"${a}\"", "south"),
        ("'x-north'", "'x-${a}'", "'x-south'"),
        ("north", "${a} # why", "south"),
        ("north", "\"${a}\"  # why # and ${b}", "south"),
        ("web:north", "\"${b}:${a}\"", "web:south"),
        ("'\"north\"'", "\"${a}\"", "'\"south\"'"),
        ("'north #1'", "${a} #1 # why", "'south #1'"),
    ] {
        let line = |text| format!("zone: {text} # kpt-set: {pattern}\n");
        let outcome = edit("apply --set a=south", &line(old)).ok();
        assert_eq!((&outcome.stdout, message_count(&outcome)), (&line(new), 0));
    }
    let list = "zones: [x] # kpt-set: \"${a}\" # why\n";
    assert_eq!(edit("apply --set 'a=[z]'", list).ok().stdout, list.replace("[x]", "[z]"));
    let listed = Sandbox::with(&[("a.yaml", "zone: north # kpt-set: \"${a}\"\n")]).sh("inlay list-setters a.yaml");
    assert!(listed.ok().stdout.contains("north"));
}
