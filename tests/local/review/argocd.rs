//! Argo CD Applications.
