//! The stable names of the kinds of diagnostic.

use strum::IntoStaticStr;

use crate::system::ErrorKind;
use crate::yaml;

/// What a diagnostic is about. Scripts and Inlay's own code match on this, never on a message.
///
/// A released code keeps its name, and `docs/reference/codes.md` lists each one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr)]
#[cfg_attr(test, derive(strum::VariantArray))]
#[strum(serialize_all = "kebab-case")]
pub enum Code {
    // Input and output.
    ReadFailed,
    NotUtf8,
    InvalidYaml,
    WriteFailed,
    InvalidArgument,
    EmptyInput,
    InvalidResourceList,
    NotAResource,
    MissingFile,
    PathOutsideRoot,
    UnwritableFile,
    SkippedFile,
    NeedsBuild,
    ReadBackFailed,
    SizeLimit,
    WorkLimit,

    // Configs, selectors and paths.
    InvalidConfig,
    InvalidSelector,
    InvalidPath,
    NoResource,
    AmbiguousResource,
    DuplicateResource,
    SkippedResource,
    LikelyTypo,
    PartialReject,
    MissingField,
    AmbiguousField,
    InexactMatch,
    CannotCreate,

    // Values and schemas.
    TypeMismatch,
    AmbiguousType,
    OctalNumber,
    InvalidField,
    UnknownKey,
    InvalidSchema,
    SchemaConflict,
    RepeatedKey,
    UnsafeEdit,
    NotEmbedded,
    AliasSplit,
    Encrypted,

    // Patches and replacements.
    InvalidPatch,
    TestFailed,
    NestedList,
    DashKey,
    MissingMergeKey,
    AmbiguousListEntry,
    PartialListEntry,
    ListReplaced,
    ListMerged,
    IdentityChange,
    InvalidVariable,
    InvalidTemplate,
    InvalidEncoding,
    IndexOutOfRange,

    // Setters.
    UnusedSetter,
    UndeclaredSetter,
    InvalidSetterValue,
    AmbiguousSetterValue,
    InvalidMarker,
    MarkedField,
    NotMarked,
    CommentMoved,
    OverriddenSetter,
    SetterList,

    // Images.
    InvalidImage,
    ImageNotFound,
    ImageNotSet,
    ImageInText,
    ImageOverride,
    ImageSideEffect,
    VersionsUnusable,
    ImageSummary,

    // Cluster API.
    InvalidClusterClass,
    CannotExpand,
    TooFewPatches,
    ClusterApiQuirk,
    NeedsCluster,

    // Pipelines and external functions.
    InvalidKptfile,
    ExecNotAllowed,
    FunctionNotStarted,
    FunctionFailed,
    FunctionTimeout,
    InvalidFunctionOutput,
    FunctionResult,
    FunctionChange,
    ChangeDropped,
    RepairSkipped,

    // Builds.
    BuildFailed,
    BaseCycle,
    UnusedVar,
    NeedsFlag,
    NeedsWorkTree,
    UnknownRevision,
    FetchFailed,
    HelmFailed,
    ReplaceMissingKey,
    DirectiveInOutput,
    InputDropped,
    FieldLost,
    FunctionSkipped,
    WrongReference,
    SelectorChanged,
    WrongImage,
    ValueChanged,

    // Overlays.
    OverriddenField,
    AmbiguousNamespace,
    OtherNamespace,
    RenameBreaksBuild,
    CannotEditOverlay,
    EntryExists,
    MissingEntry,
    NotFixed,

    // Reviews.
    UnknownTarget,
    TargetSkipped,
    UndefinedVariable,
    UnknownVariable,
    UnusedPatch,
    UnusedImage,
    UnusedFile,
    StaleReference,
    DeprecatedField,
    ImmutableField,
    DataDeleted,
}

impl Code {
    /// The code as users see it, such as `missing-field`.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl From<ErrorKind> for Code {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::Read => Self::ReadFailed,
            ErrorKind::Write => Self::WriteFailed,
            ErrorKind::NotUtf8 => Self::NotUtf8,
            ErrorKind::TooLarge => Self::SizeLimit,
            ErrorKind::Revision => Self::UnknownRevision,
            ErrorKind::InvalidGlob => Self::InvalidArgument,
        }
    }
}

impl From<&yaml::Error> for Code {
    fn from(error: &yaml::Error) -> Self {
        use yaml::Error::*;
        match error {
            RepeatedKey(_) => Self::RepeatedKey,
            NoSuchPath => Self::MissingField,
            NotAListOfDocuments => Self::TypeMismatch,
            TooMuchWork(_) => Self::WorkLimit,
            CollectionAsKey | InTemplateAction | BeforeMergeKey(_) | AmongJsonComments | NoRoomForComment
            | UndeclaredHandle(_) => Self::UnsafeEdit,
            TooDeep | TooDeeplyEmbedded | TooMuchGrowth(_) | TooLargeToCopy | TooMuchText | TooManyNodes
            | TooManyDocuments | TooManyAnchors => Self::SizeLimit,
        }
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::Code;

    #[test]
    fn the_manual_lists_each_code() {
        let rows = include_str!("../../docs/reference/codes.md").lines().filter_map(|line| line.strip_prefix("| `"));
        let listed: Vec<&str> = rows.filter_map(|row| row.split('`').next()).collect();
        assert_eq!(listed, Code::VARIANTS.iter().map(|code| code.name()).collect::<Vec<_>>());
    }
}
