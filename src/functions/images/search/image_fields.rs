//! Matches named values against the table of forms, and reads the image from the fields that match.

use std::borrow::Cow;

use smallvec::SmallVec;
use smol_str::{SmolStr, format_smolstr};

use super::forms::{FORMS, FieldRole, Form, OCI_SCHEME, Syntax, WithoutTag, contains_image_word, is_kustomize_entry};
use super::named_values::{NamedValue, NamedValues, Notation, fold_key};
use crate::functions::images::reference::{Reference, is_placeholder, join_registry};
use crate::yaml::{Shape, Tree};

const SHA256: &str = "sha256:";
const SHA256_DIGITS: usize = 64;

/// The named values that together hold one image, each with its role.
#[derive(Clone)]
pub struct ImageFields {
    pub form: &'static Form,
    pub notation: Notation,
    /// The [`NamedValues::prefix`] of the values.
    pub prefix: SmolStr,
    pub parts: SmallVec<[(FieldRole, NamedValue); 1]>,
    /// Whether the tag stands in the same string as the name, or would if there were a tag.
    pub is_whole: bool,
    /// Whether the digest stands in the same string as the tag, or would have to.
    pub has_digest_in_tag: bool,
    /// Whether the name has no version, and a tag further up in the values may be joined to it.
    has_shared_tag: bool,
}

