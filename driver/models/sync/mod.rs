//! `Arc` and the atomics, as one thread sees them.

pub mod atomic;

crate::rc::counted_pointer!(Arc, ArcInner);
