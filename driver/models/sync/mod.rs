//! `Arc`, the atomics and the locks, as one thread sees them.

pub mod atomic;
mod locks;

pub use self::locks::*;

crate::rc::counted_pointer!(Arc, ArcInner);
