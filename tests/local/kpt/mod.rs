//! `inlay render` and `inlay eval` with real processes and files. `src/kpt/tests` has the tests in memory.

mod documents;
mod eval;
mod failures;
mod render;
mod steps;
