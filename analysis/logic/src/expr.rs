//! Symbolic values. Each is an affine sum of variables, so two cells that hold `n` and `n + 2` say
//! all that an affine equality would (Karr, 1976, in generator form).
//!
//! A value that is held in `k` bytes means its sum modulo 2^(8k), so wrapping arithmetic is exact.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use shapecheck_ir::arithmetic::to_signed;
use shapecheck_ir::{FunctionId, GlobalId};
use smallvec::{SmallVec, smallvec};

use super::Pairing;
use super::measure::Mark;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Var {
    /// Existentially quantified in its state.
    Local(u32),
    Global(GlobalId),
    Function(FunctionId),
    /// Not a variable, but all that a paired cell holds.
    Paired(Pairing),
    /// Not a variable, but the mark of a cell whose value a caller has kept back. The cell's offset is added to it.
    Hidden,
    /// Added to a number, it says how that depends on the layout of a type parameter. Like an address, it
    /// keeps the number from being compared or renamed as others are.
    Measured(Mark),
    /// Added to a byte, it says that these bits of it may be uninitialised.
    Uninit(u8),
    /// Added to a byte that is held in a wider register, it says whether the other bytes are zero. If not, they may
    /// be uninitialised. No cell holds such a value.
    Widened(bool),
}

impl Var {
    pub fn index(self) -> Option<usize> {
        if let Var::Local(index) = self { Some(index as usize) } else { None }
    }
}

#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Expr {
    pub constant: i128,
    /// In order of variable, with no zero coefficient.
    terms: SmallVec<[(Var, i64); 2]>,
}

/// Callers keep factors small. Should one not, the root is abandoned rather than wrongly proved.
const OVERFLOW: &str = "a symbolic value overflowed";

/// The derived one copies a term at a time, and values are copied more than anything else.
impl Clone for Expr {
    #[inline]
    fn clone(&self) -> Expr {
        Expr { constant: self.constant, terms: SmallVec::from_slice(&self.terms) }
    }
}

impl From<Var> for Expr {
    fn from(var: Var) -> Expr {
        Expr { constant: 0, terms: smallvec![(var, 1)] }
    }
}

impl From<i128> for Expr {
    fn from(constant: i128) -> Expr {
        Expr { constant, terms: SmallVec::new() }
    }
}

pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Expr {
    /// The constant that `size` bytes of `bits` stand for.
    pub fn of_bits(bits: u128, size: u64) -> Expr {
        to_signed(bits, size.min(16) as u8).into()
    }

    pub fn terms(&self) -> &[(Var, i64)] {
        &self.terms
    }

    pub fn vars(&self) -> impl Iterator<Item = Var> + '_ {
        self.terms.iter().map(|term| term.0)
    }

    pub fn coefficient(&self, var: Var) -> i64 {
        self.terms.iter().find(|term| term.0 == var).map_or(0, |term| term.1)
    }

    pub fn mentions(&self, var: Var) -> bool {
        self.vars().any(|own| own == var)
    }

    pub fn uninit_bits(&self) -> u8 {
        match self.terms.last() {
            Some((Var::Uninit(bits), _)) => *bits,
            Some((Var::Widened(_), _)) => u8::MAX,
            _ => 0,
        }
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn is_zero(&self) -> bool {
        self.as_constant() == Some(0)
    }

    /// The variable, if this is one variable plus a constant.
    pub fn base(&self) -> Option<Var> {
        if let [(var, 1)] = self.terms[..] { Some(var) } else { None }
    }

    pub fn offset(mut self, by: impl Into<i128>) -> Expr {
        self.constant = self.constant.checked_add(by.into()).expect(OVERFLOW);
        self
    }

    pub fn plus(&self, other: &Expr) -> Expr {
        self.plus_times(other, 1)
    }

    pub fn minus(&self, other: &Expr) -> Expr {
        self.plus_times(other, -1)
    }

    pub fn times(&self, factor: i64) -> Expr {
        Expr::default().plus_times(self, factor)
    }

    pub fn plus_times(&self, other: &Expr, factor: i64) -> Expr {
        // A checked product of 128 bits is slow, and this one seldom needs the check.
        let constant = match i64::try_from(other.constant) {
            Ok(small) => i128::from(small) * i128::from(factor),
            Err(_) => other.constant.checked_mul(factor.into()).expect(OVERFLOW),
        };
        let terms = self.terms_plus_times(other, factor).collect();
        Expr { constant: self.constant, terms }.offset(constant)
    }

    /// The terms of `plus_times`, in order.
    #[inline]
    pub(super) fn terms_plus_times<'a>(
        &'a self,
        other: &'a Expr,
        factor: i64,
    ) -> impl Iterator<Item = (Var, i64)> + 'a {
        let (mut own, mut others) = (&self.terms[..], &other.terms[..]);
        let next = move || {
            let order = match (own.first(), others.first()) {
                (None, None) => return None,
                (Some(one), Some(other)) => one.0.cmp(&other.0),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
            };
            let mut term = if order.is_le() { *own.split_off_first()? } else { (others[0].0, 0) };
            if order.is_ge() {
                let added = others.split_off_first()?.1.checked_mul(factor);
                term.1 = added.and_then(|it| it.checked_add(term.1)).expect(OVERFLOW);
            }
            Some(term)
        };
        std::iter::from_fn(next).filter(|term| term.1 != 0)
    }

    /// The quotient, if `divisor` divides every part.
    pub fn divided(&self, divisor: i64) -> Option<Expr> {
        let divides = self.constant % i128::from(divisor) == 0
            && self.terms.iter().all(|term| term.1 % divisor == 0);
        divides.then(|| Expr {
            constant: self.constant / i128::from(divisor),
            terms: self.terms.iter().map(|&(var, factor)| (var, factor / divisor)).collect(),
        })
    }

    pub fn without(&self, var: Var) -> Expr {
        let terms = self.terms.iter().copied().filter(|term| term.0 != var).collect();
        Expr { constant: self.constant, terms }
    }

    pub fn substitute(&mut self, var: Var, value: &Expr) {
        let coefficient = self.coefficient(var);
        if coefficient != 0 {
            *self = self.without(var).plus_times(value, coefficient);
        }
    }

    /// `rename` must not merge two variables.
    pub fn rename(&mut self, mut rename: impl FnMut(Var) -> Var) {
        for term in &mut self.terms {
            term.0 = rename(term.0);
        }
        if self.terms.len() > 1 {
            self.terms.sort_unstable();
        }
    }

    /// The same value of `size` bytes, with the constant nearest to zero.
    pub fn wrapped(mut self, size: u64) -> Expr {
        if (1..16).contains(&size) {
            self.constant = to_signed(self.constant as u128, size as u8);
        }
        self
    }

    /// The greatest common divisor of its coefficients, or zero for a constant.
    pub fn common_factor(&self) -> u64 {
        self.terms.iter().fold(0, |common, term| gcd(common, term.1.unsigned_abs()))
    }

    /// Its remainder by `stride`, if that is the same for all its values.
    pub fn phase(&self, stride: u64) -> Option<u64> {
        let phase = self.constant.rem_euclid(stride.into()) as u64;
        self.common_factor().is_multiple_of(stride).then_some(phase)
    }

    pub fn largest_coefficient(&self) -> u64 {
        self.terms.iter().map(|term| term.1.unsigned_abs()).max().unwrap_or(0)
    }
}
