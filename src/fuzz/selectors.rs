//! Selectors, with their indexes and short cuts, must agree with plain regexes and set algebra.

use crate::krm::go_pattern::compile_whole;
use crate::krm::{Matching, Origin, Package, ResourceId, Role, Selector, SelectorConfig};

const RESOURCES: &str = "\
{kind: A, metadata: {name: a, labels: {a: b, n: '1'}}}
--- {kind: A, metadata: {name: a.b, namespace: b, labels: {a: c, b: ''}}}
--- {kind: AB, metadata: {name: a-b, namespace: default, labels: {n: '20', a/b: c}}}
--- {kind: B, metadata: {name: aéb, namespace: a.b}}
--- {kind: B, metadata: {name: ab, labels: {b: b, in: in}}}
";

/// The input's lines are a name, a label selector, a kind and a namespace.
pub fn selectors(data: &[u8]) {
    let Some(text) = super::printable(data) else { return };
    let mut lines = text.lines();
    let [name, labels, kind, namespace] = [(); 4].map(|()| lines.next().unwrap_or("").to_string());
    let mut package = Package::default();
    let source = package.parse("input", RESOURCES.into()).unwrap();
    for root in package.tree.documents(source).collect::<Vec<_>>() {
        package.add(root, Role::Ordinary, Origin::Item);
    }
    check_fields(&package, &SelectorConfig { name, kind, namespace, ..SelectorConfig::default() });
    check_labels(&package, &labels);
}

fn check_fields(package: &Package, config: &SelectorConfig) {
    let Ok(selector) = Selector::new(config, Matching::PatchTarget) else { return };
    let [name, kind, namespace] = [&config.name, &config.kind, &config.namespace]
        .map(|pattern| (!pattern.is_empty()).then(|| compile_whole(pattern).unwrap()));
    let holds = |regex: &Option<regex::Regex>, text: &str| regex.as_ref().is_none_or(|regex| regex.is_match(text));
    let expected = package.ids().filter(|&id| {
        let of = package.identity(id);
        let home = if of.namespace.is_empty() { "default" } else { &of.namespace };
        holds(&name, &of.name) && holds(&kind, &of.kind) && holds(&namespace, home)
    });
    assert_eq!(package.select(&selector), expected.collect::<Vec<_>>(), "{config:?}");
    assert!(selector.explain_miss(package, "it").message.ends_with("selects no resource"));
}

fn check_labels(package: &Package, text: &str) {
    let select = |text: &str| -> Option<Vec<ResourceId>> {
        let config = SelectorConfig { label_selector: text.into(), ..SelectorConfig::default() };
        Some(package.select(&Selector::new(&config, Matching::PatchTarget).ok()?))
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
        assert!(package.ids().all(|id| others.contains(&id) != selected.contains(&id)), "{text:?}");
    }
}

#[test]
fn selectors_agree_with_regexes_and_set_algebra() {
    let names = ["a", "b", ".", "-", "*", "|", "é", "(", ")", r"\"];
    let labels = ["a", "b", "=", "!=", "!", " in ", "(b,c)", ",", "n>", "1"];
    super::sample(selectors, 1000, &[&names, &labels, &["", "", "", "", "A", "."]]);
}
