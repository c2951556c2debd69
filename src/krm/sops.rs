//! Documents that SOPS has encrypted, and which edits leave them able to decrypt.
//!
//! SOPS stores a checksum, the MAC, with each file. By default it covers the plain values too.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::diagnostic::Result;
use crate::go::NfaRegexp;
use crate::yaml::{NodeId, Step, Tree, Value, steps_in};

const CIPHERTEXT_PREFIX: &str = "ENC[AES256_GCM,";

/// What the MAC of an encrypted document covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SopsMode {
    /// The MAC covers every value, so the document no longer decrypts after any edit.
    Whole,
    /// The document has `mac_only_encrypted`, so its plain values may change. The node is its `sops` mapping.
    Values(NodeId),
}

impl SopsMode {
    /// Returns the mode of a document, or `None` if it is not encrypted.
    pub fn of(tree: &Tree, root: NodeId) -> Option<Self> {
        let sops = tree.get(root, "sops").filter(|&sops| tree.get_text(sops, "mac").is_some())?;
        let is_partial = tree.get_text(sops, "mac_only_encrypted").is_some_and(|text| text == "true");
        Some(if is_partial { Self::Values(sops) } else { Self::Whole })
    }

    /// Returns whether the document still decrypts after `new` has replaced `old` at `path`.
    pub fn allows_edit(self, tree: &Tree, path: &[Step], old: Option<&Value>, new: &[Value]) -> Result<bool> {
        let Self::Values(sops) = self else { return Ok(false) };
        let mut keys: Vec<&str> =
            path.iter().take_while(|step| **step != Step::Inside).filter_map(Step::as_key).collect();
        if keys.first().is_none_or(|key| *key == "sops") || old.is_some_and(is_encrypted) {
            return Ok(false);
        }
        if path.contains(&Step::Inside) {
            return Ok(true);
        }
        // An old value in plain text shows that SOPS does not encrypt this field.
        let was_plain = old.is_some_and(|old| old.text().is_some_and(|text| !text.is_empty()) && !old.is_null());
        for value in new.iter().filter(|value| !was_plain || value.as_scalar().is_none()) {
            if !stays_plain(tree, sops, &mut keys, value)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Returns whether `new` is an edited copy of `old`, and `old` is text that SOPS has encrypted.
    ///
    /// The text may be YAML, JSON, dotenv or INI, as it is or in base64. Text that was encrypted
    /// anew has another MAC, and is not an edited copy.
    pub fn is_broken_in_text(old: &str, new: &str) -> bool {
        if old.len() < 2 * CIPHERTEXT_PREFIX.len() || old == new {
            return false;
        }
        if let Some(mac) = mac_in(old) {
            return new.contains(CIPHERTEXT_PREFIX) && mac_in(new).is_none_or(|other| other == mac);
        }
        let decode = |text: &str| String::from_utf8(STANDARD.decode(text.replace(['\r', '\n'], "")).ok()?).ok();
        let Some(old) = decode(old).filter(|old| old.contains(CIPHERTEXT_PREFIX)) else { return false };
        decode(new).is_some_and(|new| Self::is_broken_in_text(&old, &new))
    }
}

/// Returns the ciphertext under the last key that ends in `mac`. In dotenv that key is `sops_mac`.
fn mac_in(text: &str) -> Option<&str> {
    let is_mac = |start: &usize| text[..*start].trim_end_matches([' ', '\t', '"', '\'', ':', '=']).ends_with("mac");
    let start = text.match_indices(CIPHERTEXT_PREFIX).map(|(start, _)| start).filter(is_mac).last()?;
    text[start..].split(']').next()
}

/// Returns whether there is ciphertext anywhere in the value.
pub fn is_encrypted(value: &Value) -> bool {
    value.text().is_some_and(|text| text.starts_with("ENC["))
        || value.items().iter().chain(value.entries().map(|(_, value)| value)).any(is_encrypted)
}

/// Returns whether the rules in the `sops` mapping leave all of `value` unencrypted. `keys` lead to the value.
fn stays_plain<'v>(tree: &Tree, sops: NodeId, keys: &mut Vec<&'v str>, value: &'v Value) -> Result<bool> {
    if value.as_scalar().is_some() {
        return Ok(match matches_rule(tree, sops, ["encrypted_regex", "encrypted_suffix"], keys)? {
            Some(is_encrypted) => !is_encrypted,
            None => matches_rule(tree, sops, ["unencrypted_regex", "unencrypted_suffix"], keys)? == Some(true),
        });
    }
    for item in value.items() {
        if !stays_plain(tree, sops, keys, item)? {
            return Ok(false);
        }
    }
    for (key, value) in value.entries() {
        keys.push(key);
        let is_plain = stays_plain(tree, sops, keys, value)?;
        keys.pop();
        if !is_plain {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Returns whether one of `keys` matches a regex or a suffix of the `sops` mapping, or `None` if it has neither.
fn matches_rule(tree: &Tree, sops: NodeId, [regex_key, suffix_key]: [&str; 2], keys: &[&str]) -> Result<Option<bool>> {
    if let Some(regex) = tree.get_text(sops, regex_key).and_then(|text| NfaRegexp::new(&text).ok()) {
        let effort = keys.iter().map(|key| regex.effort(key)).fold(steps_in(regex.size()), usize::saturating_add);
        tree.budget.charge(effort)?;
        return Ok(Some(keys.iter().any(|key| regex.is_match(key))));
    }
    Ok(tree.get_text(sops, suffix_key).map(|suffix| keys.iter().any(|key| key.ends_with(&*suffix))))
}
