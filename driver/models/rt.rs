//! The paths by which std's macros reach the entry points of panics.

pub use crate::panicking::*;
