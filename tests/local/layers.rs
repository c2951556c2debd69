//! A module uses only the layers below its own, as `src/lib.rs` lists them.

use std::path::Path;

use regex::Regex;

use crate::support::{files_under, project, read};

/// From the bottom up. The fuzzers' checks drive the whole library.
const LAYERS: [&[&str]; 11] = [
    &["yaml"],
    &["krm"],
    &["schema"],
    &["params"],
    &["edit"],
    &["setters", "patches", "replacements", "images", "fields"],
    &["cluster"],
    &["registry"],
    &["render"],
    &["cli"],
    &["fuzz"],
];

fn rank(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// The paths in a file, named from `src`, that lead where its layer may not go.
fn faults(file: &Path, text: &str) -> Vec<String> {
    let own = file.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
    let own_rank = rank(own).unwrap_or_else(|| panic!("{own} is in no layer"));
    let depth = file.iter().count() - usize::from(file.ends_with("mod.rs"));
    let paths = Regex::new(r"\b(crate::|(?:super::)+)(\w+|\{|\*)").unwrap();
    let is_fault = |found: &regex::Captures| {
        let leaves = &found[1] == "crate::" || found[1].matches("super").count() >= depth;
        // A group or a glob at the root could hide anything.
        let is_hidden = ["{", "*"].contains(&&found[2]) && (&found[1] == "crate::" || !text.contains("mod tests {"));
        leaves && (is_hidden || (&found[2] != own && rank(&found[2]).is_some_and(|rank| rank >= own_rank)))
    };
    paths.captures_iter(text).filter(is_fault).map(|found| format!("{}: {}", file.display(), &found[0])).collect()
}

#[test]
fn no_module_uses_a_layer_above_it_or_a_sibling_function() {
    let src = project().join("src");
    let mut files = files_under(&src);
    files.retain(|file| file.extension().is_some_and(|extension| extension == "rs") && *file != src.join("lib.rs"));
    let faults: Vec<String> =
        files.iter().flat_map(|file| faults(file.strip_prefix(&src).unwrap(), &read(file))).collect();
    assert!(!files.is_empty() && faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_check_sees_each_way_out() {
    for (file, text, count) in [
        ("krm/a.rs", "use crate::schema::Kind;", 1),
        ("setters/a.rs", "crate::patches::f()", 1),
        ("setters/mod.rs", "use super::patches::A;", 1),
        ("yaml/a/b.rs", "use super::super::super::krm::A;", 1),
        ("krm/a.rs", "use crate::{yaml, cli};", 1),
        ("patches/a.rs", "use super::schema::A; use crate::krm::B; use crate::patches::C;", 0),
    ] {
        assert_eq!(faults(Path::new(file), text).len(), count, "{text}");
    }
}
