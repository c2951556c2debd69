//! Files that others wrote change only where they are asked to.

use std::collections::BTreeSet;

use regex::{Captures, Regex};

use crate::support::{command, files_under, read, run, shared};

#[test]
fn every_file_comes_back_byte_for_byte() {
    let mut files = files_under(shared("data"));
    files.retain(|file| file.extension().is_some_and(|end| end == "yaml") || file.ends_with("Kptfile"));
    assert!(files.len() > 100);
    for file in files {
        let text = read(&file);
        let outcome = run(command("inlay").args(["apply", "--set", "unused=1"]), &text).ok();
        assert!(outcome.stdout == text, "{}", file.display());
    }
}

#[test]
fn setting_every_setter_changes_marked_values_only() {
    let setter = Regex::new(r"\$\{([^}]+)\}").unwrap();
    let marked = Regex::new(r#"(?m)^( *(?:- )?(?:\S+: )?["']?).*?(["']? +# kpt-set: (.*))$"#).unwrap();
    let mut markers = 0;
    for file in files_under(shared("data/blueprints")) {
        let text = read(&file);
        let names: BTreeSet<&str> = setter.captures_iter(&text).map(|found| found.get(1).unwrap().as_str()).collect();
        let expected = marked.replace_all(&text, |line: &Captures| {
            markers += 1;
            format!("{}{}{}", &line[1], setter.replace_all(&line[3], "new-$1"), &line[2])
        });
        let settings = names.iter().chain(&["unused"]).map(|name| format!("--set={name}=new-{name}"));
        let outcome = run(command("inlay").arg("apply").args(settings), &text).ok();
        assert_eq!(outcome.stdout, expected, "{}", file.display());
    }
    assert!(markers > 50, "{markers}");
}
