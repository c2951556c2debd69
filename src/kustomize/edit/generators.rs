//! The entries of `configMapGenerator` and `secretGenerator`.

use std::path::Path;

use super::KustomizationEditor;
use super::document::{string_map, texts};
use super::glob::{Pattern, not_found};
use crate::diagnostic::{Code, Diagnostic, Result, did_you_mean};
use crate::edit::Field;
use crate::krm::kustomization::{Generator, Text};
use crate::kustomize::load::Folder;
use crate::kustomize::transformers::generator::generate;
use crate::kustomize::{Builder, Options};
use crate::yaml::{Origin, Step, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum GeneratorKind {
    ConfigMap,
    Secret,
}

impl GeneratorKind {
    fn key(self) -> &'static str {
        if self == Self::Secret { "secretGenerator" } else { "configMapGenerator" }
    }
}

/// Names one entry. An empty namespace means the same as `default`.
#[derive(Clone, Copy)]
pub struct GeneratorRef<'a> {
    pub kind: GeneratorKind,
    pub name: &'a str,
    pub namespace: &'a str,
}

/// What `add configmap` and `add secret` give an entry. What is not given is empty.
pub struct NewData<'a> {
    pub literals: &'a [String],
    /// Each is `PATTERN` or `KEY=PATTERN`.
    pub files: &'a [String],
    pub envs: &'a [String],
    pub behavior: &'a str,
    pub secret_type: &'a str,
    pub disables_hash: bool,
}

fn or_default<'t>(text: &'t str, default: &'t str) -> &'t str {
    if text.is_empty() { default } else { text }
}

