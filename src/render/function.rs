//! What a step runs: an image or a program.

use crate::krm::{self, Diagnostic, Result};

/// Where kpt looks for an image whose name has no `/`.
const CATALOG: &str = "ghcr.io/kptdev/krm-functions-catalog/";

pub enum Function {
    Image(Image),
    Exec { program: String, arguments: Vec<String> },
}

pub struct Image {
    repository: String,
    /// `:tag`, `@digest`, both or neither.
    version: String,
}

impl Function {
    /// Splits a command into words as a shell would, but expands nothing.
    pub fn exec(command: &str) -> Result<Self> {
        let words = shlex::split(command).ok_or_else(|| {
            Diagnostic::new(format!("the command {command:?} ends within quotes or after a backslash"))
        })?;
        let mut words = words.into_iter();
        let program =
            words.next().ok_or_else(|| Diagnostic::new(format!("the command {command:?} names no program")))?;
        Ok(Self::Exec { program, arguments: words.collect() })
    }

    /// The last part of the repository's or the program's path, such as `apply-setters`.
    pub(super) fn name(&self) -> &str {
        let (Self::Image(Image { repository: path, .. }) | Self::Exec { program: path, .. }) = self;
        path.rsplit('/').next().unwrap_or(path)
    }
}

impl Image {
    /// A `tag` that is not empty takes the place of the reference's own tag and digest.
    pub fn new(reference: &str, tag: &str) -> Result<Self> {
        // This also keeps a name from being taken for an option of the container engine.
        if !reference.starts_with(|c: char| c.is_ascii_alphanumeric()) || !is_made_of(reference, "._-/:@") {
            return Err(Diagnostic::new(format!("{reference:?} is not the name of an image")));
        }
        let repository = krm::image::Image::split(reference).name;
        let version = if tag.is_empty() { reference[repository.len()..].into() } else { format!(":{tag}") };
        Ok(Self { repository: repository.into(), version })
    }

    pub(super) fn repository(&self) -> &str {
        &self.repository
    }

    /// As the container engine is to get it.
    pub(super) fn reference(&self) -> Result<String> {
        if !is_made_of(&self.version, "._-:@") {
            let message = format!("{:?} is not one tag", self.version.trim_start_matches(':'));
            return Err(Diagnostic::new(message).hint("no registry is asked which tags it has, so write the version"));
        }
        let catalog = if self.repository.contains('/') { "" } else { CATALOG };
        Ok(format!("{catalog}{}{}", self.repository, self.version))
    }
}

fn is_made_of(text: &str, signs: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}
