//! Tests of defaults, checks, typos and paths.

use super::*;

fn declare(name: &str, required: bool, schema: &str) -> Declaration {
    Declaration { name: name.into(), required, schema: Some(Value::from_yaml(schema)) }
}

fn get(variables: &Variables, path: &str) -> Result<Value, String> {
    variables.get(&VariablePath::parse(path)?)
}

/// The value of `warm`, once resolved.
fn resolve(schema: &str, value: &str) -> Result<Value, String> {
    let (variables, _) = Variables::resolve(
        &Tree::default(),
        &[declare("warm", true, schema)],
        &Value::from_yaml(&format!("warm: {value}")),
    )?;
    get(&variables, "warm")
}

#[test]
fn applies_defaults_as_kubernetes_does() {
    for (schema, value, expected) in [
        ("{default: 1}", "null", "1"),
        ("{default: 1}", "0", "0"),
        ("{default: 1, nullable: true}", "null", "null"),
        ("{default: {}, properties: {a: {default: 1}}}", "null", "{a: 1}"),
        ("{properties: {a: {properties: {b: {default: 1}}}}}", "{}", "{}"),
        ("{properties: {a: {type: string}, b: {default: 1}}, required: [b]}", "{a: null}", "{b: 1}"),
        ("{items: {properties: {a: {default: 1}}}}", "[{}, {a: 2}]", "[{a: 1}, {a: 2}]"),
        ("{additionalProperties: {properties: {a: {default: 1}}}}", "{x: {}}", "{x: {a: 1}}"),
    ] {
        assert_eq!(resolve(schema, value), Ok(Value::from_yaml(expected)), "{schema}");
    }
}

#[test]
fn checks_every_rule() {
    for (schema, good, bad, message) in [
        ("{type: array}", "[]", "hunter2", "variable `warm` must be of type array, but is a string"),
        ("{type: string, format: ipv4}", "'1.10'", "1.10", "put it in quotes"),
        ("{type: integer}", "3.0", "3.5", "of type integer"),
        ("{type: number}", "3", "'3'", "remove its quotes"),
        ("{type: boolean}", "no", "0", "of type boolean"),
        ("{x-kubernetes-int-or-string: true}", "25%", "true", "integer or string"),
        ("{enum: [a, 1]}", "1", "hunter2", "`enum`: \"a\", 1"),
        ("{minimum: 1}", "1", "0.5", "at least 1"),
        ("{maximum: 9007199254740992}", "9007199254740992", "9007199254740993", "at most"),
        ("{maximum: 2, exclusiveMaximum: true}", "1", "2", "below 2"),
        ("{multipleOf: 0.1}", "0.3", "0.35", "multiple of 0.1"),
        ("{maxLength: 2}", "éé", "hunter2", "`maxLength` is 2"),
        ("{pattern: '^\\d+$'}", "'1'", "hunter2", "match the pattern"),
        ("{minItems: 1}", "[1]", "[]", "`minItems` is 1"),
        ("{uniqueItems: true}", "[1, '1']", "[hunter2, b, hunter2]", "[0] and [2]"),
        ("{maxProperties: 0}", "{}", "{a: 1}", "`maxProperties` is 0"),
        ("{items: {required: [a]}}", "[{a: 1}]", "[{a: 1}, {}]", "`warm[1]` lacks the required property `a`"),
        ("{additionalProperties: {type: integer}}", "{a: 1}", "{a: hunter2}", "`warm.a` must be"),
        ("{additionalProperties: false}", "{}", "{a: 1}", "does not list"),
        ("{allOf: [{minimum: 1}, {maximum: 2}]}", "2", "3", "at most 2"),
        ("{anyOf: [{type: integer}, {type: array}]}", "[]", "hunter2", "no schema of its `anyOf`"),
        ("{oneOf: [{required: [a]}, {required: [b]}]}", "{a: 1}", "{a: 1, b: 1}", "exactly one"),
        ("{not: {enum: [hunter2]}}", "a", "hunter2", "under `not`"),
        ("{type: string}", "''", "null", "is required"),
    ] {
        assert_eq!(resolve(schema, good), Ok(Value::from_yaml(good)), "{schema}");
        let error = resolve(schema, bad).expect_err(schema);
        assert!(error.contains(message) && !error.contains("hunter2"), "{schema}: {error}");
    }
}

