//! Takes a template that renders a list apart into one template, and one condition, for each item.

mod comments;
mod item;
mod marks;
mod outputs;
mod split;
mod verify;

pub use comments::dropped_comments;
pub use item::{Content, ListItem};
pub use split::split;
