//! Every image of some public repositories: each place changes, and no other line.

use std::collections::BTreeSet;

use regex::Regex;

use crate::support::{Sandbox, files_under, read, shared};

/// The places are found by their text, with no parser. The first group is what stays.
const WHOLE: &str = r"(?m)^([ -]*image: (\S+)):[\w.-]+( +#.*)?$";
const SPLIT: &str = r"(?m)^( *repository: (\S+)\n *tag): \S+( +#.*)?$";

#[test]
fn each_place_changes_and_no_other_line() {
    let (whole, split) = (Regex::new(WHOLE).unwrap(), Regex::new(SPLIT).unwrap());
    let mut places = 0;
    for repository in ["kube-prometheus", "flux-example", "blueprints", "nephio", "cluster-api"] {
        let root = shared(&format!("data/{repository}"));
        let mut files = files_under(&root);
        files
            .retain(|file| file.ends_with("Kptfile") || file.extension().is_some_and(|it| it == "yaml" || it == "yml"));
        let texts: Vec<String> = files.iter().map(read).collect();
        let found = texts.iter().flat_map(|text| whole.captures_iter(text).chain(split.captures_iter(text)));
        let names: BTreeSet<String> = found.inspect(|_| places += 1).map(|found| found[2].into()).collect();
        for name in names.iter().map(String::as_str).chain(["in/no/file"]) {
            let sandbox = Sandbox::new();
            sandbox.copy(&root, "");
            let outcome = sandbox.sh(&format!("inlay set-image --strict {name}:9.10 ."));
            if names.contains(name) {
                outcome.ok()
            } else {
                outcome.fails_with(&["is in no image field"])
            };
            for (file, text) in files.iter().zip(&texts) {
                let edit = |pattern: &Regex, text: &str, tag: &str| {
                    let line = |found: &regex::Captures| match &found[2] == name {
                        true => format!("{}{tag}{}", &found[1], found.get(3).map_or("", |it| it.as_str())),
                        false => found[0].to_string(),
                    };
                    pattern.replace_all(text, line).into_owned()
                };
                let expected = edit(&split, &edit(&whole, text, ":9.10"), ": \"9.10\"");
                assert!(sandbox.read(file.strip_prefix(&root).unwrap()) == expected, "{name} in {}", file.display());
            }
        }
    }
    assert!(places >= 80, "only {places} places");
}
