//! Tests on real manifests, schemas and packages.

use crate::yaml::tests::model::{Plain, Reader};
use crate::yaml::tests::properties::for_each_seed;
use crate::yaml::tests::{parse, random_edits};

fn files() -> Vec<(String, String)> {
    let walk = ignore::WalkBuilder::new(super::data()).standard_filters(false).sort_by_file_name(Ord::cmp).build();
    let paths = walk.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    let files: Vec<_> =
        paths.map(|path| (path.display().to_string(), std::fs::read_to_string(path).unwrap())).collect();
    assert!(files.len() > 100);
    files
}

#[test]
#[ignore = "needs ../shared"]
fn each_file_comes_back_and_reads_as_others_read_it() {
    for (name, text) in files() {
        let (tree, source) = parse(&text);
        assert!(tree.write(source) == text, "{name}");
        let ours = Plain::from(&tree.bare_value(tree.stream(source)).unwrap());
        // Some JSON files repeat a key on purpose, which `serde_yaml` refuses.
        let text = serde_json::from_str::<serde_json::Value>(&text).map_or(text, |json| json.to_string());
        assert_eq!(Reader::Serde.finds(ours.items(), &text), Ok(()), "{name}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn random_edits_to_real_files_equal_edits_to_values() {
    let mut files = files();
    files.retain(|(_, text)| Reader::Serde.read(text).is_ok());
    for_each_seed(500, |rng| {
        // The time goes to the few large files unless they are drawn less often.
        let (name, text) = loop {
            let file = &files[rng.usize(..files.len())];
            if rng.usize(..file.1.len()) < 20_000 {
                break file;
            }
        };
        random_edits::check(rng, text).map_err(|failure| format!("{name}\n{failure}"))
    });
}
