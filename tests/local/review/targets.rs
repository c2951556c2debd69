//! `inlay list`.
