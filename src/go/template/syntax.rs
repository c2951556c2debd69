//! Parses a template, and makes the checks of Go's parser that `gotmpl` leaves out.

use gotmpl::TemplateError;
use gotmpl::parse::{BranchNode, DefineNode, Expr, ListNode, Node, Parser, PipeNode, SmolStr};
use rustc_hash::FxHashMap;

use super::display::at_line;
use super::functions::{self, FunctionLookup};
use super::{Result, display};
use crate::diagnostic::inline_suggestion;

const MAX_SOURCE: usize = 1 << 20;
/// The most `else if`s in a template. The parser recurses for each, outside its own limit on nesting.
const MAX_ELSE_IFS: usize = 200;
const MAX_VARIABLES: usize = 1000;

/// A parsed template whose names all exist.
#[derive(Clone, Debug)]
pub struct Program {
    pub body: ListNode,
    /// The templates that `define` and `block` declare.
    pub defined: FxHashMap<SmolStr, ListNode>,
    /// Whether it calls a function such as `set`, and so needs its own copy of the variables.
    pub changes_maps: bool,
    pub find: FunctionLookup,
}

impl Program {
    pub fn parse(text: &str, find: FunctionLookup) -> Result<Self> {
        check_size(text)?;
        let (body, definitions) = parse_tree(text)?;
        check_ends(text)?;
        let mut defined: FxHashMap<SmolStr, ListNode> = FxHashMap::default();
        for DefineNode { pos, name, body } in definitions {
            // As in Go, an empty definition gives way to any other.
            if defined.get(&name).is_none_or(ListNode::is_empty_tree) {
                defined.insert(name, body);
            } else if !body.is_empty_tree() {
                return Err(at_line(pos.line, &format!("the template {name:?} is defined twice; rename one")));
            }
        }
        let mut names = NameChecker { defined: &defined, variables: vec!["$"], ranges: 0, changes_maps: false, find };
        for list in [&body].into_iter().chain(defined.values()) {
            names.check_list(list)?;
        }
        let changes_maps = names.changes_maps;
        Ok(Self { body, defined, changes_maps, find })
    }
}

fn check_size(text: &str) -> Result<()> {
    if text.len() > MAX_SOURCE {
        return Err(format!("the template is longer than the limit of {} MiB; split it", MAX_SOURCE >> 20));
    }
    let chained = |after: &&str| ["if", "with", "/*"].iter().any(|word| after.trim_start().starts_with(word));
    if text.split("else").skip(1).filter(chained).count() > MAX_ELSE_IFS {
        return Err(format!(
            "the template has more than the limit of {MAX_ELSE_IFS} `else if`s; look values up in a `dict`"
        ));
    }
    Ok(())
}

/// Returns the text after `{{` from its first word on.
fn keyword_of(action: &str) -> &str {
    action.trim_start_matches('-').trim_start()
}

fn parse_tree(text: &str) -> Result<(ListNode, Vec<DefineNode>)> {
    Parser::new(text, "{{", "}}").and_then(Parser::parse).map_err(|error| match error {
        TemplateError::Parse { line: 0, .. } => "the template nests past the limit of 100 levels; flatten it".into(),
        TemplateError::Parse { line, col, message, .. } | TemplateError::Lex { line, col, message, .. } => {
            let dash =
                if is_dash_in_name(text, line, col) { "; for a name with a dash, write `index . \"a-b\"`" } else { "" };
            at_line(line, &format!("syntax error: {message}{dash}"))
        }
        other => format!("the template has a syntax error: {other}"),
    })
}

/// Whether the parser has stopped at the dash of a name such as `.a-b`. Lines and columns count from 1.
fn is_dash_in_name(text: &str, line: usize, column: usize) -> bool {
    let line = text.split('\n').nth(line.saturating_sub(1)).unwrap_or_default();
    line.chars().take(column).skip(column.saturating_sub(2)).any(|c| c == '-')
}

/// Whether each block of a template has its `end`.
enum Ending {
    Balanced,
    /// A block that starts on this line has no `end`.
    Open(usize),
    /// The parser stopped at an `end` or an `else` that belongs to no block.
    Stray,
}

/// Checks that blocks and `end`s pair up. `gotmpl` accepts a missing `end`, and drops all that follows a stray one.
fn check_ends(text: &str) -> Result<()> {
    match ending(text)? {
        Ending::Balanced => Ok(()),
        Ending::Open(line) => Err(at_line(line, "the block that starts here is never closed; add `{{ end }}`")),
        Ending::Stray => {
            let is_closer =
                |&at: &usize| ["end", "else"].iter().any(|word| keyword_of(&text[at + 2..]).starts_with(word));
            let closers: Vec<usize> = text.match_indices("{{").map(|(at, _)| at).filter(is_closer).collect();
            let stray = closers.partition_point(|&at| !matches!(ending(&text[..at]), Ok(Ending::Stray)));
            let offset = closers.get(stray.saturating_sub(1)).map_or(0, |&at| at);
            let line = 1 + text[..offset].matches('\n').count();
            Err(at_line(line, "this `end` or `else` belongs to no block; remove it"))
        }
    }
}

