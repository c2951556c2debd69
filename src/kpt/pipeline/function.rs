//! The function of a step: an image or a program.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::go::is_version_range;
use crate::krm;
use crate::system::env_var;

/// The registry path of kpt's function catalog.
const CATALOG: &str = "ghcr.io/kptdev/krm-functions-catalog";
/// The registry paths under which an image with the name of a built-in function is that function.
const BUILTIN_PREFIXES: [&str; 3] = [CATALOG, "gcr.io/kpt-fn", "inlay"];

/// What a step runs.
pub enum StepFunction {
    Image(FunctionImage),
    Exec { program: String, arguments: Vec<String> },
}

/// A reference to a function's image.
pub struct FunctionImage {
    /// The name without its tag and digest.
    repository: String,
    /// The rest of the reference: `:tag`, `@digest`, both or neither.
    version: String,
    /// Whether the step's `tag` is a range such as `v0.2.x`, which kpt resolves by asking the registry.
    has_tag_range: bool,
}

impl StepFunction {
    /// Splits a command into words as a shell would, but expands nothing.
    pub fn exec(command: &str) -> Result<Self> {
        let words = shlex::split(command).ok_or_else(|| {
            Diagnostic::new(
                Code::InvalidKptfile,
                format!("the command {command:?} ends within quotes or after a backslash"),
            )
        })?;
        let mut words = words.into_iter();
        let program = words.next().ok_or_else(|| {
            Diagnostic::new(Code::InvalidKptfile, format!("the command {command:?} names no program"))
        })?;
        Ok(Self::Exec { program, arguments: words.collect() })
    }

    /// Returns the last part of the repository's or the program's path, such as `apply-setters`.
    pub(in crate::kpt) fn name(&self) -> &str {
        let (Self::Image(FunctionImage { repository: path, .. }) | Self::Exec { program: path, .. }) = self;
        path.rsplit('/').next().unwrap_or(path)
    }
}

impl FunctionImage {
    /// Parses a reference. A `tag` that is not empty replaces the reference's own tag and digest.
    pub fn new(reference: &str, tag: &str) -> Result<Self> {
        if !is_reference(reference) {
            return Err(Diagnostic::new(Code::InvalidKptfile, format!("{reference:?} is not the name of an image")));
        }
        let repository = krm::image::Image::split(reference).name;
        let version = if tag.is_empty() { reference[repository.len()..].into() } else { format!(":{tag}") };
        Ok(Self { repository: repository.into(), version, has_tag_range: is_version_range(tag) })
    }

    pub(in crate::kpt) fn repository(&self) -> &str {
        &self.repository
    }

    /// Whether a built-in function of the same name may run in place of this image. Under any other
    /// registry path the name may belong to a different program.
    pub(in crate::kpt) fn allows_builtin(&self) -> bool {
        let Some((prefix, _)) = self.repository.rsplit_once('/') else { return true };
        BUILTIN_PREFIXES.contains(&prefix) || prefix == default_prefix()
    }

    /// Returns the full reference for the container engine.
    pub(in crate::kpt) fn reference(&self) -> Result<String> {
        if self.has_tag_range || !is_made_of(&self.version, "._-:@") {
            let message = format!("{:?} is not one tag", self.version.trim_start_matches(':'));
            return Err(Diagnostic::new(Code::InvalidKptfile, message)
                .hint("no registry is asked which tags it has, so write the version"));
        }
        if self.repository.contains('/') {
            return Ok(format!("{}{}", self.repository, self.version));
        }
        let prefix = default_prefix();
        if !is_reference(&prefix) || prefix.contains("//") {
            return Err(Diagnostic::new(
                Code::InvalidArgument,
                format!("KPT_IMAGE_PREFIX is {prefix:?}, which is not a registry path"),
            )
            .hint("write it like registry.example.com/functions"));
        }
        Ok(format!("{prefix}/{}{}", self.repository, self.version))
    }
}

/// Returns the registry path of an image whose name has no `/`.
fn default_prefix() -> String {
    let chosen = env_var("KPT_IMAGE_PREFIX").filter(|prefix| !prefix.is_empty());
    chosen.map_or(CATALOG.into(), |prefix| prefix.to_string_lossy().trim_end_matches('/').into())
}

/// Whether the text can be an image reference. The check of its first character keeps the container engine from
/// taking it for an option.
fn is_reference(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric()) && is_made_of(text, "._-/:@")
}

fn is_made_of(text: &str, signs: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}
