//! `inlay cluster`, and its two function kinds.

mod equivalence;
mod expand;
mod fixture;
mod functions;
mod render;
