//! The abstract domain, bottom up: numbers, shape graphs, inductive definitions, and the operations
//! on whole states.
//!
//! A proof trusts all of it: unfolding, garbage collection, framing, inclusion and each weakening. It
//! holds no heuristics, and asks a [`Guide`] for those.

mod arrays;
mod bitwise;
mod block;
mod boundary;
mod canonical;
mod capacity;
mod components;
mod definition;
mod display;
mod division;
mod entailment;
mod expr;
mod frame;
mod frozen;
mod garbage;
mod guide;
mod hidden;
mod holder;
mod inclusion;
mod integers;
mod list;
mod locals;
mod measure;
mod members;
mod membership;
mod numbers;
mod ownership;
mod paired;
mod portable;
mod range;
mod sets;
mod shape;
mod state;
mod tags;
mod unfold;
mod weaken;

pub use arrays::{Area, Buffer, Fill, Piece, Run, Span, Tie, Tiling, Unaligned};
pub use bitwise::{BitFact, Relation};
pub use block::{Block, Cell, Hint, Life, Read};
pub use components::{Component, Key};
pub use definition::{
    Call, Content, Count, DefId, Definition, Detail, Grammar, Rule, SENTINEL, Term,
};
pub use expr::{Expr, Var, gcd};
pub use frame::Frame;
pub use garbage::Reachability;
pub use guide::{Guide, Joined, Materialiser, Scope, Silhouette, Widening};
pub use holder::{HOME, SHARE};
pub use inclusion::{cut_like, includes};
pub use integers::LARGEST_COEFFICIENT;
pub use list::Stretch;
pub use members::Group;
pub use paired::Pairing;
pub use portable::{Portable, Renumbering};
pub use range::{Range, modulus};
pub use sets::{Atom, Bound, Kind, SetDomain, SetParameter, Sets};
pub use shape::{Shape, ShapeCall, ShapeField, ShapeRule, ShapeTerm, merge_shapes};
pub use state::{Args, EXACT, Name, Pred, Root, State};
pub use tags::{LARGEST_TAG, Tags};
pub use weaken::Weakener;
