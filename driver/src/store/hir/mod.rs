//! Reads items from the HIR that rustc prints.

mod attributes;
mod compact;
mod items;
mod tree;
mod types;

pub use attributes::{Attributes, attributes, read_attributes};
pub use compact::{Owner, compact, read_owners};
pub use tree::{DefPath, Node};
pub use types::{Params, Scope};
