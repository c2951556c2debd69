//! `inlay get`, `inlay set` and `inlay unset`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::input::Inputs;
use crate::cli::input::paths::Paths;
use crate::cli::options::{Options, Report};
use crate::cli::select::SelectArgs;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Query};
use crate::functions::fields::{self, FieldSelection, SetMode, ValueArgument};
use crate::krm::FileRef;
use crate::report;

#[derive(Args)]
pub(in crate::cli) struct Get {
    /// A path such as spec.replicas or 'spec.containers[name=app].image'. It goes on into strings that hold YAML or JSON
    pub field: String,
    /// Prints each value with its file, line, resource and field, for a program to read
    #[arg(short, long, value_name = "FORMAT")]
    pub output: Option<Report>,
    #[command(flatten)]
    pub paths: Paths,
    #[command(flatten)]
    pub select_args: SelectArgs,
}

#[derive(Args)]
pub(in crate::cli) struct Set {
    /// A path such as spec.replicas or 'spec.containers[name=app].image'. It goes on into strings that hold YAML or JSON
    pub field: String,
    /// Text, which gets the field's type; for a list or a mapping, [a, b] or {a: b}
    #[arg(allow_negative_numbers = true)]
    pub value: String,
    /// Makes the field where it is missing
    #[arg(long)]
    pub create: bool,
    /// Makes the field where it is missing, and leaves it where it is not
    #[arg(long)]
    pub if_absent: bool,
    /// Writes the value as a string, even if it reads as a number, a boolean, null or a list
    #[arg(long)]
    pub string: bool,
    /// CRDs, OpenAPI or hints that describe custom resources
    #[arg(long, value_name = "FILE")]
    pub schema: Vec<PathBuf>,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub select_args: SelectArgs,
}

#[derive(Args)]
pub(in crate::cli) struct Unset {
    /// A path such as spec.replicas or 'spec.containers[name=app].args[0]'. It goes on into strings that hold YAML or JSON
    pub field: String,
    /// CRDs or OpenAPI that say which custom resources have no namespace
    #[arg(long, value_name = "FILE")]
    pub schema: Vec<PathBuf>,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub select_args: SelectArgs,
}

impl Set {
    pub fn run(&self, workspace: &Inputs, editor: &mut Editor) -> Result<()> {
        let mut started = Vec::new();
        if self.writing() != SetMode::WhereItExists && !self.select_args.is_given() {
            for input in workspace.inputs.iter().filter(|input| input.is_named && input.real.is_some()) {
                if editor.tree().documents(input.source).next().is_none() {
                    let file = FileRef { path: input.name.as_str().into(), ..FileRef::default() };
                    started.push((&input.name, editor.start_document(input.source, file)?));
                }
            }
        }
        let value = ValueArgument::new(&self.value, self.string);
        fields::set(editor, &reach(&self.field, &self.select_args)?, &value, self.writing())?;
        match started.iter().find(|(_, id)| editor.tree().entries(editor.resources().root(*id)).next().is_none()) {
            Some((name, _)) => Err(Diagnostic::new(
                Code::CannotCreate,
                format!("cannot make {} in {name}, which is empty", self.field),
            )
            .hint("name each item in the path, or leave that file out")),
            None => Ok(()),
        }
    }

    fn writing(&self) -> SetMode {
        match (self.if_absent, self.create) {
            (true, _) => SetMode::IfAbsent,
            (_, true) => SetMode::Create,
            _ => SetMode::WhereItExists,
        }
    }
}

pub(in crate::cli) fn reach(field: &str, select_args: &SelectArgs) -> Result<FieldSelection> {
    Ok(FieldSelection { query: Query::field_path(field)?, selector: select_args.selector()? })
}

/// A scalar is printed bare, and a collection as a YAML document.
pub(in crate::cli) fn values(reach: &FieldSelection, output: Option<Report>, editor: &mut Editor) -> Result<String> {
    let fields = reach.read(editor)?;
    if output.is_some() {
        return report::values_as_json(editor, &fields);
    }
    let (tree, mut out, mut was_document) = (editor.tree(), String::new(), false);
    for node in fields.iter().filter_map(|field| editor.node(field)) {
        let scalar = tree.text(node).map(|text| if tree.is_null(node) { "null".into() } else { text });
        if std::mem::replace(&mut was_document, scalar.is_none()) || (scalar.is_none() && !out.is_empty()) {
            out.push_str("---\n");
        }
        let text = match scalar {
            Some(text) => text,
            None => tree.value(node)?.to_yaml()?.into(),
        };
        // Aliases can repeat a long text very often.
        tree.spend(text.len())?;
        out.extend([&*text, if text.ends_with('\n') { "" } else { "\n" }]);
    }
    Ok(out)
}
