//! Tests that no template runs away or panics.

use super::*;

#[test]
fn runaway_templates_name_a_limit() {
    let feeding = |start: &str, next: &str| {
        format!("{{{{ $x := {start} }}}}{{{{ range 100000 }}}}{{{{ $x = {next} }}}}{{{{ end }}}}{{{{ $x }}}}")
    };
    assert_fails(&[
        (r#"{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}"#, "limit of 256 levels"),
        (
            r#"{{ define "a" }}{{ if . }}{{ template "a" sub . 1 }}{{ template "a" sub . 1 }}{{ end }}{{ end }}{{ template "a" 60 }}"#,
            "limit of 1000000 steps",
        ),
        ("{{ range 9223372036854775807 }}{{ end }}", "limit of 1000000 steps"),
        (r#"{{ range 9999 }}{{ repeat 9999 "a" }}{{ end }}"#, "limit of 4 MiB"),
        (&feeding(r#""a""#, "print $x $x"), "limit of 4 MiB"),
        (&feeding(r#""a""#, r#"printf "%s%s" $x $x"#), "MiB"),
        (&feeding(r#""aa""#, r#"replace "a" $x $x"#), "limit of 4 MiB"),
        (&feeding("list 1", "concat $x $x"), "limit of 64 MiB"),
        (&feeding("list", "list $x $x"), "limit of 256 levels"),
        (&feeding("dict", r#"dict "a" (list $x)"#), "limit of"),
        ("{{ $x := 1 }}{{ range 99 }}{{ $x = list $x $x }}{{ end }}{{ deepEqual $x $x }}", "limit of 64 MiB"),
        (r#"{{ $x := dict }}{{ set $x "a" $x | toYaml }}"#, "limit of 256 levels"),
        (r#"{{ repeat 9223372036854775807 "ab" }}"#, "limit of 4 MiB"),
        (r#"{{ indent 9223372036854775807 "a" }}"#, "limit of 4 MiB"),
        ("{{ until 9223372036854775807 }}", "limit of 64 MiB"),
        (r#"{{ printf "%999999999d" 1 }}"#, "limit of 1000"),
        (r#"{{ regexMatch "((a{999}){999}){999}" "" }}"#, "limit of 4 MiB"),
        (&format!("{{{{ {}1{} }}}}", "(".repeat(9999), ")".repeat(9999)), "limit of 100 levels"),
        (&"{{ if 1 }}".repeat(9999), "limit of 100 levels"),
        (&format!("{{{{ if 0 }}}}{}{{{{ end }}}}", "{{ else if 0 }}".repeat(9999)), "limit of 200"),
    ]);
}

#[test]
fn the_deepest_templates_fit_on_the_stack() {
    let chain = format!("{}{}x{}", "{{ if 1 }}".repeat(98), "{{ else if 1 }}".repeat(200), "{{ end }}".repeat(98));
    assert_renders(&[(&chain, "")]);
}

#[test]
fn no_function_panics_on_odd_arguments() {
    const ODD: &str =
        r#".no nil 0 -1 2 9223372036854775807 -9223372036854775807 1e308 "" "é" "%[" "[^" "1.2" list .zones .labels"#;
    let odd: Vec<&str> = ODD.split(' ').collect();
    let variables = variables();
    let mut random = fastrand::Rng::with_seed(1);
    // These two would spend the whole budget on a huge count, time after time.
    for name in functions::names().filter(|name| !name.starts_with("until")) {
        for _ in 0..300 {
            let arguments: Vec<&str> = (0..random.usize(..4)).map(|_| odd[random.usize(..odd.len())]).collect();
            drop(
                Template::parse(&format!("{{{{ {name} {} }}}}", arguments.join(" ")))
                    .unwrap()
                    .render(&variables, &Default::default()),
            );
        }
    }
}

#[test]
fn no_text_panics_the_parser() {
    const PIECES: &str = r#"{{~{{~}}~}}~{{-~-}}~ ~ ~if ~else~end~range ~define ~block ~template ~"a"~"~'~`~\~(~)~|~$x~:=~,~.a~.~1~0x~-~é~/*~*/"#;
    let pieces: Vec<&str> = PIECES.split('~').collect();
    let variables = variables();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..50_000 {
        let text: String = (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        for text in [format!("{{{{{text}"), format!("{{{{{text}}}}}")] {
            drop(Template::parse(&text).and_then(|template| template.render(&variables, &Default::default())));
        }
    }
}
