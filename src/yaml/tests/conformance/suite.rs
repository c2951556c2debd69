//! Tests on the YAML test suite, and on odd inputs that kpt reads.

use super::json_list;
use crate::yaml::tests::parse;
use crate::yaml::{NodeId, Shape, Style, Tree};

/// The cases where we depart from the suite, each because go-yaml does.
const EXCEPTIONS: &[(&str, &[&str])] = &[
    ("go-yaml reads flow collections at any indentation", &["9C9N", "Y79Y/003"]),
    ("go-yaml reads quoted scalars at any indentation", &["DK95/01", "QB6E"]),
    ("go-yaml needs no space before a comment that follows a token", &["9JBA", "CVW2", "SU5Z", "X4QW"]),
    ("go-yaml reads a lone dash in a flow list as a string", &["G5U8", "YJV2"]),
    ("go-yaml ends an empty block scalar at a comment that is indented less than its empty lines", &["S98Z"]),
    ("go-yaml has the escape \\'", &["HRE5"]),
    ("go-yaml adds no line break to a block scalar that ends the input without one", &["JEF9/02", "L24T/01"]),
];

fn events(tree: &Tree, id: NodeId, out: &mut Vec<String>) {
    let node = tree.node(id);
    if tree.is_alias(id) {
        return out.push(format!("=ALI {}", &tree.text[node.span()]));
    }
    let mut event = match tree.shape(id) {
        Shape::Map => "+MAP",
        Shape::List => "+SEQ",
        Shape::Scalar => "=VAL",
    }
    .to_string();
    if let Some(props) = tree.props(id) {
        event.extend([" ", &tree.text[props.anchor.clone()]].into_iter().filter(|_| !props.anchor.is_empty()));
        event.push_str(if props.tag.is_empty() { "" } else { " <>" });
    }
    let Some(text) = tree.text(id) else {
        let end = event[..4].replace('+', "-");
        out.push(event);
        for child in tree.children(id) {
            events(tree, child, out);
        }
        return out.push(end);
    };
    let style = match tree.style(id) {
        Style::Single => '\'',
        Style::Double => '"',
        Style::Literal => '|',
        Style::Folded => '>',
        _ => ':',
    };
    let escapes = [("\\", "\\\\"), ("\n", "\\n"), ("\t", "\\t"), ("\r", "\\r"), ("\x08", "\\b")];
    let text = escapes.iter().fold(text.into_owned(), |text, (raw, escape)| text.replace(raw, escape));
    out.push(format!("{event} {style}{text}"));
}

/// Returns the suite's events without what a tree does not hold: markers, and tags in their resolved
/// form.
fn expected_events(listing: &str) -> Vec<String> {
    let tag = regex::Regex::new(r"^(.{4}(?: &\S+)?) <[^>]*>").unwrap();
    let flow = regex::Regex::new(r"^(\+...) (?:\{\}|\[\])").unwrap();
    let nodes = listing.lines().filter(|line| !matches!(&line[1..4], "STR" | "DOC"));
    nodes.map(|line| tag.replace(&flow.replace(line, "$1"), "$1 <>").into_owned()).collect()
}

fn difference(case: &serde_json::Value) -> Option<String> {
    let yaml = case["yaml"].as_str().unwrap();
    let mut tree = Tree::default();
    match (tree.parse(yaml.into()), case["valid"] == true) {
        (Ok(source), true) => {
            assert_eq!(tree.write(source), yaml);
            let mut got = Vec::new();
            for root in tree.items(tree.stream(source)) {
                events(&tree, root, &mut got);
            }
            let wanted = expected_events(case["events"].as_str().unwrap());
            (got != wanted).then(|| format!("{yaml:?} gives {got:?}, not {wanted:?}"))
        }
        (Ok(_), false) => Some(format!("{yaml:?} is accepted")),
        (Err(error), true) => Some(format!("{yaml:?} is refused: {error}")),
        (Err(_), false) => None,
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_yaml_test_suite_passes() {
    let cases = json_list("yaml-test-suite.json");
    assert!(cases.len() > 300);
    let failures: Vec<String> = cases
        .iter()
        .filter_map(|case| {
            let id = case["id"].as_str().unwrap();
            match (difference(case), EXCEPTIONS.iter().find(|(_, ids)| ids.contains(&id))) {
                (Some(difference), None) => Some(format!("{id}: {difference}")),
                (None, Some((reason, _))) => Some(format!("{id} is no longer an exception ({reason})")),
                _ => None,
            }
        })
        .collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
#[ignore = "needs ../shared"]
fn what_kpt_accepts_is_read() {
    for case in json_list("yaml-that-kpt-accepts.json") {
        let (tree, source) = parse(case.as_str().unwrap());
        assert_eq!(tree.write(source), case.as_str().unwrap());
    }
}
