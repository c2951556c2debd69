//! Where markers may stand, Flux's among them, and the warnings for those that cannot work.

use super::edit;
use crate::diagnostic::Code;

fn policy(text: &str) -> String {
    text.replace('<', "# {\"$imagepolicy\": \"ns:web").replace('>', "\"}")
}

#[test]
fn a_port_is_never_taken_for_a_tag() {
    for (line, set, new) in [
        ("a: r.test:5000/web # kpt-set: ${image}:${tag}", "tag=v2", "a: r.test:5000/web:v2 #"),
        ("a: r.test:5000/web:v1 # kpt-set: ${image}:${tag}", "tag=v2", "a: r.test:5000/web:v2 #"),
        ("a: r.test:5000/web # kpt-set: ${image}:${tag}", "image=shop/api", "a: shop/api #"),
        ("a: r.test:5000/web # kpt-set: ${host}/web:${version}", "version=2", "a: r.test:5000/web:2 #"),
        ("image: r.test:5000/web # kpt-set: ${app}:${sha}", "sha=f00", "image: r.test:5000/web:f00 #"),
        ("a: ${HOST}:5000/web # kpt-set: ${image}:${tag}", "tag=v2", "a: ${HOST}:5000/web:v2 #"),
        ("a: shop:fix/cart # kpt-set: ${repo}:${revision}", "revision=main", "a: shop:main #"),
        ("url: db:5432/shop # kpt-set: ${host}:${rest}", "host=pg", "url: pg:5432/shop #"),
    ] {
        let written = edit(&format!("apply --set {set}"), line).ok_strictly().text;
        assert!(written.starts_with(new), "{written}");
    }
}

#[test]
fn one_image_feeds_all_of_fluxs_markers() {
    let digest = format!("sha256:{}", "ab".repeat(32));
    let old = "a: x <>\nb: x <:name>\nc: 1 <:tag>\nd: <:digest>\ne:\n<:tag>\n- x\n- y\nf: |\n  g: x <:tag>\n";
    let new = format!(
        "a: r.test:1/web:2@{digest} <>\nb: r.test:1/web <:name>\nc: \"2\" <:tag>\nd: {digest} <:digest>\n\
         e:\n<:tag>\n- \"2\"\n- y\nf: |\n  g: \"2\" <:tag>\n"
    );
    for end in ["\n", "\r\n"] {
        let outcome = edit(&format!("apply --set ns:web=r.test:1/web:2@{digest}"), &policy(old).replace('\n', end));
        assert_eq!(outcome.ok_strictly().text, policy(&new).replace('\n', end));
    }
    assert_eq!(edit("apply --set ns:web=web:3", &policy("d: x <:digest>\n")).ok().text, policy("d: \"\" <:digest>\n"));
}

#[test]
fn a_policy_needs_an_image_with_the_part_that_is_marked() {
    edit("apply --set ns:web=localhost:5000/web", &policy("a: x <:tag>\n"))
        .fails_with(Code::InvalidSetterValue, &["its tag, and it has none"]);
    edit("apply --set 'ns:web=a b:1'", &policy("a: x <>\n"))
        .fails_with(Code::InvalidSetterValue, &["must be an image"]);
    let digest = format!("sha256:{}", "ab".repeat(32));
    for marker in ["<>", "<:name>", "<:digest>"] {
        let text = policy(&format!("a: x {marker}\n"));
        for value in ["1.5", "latest", &digest] {
            edit(&format!("apply --set ns:web={value}"), &text)
                .fails_with(Code::InvalidSetterValue, &["\"ns:web\"", "write NAME:TAG"]);
        }
        edit("apply --set ns:web=shop/web:1.5", &text).ok_strictly();
    }
    edit("apply --set ns:web=shop/web", &policy("a: x <>\n"))
        .fails_with(Code::InvalidSetterValue, &["no tag or digest"]);
    let renamed = edit("apply --set ns:web=shop/web", &policy("a: x <:name>\n")).ok_strictly();
    assert_eq!(renamed.text, policy("a: shop/web <:name>\n"));
    edit("apply --set ns:web=a:1", &policy("a: x <:tga>\n")).mentions(&["warning: ", "`:tag`"]);
}

