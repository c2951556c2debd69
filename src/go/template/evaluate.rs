//! Runs a parsed template, by the rules of Go's `text/template`.

use std::rc::Rc;

use gotmpl::parse::{BranchNode, CommandNode, Expr, ListNode, Node, Number, PipeNode, SmolStr, TemplateNode};

use super::context::{Context, ENTRY_COST, check_depth};
use super::datum::{Map, MissingValue};
use super::display::at_line;
use super::syntax::Program;
use super::{Datum, Dialect, Result, display};

pub fn run(program: &Program, dot: &Datum, context: &Context) -> Result<String> {
    // What one template does to a mapping must not reach the next.
    let dot = &if program.changes_maps { dot.deep_copy(context, 0)? } else { dot.clone() };
    let mut run = Evaluator { program, context, variables: vec![("$", dot.clone())], depth: 0, out: String::new() };
    run.list(&program.body, dot)?;
    Ok(run.out)
}

/// Whether a `break` or a `continue` has ended a block early.
#[derive(PartialEq)]
enum Flow {
    Next,
    Break,
    Continue,
}

/// Walks a template's tree, and collects its output.
struct Evaluator<'p> {
    program: &'p Program,
    context: &'p Context,
    variables: Vec<(&'p str, Datum)>,
    depth: usize,
    out: String,
}

/// Puts the line and the pipeline before an error.
fn located<T>(pipe: &PipeNode, result: Result<T>) -> Result<T> {
    result.map_err(|reason| format!("{}: {reason}", display::place(pipe)))
}

impl<'p> Evaluator<'p> {
    fn list(&mut self, list: &'p ListNode, dot: &Datum) -> Result<Flow> {
        self.depth += 1;
        check_depth(self.depth).and_then(|()| self.context.step()).map_err(|reason| at_line(list.pos.line, &reason))?;
        let outer = self.variables.len();
        let mut flow = Flow::Next;
        for node in &list.nodes {
            self.context.step().map_err(|reason| at_line(list.pos.line, &reason))?;
            flow = self.node(node, dot)?;
            if flow != Flow::Next {
                break;
            }
        }
        self.variables.truncate(outer);
        self.depth -= 1;
        Ok(flow)
    }

    fn node(&mut self, node: &'p Node, dot: &Datum) -> Result<Flow> {
        match node {
            Node::Text(text) => {
                self.context.push(&mut self.out, &text.text).map_err(|reason| at_line(text.pos.line, &reason))?
            }
            Node::Action(action) => {
                let value = self.evaluate(&action.pipe, dot)?;
                if action.pipe.decl.is_empty() {
                    located(&action.pipe, self.print(&value))?;
                }
            }
            Node::If(branch) | Node::With(branch) | Node::Range(branch) => {
                let outer = self.variables.len();
                let value = self.evaluate(&branch.pipe, dot)?;
                let flow = match node {
                    Node::Range(_) => self.range(branch, &value, dot),
                    _ if !value.is_true() => self.otherwise(branch, dot),
                    Node::With(_) => self.list(&branch.body, &value),
                    _ => self.list(&branch.body, dot),
                };
                self.variables.truncate(outer);
                return flow;
            }
            Node::Template(call) => self.template(call, dot)?,
            Node::List(list) => return self.list(list, dot),
            Node::Break(_) => return Ok(Flow::Break),
            Node::Continue(_) => return Ok(Flow::Continue),
            Node::Define(_) => {}
        }
        Ok(Flow::Next)
    }

    fn print(&mut self, value: &Datum) -> Result<()> {
        if !value.is_nil() {
            return value.print(&mut self.out, self.context, 0);
        }
        self.context.tolerate(value.type_error("something to print"), "`<no value>`")?;
        self.context.push(&mut self.out, "<no value>")
    }

    fn otherwise(&mut self, branch: &'p BranchNode, dot: &Datum) -> Result<Flow> {
        branch.else_body.as_ref().map_or(Ok(Flow::Next), |list| self.list(list, dot))
    }

