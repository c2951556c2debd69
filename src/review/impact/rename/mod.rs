//! Makes all that names a resource follow it to a new name.
//!
//! The [`Outline`] says which resources each selector and reference means. A name changes only if all of those are
//! renamed. Afterwards, `rebuild` compares each build with what it was.

mod rebuild;
mod reference_fields;
mod references;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::outline::{Form, Instance, Mention, Name, Outline, Root, RootKind, or_default};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Cause, Editor, Exclusion, Field};
use crate::krm::Pattern;
use crate::yaml::{NodeId, Tree, Value};

pub use rebuild::ensure_builds_are_kept;

/// The characters between the names that a regex spells out.
const SEPARATORS: [char; 5] = ['|', '(', ')', '^', '$'];

/// The text that each mention of a renamed resource, or of a namesake, is to have.
pub struct RenamePlan {
    /// In the order of the nodes, so that an anchor comes before its aliases.
    texts: Vec<(NodeId, SmolStr)>,
    warnings: Vec<Diagnostic>,
}

impl RenamePlan {
    /// Reads the mentions, and so must run before any name is changed.
    pub fn new(editor: &Editor, mut outline: Outline) -> Result<Self> {
        ensure_names_are_free(editor, &outline)?;
        let references = references::resolve(editor.tree(), &outline)?;
        outline.mentions.extend(references.mentions);
        let mut by_node = BTreeMap::<NodeId, Vec<Mention>>::new();
        for mention in outline.mentions {
            by_node.entry(mention.node).or_default().push(mention);
        }
        let mut plan = Self { texts: Vec::new(), warnings: Vec::from_iter(left_in_namespace(editor, &outline.roots)) };
        for (node, mut mentions) in by_node {
            if mentions.iter().any(|mention| !mention.is_unused) {
                mentions.retain(|mention| !mention.is_unused);
            }
            if mentions.iter().any(|mention| mention.form != Form::Ignored) {
                mentions.retain(|mention| mention.form != Form::Ignored);
            }
            plan.add(editor, node, &mentions, references.doubts.get(&node))?;
        }
        Ok(plan)
    }

    /// Decides on one scalar, which `mentions` hold each use of.
    fn add(&mut self, editor: &Editor, node: NodeId, mentions: &[Mention], doubt: Option<&Diagnostic>) -> Result<()> {
        let (Some(old), [Mention { form, is_unused, .. }, ..]) = (editor.tree().text(node), mentions) else {
            return Ok(());
        };
        let meant: Vec<&[Name]> = mentions.iter().flat_map(|mention| &mention.meant).map(|names| &**names).collect();
        let is_editable = editor.resources().resource_containing(node).is_some();
        let problem = match new_text(editor.tree(), &old, *form, &meant) {
            Some(new) if *new == *old => {
                self.warnings.extend(doubt.map(|doubt| at_node(editor, doubt.clone(), node)));
                // An alias must keep the old name, though its anchor may get the new one.
                self.texts.extend((is_editable && editor.tree().is_alias(node)).then_some((node, new)));
                return Ok(());
            }
            Some(new) if is_editable => {
                self.texts.push((node, new));
                return Ok(());
            }
            _ if *form == Form::Ignored => return Ok(()),
            Some(_) => Diagnostic::new(
                Code::RenameBreaksBuild,
                "this names the renamed resource, but its file is not among the paths, so it cannot follow",
            )
            .hint("add that file to the paths, or give a folder that holds them all"),
            None => cannot_follow(&old, *form, &meant),
        };
        let problem = at_node(editor, problem, node);
        if !is_unused {
            return Err(problem);
        }
        self.warnings.push(problem.prefixed("no build uses this, and it stays as it is: "));
        Ok(())
    }

    pub fn apply(self, editor: &mut Editor) -> Result<()> {
        let cause = Cause::new("inlay set", "followed the rename").with_exclusion(Exclusion::FileOnly);
        let _span = editor.enter_cause(&Rc::new(cause));
        for (node, text) in self.texts {
            let Some(field) = field_of(editor, node) else { continue };
            if editor.node(&field).and_then(|node| editor.tree().text(node)).is_none_or(|now| *now != *text) {
                let outcome = editor.with_aliases_following(|editor| editor.set(&field, &Value::string(&text)));
                outcome.map_err(|error| editor.locate(error.prefixed("this cannot follow the rename: "), &field))?;
            }
        }
        for warning in self.warnings {
            editor.warn(warning);
        }
        Ok(())
    }
}

