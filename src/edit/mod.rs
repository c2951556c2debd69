//! The one way to find, change and account for a field.
//!
//! A function says what to change and why. The [`Editor`] alone holds the tree mutably: it checks
//! each value against its schema, keeps identities, `List`s and schemas current, keeps Secrets out
//! of messages, and writes each change to the journal, of which every report is a view.

mod as_is;
mod cause;
mod editor;
mod explain;
mod guards;
mod journal;
mod load;
mod query;
mod redact;
mod reject;
mod report;
mod run_setters;
mod select;
mod trace;
mod write;

pub use cause::{Cause, Sensitivity};
pub use editor::{Editor, Function};
pub use query::{Cursor, Field, Fields, IfMissing, Miss, MissReason, Query, TypoCheck, WalkAction, is_typo};
pub use redact::Redactor;
pub use reject::Rejects;
