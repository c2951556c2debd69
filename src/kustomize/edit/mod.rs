//! Edits a kustomization file as `kustomize edit` does, and changes only the lines concerned.
