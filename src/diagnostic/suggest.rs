//! The suggestions, lists and plurals that many messages use.

/// The most names that a message lists.
const LISTED: usize = 8;
/// The longest text that is compared. Longer ones are not typed by hand, and comparing them is slow.
const MAX_NAME: usize = 256;
/// The most known names that each of many unknown names is compared with.
pub const MAX_CANDIDATES: usize = 1000;

/// Returns the name that `typed` is most likely a misspelling of, if any is close.
pub fn nearest<T: AsRef<str>>(typed: &str, names: impl IntoIterator<Item = T>) -> Option<T> {
    let typed = typed.to_lowercase();
    let allowed = typed.len().div_ceil(3).min(4);
    let scored = names.into_iter().filter_map(|name| {
        let is_close = typed.len() <= MAX_NAME && name.as_ref().len().abs_diff(typed.len()) <= allowed;
        let distance = is_close.then(|| strsim::osa_distance(&typed, &name.as_ref().to_lowercase()))?;
        (distance <= allowed && distance < typed.len()).then_some((distance, name))
    });
    scored.min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}

/// Lists names in quotes, as in `"a", "b" and "c"`. After the first few, it only counts the rest.
pub fn listing<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    list_by(names.into_iter(), |name| format!("{:?}", name.as_ref()))
}

/// Does the same as [`listing`], without quotes.
pub fn bare_listing(names: impl Iterator<Item = String>) -> String {
    list_by(names, |name| name)
}

fn list_by<T>(mut names: impl Iterator<Item = T>, show: impl Fn(T) -> String) -> String {
    let mut shown: Vec<String> = names.by_ref().take(LISTED).map(show).collect();
    let more = names.count();
    let last = if more > 0 { Some(format!("{more} more")) } else { shown.pop() };
    match last {
        Some(last) if shown.is_empty() => last,
        Some(last) => format!("{} and {last}", shown.join(", ")),
        None => "none".into(),
    }
}

/// Returns a hint that suggests the nearest of `names`, or else lists them all after "the `what` are".
pub fn did_you_mean<T: AsRef<str>>(typed: &str, names: &[T], what: &str) -> String {
    match nearest(typed, names) {
        Some(name) => format!("did you mean {:?}?", name.as_ref()),
        None if names.is_empty() => format!("there are no {what}"),
        None => format!("the {what} are {}", listing(names)),
    }
}

/// Returns ` (did you mean `x`?)` for the middle of a message, or nothing if no known name is near.
pub fn inline_suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let near = nearest(name, known.into_iter().take(MAX_CANDIDATES));
    near.map(|known| format!(" (did you mean `{known}`?)")).unwrap_or_default()
}

/// Formats a count with its noun, as in `1 file` or `2 files`.
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
