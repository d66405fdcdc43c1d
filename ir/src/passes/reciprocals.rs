//! Turns a multiplication by a reciprocal back into the division that it stands for. `(x * 0xcccccccd) >> 35`
//! becomes `x / 10`, and `x - 10 * (x / 10)` becomes `x % 10`.
//!
//! Guarantees the same result for every `x`. Each value is followed as an exact sum of unknowns with rational
//! factors (affine arithmetic; de Figueiredo and Stolfi, 2004), in which a shift brings in its remainder.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};
use rustc_hash::FxHashMap;

use crate::arithmetic::truncate;
use crate::flow::{loop_heads, reverse_postorder};
use crate::{BinaryOp, BlockId, Body, Comparison, Op, Operand, Reg, Terminator, UnaryOp};

/// A longer sum is followed no further.
const MOST_TERMS: usize = 12;
/// A proof follows a product with a smaller factor by itself.
const LEAST_RECIPROCAL: u128 = 1 << 20;

/// The factor of each unknown, by its index. The constant is that of [`ONE`].
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Sum(BTreeMap<usize, BigRational>);

const ONE: usize = 0;

/// An unsigned integer.
#[derive(Clone)]
struct Value {
    sum: Sum,
    least: BigInt,
    most: BigInt,
}

type Held = FxHashMap<Reg, Rc<Value>>;

struct Walk<'b> {
    body: &'b Body,
    /// The least and the greatest value of each unknown.
    unknowns: Vec<[BigInt; 2]>,
    /// The unknown that is the remainder of each dividend by each divisor.
    remainders: BTreeMap<(Sum, BigInt), usize>,
    held: Held,
}

/// Returns whether anything changed.
pub(super) fn restore_divisions(body: &mut Body) -> bool {
    let is_large_product = |op: &Op| match *op {
        Op::Binary { op: BinaryOp::Mul, left, right, .. } => {
            [left, right].iter().any(|it| matches!(it, Operand::Const(LEAST_RECIPROCAL..)))
        }
        _ => false,
    };
    if !body.blocks.values().flat_map(|block| &block.insts).any(|it| is_large_product(&it.op)) {
        return false;
    }
    let order = reverse_postorder(body);
    let is_loop_head = loop_heads(body, &order);
    let mut arriving: SecondaryMap<BlockId, Option<Held>> = SecondaryMap::new();
    let unknowns = vec![[BigInt::one(), BigInt::one()]];
    let mut walk = Walk { body, unknowns, remainders: BTreeMap::new(), held: Held::default() };
    let mut rewritten = Vec::new();
    for id in order {
        let block = &body.blocks[id];
        walk.held = arriving[id].take().filter(|_| !is_loop_head[id]).unwrap_or_default();
        for (index, inst) in block.insts.iter().enumerate() {
            rewritten.extend(walk.step(&inst.op).map(|op| (id, index, op)));
        }
        if let Terminator::Call { dest: Some(dest), .. } = &block.terminator {
            walk.held.remove(dest);
        }
        for next in block.terminator.successors() {
            let common = arriving[next].get_or_insert_with(|| walk.held.clone());
            common
                .retain(|reg, value| walk.held.get(reg).is_some_and(|own| Rc::ptr_eq(own, value)));
        }
    }
    let has_changed = !rewritten.is_empty();
    rewritten.into_iter().for_each(|(id, index, op)| body.blocks[id].insts[index].op = op);
    has_changed
}

impl Sum {
    fn of(unknown: usize) -> Sum {
        Sum(BTreeMap::from([(unknown, BigRational::one())]))
    }

    fn plus_times(&self, other: &Sum, factor: impl Into<BigRational>) -> Sum {
        let (mut terms, factor) = (self.0.clone(), factor.into());
        for (&unknown, own) in &other.0 {
            *terms.entry(unknown).or_insert_with(BigRational::zero) += own * &factor;
        }
        terms.retain(|_, factor| !factor.is_zero());
        Sum(terms)
    }

    fn times(&self, factor: impl Into<BigRational>) -> Sum {
        Sum::default().plus_times(self, factor)
    }
}

impl Value {
    fn constant(&self) -> Option<&BigInt> {
        (self.least == self.most).then_some(&self.least)
    }

    fn times(&self, factor: &BigInt) -> Value {
        let sum = self.sum.times(factor.clone());
        Value { sum, least: &self.least * factor, most: &self.most * factor }
    }
}

fn modulus(size: u8) -> BigInt {
    BigInt::one() << (8 * size)
}

