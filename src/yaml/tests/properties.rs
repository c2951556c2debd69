//! Property tests over random documents and edits. `INLAY_CASES` sets how many are tried.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use super::model::{Plain, Reader, agreed_documents};
use super::{generate, random_edits};

/// Runs `case` on each seed, and shows the shortest failures.
pub fn for_each_seed(usual_count: u64, case: impl Fn(&mut Rng) -> Result<(), String>) {
    let count = std::env::var("INLAY_CASES").map_or(usual_count, |count| count.parse().unwrap());
    let failure = |seed| {
        let result = catch_unwind(AssertUnwindSafe(|| case(&mut Rng::with_seed(seed))));
        result.unwrap_or(Err("panicked".into())).err().map(|failure| format!("seed {seed}: {failure}"))
    };
    let mut failures: Vec<String> = (0..count).filter_map(failure).collect();
    failures.sort_by_key(String::len);
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures[..failures.len().min(10)].join("\n"));
}

#[test]
fn edits_to_text_equal_edits_to_values() {
    for_each_seed(1500, |rng| {
        let text = std::iter::repeat_with(|| generate::stream(rng)).find(|text| Reader::Serde.read(text).is_ok());
        let text = text.unwrap();
        random_edits::check(rng, &text).map_err(|failure| format!("{text:?}\n{failure}"))
    });
}

#[test]
fn edits_to_random_tokens_equal_edits_to_values() {
    let is_agreed = |text: &String| agreed_documents(text).is_some_and(|plain| plain.iter().any(Plain::is_collection));
    for_each_seed(1500, |rng| {
        let text = std::iter::repeat_with(|| generate::soup(rng)).find(is_agreed).unwrap();
        random_edits::check(rng, &text).map_err(|failure| format!("{text:?}\n{failure}"))
    });
}
