//! Generates random documents in every style, and random values to write into them.

use fastrand::Rng;

use crate::yaml::{Style, Value, push_json_string};

const WORDS: &[&str] = &["x", "web", "a b", "é😀", "a:b", "a#b", "-x", "it's", "1", "-2", "1.5", "true", "null", "~"];
const KEYS: &[&str] = &["a", "b", "c", "name", "é", "k k", "7"];
const PIECES: &[&str] = &[
    "x",
    "word",
    " ",
    "  ",
    "\n",
    "\n",
    "\n\n",
    "\t",
    "\r",
    ":",
    ": ",
    " #",
    "#",
    "-",
    "- ",
    "?",
    "'",
    "\"",
    "\\",
    ",",
    "[",
    "]",
    "{",
    "}",
    "&",
    "*",
    "!",
    "|",
    ">",
    "%",
    "@",
    "`",
    "---",
    "...",
    "no",
    "y",
    "On",
    "null",
    "~",
    "=",
    "0",
    "1",
    "7",
    "9",
    ".",
    "_",
    "e",
    "E",
    "+",
    "0x",
    "0o",
    "0b",
    ".inf",
    ".NaN",
    "2001-12-14",
    "1:20",
    "é",
    "😀",
    "\u{a0}",
    "\u{85}",
    "\u{2028}",
    "\u{feff}",
    "\0",
    "\x7f",
    "\u{3000}",
];

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

pub fn one_in(rng: &mut Rng, odds: usize) -> bool {
    rng.usize(..odds) == 0
}

/// Returns a string made of pieces that mean something to YAML.
pub fn string(rng: &mut Rng) -> String {
    let text: String = (0..rng.usize(..6)).map(|_| pick(rng, PIECES)).collect();
    if one_in(rng, 200) { text.repeat(400) } else { text }
}

pub fn key(rng: &mut Rng) -> String {
    if one_in(rng, 4) { string(rng).chars().take(100).collect() } else { pick(rng, KEYS).into() }
}

pub fn value(rng: &mut Rng, depth: usize) -> Value {
    use Style::*;
    let (mut value, styles) = match rng.usize(..if depth == 0 { 3 } else { 5 }) {
        0 => (Value::plain(pick(rng, WORDS)), &[Auto][..]),
        1 => (Value::string(&string(rng)), &[Auto, Auto, Plain, Single, Double, Literal, Folded][..]),
        2 => (Value::string(pick(rng, &["x", "p\nq", "p\nq\n", "p\n\n", " p\nq\n", "p q r"])), &[Auto][..]),
        3 => (Value::list((0..rng.usize(..3)).map(|_| value(rng, depth - 1))), &[Auto, Auto, Block, Flow][..]),
        _ => {
            let mut map = Value::map([]);
            for _ in 0..rng.usize(..3) {
                map.insert(&key(rng), value(rng, depth - 1));
            }
            (map, &[Auto, Auto, Block, Flow][..])
        }
    };
    value.style = pick(rng, styles);
    value
}

/// Returns a file of one or more documents.
pub fn stream(rng: &mut Rng) -> String {
    let mut text = String::new();
    for number in 0..pick(rng, &[1, 1, 1, 2, 3]) {
        let first = ["", "", "", "---\n", "# head\n\n", "%YAML 1.1\n---\n"];
        let later = ["---\n", "---\n", "--- # c\n", "...\n---\n", "---\n# none\n---\n", "...\n%YAML 1.1\n---\n"];
        text += pick(rng, if number == 0 { &first } else { &later });
        text += &document(rng, 2);
    }
    if one_in(rng, 6) {
        text.pop();
    }
    match rng.usize(..12) {
        0 | 1 => text.replace('\n', "\r\n"),
        2 => text.split_inclusive('\n').map(|line| line.replace('\n', pick(rng, &["\n", "\r\n"]))).collect(),
        3 => format!("\u{feff}{text}"),
        _ => text,
    }
}

