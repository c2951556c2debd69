//! The `inlay` command: its usage, and the files that it reads and writes.

mod in_place;
mod saved_files;
mod stdout;
mod usage;