impl Walk<'_> {
    /// Gives a plainer instruction that does the same, if there is one.
    fn step(&mut self, op: &Op) -> Option<Op> {
        let dest = op.dest()?;
        if let Some(test) = self.without_overflow(op) {
            self.held.remove(&dest);
            return Some(test);
        }
        let size = self.body.registers[dest].size;
        let mut value = self.result(op, size).filter(|it| it.sum.0.len() <= MOST_TERMS);
        let plain = value.as_ref().and_then(|value| match op {
            Op::Binary { op: BinaryOp::Shr { .. }, .. } => self.as_quotient(dest, value),
            Op::Binary { op: BinaryOp::Sub, .. } => self.as_remainder(dest, value),
            _ => None,
        });
        if let Some(plain) = &plain {
            value = self.result(plain, size);
        }
        match value {
            Some(value) => self.held.insert(dest, Rc::new(value)),
            None => self.held.remove(&dest),
        };
        plain
    }

    /// A test for an overflow of 16 bytes that never happens would keep the product alive. It becomes `x < 0`,
    /// which is as false, and as uninitialised as the `x` that it was computed from.
    fn without_overflow(&mut self, op: &Op) -> Option<Op> {
        let Op::Compare { dest, op, size: 16, left, right } = *op else { return None };
        let op = match op {
            Comparison::AddOverflows { signed: false } => BinaryOp::Add,
            Comparison::SubOverflows { signed: false } => BinaryOp::Sub,
            Comparison::MulOverflows { signed: false } => BinaryOp::Mul,
            _ => return None,
        };
        let result = self.result(&Op::Binary { dest, op, left, right }, 16)?;
        let inputs = self.inputs(&result.sum);
        let [&input] = Vec::from_iter(&inputs)[..] else { return None };
        let holders = self.held.iter().filter(|(_, value)| value.sum == Sum::of(input));
        let (size, x) = holders.map(|(&reg, _)| (self.body.registers[reg].size, reg)).min()?;
        let op = Comparison::Lt { signed: false };
        Some(Op::Compare { dest, op, size, left: x.into(), right: Operand::Const(0) })
    }

    /// The unknowns that a sum is computed from, and that are not computed themselves.
    fn inputs(&self, sum: &Sum) -> BTreeSet<usize> {
        let behind = |&unknown: &usize| match self.remainders.iter().find(|it| *it.1 == unknown) {
            Some(((dividend, _), _)) => self.inputs(dividend),
            None => BTreeSet::from([unknown]),
        };
        sum.0.keys().filter(|&&unknown| unknown != ONE).flat_map(behind).collect()
    }

    /// The bounds of a sum that is an integer.
    fn bounds(&self, sum: &Sum) -> [BigInt; 2] {
        let end = |is_upper: bool| -> BigRational {
            let term = |(&unknown, factor): (&usize, &BigRational)| {
                factor * &self.unknowns[unknown][usize::from(is_upper == factor.is_positive())]
            };
            sum.0.iter().map(term).sum()
        };
        [end(false).ceil().to_integer(), end(true).floor().to_integer()]
    }

    fn below(&self, unknown: usize, end: &BigInt) -> Value {
        Value { sum: Sum::of(unknown), least: BigInt::zero(), most: end - 1 }
    }

    fn fresh(&mut self, end: &BigInt) -> usize {
        self.unknowns.push([BigInt::zero(), end - 1]);
        self.unknowns.len() - 1
    }

    fn value(&mut self, operand: Operand, size: u8) -> Option<Rc<Value>> {
        match operand {
            Operand::Const(bits) => {
                let one = Value { sum: Sum::of(ONE), least: BigInt::one(), most: BigInt::one() };
                Some(Rc::new(one.times(&truncate(bits, size).into())))
            }
            Operand::Reg(reg) => {
                if !self.held.contains_key(&reg) {
                    let unknown = self.fresh(&modulus(size));
                    self.held.insert(reg, Rc::new(self.below(unknown, &modulus(size))));
                }
                self.held.get(&reg).cloned()
            }
            Operand::Uninit | Operand::Slot(_) | Operand::Global(_) | Operand::Function(_) => None,
        }
    }

    fn remainder(&mut self, dividend: &Value, divisor: &BigInt) -> Value {
        if dividend.most < *divisor {
            return dividend.clone();
        }
        let key = (dividend.sum.clone(), divisor.clone());
        let unknown = self.remainders.get(&key).copied().unwrap_or_else(|| self.fresh(divisor));
        self.remainders.insert(key, unknown);
        self.below(unknown, divisor)
    }

    fn quotient(&mut self, dividend: &Value, divisor: &BigInt) -> Value {
        let whole = dividend.sum.plus_times(&self.remainder(dividend, divisor).sum, -BigInt::one());
        let sum = whole.times(BigRational::new(BigInt::one(), divisor.clone()));
        Value { sum, least: &dividend.least / divisor, most: &dividend.most / divisor }
    }

    /// `None` if it may wrap, or is no sum.
    fn result(&mut self, op: &Op, size: u8) -> Option<Value> {
        let (op, left, right) = match *op {
            Op::Assign { value, .. } => return self.value(value, size).map(Rc::unwrap_or_clone),
            Op::Unary { op: UnaryOp::ZeroExtend, size: from, value, .. } => {
                let value = self.value(value, from)?;
                return Some(self.remainder(&value, &modulus(size)));
            }
            Op::Binary { op, left, right, .. } => {
                (op, self.value(left, size)?, self.value(right, size)?)
            }
            _ => return None,
        };
        let power =
            || Some(BigInt::one() << right.constant()?.to_u8().filter(|&it| it < 8 * size)?);
        let divisor = || right.constant().filter(|it| it.is_positive());
        let exact = match op {
            BinaryOp::Add => Value {
                sum: left.sum.plus_times(&right.sum, BigInt::one()),
                least: &left.least + &right.least,
                most: &left.most + &right.most,
            },
            BinaryOp::Sub => Value {
                sum: left.sum.plus_times(&right.sum, -BigInt::one()),
                least: &left.least - &right.most,
                most: &left.most - &right.least,
            },
            BinaryOp::Mul => match left.constant() {
                Some(factor) => right.times(factor),
                None => left.times(right.constant()?),
            },
            BinaryOp::Shl => left.times(&power()?),
            BinaryOp::Shr { signed: false } => self.quotient(&left, &power()?),
            BinaryOp::Div { signed: false } => self.quotient(&left, divisor()?),
            BinaryOp::Rem { signed: false } => self.remainder(&left, divisor()?),
            BinaryOp::And => {
                let end: BigInt = right.constant()? + 1;
                (end.magnitude().count_ones() == 1).then(|| self.remainder(&left, &end))?
            }
            _ => return None,
        };
        let [least, most] = self.bounds(&exact.sum);
        let (least, most) = (least.max(exact.least), most.min(exact.most));
        (!least.is_negative() && most < modulus(size)).then_some(Value {
            sum: exact.sum,
            least,
            most,
        })
    }

    /// `dest = x op divisor`, if a register of that size holds `x`.
    fn division(&self, dest: Reg, op: BinaryOp, x: &Sum, divisor: &BigInt) -> Option<Op> {
        let size = self.body.registers[dest].size;
        let holders = self
            .held
            .iter()
            .filter(|(reg, value)| value.sum == *x && self.body.registers[**reg].size == size);
        let left = Operand::Reg(*holders.map(|it| it.0).min()?);
        let right = Operand::Const(divisor.to_u128().filter(|&it| truncate(it, size) == it)?);
        Some(Op::Binary { dest, op, left, right })
    }

    /// A `q` is `x / d` just if `x - d * q` lies between 0 and `d - 1`.
    fn as_quotient(&self, dest: Reg, quotient: &Value) -> Option<Op> {
        // The remainders of the shifts are younger than the dividend.
        let (oldest, factor) = quotient.sum.0.iter().find(|it| *it.0 != ONE)?;
        let division = |x: &Rc<Value>| {
            let divisor = (x.sum.0.get(oldest)? / factor).round().to_integer();
            (divisor.is_positive() && divisor.magnitude().count_ones() > 1).then_some(())?;
            let [least, most] = self.bounds(&x.sum.plus_times(&quotient.sum, -&divisor));
            (!least.is_negative() && most < divisor).then_some(())?;
            Some((
                divisor.clone(),
                self.division(dest, BinaryOp::Div { signed: false }, &x.sum, &divisor)?,
            ))
        };
        self.held.values().filter_map(division).min_by(|a, b| a.0.cmp(&b.0)).map(|it| it.1)
    }

    fn as_remainder(&self, dest: Reg, value: &Value) -> Option<Op> {
        let ((dividend, divisor), _) =
            self.remainders.iter().find(|it| value.sum == Sum::of(*it.1))?;
        self.division(dest, BinaryOp::Rem { signed: false }, dividend, divisor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The divisor that `(x * factor) >> shift` is found to stand for, where `x` has two bytes.
    fn divisor_found(factor: u64, shift: u32) -> Option<u64> {
        let text = format!(
            "fn @f (x:2) -> 8 {{\nw = zext.2 x\np = mul w, {factor}\nq = ushr p, {shift}\nreturn q\n}}\n"
        );
        let mut program = crate::parse(&text).unwrap();
        let body = program.functions.values_mut().next()?.body.as_mut()?;
        restore_divisions(body);
        match body.blocks[body.entry()].insts.last()?.op {
            Op::Binary { op: BinaryOp::Div { .. }, right: Operand::Const(it), .. } => {
                Some(it as u64)
            }
            _ => None,
        }
    }

    #[test]
    fn only_a_product_that_is_right_for_every_number_becomes_a_division() {
        for (divisor, shift) in [(3, 32), (7, 24), (10, 35), (100, 30), (641, 31), (1000, 40)] {
            let reciprocal = (1 << shift) / divisor + 1;
            assert_eq!(divisor_found(reciprocal, shift), Some(divisor));
            for factor in [reciprocal - 1, reciprocal + 40, reciprocal + 3000, reciprocal + 90_000]
            {
                let is_right =
                    |found: u64| (0..1 << 16).all(|x| (x * factor) >> shift == x / found);
                assert!(divisor_found(factor, shift).is_none_or(is_right), "{factor} >> {shift}");
            }
            assert_eq!(divisor_found(reciprocal - 1, shift), None);
        }
    }
}
