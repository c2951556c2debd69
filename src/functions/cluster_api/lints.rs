//! Warns of mistakes that Cluster API accepts in silence.

use super::actions::{TokenKind, tokens};
use super::model::Class;
use crate::diagnostic::{Code, Diagnostic, nearest};

/// Returns a warning for each `enabledIf` that reads a misspelt variable, and so never holds.
pub fn misspelt_conditions(class: &Class) -> Vec<Diagnostic> {
    let declared: Vec<&str> = class.variables.iter().map(|it| it.name.text.as_str()).chain(["builtin"]).collect();
    let mut warnings = Vec::new();
    for condition in class.patches.iter().filter_map(|patch| patch.enabled_if.as_ref()) {
        let actions = tokens(&condition.text);
        let at_root = actions
            .iter()
            .take_while(|action| !action.moves_dot() && !matches!(action.kind, TokenKind::Range | TokenKind::Define));
        // After a `)`, a field is one of what the parentheses give.
        let reads = at_root.filter(|action| {
            !matches!(action.kind, TokenKind::Text | TokenKind::Comment) && !action.body.contains(").")
        });
        let names =
            reads.flat_map(|action| action.words()).filter_map(|word| word.strip_prefix('.')?.split('.').next());
        let mut typos =
            names.filter(|name| !declared.contains(name)).filter_map(|name| Some((name, nearest(name, &declared)?)));
        if let Some((name, near)) = typos.next() {
            let warning = condition
                .location
                .diagnostic(Code::LikelyTypo, format!("no variable {name:?} is declared"))
                .hint(format!("did you mean {near:?}?"));
            warnings.push(warning);
        }
    }
    warnings
}
