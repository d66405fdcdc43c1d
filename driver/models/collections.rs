//! Items of other modules that rustc may print by their paths in `collections`.

pub use crate::ops::Bound;

pub mod hash_map {
    pub use crate::hash::{DefaultHasher, RandomState};
}
