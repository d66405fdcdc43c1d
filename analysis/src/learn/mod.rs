//! Learns inductive definitions from the program, and folds states with them.
//!
//! Guarantees nothing: a definition is only a predicate, and a folded state only a guess, until
//! inclusion shows that it holds. It follows Lee, Yang and Yi (2005): fold each block into a rule of
//! its own, then unify the rules of blocks that play the same part.

mod arrays;
mod catalogue;
mod fold;
mod graph;
mod members;
mod overlay;
mod payload;
mod pins;
mod roles;
mod rule;
mod sentinel;
mod stale;
mod stated;
mod unite;

pub use arrays::forget_popped;
pub use catalogue::Catalogue;
pub use graph::HeapGraph;
pub use members::torn_group;
pub use overlay::pair_cells;
pub use payload::forget_payloads;
pub use pins::Pins;
pub use roles::Roles;
pub use sentinel::sentinels;
pub use stale::{forget_back_pointers_of_spares, forget_doomed_link, forget_links_of_removed};
pub use stated::stated_members;
pub use unite::{History, unite};

pub use fold::fold;
