//! `inlay build`, run as a command.

mod additions;
mod command_line;
mod edit;
mod errors;
mod external;
mod hazards;
mod output;
mod overrides;
mod rename;
mod why;
mod write_back;
