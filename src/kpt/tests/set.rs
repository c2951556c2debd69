//! `--set` writes a value into the package's configs, and fails if a step would overwrite it.

use super::{KPTFILE, TestPackage, config_map, kptfile, marked, set_step, yaml};

#[test]
fn set_writes_every_config_that_has_the_setter_and_adds_one_that_a_marker_names() {
    let steps = ["{image: apply-setters, configPath: setters.yaml}", "{image: apply-setters, configMap: {k: 1, i: x}}"];
    let package = TestPackage::with(&[
        ("pkg/Kptfile", &kptfile(&steps)),
        ("pkg/setters.yaml", &config_map("setters", "data:\n  k: 'a'\n")),
    ]);
    package.write("pkg/a.yaml", marked("a", "old") + "  j: old # kpt-set: ${j}\n  i: x # kpt-set: ${i}\n");
    package.render(&[("k", "1.10"), ("j", "no")]).quiet();
    assert_eq!(package.read("pkg/Kptfile"), kptfile(&steps).replace("k: 1,", "k: 1.10,"));
    assert_eq!(package.read("pkg/setters.yaml"), config_map("setters", "data:\n  k: '1.10'\n  j: \"no\"\n"));
    assert_eq!(yaml(&package.read("pkg/a.yaml"))["data"], yaml("{k: '1.10', j: 'no', i: x}"));
    let rendered = package.files.borrow().clone();
    package.render(&[]).quiet();
    assert_eq!(*package.files.borrow(), rendered);

    package.render(&[("kk", "1")]).fails_with(&["\"kk\"", "\"k\""]);
    package.write("pkg/Kptfile", KPTFILE);
    package.render(&[("k", "1")]).fails_with(&["no apply-setters step", "inlay apply --set"]);
}

#[test]
fn set_is_refused_if_any_step_would_overwrite_it() {
    let setters = "{image: apply-setters, configPath: setters.yaml}";
    // The quotes keep the function from replacing its own argument in the Kptfile.
    for (steps, culprit) in [
        (["exec: replace mi''ne theirs", setters], "mutators[0]"),
        ([setters, "exec: replace mi''ne theirs"], "mutators[1]"),
        ([setters, "{exec: replace mi''ne theirs, selectors: [{name: a}]}"], "mutators[1]"),
    ] {
        let package = TestPackage::with(&[("pkg/Kptfile", &kptfile(&steps)), ("pkg/a.yaml", &marked("a", "old"))]);
        package.write("pkg/setters.yaml", config_map("setters", "data: {k: old}\n"));
        package.render(&[("k", "mine")]).fails_with(&["--set k", culprit]);
        assert_eq!(package.read("pkg/a.yaml"), marked("a", "old"));
    }
}

#[test]
fn set_is_overwritten_by_a_text_that_only_contains_its_value() {
    let text = config_map("a", "data:\n  k: web:1 # kpt-set: ${name}:${k}\n");
    let package = TestPackage::with(&[("pkg/a.yaml", &text)]);
    package.write("pkg/Kptfile", kptfile(&[&set_step("1"), "{exec: replace web:2 web:12, selectors: [{name: a}]}"]));
    package.render(&[("k", "2")]).fails_with(&["--set k in every field", "mutators[1]"]);
    package.write("pkg/Kptfile", kptfile(&[&set_step("1"), "{image: apply-setters, configMap: {name: shop}}"]));
    package.render(&[("k", "2")]).ok();
    assert_eq!(package.read("pkg/a.yaml"), text.replace("web:1", "shop:2"));
}
