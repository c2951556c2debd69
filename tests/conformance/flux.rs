//! Flux targets beside the flux command.
