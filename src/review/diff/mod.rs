//! Compares what two versions of a repository deploy.
