//! Checks a split before it is written: with stubs for values, and each condition true or false, the items one by
//! one must give the list that the whole template gives.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::marks::{ListStyle, Mark, MarkedSpan};
use super::{Content, ListItem};
use crate::functions::cluster_api::actions::{TokenKind, tokens};
use crate::functions::cluster_api::json::read_rendered;
use crate::functions::variables::Variables;
use crate::go::template::{ClusterApiTemplate, TemplateInput};
use crate::yaml::{SharedCounter, Value};

/// The number of conditions of which every combination is tried. Any others get pseudo-random values.
const MAX_EXHAUSTIVE: usize = 8;
/// The stub for the items of a list variable.
const SPLICED: &str = "spliced";

/// Numbers the distinct conditions and outputs of a template, so that each gets one stub.
#[derive(Default)]
struct Stubs {
    conditions: FxHashMap<String, usize>,
    outputs: FxHashMap<String, usize>,
}

impl Stubs {
    /// Returns the template with stubs for its actions. `wholes` are the offsets of those that print whole items.
    fn template(&mut self, text: &str, wholes: &[usize], style: ListStyle) -> Option<ClusterApiTemplate> {
        let number = |known: &mut FxHashMap<String, usize>, body: &str| {
            let next = known.len();
            *known.entry(body.into()).or_insert(next)
        };
        let mut out = String::new();
        for token in tokens(text) {
            let body = match token.kind {
                TokenKind::Text => {
                    out += token.body;
                    continue;
                }
                TokenKind::Else | TokenKind::End if !token.body.contains(char::is_whitespace) => token.body.into(),
                TokenKind::Else => format!("else if $.c{}", number(&mut self.conditions, token.body)),
                TokenKind::Branch | TokenKind::Range => format!("if $.c{}", number(&mut self.conditions, token.body)),
                TokenKind::Output if wholes.contains(&token.span.start) && style == ListStyle::Block => {
                    format!("`- {SPLICED}`")
                }
                TokenKind::Output if wholes.contains(&token.span.start) => format!("`[{SPLICED}]`"),
                TokenKind::Output => match (number(&mut self.outputs, token.body), token.indent()) {
                    (output, Some(width)) if token.has_word(&["nindent"]) => format!("nindent {width} `k{output}: v`"),
                    (output, Some(width)) => format!("indent {width} `k{output}: v`"),
                    (output, None) => format!("`v{output}`"),
                },
                _ => "``".into(),
            };
            let dash = |trims| if trims { "-" } else { "" };
            out += &format!("{{{{{} {body} {}}}}}", dash(token.trims_before), dash(token.trims_after));
        }
        ClusterApiTemplate::parse(&out).ok()
    }

    /// Returns one set of variables for each combination of conditions to try.
    fn inputs(&self) -> impl Iterator<Item = TemplateInput> {
        let count = self.conditions.len();
        (0..1usize << count.min(MAX_EXHAUSTIVE)).map(move |round| {
            let holds = |number: usize| match number {
                ..MAX_EXHAUSTIVE => round >> number & 1 == 1,
                _ => FxBuildHasher.hash_one((round, number)).count_ones().is_multiple_of(2),
            };
            let values = (0..count).map(|number| (format!("c{number}"), Value::plain(&holds(number).to_string())));
            TemplateInput::new(Variables::of(values, "").dot(), &[])
        })
    }
}

/// Whether the items render what the whole template does, for every combination that is tried.
pub fn verify_split(
    text: &str,
    style: ListStyle,
    marked: &[MarkedSpan],
    items: &[ListItem],
    run_steps: &SharedCounter,
) -> bool {
    let mut stubs = Stubs::default();
    let wholes = marked
        .iter()
        .filter(|marked_span| matches!(marked_span.mark, Mark::Whole(_)))
        .map(|marked_span| marked_span.span.start);
    let whole = stubs.template(text, &wholes.collect::<Vec<_>>(), style);
    let parts = items.iter().map(|ListItem { guard, content, .. }| {
        let body = if let Content::Template(body) = content { body } else { SPLICED };
        Some((stubs.template(&guard.around("true"), &[], style)?, stubs.template(body, &[], style)?))
    });
    let (Some(whole), Some(parts)) = (whole, parts.collect::<Option<Vec<_>>>()) else { return false };
    let agreements = stubs.inputs().filter_map(|input| {
        let value = |template: &ClusterApiTemplate| read_rendered(template.render(&input, run_steps).ok()?.0).ok();
        // What the whole template cannot render need not be matched.
        let expected = value(&whole)?;
        let enabled = parts.iter().filter(|(guard, _)| value(guard).is_some_and(|holds| holds.is_true()));
        let found: Option<Vec<Value>> = enabled.map(|(_, body)| value(body)).collect();
        Some((expected.is_null() || expected.as_list().is_some()) && found.as_deref() == Some(expected.items()))
    });
    agreements.reduce(|all, one| all && one) == Some(true)
}