impl ImageFields {
    /// Returns the fields of each image among the values.
    pub fn find_all(values: &NamedValues) -> SmallVec<[Self; 1]> {
        let mut found = SmallVec::<[Self; 1]>::new();
        // Variables have no fixed names, so one counts only if its name says "image".
        for form in FORMS.iter().filter(|form| form.has_fixed_keys() && values.notation != Notation::Variables) {
            let name = form.name.iter().find_map(|key| values.get(key));
            if let Some(name) = name.filter(|name| !Self::any_is_named_by(&found, name)) {
                found.extend(Self::match_form(form, values, name, ""));
            }
        }
        let with_fixed_keys = found.len();
        for name in values.parts.iter().filter(|part| contains_image_word(&part.key)) {
            if !Self::any_is_named_by(&found[..with_fixed_keys], name) {
                let key = fold_key(&name.key);
                let match_form = |form: &'static Form| {
                    let stem = form.name.iter().find_map(|pattern| key.strip_suffix(pattern.strip_prefix('*')?))?;
                    Self::match_form(form, values, name, stem)
                };
                found.extend(FORMS.iter().find_map(match_form));
            }
        }
        found
    }

    /// Returns whether the part is already the name or the registry of an image in `found`.
    fn any_is_named_by(found: &[Self], part: &NamedValue) -> bool {
        let mut parts = found.iter().flat_map(|fields| &fields.parts);
        parts.any(|(role, taken)| matches!(role, FieldRole::Name | FieldRole::Registry) && taken.key == part.key)
    }

    /// Returns the fields of the image that `name` names, if the values fit `form`. `stem` is the text that the `*` in
    /// the form's keys stands for.
    fn match_form(form: &'static Form, values: &NamedValues, name: &NamedValue, stem: &str) -> Option<Self> {
        let tree = values.tree;
        let text = name.text(values.tree);
        if text.is_empty() || !(form.applies)(values, name) {
            return None;
        }
        let mut fields = Self::without_name(form, values, stem);
        fields.parts.retain(|(_, part)| part.node != name.node);
        let mut name = name.clone();
        match form.syntax {
            Syntax::OciRepository => name.start += OCI_SCHEME.len(),
            Syntax::KustomizeEntry => fields.has_digest_in_tag |= !is_kustomize_entry(values),
            Syntax::ArgoOverride | Syntax::ImageRepository => fields.is_whole = true,
            Syntax::KptStep => {}
            Syntax::Values => {
                let own = Reference::parse(&text);
                let has_tag_field = fields.get(FieldRole::Tag).is_some();
                if !own.has_version() && !has_tag_field && form.without_tag == WithoutTag::NoImage {
                    return None;
                }
                // Several words, such as a list of images, are no image, unless they are a template's.
                if text.trim_end().contains([' ', '\n', ',']) && !is_placeholder(&text) {
                    return None;
                }
                if own.has_version() || (!has_tag_field && form.without_tag != WithoutTag::AddField) {
                    fields.keep_parts_of_whole_image(tree, &own);
                    fields.has_shared_tag = !own.has_version() && values.is_below_shared_tag();
                }
            }
        }
        fields.parts.insert(0, (FieldRole::Name, name));
        fields.add_unknown_digest(values);
        Some(fields)
    }

    /// Returns the parts of `form` that the values have, other than the name.
    pub fn without_name(form: &'static Form, values: &NamedValues, stem: &str) -> Self {
        let tree = values.tree;
        let mut parts = SmallVec::<[(FieldRole, NamedValue); 1]>::new();
        for &(role, keys) in form.parts {
            let get = |key: &&str| match key.strip_prefix('*') {
                Some(end) => values.get_folded(&format_smolstr!("{stem}{end}")),
                None => values.get(key),
            };
            let given = keys.iter().filter_map(get).filter(|part| can_have_role(tree, part, role));
            // Any digest that stayed would go on deciding what runs, so all of them count.
            let count = if role == FieldRole::Digest { keys.len() } else { 1 };
            parts.extend(given.take(count).map(|part| (role, part.clone())));
        }
        let has_digest_in_tag =
            parts.iter().any(|(role, part)| *role == FieldRole::Tag && part.text(tree).contains('@'));
        Self {
            form,
            notation: values.notation,
            prefix: values.prefix.clone(),
            parts,
            is_whole: false,
            has_shared_tag: false,
            has_digest_in_tag,
        }
    }

    /// Drops the parts that have no effect beside a name with its own version. Only a digest that is filled in may
    /// still decide what runs; a tag that repeats the image's is kept for a note.
    fn keep_parts_of_whole_image(&mut self, tree: &Tree, own: &Reference) {
        self.is_whole = true;
        self.has_digest_in_tag = !own.digest.is_empty();
        let has_digest = self.all(FieldRole::Digest).any(|part| is_digest(&part.text(tree)));
        self.parts.retain(|(role, part)| match role {
            FieldRole::Tag => {
                *role = FieldRole::RepeatedTag;
                !own.tag.is_empty() && part.text(tree).trim_start_matches('v') == own.tag.trim_start_matches('v')
            }
            FieldRole::Digest => is_digest(&part.text(tree)),
            FieldRole::UseDigest => has_digest,
            _ => false,
        });
    }

    /// Adds a value that looks like this image's digest, under a key that no form has.
    fn add_unknown_digest(&mut self, values: &NamedValues) {
        if self.form.syntax != Syntax::Values || self.is_whole || !self.form.has_fixed_keys() {
            return;
        }
        let is_unknown = |part: &&NamedValue| {
            let key = fold_key(&part.key);
            // `initImageDigest` is the digest of `initImage`.
            let is_of_other_image = key.strip_suffix("digest").is_some_and(|name| values.get_folded(name).is_some());
            (key.contains("digest") || key.contains("sha") || values.parent_key() == "image")
                && !is_of_other_image
                && self.parts.iter().all(|(_, known)| known.node != part.node)
        };
        let mut digests = values.parts.iter().filter(|part| part.text(values.tree).starts_with(SHA256));
        if let Some(part) = digests.find(is_unknown) {
            self.parts.push((FieldRole::UnknownDigest, part.clone()));
        }
    }

    pub fn get(&self, role: FieldRole) -> Option<&NamedValue> {
        self.all(role).next()
    }

    pub fn all(&self, role: FieldRole) -> impl Iterator<Item = &NamedValue> {
        self.parts.iter().filter(move |(given, _)| *given == role).map(|(_, part)| part)
    }

    /// Returns the text of the part with that role, which is empty if there is none.
    pub fn text<'t>(&self, tree: &'t Tree, role: FieldRole) -> Cow<'t, str> {
        self.get(role).map(|part| part.text(tree)).unwrap_or_default()
    }

    /// Returns whether the fields have no place for a version.
    pub fn is_name_only(&self, image: &Reference) -> bool {
        let has_tag_elsewhere = self.form.without_tag == WithoutTag::NameOnly || self.has_shared_tag;
        self.form.syntax == Syntax::ImageRepository || (has_tag_elsewhere && self.is_whole && !image.has_version())
    }

    /// Returns the image that runs, by the precedence that the form's syntax gives its parts.
    pub fn read(&self, tree: &Tree) -> Reference {
        let [name, tag] = [FieldRole::Name, FieldRole::Tag].map(|role| self.text(tree, role));
        let digest = self.digest(tree);
        match self.form.syntax {
            Syntax::Values | Syntax::OciRepository | Syntax::ImageRepository if self.is_whole => {
                let own = Reference::parse(&name);
                if digest.is_empty() { own } else { Reference { digest, ..own } }
            }
            Syntax::Values | Syntax::OciRepository | Syntax::ImageRepository => {
                Reference::from_parts(&join_registry(&self.text(tree, FieldRole::Registry), &name), &tag, &digest)
            }
            Syntax::KptStep => Reference::from_parts(&Reference::parse(&name).name, &tag, ""),
            Syntax::KustomizeEntry => {
                let in_new_name = Reference::parse(&self.text(tree, FieldRole::NewName));
                let name =
                    if in_new_name.name.is_empty() { Reference::parse(&name).name } else { in_new_name.name.clone() };
                let own = Reference::from_parts(&name, &tag, &digest);
                if own.has_version() || !in_new_name.has_version() { own } else { in_new_name }
            }
            Syntax::ArgoOverride => {
                let (old, new) = name.split_once('=').unwrap_or((&name, &name));
                let mut image = Reference::parse(new);
                if ["", "*"].contains(&image.name.as_str()) {
                    image.name = Reference::parse(old).name;
                }
                if image.tag == "*" {
                    image.tag = SmolStr::default();
                }
                image
            }
        }
    }

    /// Returns the image that a kustomization's entry or an Argo CD override looks for.
    pub fn selector(&self, tree: &Tree) -> Option<Reference> {
        let name = self.text(tree, FieldRole::Name);
        match (self.form.syntax, name.split_once('=')) {
            (Syntax::KustomizeEntry, _) => Some(Reference::parse(&name)),
            (Syntax::ArgoOverride, Some((old, _))) => Some(Reference::parse(old)),
            (Syntax::ArgoOverride, None) => Some(Reference::named(&Reference::parse(&name).name)),
            _ => None,
        }
    }

    /// Returns the digest that has a field of its own, with its algorithm. It is empty if `useDigest` is false.
    fn digest(&self, tree: &Tree) -> SmolStr {
        match self.all(FieldRole::Digest).map(|part| part.text(tree)).find(|text| !text.is_empty()) {
            _ if self.text(tree, FieldRole::UseDigest) == "false" => SmolStr::default(),
            Some(digits) if is_bare_digest(&digits) => format_smolstr!("{SHA256}{digits}"),
            digest => digest.unwrap_or_default().into(),
        }
    }

    /// Returns the field for a new digest, and the digest as that field spells it: with or without `sha256:`.
    pub fn digest_field<'d>(&self, tree: &Tree, digest: &'d str) -> Option<(&NamedValue, &'d str)> {
        let filled = self.all(FieldRole::Digest).find(|part| !part.text(tree).is_empty());
        let part = filled.or(self.get(FieldRole::Digest).filter(|_| !self.has_digest_in_tag))?;
        let is_bare = match part.text(tree) {
            old if old.is_empty() || is_placeholder(&old) => is_sha_key(part),
            old => is_bare_digest(&old),
        };
        Some((part, if is_bare { digest.strip_prefix(SHA256)? } else { digest }))
    }
}

/// Returns whether a value under one of a role's keys really holds that part of an image.
fn can_have_role(tree: &Tree, part: &NamedValue, role: FieldRole) -> bool {
    if tree.shape(part.node) != Shape::Scalar {
        // A template action counts, so that the write is refused rather than a second field added beside it.
        return role != FieldRole::Registry && (tree.is_template_action(part.node) || part.key == "tag");
    }
    let text = part.text(tree);
    match role {
        // A shorter `sha` is the hash of a commit.
        FieldRole::Digest if is_sha_key(part) => text.is_empty() || text.len() >= SHA256_DIGITS,
        FieldRole::Tag => part.key != "ref.semver" || !text.is_empty(),
        _ => true,
    }
}

fn is_sha_key(part: &NamedValue) -> bool {
    fold_key(&part.key).trim_end_matches("256").ends_with("sha")
}

/// Returns whether the text is the digits of a SHA-256 digest, with no `sha256:` before them.
fn is_bare_digest(text: &str) -> bool {
    text.len() == SHA256_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_digest(text: &str) -> bool {
    text.starts_with(SHA256) || is_bare_digest(text)
}
