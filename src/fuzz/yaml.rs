//! Checks the YAML layer. Any text is refused or is written back unchanged, and after any edits the
//! output parses to the tree's values.

use crate::yaml::{ArrangedItem, Error, NodeId, Path, Shape, SourceId, Step, Style, Tree, Value};

const TEXTS: [&str; 12] = ["x", "1", "", "a", "b", "p\nq", "p\n", " p\n\n", "a: b", "it's \"", "#,", "<<"];
const STYLES: [Style; 6] = [Style::Auto, Style::Single, Style::Double, Style::Literal, Style::Block, Style::Flow];

/// Checks a text and edits to it. `data` is the text, then a NUL, then the bytes that choose the edits.
pub fn yaml(data: &[u8]) {
    let (text, choices) = data.split_at(data.iter().position(|&byte| byte == 0).unwrap_or(data.len()));
    let (Ok(text), mut tree) = (str::from_utf8(text), Tree::default()) else { return };
    let Ok(source) = tree.parse(text.into()) else { return };
    assert_eq!(tree.write(source), text);
    tree.check_commented_scalars();
    let mut editor = RandomEditor { tree, source, choices: choices.get(1..).unwrap_or_default(), log: String::new() };
    check_documents_apart(text);
    for _ in 0..6 {
        // Nothing is written after an error, so the tree may be left half edited.
        if editor.choices.is_empty() || editor.edit().is_err() {
            return;
        }
        let Ok(wanted) = documents(&editor.tree, source) else { return };
        let output = editor.tree.write(source);
        let mut reread = Tree::default();
        let found = reread.parse(output.clone()).map(|source| documents(&reread, source));
        if editor.tree.differs_in_json_comments(&output) {
            return;
        }
        assert!(matches!(&found, Ok(Ok(found)) if *found == wanted), "{text:?}{} gives {output:?}", editor.log);
    }
}

/// Checks that each document keeps its value when it is written alone and another follows it.
fn check_documents_apart(text: &str) {
    let mut tree = Tree::default();
    let Ok(source) = tree.parse(text.into()) else { return };
    tree.terminate(source);
    for root in tree.documents(source).filter(|&root| tree.shape(root) != Shape::Scalar && !text.contains("%TAG")) {
        let (Ok(wanted), mut reread) = (tree.bare_value(root), Tree::default()) else { return };
        let output = tree.write_document(root) + "---\n";
        if tree.differs_in_json_comments(&output) {
            continue;
        }
        let found = reread.parse(output.clone()).map(|source| documents(&reread, source));
        assert!(matches!(&found, Ok(Ok(found)) if *found == [wanted]), "{text:?} alone gives {output:?}");
    }
}

fn documents(tree: &Tree, source: SourceId) -> Result<Vec<Value>, Error> {
    tree.documents(source).filter(|&root| !tree.is_null(root)).map(|root| tree.bare_value(root)).collect()
}

/// A tree, with the fuzzer's bytes that choose the edits to it.
struct RandomEditor<'d> {
    tree: Tree,
    source: SourceId,
    choices: &'d [u8],
    log: String,
}

impl RandomEditor<'_> {
    fn choose(&mut self, count: usize) -> usize {
        self.choices.split_off_first().map_or(0, |&byte| usize::from(byte) % count.max(1))
    }

    fn choose_node(&mut self) -> (Path, NodeId) {
        let mut path = Path::default();
        let mut id = self.tree.stream(self.source);
        for _ in 0..(self.choose(8) + 2) % 8 {
            let step = match self.tree.shape(id) {
                Shape::List => Some(Step::Index(self.choose(self.tree.len(id)))),
                Shape::Map => {
                    let index = self.choose(self.tree.entries(id).count());
                    self.tree.entries(id).nth(index).and_then(|(key, _)| self.tree.text(key)).map(|key| Step::key(&key))
                }
                Shape::Scalar => self.tree.embedded(id).ok().map(|_| Step::Inside),
            };
            let Some(child) = step.as_ref().and_then(|step| self.tree.find(id, std::slice::from_ref(step))) else {
                break;
            };
            path.0.extend(step);
            id = child;
        }
        (path, id)
    }

    fn value(&mut self, depth: usize) -> Result<Value, Error> {
        let text = TEXTS[self.choose(TEXTS.len())];
        let mut value = match self.choose(if depth == 0 { 3 } else { 6 }) {
            0 => Value::string(text),
            1 => Value::plain(text),
            2 => {
                let (_, id) = self.choose_node();
                return self.tree.value(id);
            }
            3 => Value::list([self.value(depth - 1)?]),
            4 => Value::map([(text, self.value(depth - 1)?), ("z", Value::plain("1"))]),
            _ if text == "x" => Value::list([]),
            _ => Value::map([]),
        };
        value.style = STYLES[self.choose(STYLES.len())];
        Ok(value)
    }

    fn edit(&mut self) -> Result<(), Error> {
        let (kind, (mut path, id), value) = (self.choose(7), self.choose_node(), self.value(2)?);
        let root = self.tree.stream(self.source);
        let index = self.choose(self.tree.len(id) + 1);
        if kind == 1 {
            path.push(Step::key(TEXTS[self.choose(TEXTS.len())]));
        }
        let name = ["set_at", "set_at", "set", "remove_at", "insert_at", "arrange_at", "set_comment"][kind];
        self.log += &format!("\n  {name} {:?} {index} {value:?}\n", &path[..]);
        match kind {
            0 | 1 => self.tree.set_at(root, &path, &value).map(drop),
            2 => self.tree.set(id, &value).map(drop),
            3 => self.tree.remove_at(root, &path),
            4 => self.tree.insert_at(root, &path, index, &[value]),
            5 => {
                let mut items: Vec<ArrangedItem> = (0..self.tree.len(id)).map(ArrangedItem::Keep).collect();
                items.rotate_left(index);
                self.tree.arrange_at(root, &path, &items).map(drop)
            }
            _ => self.tree.set_comment(root, &path, "# m"),
        }
    }
}

#[test]
fn random_edits_to_sample_texts_read_back() {
    let texts = ["a: &k [b, {c: d}] # e\nf: *k\n", "- a: |\n    b: 1\n- 'c'\n---\nd:\n", "{\"a\": [1], \"b\": \"{}\"}"];
    let mut random = fastrand::Rng::with_seed(1);
    for text in texts {
        for _ in 0..300 {
            let choices = std::iter::repeat_with(|| random.u8(..)).take(60);
            yaml(&text.bytes().chain([0]).chain(choices).collect::<Vec<_>>());
        }
    }
}
