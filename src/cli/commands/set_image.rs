//! `inlay set-image`: changes the names, tags and digests of container images.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::load_inputs_to_edit;
use crate::cli::args::{EditArgs, SelectArgs};
use crate::cli::input::{Inputs, PathArgs};
use crate::cli::overlay::{Edit, InArgs, promotion};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::functions::images::{CommandOptions, SetImages, Updates};
use crate::functions::registry::{SET_IMAGE, Step};
use crate::kustomize::Builder;
use crate::kustomize::write_back::{BuiltOverlay, renamed_images};
use crate::report;
use crate::schema::SchemaSources;
use crate::system::progress;

#[derive(Args)]
#[command(
    override_usage = "inlay set-image [OPTIONS] [NAME=]IMAGE[,...] [PATH]...
       inlay set-image [OPTIONS] --from <FOLDER> [PATH]...",
    after_help = "Examples:
  inlay set-image shop/web:1.5 deploy/
  inlay set-image shop/web=registry.example/web:1.5,shop/jobs:7 deploy/
  inlay set-image shop/web:1.5 live/kustomization.yaml    adds an entry if it has none
  inlay set-image shop/web:1.5 --in overlays/prod
  inlay set-image --from staging/ live/"
)]
pub struct SetImageArgs {
    /// NAME:TAG, NAME@DIGEST or OLD=NEW[:TAG], with commas between images. A name counts as a whole
    #[arg(value_name = "IMAGES", required_unless_present = "from")]
    first: Option<PathBuf>,
    /// Takes the tags and digests that this kustomization builds, or that this folder or file has, in place of IMAGES
    #[arg(long, value_name = "FOLDER")]
    from: Option<PathBuf>,
    #[command(flatten)]
    overlays: InArgs,
    #[command(flatten)]
    edit: EditArgs,
    #[command(flatten)]
    select: SelectArgs,
}

pub fn run(args: &SetImageArgs, editor: &mut Editor) -> Result<ExitCode> {
    args.edit.output.run(editor, |editor| set_images(args, editor))
}

fn set_images(
    SetImageArgs { first, from, overlays, edit, select }: &SetImageArgs,
    editor: &mut Editor,
) -> Result<ExitCode> {
    let PathArgs { exclude, given } = &edit.paths;
    // With --from, the first argument is a path like the others.
    let given = first.iter().filter(|_| from.is_some()).chain(given).cloned().collect();
    let paths = PathArgs { exclude: exclude.clone(), given };
    if let (Some(path), [_, ..]) = (paths.given.first(), &overlays.folders[..]) {
        let message = format!("--in takes the place of the paths, so {} cannot go with it", path.display());
        return Err(Diagnostic::new(Code::InvalidArgument, message).hint("put --in before each folder"));
    }
    let selector = || select.is_given().then(|| select.selector()).transpose();
    let (updates, prefers_builds) = match from {
        Some(from) => read_versions(from, &paths, overlays.folders.is_empty(), editor.restarted())?,
        None => (Updates::parse(&first.as_deref().map(Path::to_string_lossy).unwrap_or_default())?, false),
    };
    let apply = |editor: &mut Editor, updates, options| {
        Step::of(SET_IMAGE.spec, SetImages { updates, command: Some(options) }, SchemaSources::default()).apply(editor)
    };
    let on_files = &|paths: &PathArgs, editor: &mut Editor| {
        let (inputs, selector) = (load_inputs_to_edit(SET_IMAGE.spec.name, paths, &edit.output, editor)?, selector()?);
        let run = |editor: &mut Editor, options| apply(editor, updates.clone(), options);
        progress::during("editing", || inputs.impact(editor).set_images(editor, selector, run)).map(|()| inputs)
    };
    let on_build = &|editor: &mut Editor, builder: &Builder, overlay: &BuiltOverlay| {
        let updates = updates.for_build(editor, &renamed_images(builder, &overlay.folder))?;
        apply(editor, updates, CommandOptions { selector: selector()?, ..CommandOptions::default() })
    };
    Edit { overlays, paths: &paths, select, output: &edit.output, on_files, on_build, prefers_builds }.run(editor)
}

/// Reads the image versions under the path of `--from`, and returns whether they are those of a build. The files go
/// into an editor of their own, so that no selector or edit of the command reaches them.
fn read_versions(from: &Path, targets: &PathArgs, edits_files: bool, mut source: Editor) -> Result<(Updates, bool)> {
    let paths = PathArgs { exclude: targets.exclude.clone(), given: vec![from.into()] };
    if paths.is_stdin() && targets.is_stdin() {
        return Err(Diagnostic::new(Code::InvalidArgument, "stdin cannot hold both the versions and the manifests")
            .hint("name a path"));
    }
    let name = from.display().to_string();
    let updates = promotion::built_versions(from, edits_files, &mut source).and_then(|built| {
        if let Some(updates) = built {
            return Ok((updates, true));
        }
        Inputs::load(&paths, &mut source)?.note_skipped(&mut source);
        Ok((Updates::versions_in(&mut source, &name)?, false))
    });
    let updates = updates.map_err(|error| source.fail(error)).ok().filter(|_| !source.has_failed());
    report::print_diagnostics(&mut source);
    updates.ok_or_else(|| Diagnostic::new(Code::VersionsUnusable, format!("no versions can be taken from {name}")))
}
