//! `inlay why` and `get --in`.
