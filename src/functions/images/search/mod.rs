//! Finds the images in documents, and changes nothing.
//!
//! `finder` walks a document. `named_values` reads each mapping or list as names with values, `forms` lists the
//! ways in which such values make up an image, and `image_fields` matches the two. Each match is an [`Occurrence`].

mod finder;
mod forms;
mod helm_layers;
mod image_fields;
mod mentions;
mod named_values;
mod occurrence;

pub use finder::ImageFinder;
pub use forms::{FieldRole, OCI_SCHEME, Syntax};
pub use helm_layers::{add_overrides, ensure_no_unknown_override, parameter_name};
pub use mentions::Mention;
pub use named_values::{NamedValue, Notation, ValuePosition, field_for_key};
pub use occurrence::Occurrence;
