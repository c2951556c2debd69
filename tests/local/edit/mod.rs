//! What holds for every edit: types, guards, limits and secrecy.

mod guards;
mod limits;
mod secrets;
mod types;
mod work_limit;
