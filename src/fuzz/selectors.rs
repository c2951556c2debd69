//! Checks that selectors, with their indexes and fast paths, agree with plain regexes and set algebra.

use std::sync::Arc;

use crate::edit::Editor;
use crate::go::Regexp;
use crate::krm::{Disposition, FileRef, Matching, ResourceId, Resources, Role, Selector, SelectorConfig};

const RESOURCES: &str = "\
{kind: A, metadata: {name: a, labels: {a: b, n: '1'}}}
--- {kind: A, metadata: {name: a.b, namespace: b, labels: {a: c, b: ''}}}
--- {kind: AB, metadata: {name: a-b, namespace: default, labels: {n: '20', a/b: c}}}
--- {kind: B, metadata: {name: aéb, namespace: a.b}}
--- {kind: B, metadata: {name: ab, labels: {b: b, in: in}}}
--- {kind: C, metadata: {name: c}, l: [{k: v, a: {b: 1}}, {k: w}, x], n: null, a.b: true, j: '{\"a\": [1]}'}
";
const FILES: [&str; 5] = ["a.yaml", "a/b.yaml", "a/b/é.yaml", "ab/a.yaml", "b/[a].yaml"];

/// Checks an input whose lines are a name, a label selector, a kind, a namespace, a field selector and a
/// glob.
pub fn selectors(data: &[u8]) {
    let Some(text) = super::printable(data) else { return };
    let mut lines = text.lines();
    let [name, labels, kind, namespace, fields, file] = [(); 6].map(|()| lines.next().unwrap_or("").to_string());
    let mut resources = Resources::default();
    let source = resources.parse("input", RESOURCES.into()).unwrap();
    for (at, root) in resources.tree.documents(source).collect::<Vec<_>>().into_iter().enumerate() {
        let id = resources.add(root, Role::Ordinary, Disposition::Item);
        resources
            .set_file(id, FILES.get(at).map(|&path| Arc::new(FileRef { path: path.into(), ..FileRef::default() })));
    }
    check_identity(&resources, &SelectorConfig { name, kind, namespace, ..SelectorConfig::default() });
    check_labels(&resources, &labels);
    check_field_tests(&fields);
    check_file(&resources, &file);
}

fn check_identity(resources: &Resources, config: &SelectorConfig) {
    let Ok(selector) = Selector::new(config, Matching::PatchTarget) else { return };
    let [name, kind, namespace] = [&config.name, &config.kind, &config.namespace]
        .map(|pattern| (!pattern.is_empty()).then(|| Regexp::anchored(pattern, &Default::default()).unwrap()));
    let holds = |regex: &Option<Regexp>, text: &str| regex.as_ref().is_none_or(|regex| regex.is_match(text));
    let expected = resources.ids().filter(|&id| {
        let of = resources.identity(id);
        let home = if of.namespace.is_empty() { "default" } else { &of.namespace };
        holds(&name, &of.name) && holds(&kind, &of.kind) && holds(&namespace, home)
    });
    assert_eq!(resources.select(&selector).unwrap(), expected.collect::<Vec<_>>(), "{config:?}");
    assert!(selector.explain_miss(resources, "it").code == crate::diagnostic::Code::NoResource);
}

fn check_labels(resources: &Resources, text: &str) {
    let select = |text: &str| -> Option<Vec<ResourceId>> {
        let config = SelectorConfig { label_selector: text.into(), ..SelectorConfig::default() };
        resources.select(&Selector::new(&config, Matching::PatchTarget).ok()?).ok()
    };
    let Some(selected) = select(text).filter(|_| !text.trim().is_empty()) else { return };
    // One more requirement and its opposite part the selection in two.
    for (one, opposite) in [("a", "!a"), ("a=b", "a!=b"), ("b in (b,)", "b notin (b,)")] {
        let mut halves =
            [format!("{text},{one}"), format!("{opposite} , {text}")].map(|both| select(&both).unwrap()).concat();
        halves.sort_unstable();
        assert_eq!(halves, selected, "{text:?}");
    }
    if let Some((key, value)) = text.split_once("!=").filter(|_| !text.contains(',')) {
        let others = select(&format!("{key} in ({value})")).unwrap();
        assert!(resources.ids().all(|id| others.contains(&id) != selected.contains(&id)), "{text:?}");
    }
}

fn check_field_tests(text: &str) {
    let selector = |text: &str| {
        Selector::new(&SelectorConfig { field_selector: text.into(), ..SelectorConfig::default() }, Matching::Exact)
    };
    let Some(given) = selector(text).ok().filter(|it| !it.field_tests().is_empty()) else { return };
    let mut editor = Editor::default();
    let source = editor.workspace().parse("input", RESOURCES.into()).unwrap();
    let roots: Vec<_> = editor.tree().documents(source).collect();
    let mut left: Vec<_> =
        roots.into_iter().map(|root| editor.workspace().add_item(root, Role::Ordinary, None)).collect();
    let (all, Ok(selected)) = (left.clone(), editor.select(&given)) else { return };
    // Each test and its opposite part the resources in two, and the selection passes every test.
    for test in given.field_tests() {
        let path = &test.path;
        let spellings = match &test.value {
            Some(value) => [format!("{path} == {value}"), format!("{path} != {value}")],
            None => [path.to_string(), format!("!{path}")],
        };
        let [Ok(with), Ok(without)] = spellings.map(|text| editor.select(&selector(&text).unwrap())) else { return };
        assert!(all.iter().all(|id| with.contains(id) != without.contains(id)), "{text:?}");
        left.retain(|id| with.contains(id) != test.is_negated);
    }
    assert_eq!(selected, left, "{text:?}");
}

/// Checks that a glob selects only resources that have a file, and a plain name only that file or
/// folder.
fn check_file(resources: &Resources, glob: &str) {
    let config = SelectorConfig { file: glob.into(), ..SelectorConfig::default() };
    let Some(selector) = Selector::new(&config, Matching::Exact).ok().filter(|_| !glob.is_empty()) else { return };
    let file = |id| resources.resource(id).file.as_ref().unwrap().path.as_str();
    let files: Vec<&str> = resources.select(&selector).unwrap().into_iter().map(file).collect();
    let is_name = |part: &str| part.starts_with(char::is_alphabetic) && !part.contains(['*', '?', '[', '{', '\\']);
    if glob.split('/').all(is_name) {
        let below = FILES.into_iter().filter(|file| std::path::Path::new(file).starts_with(glob));
        assert_eq!(files, below.collect::<Vec<_>>(), "{glob:?}");
    }
}

#[test]
fn selectors_agree_with_regexes_and_set_algebra() {
    let names = ["a", "b", ".", "-", "*", "|", "é", "(", ")", r"\"];
    let labels = ["a", "b", "=", "!=", "!", " in ", "(b,c)", ",", "n>", "1"];
    let fields = ["l", "n", "kind", ".k", "[0]", "[k=v]", "[*]", "=", "!=", "!", ",", "v", "A"];
    let files = ["a", "b", "/", ".yaml", "*", "**", "..", "{", "}", ",", "[", "]"];
    super::sample(selectors, 1000, &[&names, &labels, &["", "", "", "", "A", "."], &[""], &fields, &files]);
}
