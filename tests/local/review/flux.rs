//! Flux Kustomizations.
