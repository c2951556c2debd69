//! The functions, each through its binary or its command.

mod cluster_api;
mod fields;
mod images;
mod patches;
mod registry;
mod replacements;
mod setters;