impl KustomizationEditor<'_> {
    /// Adds data to an entry, and makes the entry if there is none.
    pub fn add_generator(&mut self, wanted: GeneratorRef, data: &NewData) -> Result<()> {
        let files = self.expand_files(data.files)?;
        let sources = [("literals", data.literals), ("files", &files), ("envs", data.envs)];
        let found = self.generator(wanted);
        let named = || Generator { name: Text::new(wanted.name, Origin::UNKNOWN), ..Generator::default() };
        let mut result = found.as_ref().map_or_else(named, |(_, old)| old.clone());
        result.literals.extend(texts(data.literals));
        result.files.extend(texts(&files));
        result.envs.extend(texts(data.envs));
        self.ensure_generates(&result)?;

        let entry = match found {
            Some((entry, old)) => {
                let old_type = or_default(old.secret_type.as_deref().unwrap_or_default(), "Opaque");
                if or_default(data.secret_type, old_type) != old_type {
                    let error = Diagnostic::new(Code::EntryExists, format!("this Secret has the type {old_type:?}"));
                    return Err(self.point_at(error.hint("leave --type out, or remove the Secret first"), &entry));
                }
                entry
            }
            None => {
                let list = self.top(wanted.kind.key());
                let header = [("name", wanted.name), ("namespace", wanted.namespace), ("type", data.secret_type)];
                let index = self.items(&list).len();
                self.append(&list, string_map(header))?;
                list.child(Step::Index(index))
            }
        };
        if !data.behavior.is_empty() {
            self.put_text(&self.child(&entry, "behavior"), data.behavior)?;
        }
        for (key, items) in sources {
            for item in items {
                self.append(&self.child(&entry, key), Value::string(item))?;
            }
        }
        if data.disables_hash {
            self.put(&self.child(&self.child(&entry, "options"), "disableNameSuffixHash"), Value::plain("true"))?;
        }
        Ok(())
    }

    /// Gives an entry's existing literals new values, and perhaps moves the entry to another namespace.
    pub fn set_generator(&mut self, wanted: GeneratorRef, literals: &[String], new_namespace: &str) -> Result<()> {
        let (entry, old) = self.generator(wanted).ok_or_else(|| self.no_generator(wanted))?;
        let keys: Vec<&str> = old.literals.iter().map(|it| it.split_once('=').unwrap_or_default().0).collect();
        for literal in literals {
            let Some((key, _)) = literal.split_once('=') else {
                return Err(Diagnostic::new(Code::InvalidArgument, "--from-literal must be KEY=VALUE"));
            };
            let Some(index) = keys.iter().position(|old| *old == key) else {
                let error = Diagnostic::new(Code::MissingEntry, format!("{:?} has no literal {key:?}", wanted.name));
                return Err(error.hint(did_you_mean(key, &keys, "literals") + "; `edit add` makes a new one"));
            };
            self.put_text(&self.child(&entry, "literals").child(Step::Index(index)), literal)?;
        }
        if new_namespace.is_empty() {
            return Ok(());
        }
        let namesake = self.generator(GeneratorRef { namespace: new_namespace, ..wanted });
        if let Some((other, _)) = namesake.filter(|(other, _)| other.path[..] != entry.path[..]) {
            let message = format!("there is a {:?} in the namespace {new_namespace:?} already", wanted.name);
            return Err(self.point_at(Diagnostic::new(Code::EntryExists, message), &other));
        }
        self.put_text(&self.child(&entry, "namespace"), new_namespace)
    }

    /// Removes the entries of these names. A name that is not there is a warning, unless none is there.
    pub fn remove_generators(&mut self, kind: GeneratorKind, names: &[String], namespace: &str) -> Result<()> {
        let refs = || names.iter().map(|name| GeneratorRef { kind, name, namespace });
        let entries = self.generators(kind).filter(|(_, entry)| refs().any(|wanted| wanted.names(entry)));
        let entries: Vec<Field> = entries.map(|(field, _)| field).collect();
        for wanted in refs() {
            match self.generator(wanted) {
                Some(_) => {}
                None if entries.is_empty() => return Err(self.no_generator(wanted)),
                None => self.editor.warn(self.no_generator(wanted)),
            }
        }
        self.remove_children(&entries)
    }

    fn generators(&self, kind: GeneratorKind) -> impl Iterator<Item = (Field, &Generator)> {
        let is_of_kind = move |entry: &&Generator| entry.secret_type.is_some() == (kind == GeneratorKind::Secret);
        self.items(&self.top(kind.key())).into_iter().zip(self.model.data_generators.iter().filter(is_of_kind))
    }

    fn generator(&self, wanted: GeneratorRef) -> Option<(Field, Generator)> {
        let found = self.generators(wanted.kind).find(|(_, entry)| wanted.names(entry));
        found.map(|(field, entry)| (field, entry.clone()))
    }

    fn no_generator(&self, wanted: GeneratorRef) -> Diagnostic {
        let entries: Vec<&Generator> = self.generators(wanted.kind).map(|(_, entry)| entry).collect();
        let hint = match entries.iter().find(|entry| *entry.name == *wanted.name) {
            Some(entry) => format!("pass --namespace {}", or_default(&entry.namespace, "default")),
            None => did_you_mean(wanted.name, &entries.iter().map(|entry| &*entry.name).collect::<Vec<_>>(), "names"),
        };
        let (key, namespace) = (wanted.kind.key(), or_default(wanted.namespace, "default"));
        let message = format!("`{key}` has no {:?} in the namespace {namespace:?}", wanted.name);
        Diagnostic::new(Code::MissingEntry, message).hint(hint)
    }

    fn expand_files(&self, sources: &[String]) -> Result<Vec<String>> {
        let files = self.editor.file_system();
        let mut expanded = Vec::new();
        for source in sources {
            let (key, pattern) = source.split_at(source.find('=').map_or(0, |at| at + 1));
            let paths = Pattern::new(pattern)?.expand(&*files);
            match paths.len() {
                0 => return Err(not_found(&*files, pattern)),
                2.. if !key.is_empty() => {
                    let message = format!("{source:?} gives one key to {} files", paths.len());
                    return Err(Diagnostic::new(Code::InvalidArgument, message).hint("name one, or leave the key out"));
                }
                _ => expanded.extend(paths.iter().map(|path| format!("{key}{path}"))),
            }
        }
        Ok(expanded)
    }

    /// Fails if a build would: for a file that cannot be read, a malformed literal, or a key that comes twice.
    fn ensure_generates(&self, entry: &Generator) -> Result<()> {
        let builder = Builder::for_one_build(Options::new(self.editor.file_system()));
        let context = builder.context();
        generate(&context, &Folder::top(&context, Path::new("."))?, entry, &self.model.generator_options).map(drop)
    }
}

impl GeneratorRef<'_> {
    fn names(&self, entry: &Generator) -> bool {
        *entry.name == *self.name && or_default(&entry.namespace, "default") == or_default(self.namespace, "default")
    }
}
