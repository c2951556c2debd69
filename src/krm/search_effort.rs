//! What a regex search counts as, in the steps of the work limit. It is known before the search begins.

/// The longest name that Kubernetes allows.
const SHORT_TEXT: usize = 253;

#[derive(Debug)]
pub(super) struct Effort {
    /// For trying each alternative once.
    start: usize,
    /// For each byte, if all the states of the automaton are live.
    breadth: usize,
    has_counts: bool,
}

impl Effort {
    /// `size` is that of the compiled pattern, in bytes.
    pub fn of(pattern: &str, size: usize) -> Self {
        Self { start: pattern.len() / 16, breadth: size.div_ceil(1 << 10), has_counts: pattern.contains('{') }
    }

    /// In a short text few states are live at once, unless a count has multiplied them. There, the
    /// engine takes `pace` bytes in a step.
    pub fn on(&self, text: &str, pace: usize) -> usize {
        let is_narrow = text.len() <= SHORT_TEXT && !self.has_counts;
        let search = if is_narrow { text.len().div_ceil(pace) } else { text.len().saturating_mul(self.breadth) };
        search.saturating_add(self.start)
    }
}
