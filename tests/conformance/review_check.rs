//! `inlay check` on real repositories.
