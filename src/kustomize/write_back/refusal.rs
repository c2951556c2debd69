//! Explains why no strategy can make a change, by the line that stands in the way.

use super::change::{Change, get};
use super::overlay::Overlay;
use super::trial::Objection;
use crate::diagnostic::{Code, Diagnostic};
use crate::kustomize::history::{By, Write};
use crate::yaml::{Origin, Path};

/// Why one trial has failed.
pub enum Obstacle {
    /// The field has not got its new value.
    Overridden,
    /// This field of this resource has changed too.
    SideEffect(usize, Path),
    ResourcesChange,
    Other(Objection),
    Error(Diagnostic),
}

/// The failures that say the most: that of editing the deciding line, and that of adding a patch.
#[derive(Default)]
pub struct Obstacles {
    of_line: Option<Obstacle>,
    of_patch: Option<Obstacle>,
}

impl Obstacle {
    /// A patch that has come closer to the goal says more about what is in the way.
    fn rank(&self) -> u8 {
        match self {
            Self::Error(_) | Self::ResourcesChange => 0,
            Self::Overridden => 1,
            Self::SideEffect(..) => 2,
            Self::Other(_) => 3,
        }
    }
}

impl Obstacles {
    pub fn add(&mut self, obstacle: Obstacle, is_of_line: bool) {
        let known = if is_of_line { &mut self.of_line } else { &mut self.of_patch };
        // Among patches, a later one is aimed more narrowly, so its side effect is the one that cannot be avoided.
        if known.as_ref().is_none_or(|known| obstacle.rank() >= known.rank()) {
            *known = Some(obstacle);
        }
    }

    pub fn explain(&self, overlay: &Overlay, change: &Change) -> Diagnostic {
        let resource = overlay.resource(change);
        let field = |index: usize, path: &Path| format!("{path} of {}", overlay.resources[index].id.identity());
        let deciding = overlay.last_write(change.resource, &change.path);
        let (reason, write, hint) = match self.of_patch.as_ref().or(self.of_line.as_ref()) {
            Some(Obstacle::SideEffect(index, path)) => {
                let write = overlay.last_write(*index, path);
                let reason = format!("{} would change too, through {}", field(*index, path), step_of(write.as_ref()));
                (reason, write, "if both are to change, edit the files without --in")
            }
            Some(Obstacle::Other(Objection::Breaks(name, error))) => {
                let error = error.clone().prefixed(&format!("{name} would no longer build: "));
                return as_refusal(overlay, change, error);
            }
            Some(Obstacle::Other(Objection::Changes(name))) => (
                format!("{name} would change too"),
                deciding,
                "name its folder with --in too, or edit the files without --in",
            ),
            Some(Obstacle::Error(error)) => return as_refusal(overlay, change, error.clone()),
            Some(Obstacle::ResourcesChange) => {
                ("the build would gain or lose a resource".into(), deciding, "edit the files without --in")
            }
            Some(Obstacle::Overridden) | None => {
                let also = match &self.of_line {
                    Some(Obstacle::SideEffect(index, path)) => format!(", and also decides {}", field(*index, path)),
                    Some(Obstacle::Other(Objection::Changes(name))) => format!(", also for {name}"),
                    _ => String::new(),
                };
                if deciding.as_ref().is_some_and(|write| !matches!(write.by, By::Resource | By::Patch | By::Generator))
                {
                    let reason = format!("{} writes it after any patch{also}", step_of(deciding.as_ref()));
                    (reason, deciding, "change that entry by hand, or keep this field out of it")
                } else {
                    let reason = format!("a later step of the build would change the new value{also}");
                    (reason, deciding, "look for a var, an `images` entry or a rename that matches the new value")
                }
            }
        };
        let nearest = (0..=change.path.len()).rev().filter_map(|depth| get(&resource.root, &change.path[..depth]));
        let mut origins = write.map(|write| write.origin).into_iter().chain(nearest.map(|value| value.origin));
        let origin = origins.find(|&origin| origin != Origin::UNKNOWN).unwrap_or_default();
        as_refusal(overlay, change, Diagnostic::new(Code::CannotEditOverlay, reason).hint(hint).at_origin(origin))
    }
}

fn as_refusal(overlay: &Overlay, change: &Change, mut error: Diagnostic) -> Diagnostic {
    let verb = if change.new_value().is_some() { "set" } else { "remove" };
    error.code = Code::CannotEditOverlay;
    error.resource = Some(overlay.resource(change).id.identity());
    error.prefixed(&format!("cannot {verb} {} in {} alone: ", change.path, overlay.name()))
}

fn step_of(write: Option<&Write>) -> String {
    match write.map(|write| write.by) {
        None => "a later step".into(),
        Some(By::Resource) => "this line".into(),
        Some(
            by @ (By::Patch | By::Generator | By::Replacement | By::Reference | By::Var | By::Function | By::Hash),
        ) => {
            format!("this {}", by.name())
        }
        Some(by) => format!("this entry of `{}`", by.name()),
    }
}
