//! Applying, creating and listing setters.

mod declared;
mod markers;
mod properties;
