//! `inlay set-image` and its configs.

mod set_image;
