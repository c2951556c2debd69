//! Checks the parser of image references against their grammar, and `set-image` against the parser.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::{printable, run};
use crate::functions::images::Updates;
use crate::krm::{Image, tag_error};

/// The grammar of an image reference, without IPv6 addresses and the limits on length.
static GRAMMAR: LazyLock<Regex> = LazyLock::new(|| {
    let label = "[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?";
    let part = "[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*";
    let digest = "(sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128})";
    let name = format!(r"({label}(\.{label})*(:[0-9]+)?/)?{part}(/{part})*");
    Regex::new(&format!("^{name}(:[A-Za-z0-9_][A-Za-z0-9_.-]*)?(@{digest})?$")).unwrap()
});

/// Checks an input of two lines: an image, and a new tag for it.
pub fn images(data: &[u8]) {
    let Some((text, tag)) = printable(data).and_then(|text| text.split_once('\n')) else { return };
    let image = Image::split(text);
    assert_eq!(image.to_string(), text);
    drop(Updates::parse(text));
    let is_valid = image.validation_error().is_none();
    if text.len() <= 128 && !text.contains('[') {
        assert_eq!(is_valid, GRAMMAR.is_match(text), "{text}");
    }

    let document = |whole: &str, tag: &str| {
        let split = json!({"repository": image.name, "tag": tag});
        json!({"image": whole, "split": split, "file": json!({"image": whole}).to_string(), "other": text})
    };
    let config = json!({"kind": "SetImages", "images": [{"name": image.name, "newTag": tag}]});
    let edited = run(&document(text, "old").to_string(), &config);
    let new = format!("{}:{tag}", image.name);
    if is_valid && tag_error(tag).is_none() {
        let edited: serde_json::Value = serde_json::from_str(&edited.expect("a valid tag is refused").0).unwrap();
        assert_eq!(edited, document(&new, tag));
    }
}

#[test]
fn holds_on_samples() {
    let digest = format!("@sha256:{}", "0a".repeat(32));
    let image = ["web", "shop", "a.b", "/", "/x", ":5000", ":v1", &digest, "@", "_", "-", "A", "=", ",", "*", "é"];
    super::sample(images, 4000, &[&image, &["1", ".20", "v", "true", "-", "e3", "@", "${T}"]]);
}
