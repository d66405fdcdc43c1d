//! Facts about the bits of numbers that no bound on a sum can state.
//!
//! Guarantees that each fact holds in every run of its state. Any of them may be forgotten.

use serde::{Deserialize, Serialize};

use crate::{Expr, LARGEST_COEFFICIENT, Range, State};

/// The top bit of each byte.
const TOP_BITS: u128 = u128::MAX / 0xff * 0x80;
/// A number that is no larger may be a digit of a longer one.
const LARGEST_DIGIT: i128 = u16::MAX as i128;
/// Keeps the range of a shifted variable within an `i128`.
const LONGEST_SHIFT: u32 = 60;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BitFact {
    pub relation: Relation,
    pub value: Expr,
    pub source: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Relation {
    /// Each byte of the value is ASCII. It has no source.
    Ascii,
    /// The value is its source times this power of two, which is too large for a coefficient.
    Shifted(u32),
    /// The value is how many bits its source has, less leading zeros.
    BitLength,
}

impl BitFact {
    pub fn ascii(value: Expr) -> BitFact {
        BitFact { relation: Relation::Ascii, value, source: Expr::default() }
    }

    pub fn mentions(&self, var: crate::Var) -> bool {
        self.value.mentions(var) || self.source.mentions(var)
    }

    pub fn map(&self, map: impl Fn(&Expr) -> Option<Expr>) -> Option<BitFact> {
        Some(BitFact { value: map(&self.value)?, source: map(&self.source)?, ..*self })
    }

    /// Whether it is true of these two numbers.
    pub fn holds_of(&self, value: i128, source: i128) -> bool {
        match self.relation {
            Relation::Ascii => value as u128 & TOP_BITS == 0,
            Relation::Shifted(shift) => source.checked_mul(1 << shift) == Some(value),
            Relation::BitLength => source >= 0 && value == bit_length(source),
        }
    }
}

fn bit_length(number: i128) -> i128 {
    (i128::BITS - number.leading_zeros()).into()
}

impl State {
    pub fn knows(&self, fact: &BitFact) -> bool {
        match fact.value.as_constant().zip(fact.source.as_constant()) {
            Some((value, source)) => fact.holds_of(value, source),
            None => self.numbers.bit_facts.contains(fact),
        }
    }

    /// Whether it is a word of ASCII bytes, and no constant.
    pub fn is_ascii_word(&self, value: &Expr) -> bool {
        let mut facts = self.numbers.bit_facts.iter();
        !value.terms().is_empty()
            && facts.any(|fact| fact.relation == Relation::Ascii && fact.value == *value)
    }

    /// Any word of `size` ASCII bytes that is `least` or more.
    pub fn ascii_word(&mut self, size: u64, least: i128) -> Expr {
        let most = Range::of_type(size, false).hi & !TOP_BITS as i128;
        let word = Expr::from(self.numbers.fresh(Range::new(least, most)));
        self.numbers.bit_facts.push(BitFact::ascii(word.clone()));
        word
    }

    /// `digit << shift`, as a mathematical integer. Each variable in it is shifted alone, and to the same variable each
    /// time. So the digits `n - 128 q` and `q - 128 r` and `r` of a number add up to `n` again.
    pub fn shifted_digit(&mut self, digit: &Expr, shift: u32) -> Option<Expr> {
        let range = self.range(digit);
        (shift <= LONGEST_SHIFT && Range::new(0, LARGEST_DIGIT).covers(range)).then_some(())?;
        let mut sum = Expr::from(digit.constant.checked_mul(1 << shift)?);
        for &(var, factor) in digit.terms() {
            let (own, shift) = (self.numbers.range_of_var(var), shift + factor.trailing_zeros());
            let is_plain = factor.unsigned_abs().is_power_of_two()
                && shift <= LONGEST_SHIFT
                && Range::of_type(8, false).covers(own);
            is_plain.then_some(())?;
            let term = match 1 << shift <= LARGEST_COEFFICIENT {
                true => Expr::from(var).times(1 << shift),
                false => self.derived(Relation::Shifted(shift), &var.into(), own.times(1 << shift)),
            };
            sum = sum.plus_times(&term, factor.signum());
        }
        // If nothing is left, whatever the state says is true.
        let _ = self.numbers.assume(&sum, range.times(1 << shift));
        Some(sum)
    }

    /// How many bits a natural number has, less leading zeros. It is at most `limit`.
    pub fn bit_length(&mut self, number: &Expr, limit: i128) -> Expr {
        let Range { lo, hi } = self.range(number).meet(Range::new(0, limit));
        let range = Range::new(bit_length(lo), bit_length(hi));
        range.single().map_or_else(|| self.derived(Relation::BitLength, number, range), Expr::from)
    }

    /// The number of which `length` is the bit length, if it is that of one.
    pub fn measured_by(&self, length: &Expr) -> Option<&Expr> {
        let mut facts = self.numbers.bit_facts.iter();
        let fact = facts.find(|it| it.relation == Relation::BitLength && it.value == *length);
        fact.map(|it| &it.source)
    }

    fn derived(&mut self, relation: Relation, source: &Expr, range: Range) -> Expr {
        let mut facts = self.numbers.bit_facts.iter();
        if let Some(fact) = facts.find(|it| it.relation == relation && it.source == *source) {
            return fact.value.clone();
        }
        let value = Expr::from(self.numbers.fresh(range));
        self.numbers.bit_facts.push(BitFact {
            relation,
            value: value.clone(),
            source: source.clone(),
        });
        value
    }
}
