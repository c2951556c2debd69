//! Edits without `--in`, among kustomizations.