    fn range(&mut self, branch: &'p BranchNode, over: &Datum, dot: &Datum) -> Result<Flow> {
        let mut iterations = located(&branch.pipe, self.iterations(over, branch.pipe.decl.len()))?.peekable();
        if iterations.peek().is_none() {
            return self.otherwise(branch, dot);
        }
        for (key, item) in iterations {
            for (name, value) in branch.pipe.decl.iter().rev().zip([item.clone(), key]) {
                *self.variable(name)? = value;
            }
            if self.list(&branch.body, &item)? == Flow::Break {
                break;
            }
        }
        Ok(Flow::Next)
    }

    /// Returns the keys and items that a `range` goes over.
    fn iterations<'d>(
        &self,
        over: &'d Datum,
        variables: usize,
    ) -> Result<Box<dyn Iterator<Item = (Datum, Datum)> + 'd>> {
        let refusal = || over.type_error("a list or a mapping to range over");
        Ok(match over {
            Datum::Missing(_) | Datum::Null => Box::new(std::iter::empty()),
            Datum::List(list) => Box::new((0u64..).map(Datum::int).zip(list.items.iter().cloned())),
            Datum::Map(map) => {
                // The entries are copied, because the body may change the mapping.
                self.context.spend(map.borrow().len() * ENTRY_COST)?;
                Box::new(map.borrow().clone().into_iter().map(|(key, value)| (Datum::Text(key), value)))
            }
            Datum::Number(count) if variables < 2 => {
                Box::new((0..count.as_int().ok_or_else(refusal)?).map(|index| (Datum::Null, Datum::int(index))))
            }
            _ => return Err(refusal()),
        })
    }

    fn template(&mut self, call: &'p TemplateNode, dot: &Datum) -> Result<()> {
        let dot = match &call.pipe {
            Some(pipe) => self.evaluate(pipe, dot)?,
            None => self.missing(format!("the argument of template {:?}", call.name), None)?,
        };
        let body = self.program.defined.get(&call.name).ok_or("a template is not defined")?;
        let outer = std::mem::replace(&mut self.variables, vec![("$", dot.clone())]);
        self.list(body, &dot)?;
        self.variables = outer;
        Ok(())
    }

    fn variable(&mut self, name: &str) -> Result<&mut Datum> {
        let found = self.variables.iter_mut().rfind(|(known, _)| *known == name);
        found.map(|(_, value)| value).ok_or_else(|| format!("`{name}` is not declared"))
    }

    /// Evaluates an action's whole pipeline, and gives its value to the variables that it declares or assigns.
    fn evaluate(&mut self, pipe: &'p PipeNode, dot: &Datum) -> Result<Datum> {
        let value = located(pipe, self.pipeline(pipe, dot))?;
        for name in &pipe.decl {
            if pipe.is_assign {
                *self.variable(name)? = value.clone();
            } else {
                self.variables.push((name, value.clone()));
            }
        }
        Ok(value)
    }

    fn pipeline(&mut self, pipe: &PipeNode, dot: &Datum) -> Result<Datum> {
        self.depth += 1;
        check_depth(self.depth)?;
        let mut piped = None;
        for (index, command) in pipe.commands.iter().enumerate() {
            piped = Some(match self.command(command, piped, dot)? {
                Datum::Missing(miss) if miss.expression.is_empty() => {
                    self.missing(display::commands(&pipe.commands[..=index]), None)?
                }
                value => value,
            });
        }
        self.depth -= 1;
        Ok(piped.unwrap_or(Datum::Null))
    }

    fn command(&mut self, command: &CommandNode, piped: Option<Datum>, dot: &Datum) -> Result<Datum> {
        let (head, rest) = command.args.split_first().ok_or("a command is empty")?;
        let function = if let Expr::Identifier(_, name) = head { Some(name.as_str()) } else { None };
        if function.is_none() && rest.is_empty() && piped.is_none() {
            return self.expression(head, dot);
        }
        self.context.step()?;
        let mut arguments = Vec::new();
        for expr in rest {
            let value = self.expression(expr, dot)?;
            if function == Some(if value.is_true() { "or" } else { "and" }) {
                return Ok(value);
            }
            arguments.push(value);
        }
        arguments.extend(piped);
        match function {
            Some(name) => (self.program.find)(name)?.call(&arguments, self.context),
            None => self.method(head, &arguments, dot),
        }
    }

    /// Calls a method with arguments. Only versions have such methods.
    fn method(&mut self, head: &Expr, arguments: &[Datum], dot: &Datum) -> Result<Datum> {
        let (start, fields) = self.start_and_fields(head, dot)?;
        if let Some((method, fields)) = fields.split_last()
            && let Datum::Version(version) = self.read_fields(start, fields, head)?
        {
            return version.call(method, arguments, self.context);
        }
        Err(format!("`{}` is not a function, so it takes no arguments; is a `|` missing?", display::expression(head)))
    }

    fn expression(&mut self, expr: &Expr, dot: &Datum) -> Result<Datum> {
        self.context.step()?;
        let (start, fields) = self.start_and_fields(expr, dot)?;
        self.read_fields(start, fields, expr)
    }

    /// Splits an expression into the value that it starts from and the fields to read in that.
    fn start_and_fields<'e>(&mut self, expr: &'e Expr, dot: &Datum) -> Result<(Datum, &'e [SmolStr])> {
        let value = match expr {
            Expr::Field(_, fields) => return Ok((dot.clone(), fields)),
            Expr::Variable(_, name, fields) => return Ok((self.variable(name)?.clone(), fields)),
            Expr::Chain(_, inner, fields) => return Ok((self.expression(inner, dot)?, fields)),
            Expr::Pipe(_, pipe) => self.pipeline(pipe, dot)?,
            Expr::Identifier(_, name) => (self.program.find)(name)?.call(&[], self.context)?,
            Expr::Dot(_) => dot.clone(),
            Expr::Nil(_) => Datum::Null,
            Expr::Bool(_, flag) => Datum::Bool(*flag),
            Expr::String(_, text) => Datum::Text(Rc::from(&**text)),
            Expr::Number(_, Number::Int(int)) => Datum::int(*int),
            Expr::Number(_, Number::Uint(int)) => Datum::int(*int),
            Expr::Number(_, Number::Float(float)) => Datum::float(*float)?,
        };
        self.context.spend(if let Expr::String(..) = expr { value.text_len() } else { 0 })?;
        Ok((value, &[]))
    }

    fn read_fields(&self, mut value: Datum, fields: &[SmolStr], whole: &Expr) -> Result<Datum> {
        for field in fields {
            self.context.spend(field.len())?;
            value = match &value {
                Datum::Map(map) => match map.borrow().get(field.as_str()) {
                    Some(found) => found.clone(),
                    None => return self.missing(display::expression(whole), Some((field.to_string(), Rc::clone(map)))),
                },
                Datum::Null if self.context.dialect == Dialect::ClusterApi => {
                    return Err(format!("null has no field `{field}`"));
                }
                Datum::Missing(_) | Datum::Null => return self.missing(display::expression(whole), None),
                Datum::Version(version) => version.call(field, &[], self.context)?,
                other => {
                    let advice = "inside `range` and `with`, variables start with `$.`";
                    return Err(format!("{} has no field `{field}`; {advice}", other.describe()));
                }
            };
        }
        self.context.track_placeholder(&value);
        Ok(value)
    }

    fn missing(&self, expression: String, lookup: Option<(String, Map)>) -> Result<Datum> {
        self.context.spend(size_of::<MissingValue>() + expression.len())?;
        Ok(Datum::Missing(Rc::new(MissingValue { expression, lookup })))
    }
}
