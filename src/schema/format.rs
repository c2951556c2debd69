//! The formats of scalars that the API server insists on, beyond their types.

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD};

/// A format that a string must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Base64,
    Quantity,
}

/// Go's decoder ignores the unused bits of the last character.
const GO_BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));
const QUANTITY_SUFFIXES: [&str; 16] =
    ["", "n", "u", "m", "k", "M", "G", "T", "P", "E", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

impl Format {
    /// Returns the format's name for a message, and a hint on how to write it.
    pub fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::Base64 => (
                "base64",
                "encode it, as `printf %s VALUE | base64` does; a Secret takes plain text under `stringData`",
            ),
            Self::Quantity => ("a quantity", "write a number with a suffix such as m, M, G, Mi or Gi, as in 1Gi"),
        }
    }

    /// Whether the text has this format, or stands for text that another tool fills in later.
    pub fn accepts(self, text: &str) -> bool {
        let is_valid = match self {
            Self::Base64 => GO_BASE64.decode(text.replace(['\r', '\n'], "")).is_ok(),
            Self::Quantity => is_quantity(text.trim()),
        };
        is_valid || is_substituted_later(text)
    }
}

fn is_quantity(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let suffix = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = &unsigned[..unsigned.len() - suffix.len()];
    let is_exponent = || suffix.strip_prefix(['e', 'E']).is_some_and(|power| power.parse::<i32>().is_ok());
    number.parse::<f64>().is_ok() && (QUANTITY_SUFFIXES.contains(&suffix) || is_exponent())
}

/// Whether the text has a placeholder of Flux, envsubst, kustomize's vars, a template or Argo CD's Vault plugin.
pub(super) fn is_substituted_later(text: &str) -> bool {
    [("${", "}"), ("$(", ")"), ("{{", "}}"), ("<", ">")]
        .iter()
        .any(|(open, close)| text.split_once(open).is_some_and(|(_, rest)| rest.contains(close)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quantity_is_a_number_with_one_of_the_suffixes_of_kubernetes() {
        for text in ["1", "1Gi", "500m", ".5", "1.", "+1.5k", "12e6", "1E-3", "1E", "${MEMORY}", "${N}Mi"] {
            assert!(Format::Quantity.accepts(text), "{text}");
        }
        for text in ["1GB", "1gi", "1K", "", "Gi", "1 Gi", "1.2.3", "1e", "1,5", "$N"] {
            assert!(!Format::Quantity.accepts(text), "{text}");
        }
    }

    #[test]
    fn base64_is_padded_and_may_have_line_breaks() {
        for text in ["", "b2xk", "bw==", "bx==", "b2xk\nb2xk\n", "<path:kv/db#password>"] {
            assert!(Format::Base64.accepts(text), "{text}");
        }
        for text in ["bw", "not base64!", "b2xk ", "b2-_"] {
            assert!(!Format::Base64.accepts(text), "{text}");
        }
    }
}
