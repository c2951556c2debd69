//! The ways to make a change, in the order in which they are tried.

use super::Place;
use super::change::{Change, Operation};
use super::compare::Tolerance;
use super::draft::Draft;
use super::json_patch::{self, Stage};
use super::new_patches::{Form, NewPatches};
use super::{deciding_line, entries, generators, merge_patch};
use crate::diagnostic::Result;
use crate::yaml::{Step, Value};

/// A number picks one of several patches, or of the identities that the resource has had.
#[derive(Clone, Copy, PartialEq)]
pub enum Strategy {
    /// Edits the line that decides the value.
    Line,
    /// Removes that line, but keeps what is then empty.
    LineAlone,
    /// Edits the field by its path in the file that has the collection above it.
    FromAbove,
    /// Edits the line that a replacement copies.
    CopiedLine,
    GeneratorFile,
    Images,
    /// This applies only if the command gives one label or one namespace to all resources.
    ForAll,
    MergePatch(usize),
    EnvFile,
    Literal,
    Replicas,
    JsonPatch(Stage),
    NewPatch(Form, usize),
}

pub const STRATEGIES: [Strategy; 24] = {
    use Strategy::*;
    const JSON: Form = Form::Json(Stage::Patches);
    const LATE: Form = Form::Json(Stage::PatchesJson6902);
    [
        Line,
        LineAlone,
        FromAbove,
        CopiedLine,
        GeneratorFile,
        Images,
        ForAll,
        MergePatch(0),
        MergePatch(1),
        MergePatch(2),
        EnvFile,
        Literal,
        Replicas,
        JsonPatch(Stage::Patches),
        NewPatch(Form::Merge, 0),
        NewPatch(JSON, 0),
        NewPatch(Form::Merge, 1),
        NewPatch(JSON, 1),
        NewPatch(JSON, 2),
        NewPatch(JSON, 3),
        JsonPatch(Stage::PatchesJson6902),
        NewPatch(LATE, 0),
        NewPatch(LATE, 1),
        NewPatch(LATE, 2),
    ]
};

impl Strategy {
    /// Makes the edit in the draft. Returns none, and leaves the draft as it is, if the strategy does not apply.
    pub fn apply(self, draft: &mut Draft, patches: &mut NewPatches, change: &Change) -> Result<Option<Place>> {
        match self {
            Self::Line => deciding_line::edit(draft, change, true),
            Self::LineAlone if change.new_value().is_some() => Ok(None),
            Self::LineAlone => deciding_line::edit(draft, change, false),
            Self::FromAbove => deciding_line::edit_from_above(draft, change),
            Self::CopiedLine => deciding_line::edit_copied(draft, change),
            Self::GeneratorFile => generators::remove_file(draft, change),
            Self::Images => entries::add_image_entry(draft, change),
            Self::ForAll => entries::set_for_all(draft, change),
            Self::MergePatch(rank) => merge_patch::add_to_existing(draft, change, rank),
            Self::EnvFile => Ok(generators::add_to_env_file(draft, change)),
            Self::Literal => generators::add_literal(draft, change),
            Self::Replicas => entries::add_replicas_entry(draft, change),
            Self::JsonPatch(stage) => json_patch::add_to_existing(draft, change, stage),
            Self::NewPatch(form, rank) => patches.add(draft, change, form, rank),
        }
    }

    /// Whether the strategy edits what is written already, which may serve several fields.
    pub fn edits_line(self) -> bool {
        matches!(self, Self::Line | Self::LineAlone | Self::FromAbove | Self::CopiedLine)
    }

    /// Whether the strategy writes the new value into a patch or the kustomization, away from the old one.
    pub fn moves_value(self) -> bool {
        matches!(self, Self::MergePatch(_) | Self::Literal | Self::JsonPatch(_) | Self::NewPatch(..))
    }

    pub fn is_deprecated(self) -> bool {
        self == Self::JsonPatch(Stage::PatchesJson6902)
            || matches!(self, Self::NewPatch(Form::Json(Stage::PatchesJson6902), _))
    }

    pub fn tolerance(self, change: &Change) -> Tolerance {
        match (self, &change.operation) {
            (Self::Line | Self::LineAlone, Operation::RemoveKey) => Tolerance::EarlierValue,
            (Self::FromAbove | Self::MergePatch(_), Operation::InsertItem { item, .. }) => {
                // Containers start in their order, and a `$(NAME)` needs the variable above it.
                let list = change.parent_path().last().and_then(Step::as_key);
                let is_ordered = matches!(list, Some("containers" | "initContainers")) || has_reference(item);
                if is_ordered || item.as_map().is_none() { Tolerance::Exact } else { Tolerance::AnyPosition }
            }
            _ => Tolerance::Exact,
        }
    }
}

fn has_reference(value: &Value) -> bool {
    value.any_text(&|text| text.contains("$("))
}
