//! JSON pointers (RFC 6901).

use std::fmt;

use smol_str::SmolStr;

use crate::yaml::{Error, MAX_DEPTH};

#[derive(Clone, Debug)]
pub struct Pointer {
    /// Unescaped. What one means depends on whether it meets a mapping or a list.
    pub tokens: Box<[SmolStr]>,
}

impl Pointer {
    /// The error is a message and a hint.
    pub fn parse(text: &str) -> Result<Self, (String, String)> {
        if !text.is_empty() && !text.starts_with('/') {
            let slashed = if text.contains('/') { text.into() } else { text.trim_start_matches('.').replace('.', "/") };
            return Err((format!("the path {text:?} does not start with `/`"), format!("write /{slashed}")));
        }
        if text.split('~').skip(1).any(|after| !after.starts_with(['0', '1'])) {
            return Err((
                format!("the path {text:?} has a `~` that starts no escape"),
                "write `~` as `~0`, and a `/` in a key as `~1`".into(),
            ));
        }
        let unescape = |token: &str| {
            if token.contains('~') { token.replace("~1", "/").replace("~0", "~").into() } else { token.into() }
        };
        let tokens: Box<[SmolStr]> = text.split('/').skip(1).map(unescape).collect();
        if tokens.len() > MAX_DEPTH {
            return Err((format!("the path is too long: {}", Error::TooDeep), "shorten it".into()));
        }
        Ok(Self { tokens })
    }
}

pub fn escape(token: &str) -> String {
    token.replace('~', "~0").replace('/', "~1")
}

pub fn spell(tokens: &[SmolStr]) -> String {
    tokens.iter().flat_map(|token| ["/".into(), escape(token)]).collect()
}

/// An index as the RFC has it: digits, with no sign and no leading zero.
pub fn index(token: &str) -> Option<usize> {
    let is_index = !token.is_empty()
        && token.bytes().all(|byte| byte.is_ascii_digit())
        && (token == "0" || !token.starts_with('0'));
    is_index.then(|| token.parse().unwrap_or(usize::MAX))
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.tokens.is_empty() { f.write_str("\"\"") } else { f.write_str(&spell(&self.tokens)) }
    }
}
