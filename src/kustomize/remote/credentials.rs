//! Keeps the credentials in a URL out of messages.

use percent_encoding::percent_decode_str;

const HIDDEN: &str = "***";
/// The keys of a query that kustomize reads. Any other may hold a token.
const PUBLIC_KEYS: [&str; 4] = ["ref", "version", "timeout", "submodules"];
/// A shorter text is no secret, and hiding it everywhere would garble a message.
const MIN_SECRET: usize = 4;

/// Returns a URL with its user, its password and the unknown parts of its query hidden.
pub fn redact(url: &str) -> String {
    let url = match user_info(url) {
        Some(user) => url.replacen(&format!("{user}@"), &format!("{HIDDEN}@"), 1),
        None => url.into(),
    };
    let Some((address, query)) = url.split_once('?') else { return url };
    let pairs: Vec<&str> = query.split('&').map(|pair| if is_public(pair) { pair } else { HIDDEN }).collect();
    format!("{address}?{}", pairs.join("&"))
}

/// Hides the credentials of `url`, and those of any other URL, in what a tool has printed.
pub fn redact_in(text: &str, url: &str) -> String {
    let words: Vec<String> =
        text.split(' ').map(|word| if word.contains("://") { redact(word) } else { word.into() }).collect();
    let mut text = words.join(" ");
    let query = url.split_once('?').map_or("", |(_, query)| query);
    let tokens = query.split('&').filter(|pair| !is_public(pair)).filter_map(|pair| pair.split('=').next_back());
    let secrets = user_info(url).unwrap_or_default().split([':', '/']).chain(tokens);
    for secret in secrets.filter(|secret| secret.len() >= MIN_SECRET) {
        text = text.replace(secret, HIDDEN).replace(&*percent_decode_str(secret).decode_utf8_lossy(), HIDDEN);
    }
    text
}

/// Whether a line of a file has a URL with something to hide.
pub fn may_hold_credentials(line: &str) -> bool {
    let is_url = |word: &&str| word.contains("://") || word.contains("github.com");
    line.split([' ', '\'', '"', '[', '{']).filter(is_url).any(|word| redact(word) != word)
}

fn is_public(pair: &str) -> bool {
    pair.is_empty() || pair.split_once('=').is_some_and(|(key, _)| PUBLIC_KEYS.contains(&key))
}

/// Returns what stands before the `@` of a URL's host, unless that is the usual `git`.
fn user_info(url: &str) -> Option<&str> {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = rest.split('/').next().unwrap_or_default();
    // A password with an unescaped `/` ends the authority too early.
    let is_cut = !authority.contains('@')
        && authority.rsplit_once(':').is_some_and(|(_, port)| port.is_empty() || port.parse::<u16>().is_err());
    let (user, _) = if is_cut { rest } else { authority }.rsplit_once('@')?;
    Some(user).filter(|user| !["git", "git::git"].contains(user))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_credentials_are_hidden() {
        for (url, shown) in [
            ("https://me:hunter2@h.test/a/b?ref=v1", "https://***@h.test/a/b?ref=v1"),
            ("https://me:hun/ter@2@h.test/a/b", "https://***@h.test/a/b"),
            ("https://h.test:8443/a@v1/b.yaml?token=hunter2&ref=x", "https://h.test:8443/a@v1/b.yaml?***&ref=x"),
            ("hunter2@github.com:a/b", "***@github.com:a/b"),
            ("git@github.com:a/b", "git@github.com:a/b"),
        ] {
            assert_eq!(redact(url), shown);
            assert_eq!(may_hold_credentials(&format!("resources: ['{url}']")), url != shown, "{url}");
        }
    }

    #[test]
    fn a_password_is_hidden_outside_its_url_too() {
        assert_eq!(redact_in("refused hun!er2", "https://me:hun%21er2@h.test/a/b"), "refused ***");
    }
}
