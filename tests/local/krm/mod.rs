//! Resources, their roles, and the ResourceList.

mod resource_list;
mod roles;
mod selector_typos;
