//! The one way to find, change and account for a field.
//!
//! A [`Workspace`] holds the loaded texts, their resources and their schemas. An [`Editor`] works on
//! one: a function tells it what to change and why, and it checks each value against its schema,
//! keeps identities, `List`s and schemas current, and keeps Secrets out of messages. Each change
//! and each diagnostic goes into its [`Journal`], from which `report` makes every report.

mod cause;
mod editor;
mod guards;
mod journal;
mod query;
mod redact;
mod reject;
mod select;
mod workspace;
mod write;

pub use cause::{Cause, Exclusion};
pub use editor::{Editor, Function};
pub use journal::{Change, ChangeKind, Journal, JournalEntry, to_json};
pub use query::{Cursor, Field, Fields, IfMissing, Miss, MissReason, Query, TypoCheck, WalkAction};
pub use redact::{HIDDEN, PUBLIC_METADATA, Redactor, Sensitivity, is_secret_key, may_embed_secret};
pub use reject::Rejects;
pub use workspace::{Destination, Workspace};
pub use write::marker_hint;
