//! `set --in` on real repositories.
