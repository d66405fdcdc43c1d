//! The older path to C's types.

pub mod raw {
    pub use crate::ffi::*;
}
