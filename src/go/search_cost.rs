//! Estimates, before a regex search begins, how many steps of the work limit it takes.

/// The length of the longest name that Kubernetes allows.
const SHORT_TEXT: usize = 253;
/// The most choices after a repeat with which a DFA surely fits its cache. Each one can double its states.
const FEW_CHOICES: usize = 8;

/// The properties of a pattern that decide the cost of searching with it.
#[derive(Debug)]
pub(super) struct SearchCost {
    /// The steps for trying each alternative once.
    fixed_steps: usize,
    /// The steps for each byte of text, if all the states of the automaton are live.
    worst_steps_per_byte: usize,
    /// Whether the pattern has a repeat count, such as `{20}`.
    has_counts: bool,
    has_few_choices: bool,
}

impl SearchCost {
    /// Analyses a pattern that compiles to `size` bytes.
    pub fn of(pattern: &str, size: usize, is_anchored: bool) -> Self {
        let is_anchored = is_anchored || (pattern.starts_with('^') && !pattern.contains('|'));
        // A pattern that is not anchored starts with a repeat, in effect.
        let after_repeat =
            if is_anchored { pattern.split_once(['*', '+', '?']).unwrap_or_default().1 } else { pattern };
        Self {
            fixed_steps: pattern.len() / 16,
            worst_steps_per_byte: size.div_ceil(1 << 10),
            has_counts: pattern.split('{').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit())),
            has_few_choices: after_repeat.matches(['.', '[', '\\', '|']).count() <= FEW_CHOICES,
        }
    }

    /// Returns the steps of a search of `text`, by an engine that at best reads `bytes_per_step` in a step.
    pub fn steps(&self, text: &str, bytes_per_step: usize) -> usize {
        // In a short text few states are live at once, unless a count has multiplied them.
        let search = match text.len() {
            length if length > SHORT_TEXT || self.has_counts => length.saturating_mul(self.worst_steps_per_byte),
            length if self.has_few_choices => length.div_ceil(bytes_per_step),
            length => length * self.worst_steps_per_byte.min(FEW_CHOICES),
        };
        search.saturating_add(self.fixed_steps)
    }
}

#[cfg(test)]
mod tests {
    use crate::go::Regexp;
    use crate::yaml::SharedCounter;

    #[test]
    fn only_a_pattern_whose_dfa_stays_small_is_cheap() {
        let text = "ab".repeat(100);
        let classes = "[ab]".repeat(20);
        let total_bytes = SharedCounter::default();
        let effort = |pattern: &str| Regexp::anchored(pattern, &total_bytes).unwrap().effort(&text);
        for cheap in ["web(-canary)?", "web-.*", "a.example/web(:[a-z_.{}-]*)?", &format!("a{classes}")] {
            assert!(effort(cheap) < text.len() / 4, "{cheap}");
        }
        for costly in ["[ab]*a[ab]{20}", &format!("[ab]*a{classes}"), &format!("{}a{classes}", "[ab]?".repeat(9))] {
            assert!(effort(costly) >= 4 * text.len(), "{costly}");
        }
        assert!(Regexp::new(&format!("a{classes}"), &total_bytes).unwrap().effort(&text) >= 4 * text.len());
    }
}
