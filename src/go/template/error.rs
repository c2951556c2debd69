//! How a template fails.

pub type Result<T> = std::result::Result<T, String>;

pub fn at_line(line: usize, reason: &str) -> String {
    format!("line {line} of the template: {reason}")
}
