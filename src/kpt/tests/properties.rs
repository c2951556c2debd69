//! Seeded packages and seeded functions. Every leaf has a value of its own, by which its line is known.

use fastrand::Rng;

use super::{TestPackage, Value, documents, yaml};

const DOCUMENTS: usize = 10;

struct Writer {
    random: Rng,
    count: usize,
    /// Each leaf, with its line from the value on.
    leaves: Vec<(Value, String)>,
}

impl Writer {
    fn next(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    fn leaf(&mut self) -> String {
        let n = 1000 + self.next();
        let spellings =
            [format!("v{n}"), format!("'v{n}'"), format!("\"v {n}\""), format!("{n:#x}"), format!("{n}.50")];
        let value = self.random.choice(spellings).unwrap();
        let comment = if self.random.bool() {
            format!("{}# about {n}", " ".repeat(self.random.usize(1..4)))
        } else {
            String::new()
        };
        self.leaves.push((yaml(&value), format!("{value}{comment}\n")));
        format!("{}{value}{comment}\n", " ".repeat(self.random.usize(1..3)))
    }

    /// What follows a key.
    fn value(&mut self, indent: usize, depth: usize) -> String {
        let inner = indent + self.random.usize(1..5);
        match self.random.usize(..if depth == 0 { 1 } else { 7 }) {
            0..3 => self.leaf(),
            3 => format!("\n{}", self.mapping(inner, depth - 1)),
            form => {
                let dash = if self.random.bool() { indent } else { inner };
                let items = (0..self.random.usize(1..6)).map(|_| {
                    let item = match form {
                        4 => self.leaf(),
                        5 => format!(" name:{}{}", self.leaf(), self.mapping(dash + 2, depth - 1)),
                        _ => format!(" id:{}{}", self.leaf(), self.mapping(dash + 2, depth - 1)),
                    };
                    format!("{}-{item}", " ".repeat(dash))
                });
                format!("\n{}", items.collect::<String>())
            }
        }
    }

    fn mapping(&mut self, indent: usize, depth: usize) -> String {
        let entries = (0..self.random.usize(2..5)).map(|key| {
            let margin = " ".repeat(indent);
            let above = ["\n".into(), format!("{margin}# Above.\n"), String::new(), String::new()];
            format!("{}{margin}k{key}:{}", self.random.choice(above).unwrap(), self.value(indent, depth))
        });
        entries.collect()
    }
}

fn random_stream(seed: u64) -> (String, Writer) {
    let mut writer = Writer { random: Rng::with_seed(seed), count: 0, leaves: Vec::new() };
    let documents = (0..DOCUMENTS).map(|number| {
        format!(
            "# Header.\n\nkind: Thing\napiVersion: test/v1\nmetadata: {{name: t{number}}}\nspec:\n{}",
            writer.mapping(2, 3)
        )
    });
    (documents.collect::<Vec<_>>().join("---\n"), writer)
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("INLAY_CASES").map_or(40, |count| count.parse::<u64>().unwrap().div_ceil(DOCUMENTS as u64))
}

fn sort_keys(value: &mut Value) {
    match value {
        Value::Sequence(items) => {
            for item in items {
                sort_keys(item);
            }
        }
        Value::Mapping(map) => {
            let mut entries: Vec<_> = std::mem::take(map).into_iter().collect();
            entries.sort_by(|a, b| b.0.as_str().cmp(&a.0.as_str()));
            for (_, value) in &mut entries {
                sort_keys(value);
            }
            map.extend(entries);
        }
        _ => {}
    }
}

/// One edit somewhere in `value`. New values are like no old one.
fn edit(value: &mut Value, random: &mut Rng) {
    let n = random.u32(..);
    let fresh = yaml(
        &random
            .choice([format!("n{n}"), format!("'{n}'"), format!("{{name: n{n}}}"), format!("[n{n}, \"a: #\\n\"]")])
            .unwrap(),
    );
    let choice = random.usize(..8);
    match value {
        Value::Sequence(items) if !items.is_empty() => {
            let (at, other) = (random.usize(..items.len()), random.usize(..items.len()));
            match choice {
                0 => items.insert(at, fresh),
                1 => drop(items.remove(at)),
                2 => items.swap(at, other),
                _ => edit(&mut items[at], random),
            }
        }
        Value::Mapping(map) if !map.is_empty() => {
            let key = random.choice(map.keys().cloned().collect::<Vec<_>>()).unwrap();
            match choice {
                0 => drop(map.insert(format!("new{n}").into(), fresh)),
                1 => drop(map.remove(&key)),
                _ => edit(&mut map[&key], random),
            }
        }
        _ => *value = fresh,
    }
}

fn holds(value: &Value, leaf: &Value) -> bool {
    match value {
        Value::Sequence(items) => items.iter().any(|item| holds(item, leaf)),
        Value::Mapping(map) => map.values().any(|value| holds(value, leaf)),
        _ => value == leaf,
    }
}

#[test]
fn a_function_that_only_re_encodes_changes_no_byte() {
    for seed in seeds() {
        let text = random_stream(seed).0.replace('\n', if seed % 4 == 0 { "\r\n" } else { "\n" });
        let package = TestPackage::with(&[("pkg/all.yaml", &text)]);
        package
            .render_items(|items| {
                for item in items {
                    sort_keys(item);
                }
            })
            .ok();
        assert_eq!(package.read("pkg/all.yaml"), text, "seed {seed}");
    }
}

#[test]
fn random_edits_give_the_meaning_of_the_output_and_leave_other_fields_alone() {
    for seed in seeds() {
        let (text, mut writer) = random_stream(seed);
        // An item that was both moved and renamed cannot be told from a new one, so it may lose its comments.
        let overlaps = seed % 4 == 3;
        let (package, mut expected) = (TestPackage::with(&[("pkg/all.yaml", &text)]), Vec::new());
        package
            .render_items(|items| {
                for item in items.iter_mut() {
                    let random = &mut writer.random;
                    for part in item["spec"].as_mapping_mut().unwrap().values_mut() {
                        edit(part, random);
                    }
                    for _ in 0..if overlaps { 6 } else { 0 } {
                        edit(&mut item["spec"], random);
                    }
                    sort_keys(item);
                    expected.push(item["spec"].clone());
                }
            })
            .ok();
        let after = package.read("pkg/all.yaml");
        assert_eq!(
            documents(&after).iter().map(|document| document["spec"].clone()).collect::<Vec<_>>(),
            expected,
            "seed {seed}"
        );
        assert_eq!(after.matches("# Header.\n\nkind: Thing\n").count(), DOCUMENTS, "seed {seed}");
        for (_, line) in
            writer.leaves.iter().filter(|(leaf, _)| !overlaps && expected.iter().any(|spec| holds(spec, leaf)))
        {
            assert!(
                after.contains(line),
                "seed {seed} lost {line:?}:\n{}",
                similar::TextDiff::from_lines(&text, &after).unified_diff()
            );
        }
    }
}
