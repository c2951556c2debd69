//! What a regex search counts as, in the steps of the work limit. It is known before the search begins.

/// The longest name that Kubernetes allows.
const SHORT_TEXT: usize = 253;
/// Each choice after a repeat can double the states of a DFA. With more, they may outgrow its cache.
const FEW_CHOICES: usize = 8;

#[derive(Debug)]
pub(super) struct Effort {
    /// For trying each alternative once.
    start: usize,
    /// For each byte, if all the states of the automaton are live.
    breadth: usize,
    has_counts: bool,
    has_few_choices: bool,
}

impl Effort {
    /// `size` is that of the compiled pattern, in bytes. One that is not anchored starts with a repeat, in effect.
    pub fn of(pattern: &str, size: usize, is_whole: bool) -> Self {
        let is_anchored = is_whole || (pattern.starts_with('^') && !pattern.contains('|'));
        let after_repeat =
            if is_anchored { pattern.split_once(['*', '+', '?']).unwrap_or_default().1 } else { pattern };
        Self {
            start: pattern.len() / 16,
            breadth: size.div_ceil(1 << 10),
            has_counts: pattern.split('{').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit())),
            has_few_choices: after_repeat.matches(['.', '[', '\\', '|']).count() <= FEW_CHOICES,
        }
    }

    /// In a short text few states are live at once, unless a count has multiplied them. A DFA takes
    /// `pace` bytes in a step, and the slower engines one.
    pub fn on(&self, text: &str, pace: usize) -> usize {
        let search = match text.len() {
            length if length > SHORT_TEXT || self.has_counts => length.saturating_mul(self.breadth),
            length if self.has_few_choices => length.div_ceil(pace),
            length => length * self.breadth.min(FEW_CHOICES),
        };
        search.saturating_add(self.start)
    }
}

#[cfg(test)]
mod tests {
    use crate::go::{MAX_COMPILED, compile, compile_whole};

    #[test]
    fn only_a_pattern_whose_dfa_stays_small_is_cheap() {
        let (text, classes) = ("ab".repeat(100), "[ab]".repeat(20));
        for cheap in ["web(-canary)?", "web-.*", "a.example/web(:[a-z_.{}-]*)?", &format!("a{classes}")] {
            assert!(compile_whole(cheap).unwrap().effort(&text) < text.len() / 4, "{cheap}");
        }
        for dear in ["[ab]*a[ab]{20}", &format!("[ab]*a{classes}"), &format!("{}a{classes}", "[ab]?".repeat(9))] {
            assert!(compile_whole(dear).unwrap().effort(&text) >= 4 * text.len(), "{dear}");
        }
        assert!(compile(&format!("a{classes}"), MAX_COMPILED).unwrap().effort(&text) >= 4 * text.len());
    }
}
