//! Tests of templates in Cluster API's dialect.

use std::collections::BTreeSet;

use crate::go::template::{ClusterApiTemplate, Placeholder, Remark, Result, TemplateInput, functions};

const VALUES: &str =
    "{name: web, count: 3, million: 1000000, zones: [a, b], ports: [80], ids: {uid: live}, map: {a: null}}";

fn input() -> TemplateInput {
    let placeholder = Placeholder { path: "ids.uid".into(), text: "live".into() };
    TemplateInput::new(&super::datum_of(VALUES), &[placeholder])
}

fn render(expression: &str) -> Result<(String, Vec<Remark>)> {
    ClusterApiTemplate::parse(&format!("{{{{ {expression} }}}}"))?.render(&input(), &Default::default())
}

#[test]
fn functions_give_what_sprig_gives() {
    let mut wrong = Vec::new();
    for case in include_str!("cluster_api.txt").split("\n\n").skip(1) {
        let (expression, expected) = case.trim_end().split_once('\n').unwrap();
        let found = render(&format!("{expression} | toRawJson"));
        if found.as_ref().map_or("fails", |(text, _)| text) != expected {
            wrong.push(format!("{expression}\n  expected {expected}\n  found    {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn wrong_values_are_written_and_remarked_on() {
    for (expression, text, mention) in [
        (".nmae", "<no value>", "`.nmae` has no value (did you mean `name`?)"),
        (".a.b.c", "<no value>", "`.a.b.c`"),
        (".map.a", "<no value>", "is null"),
        ("toString .no", "<nil>", "`.no`"),
        (r#"printf "%d" .count"#, "%!d(float64=3)", "(int .name)"),
        ("int .name", "0", "does not hold a number"),
    ] {
        let (found, remarks) = render(expression).unwrap();
        assert_eq!(found, text);
        assert!(matches!(&remarks[..], [Remark::Tolerated(reason)] if reason.contains(mention)), "{remarks:?}");
    }
    assert_eq!(render(r#".no | default "x""#), Ok(("x".into(), Vec::new())));
}

#[test]
fn every_way_to_read_a_placeholder_is_remarked_on() {
    for expression in
        [".ids.uid | len", r#"index .ids "uid" | upper"#, "toJson .ids", ".ids", "range .ids }}{{ upper . }}{{ end"]
    {
        assert!(matches!(&render(expression).unwrap().1[..], [Remark::ReadPlaceholder(_)]), "{expression}");
    }
    assert_eq!(render("len .ids").unwrap().1, []);
}

#[test]
fn only_the_names_of_cluster_api_parse() {
    for name in ["toYaml", "fromYaml", "fromYamlArray", "fromJsonArray", "required", "mustUpper", "now", "env"] {
        assert!(
            ClusterApiTemplate::parse(&format!("{{{{ if false }}}}{{{{ {name} }}}}{{{{ end }}}}")).is_err(),
            "{name}"
        );
    }
    assert_eq!(render("if false }}{{ randInt 1 2 }}{{ end").unwrap().0, "");
    assert!(render("randInt 1 2").unwrap_err().contains("does not run it"));
}

#[test]
fn the_docs_list_what_cluster_api_adds() {
    let rows =
        include_str!("../../../../docs/reference/cluster.md").split("| Group | Functions |\n").nth(1).unwrap().lines();
    let listed: BTreeSet<&str> =
        rows.take_while(|row| !row.is_empty()).flat_map(|row| row.split('`').skip(1).step_by(2)).collect();
    let added = functions::cluster_api_names().filter(|name| functions::find(name).is_err() && *name != "mustPush");
    assert_eq!(listed, added.collect());
}

#[test]
fn no_function_panics_on_odd_arguments() {
    const ODD: &str =
        r#".no 0 -1 5 7 9223372036854775807 1e308 1e-300 "" "é" "ééééé" "%[" "a://%" "A1_" list .zones .map"#;
    let odd: Vec<&str> = ODD.split(' ').collect();
    let input = input();
    let mut random = fastrand::Rng::with_seed(1);
    // These would spend the whole budget on a huge count, time after time.
    for name in functions::cluster_api_names().filter(|name| !name.starts_with("until") && *name != "seq") {
        for _ in 0..200 {
            let arguments: Vec<&str> = (0..random.usize(..4)).map(|_| odd[random.usize(..odd.len())]).collect();
            drop(
                ClusterApiTemplate::parse(&format!("{{{{ {name} {} }}}}", arguments.join(" ")))
                    .unwrap()
                    .render(&input, &Default::default()),
            );
        }
    }
}
