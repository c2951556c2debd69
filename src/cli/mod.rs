//! The `inlay` command: the functions on plain streams and on files.

mod apply;
mod args;
mod changes;
mod cluster;
mod cluster_args;
mod commands;
mod diff;
mod fields;
mod finish;
mod listed;
mod load;
mod options;
mod paths;
mod render;
mod render_args;
mod select;
mod set_image;
mod set_image_args;
mod setter_table;
mod stdout;
mod workspace;

pub use commands::main;
