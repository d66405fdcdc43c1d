//! The abstract domain, bottom up: numbers, shape graphs, inductive definitions, and the operations
//! on whole states.
//!
//! A proof trusts unfolding, garbage collection, framing and inclusion. It does not trust `join`,
//! whose every result is checked by inclusion.

mod affine;
mod annex;
mod arrays;
mod block;
mod boundary;
mod canonical;
mod capacity;
mod components;
mod definition;
mod display;
mod entailment;
mod expr;
mod frame;
mod frozen;
mod garbage;
mod holder;
mod inclusion;
mod join;
mod members;
mod membership;
mod numbers;
mod paired;
mod portable;
mod range;
mod sets;
mod state;
mod tags;
mod unfold;

pub use affine::Widening;
pub use arrays::{Area, Buffer, Fill, Piece, Run, Span, Tie, Tiling, Unaligned};
pub use block::{Block, Cell, Hint, Life, Read};
pub use components::{Component, Key};
pub use definition::{
    Call, Content, Count, DefId, Definition, Detail, Grammar, Rule, SENTINEL, Term,
};
pub use expr::{Expr, Var};
pub use frame::Frame;
pub use garbage::Certainty;
pub use holder::{HOME, SHARE};
pub use inclusion::includes;
pub use join::join;
pub use members::Group;
pub use paired::Pairing;
pub use portable::{Portable, Renumbering};
pub use range::{Range, modulus};
pub use sets::{Atom, Bound, Holder, Kind, Sets};
pub use state::{Args, EXACT, Name, Pred, State};
pub use tags::{LARGEST_TAG, Tags};
