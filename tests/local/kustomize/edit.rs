//! `inlay edit`.
