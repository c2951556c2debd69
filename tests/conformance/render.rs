//! Real packages mean the same after `inlay render` as after `kpt fn render` with our binaries.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::{Sandbox, documents, files_under, read, shared};

const OURS: &str = r"image: \S*/(apply-setters|apply-replacements|create-setters|list-setters):\S+";

fn texts(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut files = files_under(folder);
    files.retain(|file| file.ends_with("Kptfile") || file.extension().is_some_and(|end| end == "yaml" || end == "yml"));
    files.iter().map(|file| (file.strip_prefix(folder).unwrap().into(), read(file))).collect()
}

/// Tells whether the package renders, and how many of its files then change.
fn compare(package: &Path, prepare: impl Fn(&str) -> String) -> Option<usize> {
    let (sandbox, ours) = (Sandbox::new(), Regex::new(OURS).unwrap());
    let as_exec = |text: &str| ours.replace_all(text, "exec: $1").into_owned();
    sandbox.copy(package, "ours");
    sandbox.copy(package, "theirs");
    let before: BTreeMap<_, _> = texts(package).into_iter().map(|(file, text)| (file, prepare(&text))).collect();
    for (file, text) in &before {
        sandbox.write(Path::new("ours").join(file), text);
        sandbox.write(Path::new("theirs").join(file), as_exec(text));
    }
    sandbox.sh("cp -r theirs external").ok();
    let theirs = sandbox.sh("KPT_DISABLE_ATTRIBUTION=true kpt fn render --allow-exec theirs");
    for command in ["KRM_FN_RUNTIME=false inlay render ours", "inlay render --allow-exec external"] {
        let outcome = sandbox.sh(command);
        assert_eq!(outcome.status, theirs.status, "{}: {}{}", package.display(), outcome.stderr, theirs.stderr);
    }
    let [after, external, meant] = ["ours", "external", "theirs"].map(|folder| texts(&sandbox.path().join(folder)));
    assert!(after.keys().eq(meant.keys()) && after.keys().eq(external.keys()), "{}", package.display());
    let comments =
        |text: &str| text.lines().filter_map(|line| Some(line[line.find('#')?..].to_string())).collect::<Vec<_>>();
    for (file, text) in &after {
        let name = package.join(file);
        assert_eq!(documents(&as_exec(text)), documents(&meant[file]), "{}", name.display());
        assert_eq!(as_exec(text), external[file], "{}", name.display());
        assert_eq!(comments(text), comments(&before[file]), "{}", name.display());
        assert_eq!(*text == before[file], documents(text) == documents(&before[file]), "{}", name.display());
    }
    (theirs.status == Some(0)).then(|| after.iter().filter(|(file, text)| **text != before[*file]).count())
}

#[test]
fn real_packages_render_as_under_kpt_and_keep_their_text() {
    let (ours, any) = (Regex::new(OURS).unwrap(), Regex::new(r"(?m)^[ -]*image: ").unwrap());
    let needs_only_ours = |package: &&Path| {
        let mut kptfiles = texts(package).into_iter().filter(|(file, _)| file.ends_with("Kptfile"));
        kptfiles.all(|(_, text)| ours.find_iter(&text).count() == any.find_iter(&text).count())
    };
    let files = [files_under(shared("data/nephio")), files_under(shared("data/blueprints"))].concat();
    let packages = files.iter().filter(|file| file.ends_with("Kptfile")).filter_map(|file| file.parent());
    let (mut rendered, mut changed) = (0, 0);
    // As published, most are rendered already. So each also gets another name, and other values in its marked fields.
    let marked = Regex::new(r"(?m)^( *[\w./-]+: )[a-zA-Z][^\s#]*( +# kpt-set: \$\{[^}]+\})$").unwrap();
    let stale =
        |text: &str| marked.replace_all(text, "${1}stale$2").replace("\n  name: example\n", "\n  name: orders\n");
    for package in packages.filter(needs_only_ours) {
        for files in [compare(package, str::to_string), compare(package, stale)].into_iter().flatten() {
            (rendered, changed) = (rendered + 1, changed + files);
        }
    }
    println!("{rendered} renders changed {changed} files");
    assert!(rendered >= 20 && changed >= 20, "{rendered} renders changed {changed} files");
}
