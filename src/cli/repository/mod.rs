//! The flags of the commands that build a repository's targets.

mod external_args;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use clap::{Args, ValueEnum};

use super::args::parse_assignment;
use super::input::is_stdin;
use crate::diagnostic::Result;
use crate::kustomize::{Builder, Options};
use crate::review::{Deployments, Supplied};
use crate::system::{Disk, FileSystem, STDIN, read_stdin};
use external_args::ExternalArgs;

#[derive(Args)]
pub struct RepositoryArgs {
    /// A Flux variable's value, for each Kustomization that has postBuild
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = parse_assignment, help_heading = "Building")]
    variables: Vec<(String, String)>,
    /// A file of the ConfigMaps and Secrets for Flux's substituteFrom that are not in git; `-` is stdin
    #[arg(long = "with", value_name = "FILE", help_heading = "Building")]
    variable_files: Vec<PathBuf>,
    /// Says whether a kustomization may name files outside its folder
    #[arg(long, value_enum, default_value = "LoadRestrictionsRootOnly", help_heading = "Building")]
    load_restrictor: LoadRestrictor,
    #[command(flatten)]
    external: ExternalArgs,
    /// What `--var` and `--with` give. It is kept because a pipe can be read only once.
    #[arg(skip)]
    supplied: OnceLock<Result<Supplied>>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum LoadRestrictor {
    #[value(name = "LoadRestrictionsRootOnly")]
    RootOnly,
    #[value(name = "LoadRestrictionsNone")]
    None,
}

impl RepositoryArgs {
    /// Returns the options that the flags give, for a build of these files.
    pub fn options(&self, files: Arc<dyn FileSystem>) -> Result<Options> {
        Ok(Options {
            restricts_loading: self.load_restrictor == LoadRestrictor::RootOnly,
            plugins: self.external.plugins(),
            remotes: self.external.remotes(),
            ..Options::new(files)
        })
    }

    /// Returns the targets of the repository that holds `start`.
    pub fn deployments(&self, options: Options, start: &Path) -> Result<Deployments> {
        let supplied = self.supplied.get_or_init(|| self.read_supplied()).clone()?;
        Ok(Deployments::new(Builder::new(options), start).supplying(supplied))
    }

    pub fn may_fetch(&self) -> bool {
        self.external.may_fetch()
    }

    pub fn has_variables(&self) -> bool {
        !self.variables.is_empty() || !self.variable_files.is_empty()
    }

    /// Reads the files from the disk, even if the targets are those of a revision.
    fn read_supplied(&self) -> Result<Supplied> {
        let read = |path: &PathBuf| -> Result<(String, String)> {
            let name = if is_stdin(path) { STDIN.into() } else { path.display().to_string() };
            let text = if is_stdin(path) { read_stdin()? } else { Disk.read_text(&name, path)? };
            Ok((name, text))
        };
        let files = self.variable_files.iter().map(read).collect::<Result<_>>()?;
        Ok(Supplied { variables: self.variables.clone(), files })
    }
}
