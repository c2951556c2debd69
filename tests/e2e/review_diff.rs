//! `inlay diff` on real git repositories.
