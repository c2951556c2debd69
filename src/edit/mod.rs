//! The one way to find, change and account for a field.
//!
//! A function says what to change and why. The [`Editor`] alone holds the tree mutably: it checks
//! each value against its schema, keeps identities, `List`s and schemas current, keeps Secrets out
//! of messages, and writes each change to the journal, of which every report is a view.

mod as_is;
mod cause;
mod documents;
mod duplicate;
mod editor;
mod explain;
mod field;
mod find;
mod given;
mod guards;
mod journal;
mod load;
mod miss;
mod plan;
mod query;
mod record;
mod redact;
mod reject;
mod report;
mod route;
mod run_setters;
mod secret_setters;
mod select;
mod slip;
mod trace;
mod typing;
mod veil;
mod walk;
mod write;

pub use cause::{Cause, Veil};
pub use editor::{Editor, Function};
pub use field::Field;
pub use find::Fields;
pub use miss::{Miss, Why};
pub use query::{IfMissing, Query};
pub use redact::Redactor;
pub use reject::Rejects;
pub use slip::{Slip, is_slip};
pub use walk::{Next, Place};
