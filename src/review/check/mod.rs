//! Finds the faults of every target, each at the source line that must change.
