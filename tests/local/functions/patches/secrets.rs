//! The golden cases whose Secret holds `hunter2`: no blessing may let it into a message.

use crate::support::{command, files_under, project, read, run};

#[test]
fn no_message_shows_a_secret() {
    let mut checked = 0;
    for function in ["apply-patches", "apply-replacements"] {
        let inputs = files_under(project().join("testdata").join(function));
        for input in inputs.iter().filter(|file| file.ends_with("input.yaml")).map(read) {
            if input.contains("hunter2") {
                let outcome = run(command(function).env("INLAY_LOG", "1"), &input);
                let results = outcome.stdout.split_once("\nresults:").unwrap().1;
                assert!(!results.contains("hunter2") && !outcome.stderr.contains("hunter2"), "{outcome:?}");
                checked += 1;
            }
        }
    }
    assert!(checked >= 6);
}
