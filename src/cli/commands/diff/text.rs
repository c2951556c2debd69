//! A diff as text for a terminal.

use super::layout::{Line, Mark, Section, Topic};
use crate::review::diff::Status;
use crate::system::escape_controls;

pub const BOLD: &str = "1";
pub const RED: &str = "31";
pub const GREEN: &str = "32";
pub const CYAN: &str = "36";
const YELLOW: &str = "33";
const BOLD_RED: &str = "1;31";

/// Makes a user's text harmless to a terminal, and colours it if the terminal takes colours.
#[derive(Clone, Copy)]
pub struct Painter {
    pub is_coloured: bool,
}

impl Painter {
    pub fn paint(self, colour: Option<&str>, text: &str) -> String {
        let text = escape_controls(text);
        match colour.filter(|_| self.is_coloured) {
            Some(code) => format!("\x1b[{code}m{text}\x1b[0m"),
            None => text,
        }
    }
}

pub fn format(sections: &[Section], painter: Painter) -> String {
    let mut out = String::new();
    for section in sections {
        let is_alarming = matches!(section.topic, Topic::Risk | Topic::Status(Status::Failed));
        let heading = format!("{}: {}", section.title(), section.targets.join(", "));
        out.extend([&painter.paint(Some(if is_alarming { BOLD_RED } else { BOLD }), &heading), "\n"]);
        for Line { mark, depth, text, source } in &section.lines {
            let (sign, colour) = match mark {
                Mark::Plain => ("", None),
                Mark::Added => ("+ ", Some(GREEN)),
                Mark::Removed => ("- ", Some(RED)),
                Mark::Changed => ("~ ", Some(YELLOW)),
                Mark::Context => ("| ", None),
            };
            out.extend(["  ".repeat(depth + 1), painter.paint(colour, &format!("{sign}{text}"))]);
            if let Some(source) = source {
                out.extend(["  ", &painter.paint(Some(CYAN), &format!("({source})"))]);
            }
            out.push('\n');
        }
        out.push('\n');
    }
    out
}
