//! Tests of the texts and the edits that are refused.

use super::script::Edit::*;
use super::script::edited;
use crate::yaml::{Error, Tree};

#[test]
fn a_syntax_error_gives_its_line_and_column() {
    for (text, wanted) in [
        ("a: 1\n\tb: 2\n", "line 2, column 2: a tab"),
        ("a:\n    b: 1\n  c: 2\n", "line 3, column 3: this line does not line up"),
        ("é: b: c\n", "line 1, column 5: a mapping must start"),
        ("\u{feff}a: \"x\n", "line 1, column 4: this quote is never closed"),
        ("a: 1\r\nb: [1,\r\n", "line 2, column 4: this bracket is never closed"),
        ("a: 1\nb\n", "line 2, column 1: expected `key: value`"),
        ("a: *b\n", "line 1, column 4: no anchor"),
        ("a: &b [*b]\n", "line 1, column 8: this alias stands inside"),
        ("a: \"\\q\"\n", "line 1, column 5: this is not an escape"),
        ("a: \x01\n", "line 1, column 4: the control character U+0001"),
        ("a: 1\rb: 2\r", "line 1, column 5: a line ends in a carriage return"),
        ("a: {b\n: 1}\n", "line 2, column 1: a key must be on one line"),
    ] {
        let mut tree = Tree::default();
        tree.parse("earlier: text\n".into()).unwrap();
        let error = tree.parse(text.into()).unwrap_err().to_string();
        assert!(error.starts_with(wanted), "{text:?}: {error}");
    }
}

#[test]
fn a_syntax_error_names_a_likely_cause() {
    for (text, cause) in [
        ("```yaml\na: 1\n```\n", "Markdown fence"),
        ("a:\u{a0}1\nb: 2\n", "no-break space"),
        ("a: 1\nb:\u{a0}2\n", "no-break space"),
        ("name: {{ .Release.Name }}-web\n", "template"),
    ] {
        let message = Tree::default().parse(text.into()).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_repeated_key_passes_through_but_cannot_be_edited() {
    let text = "a: {x: 1}\na: {x: 2}\nb: 3\n";
    assert_eq!(edited(text, &[Set("b", "4")]).unwrap(), text.replace('3', "4"));
    for edit in [Set("a", "1"), Set("a/x", "3"), Set("a/z", "3"), Remove("a"), Remove("a/x"), Set("", "b: 3")] {
        assert_eq!(edited(text, &[edit]), Err(Error::RepeatedKey("a".into())), "{edit:?}");
    }
}

#[test]
fn a_missing_path_is_an_error() {
    for edit in
        [Set("x/z", "1"), Set("l/1", "1"), Remove("x"), Insert("l", 2, "1"), Keep("l", &[0, 0]), Set("s/>/a", "1")]
    {
        assert_eq!(edited("l: [a]\ns: text\n", &[edit]), Err(Error::NoSuchPath), "{edit:?}");
    }
}

#[test]
fn several_documents_stay_a_list() {
    assert_eq!(edited("p: |\n  a: 1\n  ---\n  b: 2\n", &[Set("p/>", "c: 3")]), Err(Error::NotAListOfDocuments));
}

#[test]
fn a_comment_needs_a_line_to_end() {
    assert_eq!(edited("{\"a\": 1}", &[Comment("a", "# m")]), Err(Error::NoRoomForComment));
    assert_eq!(edited("? |-\n  a\n", &[Comment("a", "# m")]), Err(Error::NoRoomForComment));
    assert_eq!(edited("a: 1\n", &[Comment("a", "# m\nb: 2")]), Err(Error::NoRoomForComment));
}