#[test]
fn a_malformed_marker_of_a_given_policy_gets_a_warning() {
    for (comment, is_noted) in [
        (r#"{"$imagepolicy": "web"}"#, true),
        (r#"{"$imagepolicy": "ns:web""#, true),
        (r#"{'$imagepolicy': 'ns:web'}"#, true),
        (r#"{"$imagepolicy": "ns:web"} pinned"#, true),
        (r#"# {"$imagepolicy": "ns:web"}"#, false),
        ("has no $imagepolicy yet", false),
        (r#"{"$imagepolicy": "db"}"#, false),
    ] {
        let text = format!("a: web:1 # {comment}\n{}", policy("b: web:1 <>\n"));
        let outcome = edit("apply --set ns:web=web:2", &text).ok();
        assert_eq!(outcome.text, text.replace("b: web:1", "b: web:2"));
        assert_eq!(
            outcome.messages.contains("warning: this marker of an image policy is malformed"),
            is_noted,
            "{comment}"
        );
    }
}

#[test]
fn a_new_marker_costs_no_comment() {
    let kept = policy("a: v1 <:tag>\nb: v1 # renovate: datasource=docker\nc:\n<:tag>\n- v1\n");
    let outcome = edit("create-setters --set tag=v1", &format!("{kept}d:\n  e: v1 # pinned\n")).ok();
    assert_eq!(outcome.text, format!("{kept}d:\n  # pinned\n  e: v1 # kpt-set: ${{tag}}\n"));
    assert_eq!(outcome.messages.matches("warning:").count(), 3, "{}", outcome.messages);
}

#[test]
fn what_a_resource_is_stays_unmarked() {
    let kept = "apiVersion: a/v1\nkind: Job\nmetadata:\n  annotations:\n    config.kubernetes.io/local-config: \"true\"\n\
        ref:\n  apiVersion: v1\n  kind: Job\n";
    let set = "create-setters --set a=v1 --set b=Job --set c=true";
    edit(set, kept).fails_with(Code::NotMarked, &["no matches", "never marked"]);
    let outcome = edit(set, &format!("{kept}values:\n  kind: Job\n")).ok();
    assert_eq!(outcome.text, format!("{kept}values:\n  kind: Job # kpt-set: ${{b}}\n"));
}

#[test]
fn a_flow_list_opens_for_a_second_marker() {
    let set = "create-setters --set 'zones=[east, west]' --set main=west";
    for old in ["zones: [east, west]\n", "zones: [east, west] # kpt-set: ${zones}\n"] {
        let new = edit(set, old).ok_strictly().text;
        let lines: Vec<&str> = new.lines().map(str::trim).collect();
        assert_eq!(lines, ["zones: # kpt-set: ${zones}", "- east", "- west # kpt-set: ${main}"]);
        assert_eq!(edit(set, &new).ok().text, new);
    }
}

#[test]
fn an_item_keeps_its_marker_where_its_setter_agrees_with_the_lists() {
    let old = "zones: &all # kpt-set: ${zones}\n- east\n- west # kpt-set: ${main}\nalso: *all\n";
    let agreeing = edit("apply --set 'zones=[east, north]' --set main=north", old).ok_strictly();
    assert_eq!(agreeing.text, old.replace("west", "north"));
    let differing = edit("apply --set 'zones=[east, west]' --set main=north", old).ok();
    assert_eq!(differing.text, old);
    assert!(differing.messages.contains("warning: no marker uses the setter \"main\""));
}

#[test]
fn a_line_that_is_commented_out_is_no_malformed_policy() {
    let outcome = edit("apply --set ns:web=web:2", &policy("# {image: web:1} <>\nb: web:1 <>\n")).ok_strictly();
    assert!(outcome.text.contains("b: web:2") && !outcome.messages.contains("note:"), "{}", outcome.messages);
}

#[test]
fn a_policy_may_follow_several_hashes_or_stand_above_a_value_on_its_own_line() {
    let text = policy(
        "a: web:1 #<>\nb:\n  <>\n  web:1\nc:\n  ##<:tag>\n  'v1'\nd:\n#<>\n- web:1\ne: |\n  f:\n    <>\n    web:1\n",
    );
    let kept = policy("<>\ng: web:1\nh:\n  <>\n  i: web:1\n");
    for end in ["\n", "\r\n"] {
        let [text, kept] = [&text, &kept].map(|it| it.replace('\n', end));
        let outcome = edit("apply --set ns:web=web:2", &format!("{text}{kept}")).ok_strictly();
        assert_eq!(outcome.text, text.replace("web:1", "web:2").replace("'v1'", "'2'") + &kept);
        // A marker beside the value would take the place of Flux's.
        assert_eq!(edit("create-setters --set image=web", &text).ok().text, text);
    }
}

#[test]
fn a_marker_that_cannot_work_gets_one_warning_and_only_in_a_run_that_gives_its_setter() {
    for marked in ["# kpt-set: ${a}\nx: 1\n", "x: |\n  echo 1 # kpt-set: ${a}\n"] {
        let text = format!("b: 1 # kpt-set: ${{b}}\n{marked}");
        assert_eq!(edit("apply --set b=2", &text).ok().diagnostics.len(), 0, "{marked}");
        assert_eq!(edit("apply --set a=2", &text).ok().diagnostics.len(), 1, "{marked}");
    }
    assert_eq!(edit("apply --set a=2", "x: 1 # kpt-set: a\n").ok().diagnostics.len(), 1);
}
