//! Tests of replacements, in memory.

mod options;
mod types;

use crate::diagnostic::Code;
use crate::functions::testing::{Outcome, run};
