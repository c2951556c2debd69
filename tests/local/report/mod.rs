//! Results, `--explain`, JSON reports and the trace.

mod views;
