//! The abbreviations in `builtin.txt`, which every binary embeds. They save two fifths of its size.
//! `tools/builtin_table.rs` includes this file too.

/// Each abbreviation, with the piece of JSON that it stands for.
pub const ABBREVIATIONS: [(&str, &str); 8] = [
    ("@m", r##"{"$ref":"#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1."##),
    ("@r", r##"{"$ref":"#/definitions/io.k8s.api."##),
    ("@s", r#"{"type":"string"}"#),
    ("@o", r#"{"type":"object"}"#),
    ("@i", r#"{"type":"integer"}"#),
    ("@b", r#"{"type":"boolean"}"#),
    ("@a", r#""type":"array""#),
    ("@x", r#""x-kubernetes-"#),
];
