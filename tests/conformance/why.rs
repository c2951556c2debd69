//! `inlay why` on real repositories.
