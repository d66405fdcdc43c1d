//! Learns inductive definitions from the program, and folds states with them.
//!
//! Guarantees nothing: a definition is only a predicate, and a folded state only a guess, until
//! inclusion shows that it holds. It follows Lee, Yang and Yi (2005): fold each block into a rule of
//! its own, then unify the rules of blocks that play the same part.

mod arrays;
mod callers;
mod catalogue;
mod counters;
mod counts;
mod dead_stores;
mod fold;
mod graph;
mod guide;
mod join;
mod materialise;
mod members;
mod overlay;
mod payload;
mod roles;
mod rule;
mod sentinel;
mod stale;
mod stated;
mod unite;
mod witnesses;

pub use callers::write_callers;
pub use catalogue::Catalogue;
pub use graph::HeapGraph;
pub use guide::Heuristics;
pub use join::join;
use materialise::Materialised;
pub use roles::Roles;
pub use stated::stated_members;
pub use unite::unite;
