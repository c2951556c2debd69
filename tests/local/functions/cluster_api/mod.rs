//! `inlay cluster`, and its two function kinds.

mod expand;
mod fixture;
mod functions;
mod law;
mod render;
