//! `inlay edit fix` on real repositories.
