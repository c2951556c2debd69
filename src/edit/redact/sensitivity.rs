//! Whether a value may be shown in a message.

use crate::diagnostic::{listing, plural};

/// The text that stands in a message or a report in place of a secret value.
pub const HIDDEN: &str = "<hidden>";

/// Whether a value is secret. Every message formats the values that it shows through one of these.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sensitivity {
    pub(in crate::edit) is_secret: bool,
}

impl Sensitivity {
    /// Returns the sensitivity of a value that is made of two others, which is secret if either is.
    pub fn and(self, other: Self) -> Self {
        Self { is_secret: self.is_secret || other.is_secret }
    }

    pub fn is_secret(self) -> bool {
        self.is_secret
    }

    /// Returns the text, or `<hidden>` if it is secret.
    pub fn show(self, text: &str) -> &str {
        if self.is_secret { HIDDEN } else { text }
    }

    /// Returns the text in quotes, or `<hidden>` if it is secret.
    pub fn quote(self, text: &str) -> String {
        if self.is_secret { HIDDEN.into() } else { format!("{text:?}") }
    }

    /// Lists the texts in quotes. If they are secret, it only counts them, as in `2 containers`.
    pub fn list<T: AsRef<str>>(self, texts: &[T], noun: &str) -> String {
        if self.is_secret { plural(texts.len(), noun) } else { listing(texts) }
    }
}
