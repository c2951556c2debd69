//! Files as people save them give the same result as clean ones, and keep their form.

use crate::support::{Sandbox, command, resource_list, run};

const MANIFEST: &str = "\
kind: K
metadata:
  name: a
spec:
  tag: old # kpt-set: ${tag}
  patch: |
    tag: old # kpt-set: ${tag}
  size: small
  copy: none
";
const CONFIG: &str = "\
kind: Pipeline
steps:
  - kind: ApplySetters
    setters:
      tag: new # why
  - kind: ApplyPatches
    patches:
      - target: {kind: K}
        patch: |
          - {op: replace, path: /spec/size, value: large}
  - kind: ApplyReplacements
    replacements:
      - source: {kind: K, fieldPath: spec.size}
        targets: [{select: {kind: K}, fieldPaths: [spec.copy]}]
";

type Form = fn(&str) -> String;

const FORMS: [(&str, Form); 13] = [
    ("a BOM", |text| format!("\u{feff}{text}")),
    ("CRLF", |text| text.replace('\n', "\r\n")),
    ("mixed line ends", |text| text.replacen('\n', "\r\n", 3)),
    ("no final newline", |text| text.trim_end().into()),
    ("tabs before comments", |text| text.replace(" #", "\t#")),
    ("trailing spaces", |text| text.replace('\n', "  \n")),
    ("empty documents", |text| format!("---\n---\n# nothing\n---\n{text}---\n")),
    ("an end mark", |text| format!("{text}...\n")),
    ("a directive", |text| format!("%YAML 1.1\n---\n{text}")),
    ("wide indents", |text| {
        text.replace("  ", "    ")
            .replace("- kind", "-   kind")
            .replace("- target:", "-   target:")
            .replace("- source", "-   source")
    }),
    ("accents and emoji", |text| format!("# Déjà vu 😀\n{}", text.replace("name: a", "name: é😀"))),
    ("tight markers", |text| text.replace("# kpt-set: ", "#kpt-set:")),
    ("loose markers", |text| text.replace("# kpt-set: ", "  #   kpt-set:   ")),
];

fn edited(text: &str) -> String {
    text.replace("old", "new").replace("small", "large").replace("none", "large")
}

#[test]
fn manifests_and_configs_in_any_form() {
    for (name, form) in FORMS {
        let sandbox = Sandbox::with(&[("a.yaml", &form(MANIFEST)), ("config.yaml", &form(CONFIG))]);
        let streamed = sandbox.sh("inlay apply --strict -c config.yaml < a.yaml").ok().stdout;
        sandbox.sh("inlay apply --strict -c config.yaml a.yaml").ok();
        assert_eq!(streamed, form(&edited(MANIFEST)), "{name}");
        assert_eq!(sandbox.read("a.yaml"), streamed, "{name}");
    }
}

#[test]
fn a_resource_list_in_any_form() {
    let list = resource_list(MANIFEST, "kind: ConfigMap\ndata:\n  tag: new");
    for (name, form) in FORMS {
        let output = run(&mut command("apply-setters"), form(&list)).ok().stdout;
        assert_eq!((output.matches("tag: new").count(), output.matches("set field value").count()), (3, 2), "{name}");
        // It can be read again, and has nothing left to set.
        assert_eq!(run(&mut command("apply-setters"), &output).ok().stdout.trim_end(), output.trim_end(), "{name}");
    }
}

#[test]
fn json_with_tabs_stays_as_it_is() {
    let manifest = "{\n\t\"kind\": \"K\",\n\t\"a\":\t\"\\u00e9\"\n}";
    let config = "{\n\t\"kind\": \"ApplyPatches\",\n\t\"patches\": [{\"target\": {}, \"patch\": {\"b\": \"\\ud83d\\ude00\"}}]\n}";
    let sandbox = Sandbox::with(&[("a.json", manifest), ("config.json", config)]);
    sandbox.sh("inlay apply -c config.json a.json").ok();
    assert_eq!(sandbox.read("a.json"), manifest.replace("\n}", ",\n\t\"b\": \"😀\"\n}"));
}

#[test]
fn utf_16_is_refused_with_a_position() {
    let sandbox = Sandbox::with(&[("a.yaml", MANIFEST)]);
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        for mark in ["\u{feff}", ""] {
            sandbox.write("wide.yaml", format!("{mark}{CONFIG}").encode_utf16().flat_map(bytes).collect::<Vec<_>>());
            for line in ["inlay apply -c wide.yaml a.yaml", "inlay list-setters ."] {
                sandbox.sh(line).fails_with(&["cannot read wide.yaml: line 1, column ", "as UTF-8"]);
            }
        }
    }
}
