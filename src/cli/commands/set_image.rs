//! `inlay set-image`.

use std::path::Path;
use std::process::ExitCode;

use super::set_image_args::SetImage;
use crate::cli::commands::load::load;
use crate::cli::input::Inputs;
use crate::cli::input::paths::Paths;
use crate::cli::output::finish;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::functions::images::{CommandOptions, SetImages, Updates};
use crate::functions::registry::{SET_IMAGE, Step};
use crate::report;
use crate::schema::SchemaSources;
use crate::system::progress;

pub(in crate::cli) fn run(
    SetImage { first, from, options, select_args }: &SetImage,
    editor: &mut Editor,
) -> Result<ExitCode> {
    let Paths { exclude, given } = &options.paths;
    // With --from, the first argument is a path like the others.
    let given = first.iter().filter(|_| from.is_some()).chain(given).cloned().collect();
    let paths = Paths { exclude: exclude.clone(), given };
    let selector = select_args.is_given().then(|| select_args.selector()).transpose()?;
    let updates = match from {
        Some(from) => versions_in(from, &paths, editor.sibling())?,
        None => Updates::parse(&first.as_deref().map(Path::to_string_lossy).unwrap_or_default())?,
    };
    let workspace = load(SET_IMAGE.spec.name, &paths, editor)?;
    let function = SetImages { updates, command: Some(CommandOptions { selector }) };
    progress::during("editing", || Step::of(SET_IMAGE.spec, function, SchemaSources::default()).apply(editor))?;
    finish(&workspace, &options.output_args, editor)
}

/// The folder has an editor of its own, so that no selector or edit reaches it.
fn versions_in(from: &Path, targets: &Paths, mut source: Editor) -> Result<Updates> {
    let paths = Paths { exclude: targets.exclude.clone(), given: vec![from.into()] };
    if paths.is_stdin() && targets.is_stdin() {
        return Err(Diagnostic::new(Code::InvalidArgument, "stdin cannot hold both the versions and the manifests")
            .hint("name a path"));
    }
    let name = from.display().to_string();
    let updates = Inputs::load(&paths, &mut source).and_then(|_| Updates::versions_in(&mut source, &name));
    let updates = source.unless_cut_short(updates).map_err(|error| {
        source.fail(error);
        Diagnostic::new(Code::VersionsUnusable, format!("no versions can be taken from {name}"))
    });
    report::print_diagnostics(&mut source);
    updates
}