/// Returns the text that names the same resources after the rename as `old` does before it, if there is one.
fn new_text(tree: &Tree, old: &str, form: Form, meant: &[&[Name]]) -> Option<SmolStr> {
    let all = || meant.iter().copied().flatten();
    if all().all(|name| name.renamed.is_none()) {
        return Some(old.into());
    }
    let renamed = |word: &str| all().find_map(|name| name.renamed.as_deref().filter(|_| name.name == word));
    let replace_word = |piece: &str| {
        let word = piece.trim_end_matches(SEPARATORS);
        [renamed(word).unwrap_or(word), &piece[word.len()..]].concat()
    };
    let replaced: String = if form == Form::Regex {
        old.split_inclusive(SEPARATORS).map(replace_word).collect()
    } else {
        renamed(old).unwrap_or(old).into()
    };
    let names_all = |text: &&str| {
        let pattern = if form == Form::Regex {
            Pattern::regex(text, &tree.budget.regex_bytes).ok()
        } else {
            Some(Pattern::exact(text))
        };
        let matches =
            |name: &Name| pattern.as_ref().is_some_and(|it| it.is_match(name.renamed.as_ref().unwrap_or(&name.name)));
        meant.iter().all(|names| names.iter().any(matches))
    };
    [old, &replaced].into_iter().find(names_all).map(SmolStr::new)
}

fn cannot_follow(old: &str, form: Form, meant: &[&[Name]]) -> Diagnostic {
    let new = meant.iter().copied().flatten().find_map(|name| name.renamed.as_deref()).unwrap_or_default();
    if form == Form::Regex {
        let message = format!("this selector would no longer match the resource that is renamed to {new:?}");
        return Diagnostic::new(Code::RenameBreaksBuild, message)
            .hint(format!("first make it match both names, as in '{old}|{new}'"));
    }
    let message = format!(
        "this names the resource that is renamed to {new:?}, and also one that keeps its name or is in no file"
    );
    Diagnostic::new(Code::RenameBreaksBuild, message)
        .hint("rename both, or first give each overlay a line of its own for it")
}

/// Fails if a rename gives two resources that are applied together one identity.
fn ensure_names_are_free(editor: &Editor, outline: &Outline) -> Result<()> {
    for root in outline.roots.iter().filter(|root| root.kind != RootKind::UnusedComponent) {
        let mut seen = FxHashMap::<_, &Instance>::default();
        for instance in root.instances.iter().filter(|instance| instance.is_present() && !instance.gvk.kind.is_empty())
        {
            let Name { name, namespace, renamed } = instance.last();
            // Folders of plain manifests often hold a copy for each environment.
            let folder = instance.file.parent().filter(|_| root.kind == RootKind::Manifests);
            let new = renamed.as_ref().unwrap_or(name);
            let key = (&instance.gvk.group, &instance.gvk.kind, new, or_default(namespace), folder);
            // A generated resource is told apart by its hash, and two that were alike before are not the rename's doing.
            let is_clash = |other: &&Instance| {
                other.last().name != *name && !other.bodies.is_empty() && !instance.bodies.is_empty()
            };
            if let Some(other) = seen.insert(key, instance).filter(is_clash) {
                let message = format!("two resources of the kind {} would be named {new:?}", instance.gvk.kind);
                let error = Diagnostic::new(Code::DuplicateResource, message)
                    .hint("choose another name, or select just one resource with --name");
                return Err(at_node(editor, error, if renamed.is_some() { other.document } else { instance.document }));
            }
        }
    }
    Ok(())
}

/// Returns a warning if a Namespace is renamed and resources stay under its old name. Moving them would recreate them.
fn left_in_namespace(editor: &Editor, roots: &[Root]) -> Option<Diagnostic> {
    let all = || roots.iter().flat_map(|root| &root.instances).filter(|instance| instance.is_present());
    let old_names = all().filter(|it| it.gvk.kind == "Namespace" && it.is_renamed()).map(|it| &it.first().name);
    let old_names: FxHashSet<&SmolStr> = old_names.collect();
    let left = all().find(|instance| old_names.contains(&instance.last().namespace))?;
    let message = format!("this and any other resource in {:?} stay in that namespace", left.last().namespace);
    let warning = Diagnostic::new(Code::StaleReference, message)
        .hint("to move them, set `metadata.namespace`, or the kustomization's `namespace`");
    Some(at_node(editor, warning, left.document))
}

fn field_of(editor: &Editor, node: NodeId) -> Option<Field> {
    let id = editor.resources().resource_containing(node)?;
    Some(Field::new(id, editor.tree().path_to(editor.resources().root(id), node)?))
}

/// Points a diagnostic at a node, which may be in a file that the command was not given.
fn at_node(editor: &Editor, diagnostic: Diagnostic, node: NodeId) -> Diagnostic {
    match field_of(editor, node) {
        Some(field) => editor.locate(diagnostic, &field),
        None => diagnostic.at(node).hide_source_line(editor.resources().sources.may_hold_secrets),
    }
}
