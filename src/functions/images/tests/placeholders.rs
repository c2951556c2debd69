//! A version that another tool fills in stays in a file, and is overwritten in a stream.

use super::{check_quiet, refuse_then, set, set_in_file};
use crate::diagnostic::Code;

const PLACEHOLDERS: [&str; 4] = ["${TAG}", "$(TAG)", "{{ .tag }}", "${TAG:=1}"];

#[test]
fn in_place_it_stays_with_a_note() {
    for placeholder in PLACEHOLDERS {
        for form in ["image: 'web:@'", "{repository: web, tag: '@'}", "images: [{name: web, newTag: '@'}]"] {
            let text = format!("image: web:v1\n---\n{}\n", form.replace('@', placeholder));
            let outcome = set_in_file("web:v2", &text).ok_strictly();
            assert!(outcome.messages.starts_with("note: this image keeps its version"), "{outcome:?}");
            assert_eq!(outcome.text, text.replace("v1", "v2"));
        }
    }
}

#[test]
fn as_the_only_place_it_is_refused_until_it_is_named() {
    for placeholder in PLACEHOLDERS {
        let after = refuse_then(
            Code::ImageNotSet,
            &format!("image: 'web:{placeholder}'"),
            "web:v2",
            &["is a placeholder", &format!("'web:{placeholder}=web:TAG'")],
            &format!("web:{placeholder}=web:v2"),
        );
        assert_eq!(after, "image: 'web:v2'");
    }
    let after =
        refuse_then(Code::ImageNotSet, "image: web:${TAG}", "web=shop/web:v2", &["is a placeholder"], "web=shop/web");
    assert_eq!(after, "image: shop/web:${TAG}");
}

#[test]
fn a_name_that_starts_with_one_is_reported_until_it_is_named() {
    for name in ["${REG}/shop/web", "$(REG)/web", "$REG/shop/web", "{{ .registry }}/shop/web"] {
        let alone = format!("image: '{name}:v1'\n");
        let hint = format!("'{name}=:TAG'");
        set("shop/web:v2", &alone).fails_with(Code::ImageNotSet, &["starts with a placeholder", &hint]);

        let text = format!("{alone}---\nimage: shop/web:v1\n");
        let outcome = set("shop/web:v2", &text).ok_strictly().mentions(&["note: this image is left as it is", &hint]);
        assert_eq!(outcome.text, text.replace("image: shop/web:v1", "image: shop/web:v2"));
        let named = set(&format!("shop/web:v2,{name}=:v2"), &text).quiet();
        assert_eq!(named.text, text.replace("v1", "v2"));
        set("shop/web:v2", &named.text).quiet();
    }
    check_quiet("shop/web", &["- image: shop/web:OLD\n- image: ${REG}/other/web:v1\n"]);
    set("old=new", "- image: new:1\n- image: ${REG}/old:1\n").ok_strictly();
}
