//! Hints for misspelled names.

/// Comparing takes quadratic time, and nobody types a longer name.
const LONGEST_NAME: usize = 100;
const MOST_CANDIDATES: usize = 1000;

/// ` (did you mean `x`?)`, or nothing if no name is near.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    if name.len() > LONGEST_NAME {
        return String::new();
    }
    let name = name.to_lowercase();
    let allowed = name.chars().count().div_ceil(3);
    let candidates =
        known.into_iter().take(MOST_CANDIDATES).filter(|known| known.len().abs_diff(name.len()) <= allowed);
    let nearest = candidates
        .map(|known| (strsim::osa_distance(&name, &known.to_lowercase()), known))
        .filter(|&(distance, _)| distance <= allowed && distance < name.chars().count())
        .min();
    nearest.map(|(_, known)| format!(" (did you mean `{known}`?)")).unwrap_or_default()
}