/// Returns YAML's tokens in a random order. The few such texts that parse are odder than any that a
/// person writes.
pub fn soup(rng: &mut Rng) -> String {
    const TOKENS: &[&str] = &[
        "a", "b", "c: ", ": ", ":", ":\n ", ":\n  ", "\n", "\n", "\n ", "\n  ", "\n- ", "- ", "? ", "\n: ", "[", "]",
        "{", "}", ",", ", ", "[a]", "{a: b}", " #c\n", "\n#c", "&k ", "&k", "*k", "*k ", "<<: ", "!!str ", "!t ",
        "|\n ", "|+\n ", ">\n  ", "|1\n  ", "|-", "\"", "'", "\n---\n", "--- ", "\n...\n", "\t", " ", "\r\n", "\"a\"",
        "'a: b'",
    ];
    (0..rng.usize(3..14)).map(|_| pick(rng, TOKENS)).collect()
}

fn document(rng: &mut Rng, embeddings: usize) -> String {
    let has_anchors = one_in(rng, 3);
    let mut author = Author { rng, out: String::new(), anchors: Vec::new(), has_anchors, embeddings };
    match author.rng.usize(..10) {
        0 => {
            let line = pick(author.rng, &["", " ", "\n"]);
            author.json_collection(3, line);
        }
        1 => author.flow_collection(0, 2),
        _ => {
            let column = pick(author.rng, &[0, 0, 0, 0, 2]);
            let is_map = !author.one_in(4);
            author.block(is_map, column, 3, false);
            return author.out;
        }
    }
    author.out + "\n"
}

/// A writer of one random document.
struct Author<'r> {
    rng: &'r mut Rng,
    out: String,
    /// The name of each anchor so far, and whether it is on a mapping.
    anchors: Vec<(String, bool)>,
    has_anchors: bool,
    embeddings: usize,
}

