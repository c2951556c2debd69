//! `inlay diff` on real repositories.
