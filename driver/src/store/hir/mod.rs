//! Reads items from the HIR that rustc prints.

mod attributes;
mod items;
mod owners;
mod tree;
mod types;

pub use attributes::{Attributes, read_attributes};
pub use owners::{Owner, read_owners};
pub use shapecheck_dump::DefPath;
pub use tree::Node;
pub use types::{Params, Scope};