#[test]
fn refuses_broken_declarations() {
    let nested = |levels: usize| format!("{}{{}}{}", "{items: ".repeat(levels), "}".repeat(levels));
    assert!(resolve(&nested(64), &("[".repeat(250) + &"]".repeat(250))).is_ok());
    let doubling = (0..12).fold("{}".to_owned(), |inner, _| format!("{{default: [~, ~, ~, ~, ~, ~], items: {inner}}}"));
    for (schema, message) in [
        ("{type: list}", "`type` must be one of"),
        (
            "{properties: {a: {minimun: 1}}}",
            "`warm.a` is broken: `minimun` is not a known keyword (did you mean `minimum`?)",
        ),
        ("{pattern: '('}", "not a regular expression"),
        ("{required: true}", "list of property names"),
        ("{items: {type: string, default: 1}}", "in its default, `warm[*]` must be of type string"),
        (&doubling, "limit of 32 MiB"),
        (&nested(65), "limit of 64 levels"),
    ] {
        let error = resolve(schema, "[]").expect_err(schema);
        assert!(error.contains(message), "{schema}: {error}");
    }
    let twice = [declare("a", false, "{}"), declare("a", false, "{}")];
    assert!(
        Variables::resolve(&Tree::default(), &twice, &Value::from_yaml("{}"))
            .is_err_and(|error| error.contains("declared twice"))
    );
}

#[test]
fn warns_of_names_that_are_not_declared() {
    let values = Value::from_yaml("{builtin: {}, pol: 1, pool: {szie: 1}}");
    assert!(Variables::resolve(&Tree::default(), &[], &values).unwrap().1.is_empty());
    let (_, warnings) =
        Variables::resolve(&Tree::default(), &[declare("pool", false, "{properties: {size: {}}}")], &values).unwrap();
    assert_eq!(warnings.len(), 2);
    assert!(warnings[0].contains("`pol` is not declared (did you mean `pool`?)"));
    assert!(warnings[1].contains("`szie`, which its schema does not list (did you mean `size`?)"));
}

#[test]
fn a_near_miss_is_refused_unless_something_uses_it() {
    let declarations = [
        declare("size", false, "{default: 1}"),
        declare("host", false, "{}"),
        declare("pools", false, "{items: {properties: {zone: {}}, oneOf: [{properties: {zones: {}}}]}}"),
        declare("labels", false, "{properties: {team: {}}, additionalProperties: {type: string}}"),
    ];
    let resolved = |values| Variables::resolve(&Tree::default(), &declarations, &Value::from_yaml(values)).unwrap().0;
    for values in ["{port: 1}", "{pools: [{zones: a, color: b}]}", "{labels: {teams: a}}"] {
        assert_eq!(resolved(values).ensure_no_typos(), Ok(()), "{values}");
    }
    for (values, meant, path, template) in [
        ("{szie: 20}", "`size`", "szie", "{{-.szie-}}"),
        ("{Size: 20}", "`size`", "Size", "{{ index . \"Size\" }}"),
        ("{pools: [{zoen: a}]}", "`zone`", "pools[0].zoen", "{{ range .pools }}{{ .zoen }}{{ end }}"),
    ] {
        let [unused, by_path, by_template] = [values; 3].map(resolved);
        unused.mark_used_in("szie: {{ .size }} Size zoen");
        assert!(unused.ensure_no_typos().is_err_and(|error| error.contains(meant)), "{values}");
        get(&by_path, path).unwrap();
        by_template.mark_used_in(template);
        assert_eq!((by_path.ensure_no_typos(), by_template.ensure_no_typos()), (Ok(()), Ok(())), "{values}");
    }
}

#[test]
fn follows_paths_and_explains_misses() {
    let (variables, _) =
        Variables::resolve(&Tree::default(), &[], &Value::from_yaml("pool: {zones: [[a, b]]}")).unwrap();
    assert_eq!(get(&variables, "pool.zones[0][1]"), Ok(Value::from_yaml("b")));
    for (path, message) in [
        ("pol", "`pol` has no value (did you mean `pool`?)"),
        ("pool.zone", "`pool` has no field `zone` (did you mean `zones`?)"),
        ("pool.zones[1]", "`pool.zones` has no item [1]: its length is 1"),
        ("pool.zones.a", "`pool.zones` is a list"),
        (".pool", "must start with a variable's name"),
        ("pool[-1]", "whole number"),
        ("pool[0]a", "is missing"),
        ("pool.", "must follow"),
    ] {
        let error = get(&variables, path).expect_err(path);
        assert!(error.contains(message), "{path}: {error}");
    }
}
