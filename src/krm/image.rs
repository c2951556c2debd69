//! A container image's reference: `[REGISTRY[:PORT]/]PATH[:TAG][@DIGEST]`.

use std::fmt;

const MAX_NAME: usize = 255;
const MAX_TAG: usize = 128;

/// The parts of an image reference, which need not be valid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Image<'a> {
    /// The name with its registry, as written.
    pub name: &'a str,
    pub tag: Option<&'a str>,
    /// The digest with its algorithm, and without the `@`.
    pub digest: Option<&'a str>,
}

impl<'a> Image<'a> {
    /// Splits any text, even a placeholder such as `web:${TAG}`. Formatting the result gives the same text back.
    pub fn split(text: &'a str) -> Self {
        let (rest, digest) = text.split_once('@').map_or((text, None), |(rest, digest)| (rest, Some(digest)));
        // A colon before the last slash belongs to the registry's port.
        let last_part = rest.rfind('/').map_or(0, |slash| slash + 1);
        let colon = rest[last_part..].find(':').map(|colon| last_part + colon);
        let (name, tag) = colon.map_or((rest, None), |colon| (&rest[..colon], Some(&rest[colon + 1..])));
        Self { name, tag, digest }
    }

    /// Returns why a container runtime would refuse the reference, if it would. The reason quotes no part of it.
    pub fn validation_error(&self) -> Option<&'static str> {
        name_error(self.name).or_else(|| tag_error(self.tag?)).or_else(|| digest_error(self.digest?))
    }
}

impl fmt::Display for Image<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name)?;
        self.tag.map_or(Ok(()), |tag| write!(out, ":{tag}"))?;
        self.digest.map_or(Ok(()), |digest| write!(out, "@{digest}"))
    }
}

/// Returns what is wrong with a name, if anything.
pub fn name_error(name: &str) -> Option<&'static str> {
    let path = name.split_once('/').filter(|(first, _)| is_registry(first)).map_or(name, |(_, path)| path);
    match name {
        "" => Some("the name is empty"),
        _ if name.contains("://") => Some("a name has no scheme such as https://"),
        _ if name.len() > MAX_NAME => Some("a name has at most 255 characters"),
        _ if path.split('/').all(is_path_part) => None,
        _ if path.to_lowercase().split('/').all(is_path_part) => Some("a name is in lower case"),
        _ => Some("a name is lower-case letters and digits, joined by \"/\", \".\", \"_\" or \"-\""),
    }
}

/// Returns what is wrong with a tag, if anything.
pub fn tag_error(tag: &str) -> Option<&'static str> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    match tag {
        "" => Some("the tag is empty"),
        _ if tag.starts_with("sha256:") => Some("a digest follows \"@\", not \":\""),
        _ if !tag.bytes().all(is_allowed) => Some("a tag has only letters, digits, \"_\", \".\" and \"-\""),
        _ if tag.starts_with(['.', '-']) => Some("a tag does not start with \".\" or \"-\""),
        _ => (tag.len() > MAX_TAG).then_some("a tag has at most 128 characters"),
    }
}

/// Returns what is wrong with a digest, if anything.
pub fn digest_error(digest: &str) -> Option<&'static str> {
    let (algorithm, digits) = digest.split_once(':').unwrap_or_default();
    let (length, reason) = match algorithm {
        "sha256" => (64, "a sha256 digest has 64 digits of 0-9 and a-f"),
        "sha384" => (96, "a sha384 digest has 96 digits of 0-9 and a-f"),
        "sha512" => (128, "a sha512 digest has 128 digits of 0-9 and a-f"),
        // Container runtimes know no other algorithm.
        _ => return Some("a digest is \"sha256:\" and 64 digits of 0-9 and a-f"),
    };
    let is_lower_hex = digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    (digits.len() != length || !is_lower_hex).then_some(reason)
}

/// Returns whether the text is a host name or a bracketed IPv6 address, with or without a port.
fn is_registry(text: &str) -> bool {
    let is_port = |port: &str| !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit());
    let host = text.rsplit_once(':').filter(|(_, port)| is_port(port)).map_or(text, |(host, _)| host);
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(address) => address.parse::<std::net::Ipv6Addr>().is_ok(),
        None => host.split('.').all(is_label),
    }
}

fn is_path_part(part: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_separator =
        |separator: &str| matches!(separator, "." | "_" | "__") || separator.bytes().all(|byte| byte == b'-');
    part.starts_with(is_plain) && part.ends_with(is_plain) && part.split(is_plain).all(is_separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    const DIGEST: &str = "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

    #[test]
    fn a_port_is_no_tag() {
        for name in ["web", "shop/web", "localhost:5000/web", "[::1]:5000/a/b", "Reg.example/a__b/c--d.e"] {
            for (tag, digest) in [(None, None), (Some("1.20"), None), (None, Some(DIGEST)), (Some("V_1"), Some(DIGEST))]
            {
                let image = Image { name, tag, digest };
                assert_eq!((Image::split(&image.to_string()), image.validation_error()), (image, None));
            }
        }
    }

    #[test]
    fn says_what_is_malformed() {
        let cases = [
            ("", "name is empty"),
            (":1", "name is empty"),
            ("web:", "tag is empty"),
            ("shop/Web:1", "in lower case"),
            ("shop//web", "joined by"),
            ("shop/web ", "joined by"),
            ("host:port/web", "joined by"),
            ("https://host/web", "no scheme"),
            ("web:1:2", "a tag has only"),
            ("web:1+build", "a tag has only"),
            ("web:-1", "does not start"),
            ("web:sha256:00", "follows \"@\""),
            ("web@sha256:00", "64 digits"),
            ("web@sha512:0123456789abcdef0123456789abcdef", "128 digits"),
            ("web@md5:0123456789abcdef0123456789abcdef", "a digest is"),
            ("web@1.5", "a digest is"),
        ];
        for (text, reason) in cases {
            let message = Image::split(text).validation_error().unwrap();
            assert!(message.contains(reason), "{text}: {message}");
            assert_eq!(Image::split(text).to_string(), text);
        }
    }
}
