//! Matches a record against the table of forms, and reads the image that its parts spell.

use std::borrow::Cow;

use smallvec::SmallVec;
use smol_str::{SmolStr, format_smolstr};

use super::forms::{FORMS, Form, OCI_SCHEME, Role, Syntax, WithoutTag, is_kustomize_entry, says_image};
use super::named_values::{Part, Record, Source, fold};
use crate::functions::images::reference::{Reference, is_placeholder};
use crate::yaml::{Shape, Tree};

const SHA256: &str = "sha256:";
const SHA256_DIGITS: usize = 64;

/// The parts of a record that spell one image.
#[derive(Clone)]
pub struct Spelling {
    pub form: &'static Form,
    pub source: Source,
    /// The record's [`Record::prefix`].
    pub prefix: SmolStr,
    pub parts: SmallVec<[(Role, Part); 1]>,
    /// The tag stands after the name, or would if there were one.
    pub is_whole: bool,
    /// The digest stands after the tag, or would have to.
    pub has_digest_in_tag: bool,
}

impl Spelling {
    pub fn all_in(record: &Record) -> SmallVec<[Self; 1]> {
        let mut found = SmallVec::<[Self; 1]>::new();
        // Variables have no fixed names, so one counts only if its name says "image".
        for form in FORMS.iter().filter(|form| form.has_fixed_keys() && record.source != Source::Variables) {
            let name = form.name.iter().find_map(|key| record.get(key));
            if let Some(name) = name.filter(|name| !Self::any_is_named_by(&found, name)) {
                found.extend(Self::fit(form, record, name, ""));
            }
        }
        let with_fixed_keys = found.len();
        for name in record.parts.iter().filter(|part| says_image(&part.key)) {
            if !Self::any_is_named_by(&found[..with_fixed_keys], name) {
                let key = fold(&name.key);
                let fit = |form: &'static Form| {
                    let stem = form.name.iter().find_map(|pattern| key.strip_suffix(pattern.strip_prefix('*')?))?;
                    Self::fit(form, record, name, stem)
                };
                found.extend(FORMS.iter().find_map(fit));
            }
        }
        found
    }

    /// Whether the part is already the name or the registry of an image.
    fn any_is_named_by(found: &[Self], part: &Part) -> bool {
        let mut parts = found.iter().flat_map(|spelling| &spelling.parts);
        parts.any(|(role, taken)| matches!(role, Role::Name | Role::Registry) && taken.key == part.key)
    }

    /// `stem` is what the `*` in the form's keys stands for.
    fn fit(form: &'static Form, record: &Record, name: &Part, stem: &str) -> Option<Self> {
        let (tree, text) = (record.tree, name.text(record.tree));
        if text.is_empty() || !(form.applies)(record, name) {
            return None;
        }
        let mut spelling = Self::without_name(form, record, stem);
        spelling.parts.retain(|(_, part)| part.node != name.node);
        let mut name = name.clone();
        match form.syntax {
            Syntax::Artifact => name.start += OCI_SCHEME.len(),
            Syntax::Entry => spelling.has_digest_in_tag |= !is_kustomize_entry(record),
            Syntax::Override | Syntax::Scan => spelling.is_whole = true,
            Syntax::Step => {}
            Syntax::Values => {
                let (own, has_tag_field) = (Reference::of(&text), spelling.get(Role::Tag).is_some());
                if !own.has_version() && !has_tag_field && form.without_tag == WithoutTag::NoImage {
                    return None;
                }
                // Several words, such as a list of images, are no image, unless they are a template's.
                if text.trim_end().contains([' ', '\n', ',']) && !is_placeholder(&text) {
                    return None;
                }
                if own.has_version() || (!has_tag_field && form.without_tag != WithoutTag::AddField) {
                    spelling.make_whole(tree, &own);
                }
            }
        }
        spelling.parts.insert(0, (Role::Name, name));
        spelling.add_unknown_digest(record);
        Some(spelling)
    }

    /// The parts that the record has of a form, other than its name.
    pub fn without_name(form: &'static Form, record: &Record, stem: &str) -> Self {
        let (tree, mut parts) = (record.tree, SmallVec::<[(Role, Part); 1]>::new());
        for &(role, keys) in form.parts {
            let get = |key: &&str| match key.strip_prefix('*') {
                Some(end) => record.get_folded(&format_smolstr!("{stem}{end}")),
                None => record.get(key),
            };
            let given = keys.iter().filter_map(get).filter(|part| can_have_role(tree, part, role));
            // Any digest that stayed would go on deciding what runs, so all of them count.
            let count = if role == Role::Digest { keys.len() } else { 1 };
            parts.extend(given.take(count).map(|part| (role, part.clone())));
        }
        let has_digest_in_tag = parts.iter().any(|(role, part)| *role == Role::Tag && part.text(tree).contains('@'));
        Self { form, source: record.source, prefix: record.prefix.clone(), parts, is_whole: false, has_digest_in_tag }
    }

    /// Beside a whole image, only a digest that is filled in may still decide what runs.
    fn make_whole(&mut self, tree: &Tree, own: &Reference) {
        (self.is_whole, self.has_digest_in_tag) = (true, !own.digest.is_empty());
        let has_digest = self.all(Role::Digest).any(|part| is_digest(&part.text(tree)));
        self.parts.retain(|(role, part)| match role {
            Role::Tag => {
                *role = Role::RepeatedTag;
                !own.tag.is_empty() && part.text(tree).trim_start_matches('v') == own.tag.trim_start_matches('v')
            }
            Role::Digest => is_digest(&part.text(tree)),
            Role::UseDigest => has_digest,
            _ => false,
        });
    }

    fn add_unknown_digest(&mut self, record: &Record) {
        if self.form.syntax != Syntax::Values || self.is_whole || !self.form.has_fixed_keys() {
            return;
        }
        let is_unknown = |part: &&Part| {
            let key = fold(&part.key);
            // `initImageDigest` is the digest of `initImage`.
            let is_of_other_image = key.strip_suffix("digest").is_some_and(|name| record.get_folded(name).is_some());
            (key.contains("digest") || key.contains("sha") || record.parent_key() == "image")
                && !is_of_other_image
                && self.parts.iter().all(|(_, known)| known.node != part.node)
        };
        let mut digests = record.parts.iter().filter(|part| part.text(record.tree).starts_with(SHA256));
        if let Some(part) = digests.find(is_unknown) {
            self.parts.push((Role::UnknownDigest, part.clone()));
        }
    }

    pub fn get(&self, role: Role) -> Option<&Part> {
        self.all(role).next()
    }

    pub fn all(&self, role: Role) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(move |(given, _)| *given == role).map(|(_, part)| part)
    }

    /// The text of a part, which is empty if the part is missing.
    pub fn text<'t>(&self, tree: &'t Tree, role: Role) -> Cow<'t, str> {
        self.get(role).map(|part| part.text(tree)).unwrap_or_default()
    }

    /// Whether the parts have no place for a version.
    pub fn is_name_only(&self, image: &Reference) -> bool {
        self.form.syntax == Syntax::Scan
            || (self.form.without_tag == WithoutTag::NameOnly && self.is_whole && !image.has_version())
    }

    /// The image that runs.
    pub fn read(&self, tree: &Tree) -> Reference {
        let [name, tag] = [Role::Name, Role::Tag].map(|role| self.text(tree, role));
        let digest = self.digest(tree);
        match self.form.syntax {
            Syntax::Values | Syntax::Artifact | Syntax::Scan if self.is_whole => {
                let own = Reference::of(&name);
                if digest.is_empty() { own } else { Reference { digest, ..own } }
            }
            Syntax::Values | Syntax::Artifact | Syntax::Scan => match self.text(tree, Role::Registry) {
                registry if registry.is_empty() => Reference::of_parts(&name, &tag, &digest),
                registry => Reference::of_parts(&format!("{}/{name}", registry.trim_end_matches('/')), &tag, &digest),
            },
            Syntax::Step => Reference::of_parts(&Reference::of(&name).name, &tag, ""),
            Syntax::Entry => {
                let in_new_name = Reference::of(&self.text(tree, Role::NewName));
                let name =
                    if in_new_name.name.is_empty() { Reference::of(&name).name } else { in_new_name.name.clone() };
                let own = Reference::of_parts(&name, &tag, &digest);
                if own.has_version() || !in_new_name.has_version() { own } else { in_new_name }
            }
            Syntax::Override => {
                let (old, new) = name.split_once('=').unwrap_or((&name, &name));
                let mut image = Reference::of(new);
                if ["", "*"].contains(&image.name.as_str()) {
                    image.name = Reference::of(old).name;
                }
                if image.tag == "*" {
                    image.tag = SmolStr::default();
                }
                image
            }
        }
    }

    /// The image that an entry or an override looks for.
    pub fn selector(&self, tree: &Tree) -> Option<Reference> {
        let name = self.text(tree, Role::Name);
        match (self.form.syntax, name.split_once('=')) {
            (Syntax::Entry, _) => Some(Reference::of(&name)),
            (Syntax::Override, Some((old, _))) => Some(Reference::of(old)),
            (Syntax::Override, None) => Some(Reference::named(&Reference::of(&name).name)),
            _ => None,
        }
    }

    /// The digest in a field of its own, with its algorithm, unless the chart is told not to use it.
    fn digest(&self, tree: &Tree) -> SmolStr {
        match self.all(Role::Digest).map(|part| part.text(tree)).find(|text| !text.is_empty()) {
            _ if self.text(tree, Role::UseDigest) == "false" => SmolStr::default(),
            Some(digits) if is_bare_digest(&digits) => format_smolstr!("{SHA256}{digits}"),
            digest => digest.unwrap_or_default().into(),
        }
    }

    /// The field for a new digest, with the digest as that field spells it.
    pub fn digest_field<'d>(&self, tree: &Tree, digest: &'d str) -> Option<(&Part, &'d str)> {
        let filled = self.all(Role::Digest).find(|part| !part.text(tree).is_empty());
        let part = filled.or(self.get(Role::Digest).filter(|_| !self.has_digest_in_tag))?;
        let is_bare = match part.text(tree) {
            old if old.is_empty() || is_placeholder(&old) => says_sha(part),
            old => is_bare_digest(&old),
        };
        Some((part, if is_bare { digest.strip_prefix(SHA256)? } else { digest }))
    }
}

fn can_have_role(tree: &Tree, part: &Part, role: Role) -> bool {
    if tree.shape(part.node) != Shape::Scalar {
        // A write to one of these is refused, which is better than a second field beside it.
        return role != Role::Registry && (tree.is_template_action(part.node) || part.key == "tag");
    }
    let text = part.text(tree);
    match role {
        // A shorter `sha` is a commit's.
        Role::Digest if says_sha(part) => text.is_empty() || text.len() >= SHA256_DIGITS,
        Role::Tag => part.key != "ref.semver" || !text.is_empty(),
        _ => true,
    }
}

fn says_sha(part: &Part) -> bool {
    fold(&part.key).trim_end_matches("256").ends_with("sha")
}

fn is_bare_digest(text: &str) -> bool {
    text.len() == SHA256_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_digest(text: &str) -> bool {
    text.starts_with(SHA256) || is_bare_digest(text)
}
