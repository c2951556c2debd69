//! What holds for every edit: types, limits, secrecy and the journal.

mod guards;
mod journal;
mod limits;
mod secrets;
mod types;
mod work_limit;
