//! Checks that reconciling any function's output with any document gives a text that means what the
//! output means.

use crate::edit::Editor;
use crate::kpt::reconcile_document;
use crate::krm::Role;
use crate::yaml::{Data, Shape, Style, Value};

/// Checks a stream of two mappings: a document, and a function's output for it.
pub fn reconcile(data: &[u8]) {
    let Some((document, output)) = super::printable(data).and_then(|text| text.split_once("\n---\n")) else { return };
    let Some((_, output)) = reconciled(output, None) else { return };
    let Some((text, _)) = reconciled(document, Some(&output)) else { return };
    // Respelled values rule out comparing the text with the output, but a second round must change
    // nothing.
    let (again, result) = reconciled(&text, Some(&without_comments(&output))).expect(&text);
    assert_eq!(again, text);
    assert!(has_shape_of(&result, &output), "{text}");
}

/// Returns the text after `output` is reconciled with it, and the text's value before. Returns `None` if
/// either is refused.
fn reconciled(text: &str, output: Option<&Value>) -> Option<(String, Value)> {
    let mut editor = Editor::default();
    let source = editor.workspace().parse("input", text.into()).ok()?;
    let [root] = editor.tree().documents(source).collect::<Vec<_>>()[..] else { return None };
    let old = editor.tree().document_value(root).ok().filter(|old| old.shape() == Shape::Map)?;
    if old.repeated_key().is_some() {
        return None;
    }
    let id = editor.workspace().add_item(root, Role::Ordinary, None);
    reconcile_document(&mut editor, id, &old, output.unwrap_or(&old)).ok()?;
    let written = editor.tree().write(source);
    if !editor.tree().reads_back(source, &written) {
        // An edit can change whether an ambiguous `//` is a JSON comment. The read-back check refuses
        // that.
        assert!(old.style == Style::Flow && (written.contains("//") || written.contains("/*")), "{written}");
        return None;
    }
    assert!(output.is_some() || written == text, "{written}");
    Some((written, old))
}

fn without_comments(value: &Value) -> Value {
    let mut bare = value.with_data(match &value.data {
        Data::Scalar(_) => value.data.clone(),
        Data::List(items) => Data::List(items.iter().map(without_comments).collect()),
        Data::Map(entries) => {
            Data::Map(entries.iter().map(|(key, value)| (key.clone(), without_comments(value))).collect())
        }
    });
    bare.forget_own_comments();
    bare
}

/// Returns whether both values have the same collections with the same words in them. It uses none of
/// the code under test.
fn has_shape_of(result: &Value, output: &Value) -> bool {
    let is_word = |text: &&str| text.len() > 5 && text.chars().all(char::is_alphabetic);
    result.shape() == output.shape()
        && result.children().count() == output.children().count()
        && result.text().filter(is_word) == output.text().filter(is_word)
        && result.items().iter().zip(output.items()).all(|(result, output)| has_shape_of(result, output))
        && output.entries().all(|(key, output)| match result.get(key) {
            Some(result) => has_shape_of(result, output),
            None => !is_word(&key),
        })
}

#[test]
fn a_merged_key_that_comes_back_respelt_is_overridden_once() {
    for (document, output, wanted) in [
        ("<<: {on: b}\n", "true: c", "<<: {on: b}\non: c\n"),
        ("<<: {~: b}\n", "null: c", "<<: {~: b}\n~: c\n"),
        ("<<: {: b}\n", "~: c", "\"~\": c\n"),
    ] {
        let (_, output) = reconciled(output, None).unwrap();
        assert_eq!(reconciled(document, Some(&output)).unwrap().0, wanted);
        assert_eq!(reconciled(wanted, Some(&output)).unwrap().0, wanted);
    }
}

#[test]
fn a_zero_with_a_sign_is_a_zero_in_json() {
    let (_, output) = reconciled("a: -.0", None).unwrap();
    assert_eq!(reconciled("{\"a\": 1}\n", Some(&output)).unwrap().0, "{\"a\": 0}\n");
}

#[test]
fn random_outputs_are_reconciled() {
    const ENTRIES: &[&str] = &[
        "\na: &x [banana, cherry]",
        "\nb: *x",
        "\nc: &y {name: banana}",
        "\nd: {<<: *y, e: 0644}",
        "\nb: *y",
        "\nd: 420",
        "\na: [cherry] # one",
        "\n# two\nc: cherry",
        "\ne:\n- name: banana # three\n  v: yes\n- name: cherry",
        "\ne:\n# four\n- {name: cherry, v: true}\n- banana",
        "\nf: |\n  banana",
        "\non: [cherry, banana, cherry]",
        "\nf:",
        "\nc: {name: cherry}\nb: {name: cherry}",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5_000 {
        let mut document =
            || (0..random.usize(1..5)).map(|_| ENTRIES[random.usize(..ENTRIES.len())]).collect::<String>();
        reconcile(format!("{}\n---\n{}\n", document(), document()).as_bytes());
    }
}
