//! The `inlay` command: its usage, and the files that it reads and writes.

mod hidden_diff;
mod in_place;
mod pipes;
mod saved_files;
mod saving;
mod stdout;
mod usage;
