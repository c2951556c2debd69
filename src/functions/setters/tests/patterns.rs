//! Nothing is guessed about how a field's old text fits its marker's pattern.

use super::edit;
use crate::diagnostic::Code;

const AMBIGUOUS: &str = "name: my-shop-eu-west # kpt-set: ${app}-${region}\n";

#[test]
fn a_split_that_nothing_decides_is_refused() {
    for (given, missing) in [("region=us-east", "app"), ("app=store", "region")] {
        let outcome = edit(&format!("apply --set {given}"), AMBIGUOUS)
            .fails_with(Code::AmbiguousSetterValue, &[&format!("--set {missing}=VALUE")]);
        assert_eq!(outcome.text, AMBIGUOUS);
    }
    let outcome = edit("apply --set region=us-east --set app=my-shop", AMBIGUOUS).ok();
    assert_eq!(outcome.text, AMBIGUOUS.replace("eu-west", "us-east"));
}

#[test]
fn quotes_are_refused_where_the_old_text_fits_neither_way() {
    let text = "image: TODO # kpt-set: \"web:${tag}\"\nb: 1 # kpt-set: ${b}\n";
    edit("apply --set tag=2", text).fails_with(Code::InvalidMarker, &["take them out of the marker", "a.yaml:1"]);
    edit("apply --set b=2", text).ok_strictly();
    assert!(edit("apply --set tag=2", &text.replace('"', "")).ok().text.starts_with("image: web:2 #"));
    let quoted = edit("apply --set tag=2", &text.replace("TODO", "'\"web:1\"'")).ok();
    assert!(quoted.text.starts_with("image: '\"web:2\"' #"));
}
