//! `inlay build`, run as a command.

mod additions;
mod command_line;
mod errors;
mod external;
mod hazards;
mod output;
