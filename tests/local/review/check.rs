//! `inlay check`.
