//! Wording that messages share.

/// How many names a message lists.
const LISTED: usize = 8;
/// Longer texts are not typed by hand, and comparing them is slow.
const MAX_NAME: usize = 256;
/// The most known names that each of many unknown names is compared with.
pub const MAX_CANDIDATES: usize = 1000;

/// The name that `typed` is most likely a slip for.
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

/// `"a", "b" and "c"`, cut short if there are many.
pub fn listing<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    list_by(names.into_iter(), |name| format!("{:?}", name.as_ref()))
}

/// The same without quotes.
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

/// The nearest of `names`, or else all of them, introduced as "the `what` are".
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

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
