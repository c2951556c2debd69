//! A module uses only the layers below its own, as `src/lib.rs` lists them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::{files_under, project, read};

/// From the bottom up. The fuzzers' checks drive the whole library.
const LAYERS: [&str; 14] = [
    "system",
    "yaml",
    "diagnostic",
    "go",
    "krm",
    "schema",
    "edit",
    "report",
    "functions",
    "kpt",
    "kustomize",
    "review",
    "cli",
    "fuzz",
];

/// The same within `functions`, where those of one rank may not use each other.
const FUNCTIONS: [&[&str]; 4] =
    [&["variables"], &["setters", "patches", "replacements", "images", "fields"], &["cluster_api"], &["registry"]];

fn rank(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| *layer == module)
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

/// Each source file but `lib.rs`, named from `src`.
fn sources() -> Vec<(PathBuf, String)> {
    let src = project().join("src");
    let files =
        files_under(&src).into_iter().filter(|file| file.extension().is_some_and(|extension| extension == "rs"));
    let named = files.map(|file| (file.strip_prefix(&src).unwrap().to_owned(), read(&file)));
    let sources: Vec<_> = named.filter(|(file, _)| file != Path::new("lib.rs")).collect();
    assert!(!sources.is_empty());
    sources
}

#[test]
fn no_function_uses_a_sibling_or_the_registry() {
    let rank = |name: &str| FUNCTIONS.iter().position(|names| names.contains(&name)).unwrap();
    let sources = sources();
    let folders: BTreeSet<PathBuf> = FUNCTIONS.concat().iter().map(|name| Path::new("functions").join(name)).collect();
    let mut count = 0;
    for (file, text) in sources.iter().filter(|(file, _)| file.starts_with("functions") && file.iter().count() > 2) {
        let name = |path: &Path| path.iter().nth(1).unwrap().to_str().unwrap().to_owned();
        for used in imports(file, text, &folders).iter().map(|folder| name(folder)).filter(|used| *used != name(file)) {
            assert!(rank(&used) < rank(&name(file)), "{} uses {used}", file.display());
            count += 1;
        }
    }
    assert!(count > 0);
}

#[test]
fn no_module_uses_a_layer_above_it() {
    let faults: Vec<String> = sources().iter().flat_map(|(file, text)| faults(file, text)).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

/// The editor lends out only shared references, so this guards against a second one.
#[test]
fn nothing_above_the_editor_takes_a_mutable_tree_or_resources() {
    let mutable = Regex::new(r"&('\w+ )?mut (Tree|Resources)\b").unwrap();
    let is_above = |file: &Path| rank(file.iter().next().unwrap().to_str().unwrap()) > rank("edit");
    let faults: Vec<_> =
        sources().into_iter().filter(|(file, text)| is_above(file) && mutable.is_match(text)).collect();
    assert_eq!(faults.into_iter().map(|(file, _)| file).collect::<Vec<_>>(), Vec::<PathBuf>::new());
}

/// Those of `modules` that a file imports from.
fn imports(file: &Path, text: &str, modules: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let (own, mut found) = (module_of(file), BTreeSet::new());
    let code = text.split("#[cfg(test)]\nmod tests").next().unwrap();
    let lines = Regex::new(r"(?m)^(?:pub(?:\([\w: ]+\))? )?use ((?:\w+::)*)(\w+|\{[^;]*\})").unwrap();
    for line in lines.captures_iter(code) {
        for name in line[2].trim_matches(['{', '}']).split(',').map(str::trim).filter(|name| !name.is_empty()) {
            let mut path = own.clone();
            for part in line[1].split("::").chain(name.split("::")).filter(|part| !["", "self"].contains(part)) {
                match part {
                    "crate" => path.clear(),
                    "super" => drop(path.pop()),
                    _ => path.push(part),
                }
            }
            found.extend(
                path.ancestors()
                    .find(|module| modules.contains(*module))
                    .filter(|module| **module != own)
                    .map(Path::to_owned),
            );
        }
    }
    found
}

fn module_of(file: &Path) -> PathBuf {
    if file.ends_with("mod.rs") { file.parent().unwrap().into() } else { file.with_extension("") }
}

/// The files of one folder may use each other, and a folder may use those above and within it.
#[test]
fn no_folders_import_each_other_in_a_circle() {
    let sources = sources();
    let folders: BTreeSet<PathBuf> = sources.iter().map(|(file, _)| file.parent().unwrap().to_owned()).collect();
    let mut left = BTreeMap::<PathBuf, BTreeSet<PathBuf>>::new();
    for (file, text) in &sources {
        let own = file.parent().unwrap();
        let others =
            imports(file, text, &folders).into_iter().filter(|it| !it.starts_with(own) && !own.starts_with(it));
        left.entry(own.to_owned()).or_default().extend(others);
    }
    assert!(left[Path::new("edit")].contains(Path::new("krm")));
    // What imports nothing that is left, or is imported by nothing that is left, is in no circle.
    while let Some(free) = left.iter().find(|(module, imports)| {
        !imports.iter().any(|it| left.contains_key(it)) || !left.values().any(|it| it.contains(*module))
    }) {
        left.remove(&free.0.clone());
    }
    assert!(left.is_empty(), "{:#?}", left.keys());
}

#[test]
fn the_check_sees_each_way_out() {
    for (file, text, count) in [
        ("krm/a.rs", "use crate::schema::Kind;", 1),
        ("functions/a.rs", "crate::kpt::f()", 1),
        ("edit/mod.rs", "use super::report::A;", 1),
        ("yaml/a/b.rs", "use super::super::super::krm::A;", 1),
        ("krm/a.rs", "use crate::{yaml, cli};", 1),
        ("edit/a.rs", "use super::report::A; use crate::krm::B; use crate::edit::C;", 0),
    ] {
        assert_eq!(faults(Path::new(file), text).len(), count, "{text}");
    }
}