impl Author<'_> {
    fn one_in(&mut self, odds: usize) -> bool {
        one_in(self.rng, odds)
    }

    /// Writes one of `choices`, with each line after its first at `indent`.
    fn any(&mut self, choices: &[&str], indent: usize) {
        self.out += &pick(self.rng, choices).replace('\n', &format!("\n{:indent$}", ""));
    }

    fn spaces(&mut self, count: usize) {
        self.out += &" ".repeat(count);
    }

    fn end_line(&mut self) {
        self.any(&["\n", "\n", "\n", "\n", "\n", " # c\n", "   #: [d, 'e\n", " \n"], 0);
    }

    fn trivia(&mut self, column: usize) {
        while self.one_in(6) {
            let indent = pick(self.rng, &[column, column, 0, column + 2, column + 5]);
            let line = pick(self.rng, &["# note\n", "# note\n", "\n"]);
            let is_indented = line != "\n" || self.one_in(4);
            self.spaces(if is_indented { indent } else { 0 });
            self.out += line;
        }
    }

    fn keys(&mut self, least: usize) -> Vec<&'static str> {
        let mut keys = KEYS.to_vec();
        self.rng.shuffle(&mut keys);
        keys[..self.rng.usize(least..4)].to_vec()
    }

    fn key(&mut self, key: &str) {
        let quote = pick(self.rng, &["", "", "", "", "", "'", "\""]);
        self.with_props(30, false, "", |author| author.out += &format!("{quote}{key}{quote}"));
    }

    fn alias(&mut self, needs_map: bool) -> Option<String> {
        let fitting: Vec<_> = self.anchors.iter().filter(|(_, is_map)| *is_map || !needs_map).collect();
        self.rng.choice(fitting).map(|(name, _)| format!("*{name}"))
    }

    /// Writes `body`, sometimes with an anchor and a tag before it.
    fn with_props(&mut self, odds: usize, is_map: bool, tag: &str, body: impl FnOnce(&mut Self)) {
        // No name is used twice, as `serde_yaml` then mixes anchors up.
        let name = (self.has_anchors && self.one_in(odds)).then(|| format!("n{}", self.out.len()));
        self.out += &name.as_ref().map_or(String::new(), |name| format!("&{name} "));
        if self.one_in(12) {
            self.out += tag;
        }
        body(self);
        self.anchors.extend(name.map(|name| (name, is_map)));
    }

    fn block(&mut self, is_map: bool, column: usize, depth: usize, mut is_compact: bool) {
        let mut begin = |author: &mut Self| {
            if !std::mem::take(&mut is_compact) {
                author.trivia(column);
                author.spaces(column);
            }
        };
        let keys = self.keys(1);
        let merge_at = self.rng.usize(..keys.len() * 2);
        for (index, key) in keys.into_iter().enumerate() {
            if let (true, Some(one), Some(other)) = (is_map && index == merge_at, self.alias(true), self.alias(true)) {
                begin(self);
                let forms =
                    [format!("<<: {one}"), format!("<<: [{one}, {other}]"), format!("<<:\n- {one}\n- {{b: 0}}")];
                self.any(&[&forms[0], &forms[0], &forms[1], &forms[2]], column);
                self.end_line();
            }
            begin(self);
            if !is_map {
                self.out += "-";
            } else if self.one_in(20) {
                self.out += "? ";
                self.key(key);
                self.end_line();
                if self.one_in(3) {
                    continue;
                }
                self.spaces(column);
                self.out += ":";
            } else {
                self.key(key);
                self.any(&[":", ":", ":", ":", ":", " :"], 0);
            }
            self.block_value(is_map, column, depth - 1);
        }
        self.trivia(column);
    }

    fn block_value(&mut self, in_map: bool, column: usize, depth: usize) {
        let step = pick(self.rng, &[2, 2, 2, 4, 1, 3]);
        let is_map = self.rng.bool();
        match self.rng.usize(if depth == 0 { 5 } else { 0 }..14) {
            0..=2 if !in_map => {
                self.spaces(step.max(2) - 1);
                self.block(is_map, column + step.max(2), depth, true);
            }
            0..=4 => {
                self.out += " ";
                self.with_props(2, is_map, if is_map { "!!map " } else { "!list " }, |author| {
                    author.out.pop();
                    author.end_line();
                    let is_level = in_map && !is_map && author.rng.bool();
                    author.block(is_map, if is_level { column } else { column + step }, depth, false);
                });
            }
            5 => {
                self.out += " ";
                self.with_props(4, false, "!!str ", |author| author.block_scalar(column, step));
            }
            6 if self.embeddings > 0 => self.embedded(column, step),
            7 if self.rng.bool() => self.end_line(),
            _ => {
                self.any(&[" ", " ", " ", " ", " ", " ", "   ", "\n", " # c\n"], column + step);
                self.inline(column + step, depth.min(2));
                self.end_line();
            }
        }
    }

    fn lines(&mut self, text: &str, indent: usize) {
        for line in text.lines() {
            self.spaces(if line.is_empty() { 0 } else { indent });
            self.out.extend([line, "\n"]);
        }
    }

    fn block_scalar(&mut self, column: usize, step: usize) {
        let text = pick(self.rng, &["p\n", "p\nq\n", "p q\n\nr\n\n", "p\n  q\n# r\n", "\np \n", " p\nq\n", "", "\n"]);
        self.any(&["|", "|", ">"], 0);
        if text.starts_with(' ') || self.one_in(8) {
            self.out += &step.to_string();
        }
        self.any(&["", "-", "+"], 0);
        self.end_line();
        self.lines(text, column + step);
    }

    fn embedded(&mut self, column: usize, step: usize) {
        let mut text = document(self.rng, self.embeddings - 1);
        if self.one_in(8) {
            text = format!("{text}---\n{}", document(self.rng, 0));
        }
        self.out += " ";
        match self.rng.usize(..6) {
            0 => push_json_string(&mut self.out, &text),
            1 => {
                let folded = format!("\n\n{:1$}", "", column + step);
                self.out += &format!("'{}'", text.trim_end().replace('\'', "''").replace('\n', &folded));
            }
            style => {
                self.out += if style == 2 { ">" } else { "|" };
                if text.trim_start_matches('\n').starts_with(' ') {
                    self.out += &step.to_string();
                }
                self.any(&["", "-", "+"], 0);
                self.end_line();
                return self.lines(&if style == 2 { text.replace('\n', "\n\n") } else { text }, column + step);
            }
        }
        self.end_line();
    }

    fn inline(&mut self, indent: usize, depth: usize) {
        match (self.rng.usize(..12), self.alias(false)) {
            (0..=2, Some(alias)) => self.out += &alias,
            (3..=5, _) if depth > 0 => self.flow_collection(indent, depth),
            (6, _) if self.one_in(3) => self.json_collection(2, " "),
            (7 | 8, _) => self.with_props(4, false, "!Ref ", |author| {
                let quoted = ["'x'", "\"x\"", "''", "'it''s'", r#""\u00e9\n\"""#, "'[1, {a: b}]'", "\"a: 1\""];
                let long = ["p\nq r", "p\n\nq", "'p\nq\n\nr'", "\"p \\\nq\nr\""];
                let is_long = author.one_in(3);
                author.any(if is_long { &long } else { &quoted }, indent);
            }),
            _ => self.with_props(4, false, "!!str ", |author| author.any(WORDS, 0)),
        }
    }

    fn flow_collection(&mut self, indent: usize, depth: usize) {
        let is_map = self.rng.bool();
        let gaps: &[&str] = match self.rng.usize(..4) {
            0 => &["\n", "\n", " # c\n", "\n# d,\n", " "],
            1 => &[" "],
            _ => &["", " "],
        };
        self.with_props(3, is_map, "", |author| {
            author.out += if is_map { "{" } else { "[" };
            let keys = author.keys(0);
            if let Some(alias) = author.alias(true).filter(|_| is_map && author.one_in(3)) {
                author.out += &format!("<<: {alias}, ");
            }
            for (index, key) in keys.iter().enumerate() {
                author.any(gaps, indent);
                if is_map || author.one_in(10) {
                    author.any(&["", "", "", "", "", "", "", "? "], 0);
                    author.key(key);
                    if is_map && author.one_in(8) {
                        author.any(&["", ": "], 0);
                    } else {
                        author.out += ": ";
                        author.inline(indent, depth - 1);
                    }
                } else {
                    author.inline(indent, depth - 1);
                }
                if index + 1 < keys.len() || author.one_in(5) {
                    let is_apart = author.one_in(8);
                    author.any(if is_apart { gaps } else { &[""] }, indent);
                    author.out += ",";
                }
            }
            author.any(gaps, indent);
            author.out += if is_map { "}" } else { "]" };
        });
    }

    /// Writes a JSON object or array. `line` is the white space before the closing bracket.
    fn json_collection(&mut self, depth: usize, line: &str) {
        let is_map = self.rng.bool();
        let inner = if line.starts_with('\n') { format!("{line}  ") } else { line.into() };
        self.out += if is_map { "{" } else { "[" };
        for (index, key) in self.keys(0).into_iter().enumerate() {
            self.out.extend([if index > 0 { "," } else { "" }, &inner]);
            if is_map {
                self.out += &format!("\"{key}\":{}", if line.is_empty() { "" } else { " " });
            }
            if depth > 1 && self.one_in(3) {
                self.json_collection(depth - 1, &inner)
            } else {
                self.any(&["1", "null", "true", "\"x\"", r#""p\nq""#, r#""{\"a\":[1]}""#], 0)
            }
        }
        self.out.extend([line, if is_map { "}" } else { "]" }]);
    }
}