/// Finds how a template ends, by appending a marker and seeing where in the tree it lands.
fn ending(text: &str) -> Result<Ending> {
    const MARKER: &str = "$the_end_of_the_template";
    fn ends_with_marker(list: &ListNode) -> bool {
        match list.nodes.last() {
            Some(Node::Action(action)) => display::commands(&action.pipe.commands) == MARKER,
            Some(Node::If(branch) | Node::With(branch) | Node::Range(branch)) => {
                ends_with_marker(branch.else_body.as_ref().unwrap_or(&branch.body))
            }
            _ => false,
        }
    }
    let (body, definitions) = parse_tree(&format!("{text} {{{{{MARKER}}}}}"))?;
    Ok(match (body.nodes.last(), definitions.iter().find(|definition| ends_with_marker(&definition.body))) {
        (_, Some(definition)) => Ending::Open(definition.pos.line),
        _ if !ends_with_marker(&body) => Ending::Stray,
        (Some(Node::If(branch) | Node::With(branch) | Node::Range(branch)), _) => Ending::Open(branch.pos.line),
        _ => Ending::Balanced,
    })
}

/// Checks that every function, variable and template exists.
struct NameChecker<'p> {
    defined: &'p FxHashMap<SmolStr, ListNode>,
    variables: Vec<&'p str>,
    /// How many `range` blocks are open.
    ranges: usize,
    changes_maps: bool,
    find: FunctionLookup,
}

impl<'p> NameChecker<'p> {
    fn check_list(&mut self, list: &'p ListNode) -> Result<()> {
        let outer = self.variables.len();
        for node in &list.nodes {
            match node {
                Node::Action(action) => self.check_pipe(&action.pipe)?,
                Node::If(branch) | Node::With(branch) => self.check_branch(branch, 0)?,
                Node::Range(branch) => self.check_branch(branch, 1)?,
                Node::List(list) => self.check_list(list)?,
                Node::Template(call) if !self.defined.contains_key(&call.name) => {
                    let hint = inline_suggestion(&call.name, self.defined.keys().map(SmolStr::as_str));
                    return Err(at_line(
                        call.pos.line,
                        &format!("no template {:?} is defined{hint}; add a `define`", call.name),
                    ));
                }
                Node::Template(call) => {
                    if let Some(pipe) = &call.pipe {
                        self.check_pipe(pipe)?;
                    }
                }
                Node::Break(pos) | Node::Continue(pos) if self.ranges == 0 => {
                    return Err(at_line(pos.line, "`break` and `continue` work only inside a `range`"));
                }
                Node::Text(_) | Node::Define(_) | Node::Break(_) | Node::Continue(_) => {}
            }
        }
        self.variables.truncate(outer);
        Ok(())
    }

    fn check_branch(&mut self, branch: &'p BranchNode, ranges: usize) -> Result<()> {
        let outer = self.variables.len();
        self.check_pipe(&branch.pipe)?;
        self.ranges += ranges;
        self.check_list(&branch.body)?;
        self.ranges -= ranges;
        if let Some(list) = &branch.else_body {
            self.check_list(list)?;
        }
        self.variables.truncate(outer);
        Ok(())
    }

    fn check_pipe(&mut self, pipe: &'p PipeNode) -> Result<()> {
        for expr in pipe.commands.iter().flat_map(|command| &command.args) {
            self.check_expression(expr)?;
        }
        if pipe.is_assign {
            return pipe.decl.iter().try_for_each(|name| self.check_variable(name, pipe.pos.line));
        }
        self.variables.extend(pipe.decl.iter().map(SmolStr::as_str));
        if self.variables.len() > MAX_VARIABLES {
            return Err(at_line(
                pipe.pos.line,
                &format!("more than the limit of {MAX_VARIABLES} `$` variables are in scope"),
            ));
        }
        Ok(())
    }

    fn check_expression(&mut self, expr: &'p Expr) -> Result<()> {
        match expr {
            Expr::Pipe(_, pipe) => self.check_pipe(pipe),
            Expr::Chain(_, inner, _) => self.check_expression(inner),
            Expr::Variable(pos, name, _) => self.check_variable(name, pos.line),
            Expr::Identifier(pos, name) => {
                self.changes_maps |= functions::changes_maps(name);
                (self.find)(name).map(drop).map_err(|reason| at_line(pos.line, &reason))
            }
            _ => Ok(()),
        }
    }

    fn check_variable(&self, name: &str, line: usize) -> Result<()> {
        if self.variables.contains(&name) {
            return Ok(());
        }
        let hint = inline_suggestion(name, self.variables.iter().copied());
        Err(at_line(line, &format!("`{name}` is not declared here{hint}; declare it with `:=`")))
    }
}
