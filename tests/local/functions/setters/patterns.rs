//! Nothing is guessed about how a field's old text fits its marker's pattern.

use super::{edit, message_count};
use crate::support::Sandbox;

const AMBIGUOUS: &str = "name: my-shop-eu-west # kpt-set: ${app}-${region}\n";

#[test]
fn a_split_that_nothing_decides_is_refused() {
    for (given, missing) in [("region=us-east", "app"), ("app=store", "region")] {
        let outcome = edit(&format!("apply --set {given}"), AMBIGUOUS).fails_with(&[&format!("--set {missing}=VALUE")]);
        assert_eq!(outcome.stdout, AMBIGUOUS);
    }
    let outcome = edit("apply --set region=us-east --set app=my-shop", AMBIGUOUS).ok();
    assert_eq!(outcome.stdout, AMBIGUOUS.replace("eu-west", "us-east"));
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

#[test]
fn quotes_are_refused_where_the_old_text_fits_neither_way() {
    let text = "image: TODO # kpt-set: \"web:${tag}\"\nb: 1 # kpt-set: ${b}\n";
    edit("apply --set tag=2", text).fails_with(&["take them out of the marker", "a.yaml:1"]);
    edit("apply --strict --set b=2", text).ok();
    assert!(edit("apply --set tag=2", &text.replace('"', "")).ok().stdout.starts_with("image: web:2 #"));
    let quoted = edit("apply --set tag=2", &text.replace("TODO", "'\"web:1\"'")).ok();
    assert!(quoted.stdout.starts_with("image: '\"web:2\"' #"));
}
