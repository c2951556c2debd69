//! Writes an image back in the form in which it was found. Each part is written as a string.

use super::find::Spot;
use super::form::{Entry, Form, Part, Split, text};
use super::reference::Reference;
use crate::edit::{Editor, Field};
use crate::krm::{Diagnostic, Result};
use crate::yaml::{Shape, Step, Value};

/// Where a name has no registry.
const DEFAULT_REGISTRY: &str = "docker.io";

/// `sets_version` is false where only the name is meant to change.
pub(super) fn write(editor: &mut Editor, spot: &Spot, new: &Reference, sets_version: bool) -> Result<()> {
    let mut writer = Writer { editor, spot, has_changed: false };
    let outcome = match spot.form {
        Form::Whole(part) => writer.whole(part, new),
        Form::Split(split) => writer.split(split, new, sets_version),
        Form::Entry(entry) => writer.entry(entry, new, sets_version),
    };
    let has_changed = writer.has_changed;
    outcome.map_err(|error| editor.locate(error, &spot.main_field()))?;
    if has_changed {
        tell_of_losses(editor, &spot.image, new, &|| spot.main_field());
    }
    Ok(())
}

pub(super) fn tell_of_losses(editor: &mut Editor, old: &Reference, new: &Reference, field: &dyn Fn() -> Field) {
    if old.has_open_version() && !new.has_open_version() {
        let note = Diagnostic::new("the new version takes the place of a placeholder");
        editor.note_at(note.hint("what filled it in no longer decides this image's version"), &field());
    } else if !old.digest.is_empty() && new.digest.is_empty() {
        let note = Diagnostic::new("the old digest is dropped, since it would go on deciding what runs");
        editor.note_at(note.hint("give a digest with the tag to keep the image pinned"), &field());
    }
}

/// Writes a string, and tells if the tool that its marker speaks to will write the old one again.
pub(super) fn set_marked(editor: &mut Editor, field: &Field, text: &str) -> Result<bool> {
    let has_changed = editor.set(field, &Value::string(text))?;
    if let Some(hint) = editor.marker_hint(field).filter(|_| has_changed) {
        editor.note_at(Diagnostic::new("a marker governs this image too").hint(hint), field);
    }
    Ok(has_changed)
}

struct Writer<'w> {
    editor: &'w mut Editor,
    spot: &'w Spot,
    has_changed: bool,
}

