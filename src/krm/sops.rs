//! Documents that SOPS has encrypted. Its MAC covers the plain values too, unless it was told otherwise.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::go::NfaRegexp;
use crate::yaml::{NodeId, Step, Tree, Value};

const CIPHERTEXT: &str = "ENC[AES256_GCM,";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SopsMode {
    /// After any edit it no longer decrypts.
    Whole,
    /// Under `mac_only_encrypted`, what SOPS leaves plain may change. This is its `sops` mapping.
    Values(NodeId),
}

impl SopsMode {
    pub fn of(tree: &Tree, root: NodeId) -> Option<Self> {
        let sops = tree.get(root, "sops").filter(|&sops| tree.get_text(sops, "mac").is_some())?;
        let is_loose = tree.get_text(sops, "mac_only_encrypted").is_some_and(|text| text == "true");
        Some(if is_loose { Self::Values(sops) } else { Self::Whole })
    }

    /// Whether it still decrypts once `old` has given way to `new` at `path`.
    pub fn allows_edit(self, tree: &Tree, path: &[Step], old: Option<&Value>, new: &[Value]) -> bool {
        let Self::Values(sops) = self else { return false };
        let mut keys: Vec<&str> =
            path.iter().take_while(|step| **step != Step::Inside).filter_map(Step::as_key).collect();
        if keys.first().is_none_or(|key| *key == "sops") || old.is_some_and(is_encrypted) {
            return false;
        }
        // What stood there in plain text shows that SOPS leaves this field so.
        let was_plain = old.is_some_and(|old| old.text().is_some_and(|text| !text.is_empty()) && !old.is_null());
        path.contains(&Step::Inside)
            || new.iter().all(|new| (was_plain && new.as_scalar().is_some()) || stays_plain(tree, sops, &mut keys, new))
    }

    /// Whether `new` is an edited copy of a text that SOPS has encrypted: YAML, JSON, dotenv or INI,
    /// as it is or in base64. A text that is encrypted anew has another MAC.
    pub fn is_broken_in_text(old: &str, new: &str) -> bool {
        if old.len() < 2 * CIPHERTEXT.len() || old == new {
            return false;
        }
        if let Some(mac) = mac_in(old) {
            return new.contains(CIPHERTEXT) && mac_in(new).is_none_or(|other| other == mac);
        }
        let decode = |text: &str| String::from_utf8(STANDARD.decode(text.replace(['\r', '\n'], "")).ok()?).ok();
        let decoded = decode(old).filter(|old| old.contains(CIPHERTEXT)).and_then(|old| Some((old, decode(new)?)));
        decoded.is_some_and(|(old, new)| Self::is_broken_in_text(&old, &new))
    }
}

/// The ciphertext under the last key that ends in `mac`, which dotenv spells `sops_mac`.
fn mac_in(text: &str) -> Option<&str> {
    let is_mac = |start: &usize| text[..*start].trim_end_matches([' ', '\t', '"', '\'', ':', '=']).ends_with("mac");
    let start = text.match_indices(CIPHERTEXT).map(|(start, _)| start).filter(is_mac).last()?;
    text[start..].split(']').next()
}

/// Whether there is ciphertext anywhere in it.
pub fn is_encrypted(value: &Value) -> bool {
    value.text().is_some_and(|text| text.starts_with("ENC["))
        || value.items().iter().chain(value.entries().map(|(_, value)| value)).any(is_encrypted)
}

/// Whether SOPS, by the rules in the document, expects no ciphertext in a value under these keys.
fn stays_plain<'v>(tree: &Tree, sops: NodeId, keys: &mut Vec<&'v str>, value: &'v Value) -> bool {
    if value.as_scalar().is_none() {
        return value.items().iter().all(|item| stays_plain(tree, sops, keys, item))
            && value.entries().all(|(key, value)| {
                keys.push(key);
                let is_plain = stays_plain(tree, sops, keys, value);
                keys.pop();
                is_plain
            });
    }
    let by_suffix = |rule| tree.get_text(sops, rule).map(|suffix| keys.iter().any(|key| key.ends_with(&*suffix)));
    let by_regex = |rule| {
        tree.budget.charge(0).ok()?;
        let regex = NfaRegexp::new(&tree.get_text(sops, rule)?).ok()?;
        tree.budget.add_bytes(regex.size());
        Some(keys.iter().any(|key| tree.budget.charge(regex.effort(key)).is_ok() && regex.is_match(key)))
    };
    let is_left_out = by_regex("encrypted_regex").or_else(|| by_suffix("encrypted_suffix")).map(|is_chosen| !is_chosen);
    let is_plain = is_left_out.or_else(|| by_regex("unencrypted_regex")).or_else(|| by_suffix("unencrypted_suffix"));
    // A search that the work limit has cut short allows nothing.
    is_plain == Some(true) && tree.budget.charge(0).is_ok()
}
