//! The shape of a generated repository: bases, overlays on them, components, and the top.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::resources::{self, Known};
use super::{fields, plugins};

/// One kustomization while it is being generated.
pub struct Layer<'l> {
    pub random: &'l mut Rng,
    files: &'l mut BTreeMap<String, String>,
    pub folder: String,
    pub text: String,
    /// The resources that it has accumulated, by the names that they were loaded with.
    pub known: Vec<Known>,
}

impl Layer<'_> {
    pub fn pick<'t>(&mut self, choices: &[&'t str]) -> &'t str {
        choices[self.random.usize(..choices.len())]
    }

    /// Returns true once in `count` calls.
    pub fn one_in(&mut self, count: usize) -> bool {
        self.random.usize(..count) == 0
    }

    /// Returns the text, or nothing, by the toss of a coin.
    pub fn maybe<'t>(&mut self, text: &'t str) -> &'t str {
        if self.random.bool() { text } else { "" }
    }

    pub fn any_of(&mut self, kinds: &[&str]) -> Option<Known> {
        let fitting: Vec<&Known> =
            self.known.iter().filter(|it| kinds.is_empty() || kinds.contains(&it.kind)).collect();
        self.random.choice(fitting).cloned()
    }

    /// Writes a new file into the layer's folder, and returns its name.
    pub fn file(&mut self, text: &str) -> String {
        let name = format!("f{}.yaml", self.files.len());
        let text = if self.one_in(15) { text.replace('\n', "\r\n") } else { text.into() };
        self.files.insert(format!("{}/{name}", self.folder), text);
        name
    }

    /// Adds a list of up to `most` entries to the kustomization, once in `rarity` calls.
    pub fn list(&mut self, key: &str, rarity: usize, most: usize, entry: impl Fn(&mut Self) -> Option<String>) {
        if self.one_in(rarity) {
            let entries: Vec<String> = (0..self.random.usize(1..=most)).filter_map(|_| entry(self)).collect();
            self.entries(key, &entries);
        }
    }

    pub fn entries(&mut self, key: &str, entries: &[String]) {
        if !entries.is_empty() {
            let items: String =
                entries.iter().map(|entry| format!("- {}\n", indented(entry, 2).trim_start())).collect();
            self.text += &format!("{key}:\n{items}");
        }
    }
}

pub fn indented(text: &str, columns: usize) -> String {
    text.lines().map(|line| format!("{:columns$}{line}", "")).collect::<Vec<_>>().join("\n")
}

/// Returns the text as a `|` block, to follow a key or a dash.
pub fn block(text: &str) -> String {
    format!("|\n{}", indented(text, 2))
}

/// Returns the files of a repository whose folder `top` is to be built.
pub fn generate(seed: u64) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    let random = &mut Rng::with_seed(seed);
    let height = random.usize(..3);
    kustomization(random, &mut files, "top", height);
    files
}

fn kustomization(random: &mut Rng, files: &mut BTreeMap<String, String>, folder: &str, height: usize) -> Vec<Known> {
    let mut known = Vec::new();
    let mut bases = Vec::new();
    for suffix in ["a", "b"].iter().take(if height > 0 { random.usize(1..3) } else { 0 }) {
        let base = format!("{folder}{suffix}");
        known.extend(kustomization(random, files, &base, height - 1));
        bases.push(format!("../{base}"));
    }
    let mut layer = Layer { random, files, folder: folder.into(), text: String::new(), known };
    if height == 1 && layer.one_in(6) {
        bases = twice(&mut layer, &bases[0]).into_iter().chain(bases.into_iter().skip(1)).collect();
    }
    let mut listed = Vec::new();
    if layer.one_in(5) {
        layer.entries("bases", &bases);
    } else {
        listed = bases;
    }
    if height == 0 || layer.one_in(3) {
        listed.push(resources::file(&mut layer));
    }
    layer.entries("resources", &listed);
    fields::generators(&mut layer);
    plugins::generators(&mut layer);
    if layer.one_in(5) {
        component(&mut layer);
    }
    fields::transformers(&mut layer);
    plugins::transformers(&mut layer);
    if folder == "top" {
        fields::top_options(&mut layer);
    }
    let name = layer.pick(&["kustomization.yaml", "kustomization.yaml", "kustomization.yml", "Kustomization"]);
    layer.files.insert(format!("{folder}/{name}"), layer.text);
    layer.known
}

/// Includes one base through two overlays that tell its copies apart, and returns their paths.
fn twice(layer: &mut Layer, base: &str) -> Vec<String> {
    let key = layer.pick(&["namePrefix", "nameSuffix", "namespace"]);
    let overlay = |word: &str| {
        let folder = format!("{}{word}", layer.folder);
        let extra = if key == "namespace" { format!("namePrefix: {word}\n") } else { String::new() };
        layer
            .files
            .insert(format!("{folder}/kustomization.yaml"), format!("resources: [{base}]\n{key}: {word}\n{extra}"));
        format!("../{folder}")
    };
    let paths = ["east", "west"].map(overlay).into();
    // A name from the base now fits two resources, so most later steps should look elsewhere.
    layer.known.retain(|known| !known.layer.starts_with(&base[3..]));
    paths
}

fn component(parent: &mut Layer) {
    let folder = format!("{}c", parent.folder);
    let text = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: []\n".into();
    let known = std::mem::take(&mut parent.known);
    let mut layer = Layer { random: parent.random, files: parent.files, folder: folder.clone(), text, known };
    if layer.one_in(3) {
        let file = resources::file(&mut layer);
        layer.text = layer.text.replace("[]", &format!("[{file}]"));
    }
    fields::generators(&mut layer);
    fields::transformers(&mut layer);
    layer.files.insert(format!("{folder}/kustomization.yaml"), layer.text);
    parent.known = layer.known;
    parent.text += &format!("components: [../{folder}]\n");
}
