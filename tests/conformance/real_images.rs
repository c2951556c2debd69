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
                    let line = |found: &regex::Captures| {
                        if &found[2] == name {
                            format!("{}{tag}{}", &found[1], found.get(3).map_or("", |it| it.as_str()))
                        } else {
                            found[0].to_string()
                        }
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

/// Each pattern finds an image's name as `name`, and its version, if it has one, as `version`.
const FORMS: [&str; 6] = [
    r#"(?m)^[ -]*(image|cacheImage): ['"]?(?<name>[a-z][\w./-]+)(?<version>[:@][\w.:@-]+)?['"]?( +#.*)?$"#,
    r#"name: \w+_IMAGE\n *value: "?(?<name>[a-z][\w./-]+)(?<version>[:@][\w.:@-]+)"#,
    r"repository: (?<name>\S+)\n *tag: (?<version>\S+)",
    r"tag: (?<version>\S+)\n *url: oci://(?<name>\S+)",
    r"name: (?<name>\S+)\n( *newName: \S+\n)? *newTag: (?<version>\S+)",
    r"newName: (?<name>\S+)\n *newTag: (?<version>\S+)",
];

#[test]
fn every_image_of_a_large_repository_is_bumped_in_one_run() {
    let forms = FORMS.map(|form| Regex::new(form).unwrap());
    for (repository, least) in [("home-ops", 90), ("kubeflow-manifests", 200)] {
        let (root, sandbox) = (shared(&format!("kustomizations/{repository}")), Sandbox::new());
        sandbox.copy(&root, "");
        let mut files = files_under(&root);
        files.retain(|file| file.extension().is_some_and(|it| it == "yaml"));
        // Istio's injection templates are Go templates in a string, which get a note.
        let is_template = |text: &str| text.contains("grpc-simple: |");
        let texts: Vec<String> = files.iter().map(read).collect();
        let found = texts.iter().flat_map(|text| forms.iter().flat_map(|form| form.captures_iter(text)));
        let mut images: BTreeSet<String> = found.map(|found| format!("{}:9.10", &found["name"])).collect();
        // Istio joins this name to a shared `hub` and `tag`, so it is only a part of an image.
        if images.remove("proxyv2:9.10") {
            sandbox.sh("inlay set-image proxyv2:9.10 .").fails_with(&["holds only its name"]);
        }
        let command = format!("inlay set-image --strict {} .", Vec::from_iter(images).join(","));
        sandbox.sh(&command).ok();
        sandbox.sh(&format!("{command} --check")).ok();

        let mut places = 0;
        for (file, old) in files.iter().zip(&texts) {
            let new = sandbox.read(file.strip_prefix(&root).unwrap());
            for found in forms.iter().flat_map(|form| form.captures_iter(&new)).filter(|_| !is_template(old)) {
                if &found["name"] == "proxyv2" {
                    continue;
                }
                let version = found.name("version").map_or("", |version| version.as_str());
                assert_eq!(version.trim_matches([':', '"']), "9.10", "{} in {}", &found[0], file.display());
                places += 1;
            }
            let old_lines: BTreeSet<&str> = old.lines().collect();
            for line in new.lines().filter(|line| !old_lines.contains(line)) {
                assert!(line.contains("9.10"), "{line} in {}", file.display());
            }
            // Only an entry that had no tag gains a line.
            let count = |text: &str| text.lines().filter(|line| !line.contains("newTag:")).count();
            assert_eq!(count(&new), count(old), "{}", file.display());
        }
        assert!(places >= least, "only {places} places in {repository}");
    }
}
