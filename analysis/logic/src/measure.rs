//! Numbers that depend on the size or the alignment of a type parameter.
//!
//! A proof lays memory out for one stand-in, but must hold for all that it stands for. So such a number
//! is held as its value for that stand-in, plus a mark that says how it would differ for another.

use serde::{Deserialize, Serialize};
use shapecheck_ir::Measure;

use crate::{Expr, Var};

/// The fields are those of a [`Measure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Mark(u16, u16, u16);

impl From<Measure> for Mark {
    fn from(measure: Measure) -> Mark {
        Mark(measure.quantity, measure.least, measure.most)
    }
}

impl Expr {
    pub fn measure(&self) -> Option<Measure> {
        self.vars().find_map(|var| match var {
            Var::Measured(Mark(quantity, least, most)) => Some(Measure { quantity, least, most }),
            _ => None,
        })
    }

    /// Its value for the stand-in at hand.
    pub fn unmarked(&self) -> Expr {
        self.measure().map_or_else(|| self.clone(), |it| self.without(Var::Measured(it.into())))
    }

    pub fn marked(&self, measure: Measure) -> Expr {
        self.unmarked().plus(&Var::Measured(measure.into()).into())
    }
}
