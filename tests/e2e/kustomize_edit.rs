//! `inlay edit` beside `kustomize edit`.
