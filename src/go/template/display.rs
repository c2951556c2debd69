//! Spells out parts of a template for messages. The results hold the template's own text, and never a value.

use gotmpl::parse::{CommandNode, Expr, Number, PipeNode, SmolStr};

const MAX_CHARACTERS: usize = 200;

/// Spells out a pipeline.
pub fn commands(commands: &[CommandNode]) -> String {
    let command = |command: &CommandNode| command.args.iter().map(expression).collect::<Vec<_>>().join(" ");
    commands.iter().map(command).collect::<Vec<_>>().join(" | ")
}

/// Returns the start of an error message: the line and the pipeline where the error is.
pub fn place(pipe: &PipeNode) -> String {
    let mut text = commands(&pipe.commands);
    if let Some((end, _)) = text.char_indices().nth(MAX_CHARACTERS) {
        text.replace_range(end.., "...");
    }
    format!("line {} of the template, in `{text}`", pipe.pos.line)
}

/// Puts the line of the template before the reason for an error.
pub fn at_line(line: usize, reason: &str) -> String {
    format!("line {line} of the template: {reason}")
}

pub fn expression(expr: &Expr) -> String {
    let dotted = |fields: &[SmolStr]| fields.iter().flat_map(|field| [".", field]).collect::<String>();
    match expr {
        Expr::Dot(_) => ".".into(),
        Expr::Nil(_) => "nil".into(),
        Expr::Field(_, fields) => dotted(fields),
        Expr::Variable(_, name, fields) => format!("{name}{}", dotted(fields)),
        Expr::Identifier(_, name) => name.to_string(),
        Expr::String(_, text) => format!("{text:?}"),
        Expr::Bool(_, flag) => flag.to_string(),
        Expr::Number(_, Number::Int(int)) => int.to_string(),
        Expr::Number(_, Number::Uint(int)) => int.to_string(),
        Expr::Number(_, Number::Float(float)) => float.to_string(),
        Expr::Pipe(_, pipe) => format!("({})", commands(&pipe.commands)),
        Expr::Chain(_, inner, fields) => expression(inner) + &dotted(fields),
    }
}
