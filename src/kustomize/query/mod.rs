//! Selects built resources and their fields.