impl Writer<'_> {
    fn whole(&mut self, part: Part, new: &Reference) -> Result<()> {
        if !self.spot.image.has_version() {
            // A bare name may be shared with what is no image, such as a container's name.
            self.set(part, &new.to_string())?;
            let is_listed = part.operation.is_some() || matches!(self.spot.holder.path.last(), Some(Step::Index(_)));
            if self.has_changed && new.has_version() && !is_listed {
                let note = Diagnostic::new("this field held only a name, and now holds a version too");
                self.editor
                    .note_at(note.hint("check that what reads it adds no tag of its own"), &self.spot.field(part));
            }
            return Ok(());
        }
        let anchor = self.editor.tree().resolve(part.node);
        self.has_changed |= set_marked(self.editor, &self.spot.field(part).pinned_to(anchor), &new.to_string())?;
        Ok(())
    }

    fn split(&mut self, split: Split, new: &Reference, sets_version: bool) -> Result<()> {
        let old = &self.spot.image;
        let registry = text(self.editor.tree(), split.registry).into_owned();
        match split.registry.filter(|_| !registry.is_empty()) {
            _ if old.name == new.name => {}
            Some(part) => {
                let (registry, path) = divide(&new.name, &registry);
                self.set(part, registry)?;
                self.set(split.name, path)?;
            }
            None => self.set(split.name, &new.name)?,
        }
        if !sets_version {
            return Ok(());
        }
        // A chart falls back on its own tag, and on its own digest, where these are taken away.
        let tag = if new.tag.is_empty() { &old.tag } else { &new.tag };
        let sha = split.sha.filter(|_| split.digest.is_none()).zip(new.digest.strip_prefix("sha256:"));
        let has_place = split.digest.is_some() || sha.is_some();
        match new.digest.as_str() {
            digest if digest.is_empty() || has_place => self.put(split.tag, "tag", tag)?,
            digest if tag.is_empty() => {
                self.put(None, "digest", digest)?;
                let warning = Diagnostic::new("this image has no tag to put the digest after, so it gets a `digest`");
                self.editor
                    .warn_at(warning.hint("check that the chart reads it, or give a tag too"), &self.spot.holder);
            }
            digest => self.put(split.tag, "tag", &format!("{tag}@{digest}"))?,
        }
        let digests = [(split.digest, new.digest.as_str()), (split.sha, sha.map_or("", |(_, digits)| digits))];
        digests.into_iter().try_for_each(|(part, text)| part.map_or(Ok(()), |part| self.set(part, text)))?;
        self.warn_of_rival(
            |_, text| text.starts_with("sha256:") && text != new.digest,
            "this digest stays beside the new version, and may go on deciding what runs",
            "change it with `inlay set`",
        );
        Ok(())
    }

    fn entry(&mut self, entry: Entry, new: &Reference, sets_version: bool) -> Result<()> {
        let (tree, old) = (self.editor.tree(), &self.spot.image);
        let was_in_name = Reference::of(&text(tree, entry.new_name)).has_version();
        let is_in_tag = entry.digest.is_none() && text(tree, entry.new_tag).contains('@');
        if old.name != new.name || was_in_name {
            self.put(entry.new_name, "newName", &new.name)?;
        }
        if !sets_version && !was_in_name {
            return Ok(());
        }
        if is_in_tag && !new.tag.is_empty() && !new.digest.is_empty() {
            return self.put(entry.new_tag, "newTag", &format!("{}@{}", new.tag, new.digest));
        }
        let parts = [(entry.new_tag, "newTag", &new.tag), (entry.digest, "digest", &new.digest)];
        // New fields first, so that they can take the look of those that go.
        for (part, key, text) in parts.into_iter().filter(|(.., text)| !text.is_empty()) {
            self.put(part, key, text)?;
        }
        self.warn_of_rival(
            |key, text| key == "tagSuffix" && !text.is_empty() && !old.has_version(),
            "kustomize ignores `tagSuffix` now that this entry has a version",
            "if the suffix is still meant, give it as a part of the tag",
        );
        parts
            .into_iter()
            .filter(|(.., text)| text.is_empty())
            .filter_map(|(part, ..)| part)
            .try_for_each(|part| self.remove(part))
    }

    /// Whether the part is written in the mapping itself, rather than merged into it.
    fn is_own(&self, part: Part) -> bool {
        part.operation.is_some() || self.editor.tree().holders(part.node).nth(1) == self.editor.node(&self.spot.holder)
    }

    /// The part's aliases follow. A part that is itself an alias or merged gets a value of its own,
    /// since its anchor may stand for another image's.
    fn set(&mut self, part: Part, new: &str) -> Result<()> {
        let (tree, field) = (self.editor.tree(), self.spot.field(part));
        // What was merged when it was found may have been given a value of its own since.
        let now = (!self.is_own(part)).then(|| tree.get(self.editor.node(&self.spot.holder)?, part.key)).flatten();
        let now = now.unwrap_or(part.node);
        if tree.holds(now, &Value::string(new)) || (new.is_empty() && tree.is_null(now)) {
            return Ok(());
        }
        if tree.shape(part.node) != Shape::Scalar {
            let warning = Diagnostic::new(format!("this image's `{}` is not text, and is left as it is", part.key));
            self.editor.warn_at(warning.hint("if it is a template's action, set the value that it reads"), &field);
            return Ok(());
        }
        if !self.is_own(part) {
            return self.rewrite(part.key, Some(new));
        }
        let note = match tree.aliases_of(part.node).next() {
            _ if tree.is_alias(part.node) => {
                Some(("this alias gets a value of its own", "its anchor keeps the old one"))
            }
            Some(_) => Some(("the aliases of this value change with it", "check that they are meant to")),
            None => None,
        };
        let (heirs, old) = (self.heirs_of_other_images(part), tree.bare_value(part.node)?);
        let has_changed = set_marked(self.editor, &field, new)?;
        for heir in heirs.iter().filter(|_| has_changed) {
            self.editor.with_aliases_following(|editor| editor.set(heir, &old))?;
            let note =
                Diagnostic::new("this other image had the value through `<<`, and now has the old one of its own");
            self.editor.note_at(note.hint("set this image too if the two go together"), heir);
        }
        self.has_changed |= has_changed;
        if let Some((message, hint)) = note.filter(|_| has_changed) {
            self.editor.note_at(Diagnostic::new(message).hint(hint), &field);
        }
        Ok(())
    }

    /// The fields that take the part through `<<`, in mappings that name an image of their own.
    fn heirs_of_other_images(&self, part: Part) -> Vec<Field> {
        let names = match self.spot.form {
            Form::Split(Split { name, .. }) => [name.key, "registry"],
            Form::Entry(Entry { name, .. }) => [name.key, "newName"],
            Form::Whole(_) => return Vec::new(),
        };
        let (tree, package) = (self.editor.tree(), self.editor.package());
        let own = self.editor.node(&self.spot.holder);
        let is_other = |&map: &_| {
            tree.get(map, part.key) == Some(part.node)
                && names.iter().any(|key| tree.get_text(map, key) != own.and_then(|own| tree.get_text(own, key)))
        };
        let field = |map| {
            let id = package.holder_of(map)?;
            Some(Field::new(id, tree.path_to(package.root(id), map)?.join(Step::key(part.key))))
        };
        // The alias stands under `<<`, or in a list there.
        let maps = tree.echoes(part.node).into_iter().flat_map(|alias| tree.holders(alias).skip(1).take(2));
        maps.filter(is_other).filter_map(field).collect()
    }

    /// Warns of a key beside the image's own that may go on deciding what runs.
    fn warn_of_rival(&mut self, is_rival: impl Fn(&str, &str) -> bool, message: &str, hint: &str) {
        let tree = self.editor.tree();
        let entries = self.editor.node(&self.spot.holder).into_iter().flat_map(|map| tree.entries(map));
        let mut entries = entries.filter_map(|(key, value)| tree.text(key).zip(tree.text_unless_null(value)));
        let key = entries.find(|(key, text)| self.has_changed && is_rival(key, text)).map(|(key, _)| Step::key(&key));
        drop(entries);
        if let Some(key) = key {
            self.editor.warn_at(Diagnostic::new(message).hint(hint), &self.spot.holder.child(key));
        }
    }

    fn put(&mut self, part: Option<Part>, key: &str, text: &str) -> Result<()> {
        match part {
            Some(part) => self.set(part, text),
            None if text.is_empty() => Ok(()),
            None if self.spot.form.parts().any(|part| part.operation.is_some()) => {
                let warning =
                    Diagnostic::new(format!("this patch names the image, but has no operation for its `{key}`"));
                self.editor.warn_at(warning.hint("add one beside it"), &self.spot.main_field());
                Ok(())
            }
            None => self.rewrite(key, Some(text)),
        }
    }

    fn remove(&mut self, part: Part) -> Result<()> {
        let is_empty = text(self.editor.tree(), part).is_empty();
        if is_empty || part.operation.is_some() || !self.is_own(part) {
            self.set(part, "")
        } else {
            self.rewrite(part.key, None)
        }
    }

    /// Adds or removes a key of the mapping, and so of its aliases.
    fn rewrite(&mut self, key: &str, text: Option<&str>) -> Result<()> {
        let field = self.spot.holder.child(Step::key(key));
        self.has_changed |= self.editor.with_aliases_following(|editor| match text {
            Some(text) => editor.set(&field, &Value::string(text)),
            None => editor.remove(&field).map(|_| true),
        })?;
        Ok(())
    }
}

/// A name as a `registry` and what follows it. The old one stays if it can, since it may hold a path too.
fn divide<'n>(name: &'n str, old: &'n str) -> (&'n str, &'n str) {
    if let Some(path) = name.strip_prefix(old.trim_end_matches('/')).and_then(|rest| rest.strip_prefix('/')) {
        return (old, path);
    }
    let is_host = |first: &str| first.contains(['.', ':']) || first == "localhost";
    name.split_once('/').filter(|(first, _)| is_host(first)).unwrap_or((DEFAULT_REGISTRY, name))
}
