//! A pool holds any number of handles of each type of a family.
//!
//! Rust may move any value, so no code can tell apart two handles with the same bytes. A pool keeps
//! those bytes once for each type, with a count, and a handle with other bytes goes to another pool.
//! A handle that is forgotten is like one that stays in the pool.

use shapecheck_ir::{Address, BinaryOp, BlockId, Comparison, FunctionBuilder, Op, Operand};

use super::family::{Family, Member};
use crate::lowering::{Lowered, Place, Scalar};
use crate::model::{IntTy, Ty, TyKind};
use crate::obligations::Writer;

/// On every target, so that a smaller count of the crate's can be seen to overflow.
pub const COUNT_SIZE: u8 = 8;
const COUNT_BITS: u32 = 60;

pub fn count_type() -> Ty {
    Ty::new(TyKind::Int(IntTy { signed: false, size: Some(COUNT_SIZE) }))
}

pub struct Pool {
    pub family: std::rc::Rc<Family>,
    pub place: Place,
    /// The story has a vector for each type, and a tuple of those if there are several.
    pub name: String,
}

impl Pool {
    fn index(&self, ty: &Ty) -> usize {
        self.family.types().position(|each| each == ty).expect("only handles go in a pool")
    }

    pub fn list(&self, ty: &Ty) -> String {
        match self.family.members.len() {
            1 => self.name.clone(),
            _ => format!("{}.{}", self.name, self.index(ty)),
        }
    }

    pub fn declaration(&self) -> String {
        match self.family.members.len() {
            1 => format!("let mut {} = vec![];", self.name),
            count => format!("let mut {} = ({});", self.name, vec!["vec![]"; count].join(", ")),
        }
    }

    pub fn push(&self, ty: &Ty, spelling: &str) -> String {
        format!("{}.push({spelling});", self.list(ty))
    }
}

impl Writer<'_, '_> {
    pub(super) fn empty_pool(&mut self, out: &mut FunctionBuilder, pool: &Pool) -> Lowered<()> {
        for member in &pool.family.members {
            self.set_count(out, pool, &member.ty, Operand::Const(0))?;
            self.erase(out, pool, member)?;
        }
        self.clear_tallies(out, pool)
    }

    /// How many handles were given up for a raw pointer. No run depends on it, but it lets an equality
    /// describe a count that includes them.
    fn tally(&mut self, out: &mut FunctionBuilder, pool: &Pool, ty: &Ty) -> Lowered<Place> {
        self.lowerer.emitter(out).field(&pool.place, 0, 3 * pool.index(ty) + 2)
    }

    /// The last such pointer keeps apart the states in which the memory cannot leak.
    fn keep_pointer(
        &mut self,
        out: &mut FunctionBuilder,
        pool: &Pool,
        pointer: Operand,
    ) -> Lowered<()> {
        let mut emitter = self.lowerer.emitter(out);
        let kept = emitter.field(&pool.place, 0, 3 * pool.family.members.len())?;
        emitter.assign(&kept, &Place::value(kept.ty.clone(), pointer))
    }

    pub(super) fn clear_tallies(&mut self, out: &mut FunctionBuilder, pool: &Pool) -> Lowered<()> {
        for ty in pool.family.types() {
            let tally = self.tally(out, pool, ty)?;
            self.lowerer
                .emitter(out)
                .assign(&tally, &Place::value(count_type(), Operand::Const(0)))?;
        }
        self.keep_pointer(out, pool, Operand::Const(0))
    }

    pub(super) fn add_to_tally(
        &mut self,
        out: &mut FunctionBuilder,
        pool: &Pool,
        ty: &Ty,
        pointer: &Place,
    ) -> Lowered<()> {
        let start = self.lowerer.emitter(out).address(pointer)?;
        let address = out.load(Address::new(start, 0), self.pointer_size());
        self.keep_pointer(out, pool, address)?;
        let tally = self.tally(out, pool, ty)?;
        let old = self.lowerer.emitter(out).scalar(&tally)?;
        let new = out.binary(BinaryOp::Add, COUNT_SIZE, old, Operand::Const(1));
        self.lowerer.emitter(out).assign(&tally, &Place::value(count_type(), new))
    }

    /// Clears the tallies of an empty pool, unless the handle points where `last` did.
    pub(super) fn start_anew(
        &mut self,
        out: &mut FunctionBuilder,
        pool: &Pool,
        handle: &Place,
        last: &Place,
    ) -> Lowered<()> {
        let Some(same) = self.point_alike(out, pool, [handle, last])? else { return Ok(()) };
        let (differs, end) = (out.block(), out.block());
        out.branch(same, 1, end, differs);
        out.switch_to(differs);
        self.clear_tallies(out, pool)?;
        out.jump(end);
        out.switch_to(end);
        Ok(())
    }

    /// Whether two handles have the same first address.
    pub(super) fn point_alike(
        &mut self,
        out: &mut FunctionBuilder,
        pool: &Pool,
        handles: [&Place; 2],
    ) -> Lowered<Option<Operand>> {
        let [left, right] = handles.map(|handle| {
            let mut scalars = pool.family.members[pool.index(&handle.ty)].scalars.iter();
            Some((handle, scalars.find(|scalar| scalar.is_address)?))
        });
        left.zip(right).map(|(left, right)| self.is_same(out, [left, right])).transpose()
    }

    pub(super) fn count(
        &mut self,
        out: &mut FunctionBuilder,
        pool: &Pool,
        ty: &Ty,
    ) -> Lowered<Operand> {
        let mut emitter = self.lowerer.emitter(out);
        let count = emitter.field(&pool.place, 0, 3 * pool.index(ty))?;
        emitter.scalar(&count)
    }

    fn set_count(
        &mut self,
        out: &mut FunctionBuilder,
        pool: &Pool,
        ty: &Ty,
        value: Operand,
    ) -> Lowered<()> {
        let mut emitter = self.lowerer.emitter(out);
        let count = emitter.field(&pool.place, 0, 3 * pool.index(ty))?;
        emitter.assign(&count, &Place::value(count_type(), value))
    }

    /// The bytes of every handle of the type.
    fn specimen(&mut self, out: &mut FunctionBuilder, pool: &Pool, ty: &Ty) -> Lowered<Place> {
        self.lowerer.emitter(out).field(&pool.place, 0, 3 * pool.index(ty) + 1)
    }

    /// What no handle refers to must not stay reachable, or it would never be seen to leak.
    fn erase(&mut self, out: &mut FunctionBuilder, pool: &Pool, member: &Member) -> Lowered<()> {
        let specimen = self.specimen(out, pool, &member.ty)?;
        let start = self.lowerer.emitter(out).address(&specimen)?;
        for scalar in &member.scalars {
            out.store(Address::new(start, 0).plus(scalar.offset), scalar.size, Operand::Const(0));
        }
        Ok(())
    }

    /// Goes to `otherwise` unless the pool has that many handles of the type.
    pub(super) fn require_handles(
        &mut self,
        out: &mut FunctionBuilder,
        pool: &Pool,
        ty: &Ty,
        least: u64,
        otherwise: BlockId,
    ) -> Lowered<()> {
        let count = self.count(out, pool, ty)?;
        let less = Comparison::Lt { signed: false };
        let (lacks, enough) =
            (out.compare(less, COUNT_SIZE, count, Operand::Const(least.into())), out.block());
        out.branch(lacks, 1, otherwise, enough);
        out.switch_to(enough);
        Ok(())
    }

    /// Goes to `occupied` unless the pool is empty.
    pub(super) fn require_empty(
        &mut self,
        out: &mut FunctionBuilder,
        pool: &Pool,
        occupied: BlockId,
    ) -> Lowered<()> {
        for ty in pool.family.types() {
            let (count, next) = (self.count(out, pool, ty)?, out.block());
            out.branch(count, COUNT_SIZE, occupied, next);
            out.switch_to(next);
        }
        Ok(())
    }

    /// A count of 64 bits would take centuries to overflow, and so would the pool's own.
    pub(super) fn bound_counts(&mut self, out: &mut FunctionBuilder, pool: &Pool) -> Lowered<()> {
        let text =
            format!("fewer than 2^{COUNT_BITS} handles share memory, forgotten ones included");
        out.emit(Op::Assumption(text.into()));
        for ty in pool.family.types() {
            let tally = self.tally(out, pool, ty)?;
            for count in [self.count(out, pool, ty)?, self.lowerer.emitter(out).scalar(&tally)?] {
                let limit = Operand::Const(1 << COUNT_BITS);
                let fits = out.compare(Comparison::Lt { signed: false }, COUNT_SIZE, count, limit);
                out.emit(Op::Assume(fits));
            }
        }
        Ok(())
    }

    /// One of the handles at a new address, which the pool still counts.
    pub(super) fn look_at(
        &mut self,
        out: &mut FunctionBuilder,
        pool: &Pool,
        ty: &Ty,
    ) -> Lowered<Place> {
        let specimen = self.specimen(out, pool, ty)?;
        let mut emitter = self.lowerer.emitter(out);
        let handle = emitter.variable(ty, None)?;
        emitter.assign(&handle, &specimen)?;
        Ok(handle)
    }

    pub(super) fn take_specimen(
        &mut self,
        out: &mut FunctionBuilder,
        pool: &Pool,
        ty: &Ty,
    ) -> Lowered<Place> {
        let (handle, count) = (self.look_at(out, pool, ty)?, self.count(out, pool, ty)?);
        let rest = out.binary(BinaryOp::Sub, COUNT_SIZE, count, Operand::Const(1));
        self.set_count(out, pool, ty, rest)?;
        let (was_last, end) = (out.block(), out.block());
        out.branch(rest, COUNT_SIZE, end, was_last);
        out.switch_to(was_last);
        self.erase(out, pool, &pool.family.members[pool.index(ty)])?;
        out.jump(end);
        out.switch_to(end);
        Ok(handle)
    }

    /// The pool must have no handle of the type with other bytes.
    pub(super) fn add(
        &mut self,
        out: &mut FunctionBuilder,
        pool: &Pool,
        handle: &Place,
    ) -> Lowered<()> {
        let specimen = self.specimen(out, pool, &handle.ty)?;
        self.lowerer.emitter(out).assign(&specimen, handle)?;
        let count = self.count(out, pool, &handle.ty)?;
        let more = out.binary(BinaryOp::Add, COUNT_SIZE, count, Operand::Const(1));
        self.set_count(out, pool, &handle.ty, more)
    }

    /// Goes to `belongs` if the handle has the bytes of the pool's others of its type or, where
    /// there are none, an address in common with one of another type.
    pub(super) fn test_kinship(
        &mut self,
        out: &mut FunctionBuilder,
        pool: &Pool,
        handle: &Place,
        belongs: BlockId,
    ) -> Lowered<()> {
        let own = &pool.family.members[pool.index(&handle.ty)];
        let (is_first, is_stranger) = (out.block(), out.block());
        self.require_handles(out, pool, &own.ty, 1, is_first)?;
        let specimen = self.specimen(out, pool, &own.ty)?;
        for scalar in &own.scalars {
            let (same, next) =
                (self.is_same(out, [(handle, scalar), (&specimen, scalar)])?, out.block());
            out.branch(same, 1, next, is_stranger);
            out.switch_to(next);
        }
        out.jump(belongs);

        out.switch_to(is_first);
        for other in pool.family.members.iter().filter(|other| other.ty != own.ty) {
            let done = out.block();
            self.require_handles(out, pool, &other.ty, 1, done)?;
            let specimen = self.specimen(out, pool, &other.ty)?;
            for left in own.scalars.iter().filter(|scalar| scalar.is_address) {
                for right in other.scalars.iter().filter(|scalar| scalar.is_address) {
                    let (same, next) =
                        (self.is_same(out, [(handle, left), (&specimen, right)])?, out.block());
                    out.branch(same, 1, belongs, next);
                    out.switch_to(next);
                }
            }
            out.jump(done);
            out.switch_to(done);
        }
        out.jump(is_stranger);
        out.switch_to(is_stranger);
        Ok(())
    }

    fn is_same(
        &mut self,
        out: &mut FunctionBuilder,
        sides: [(&Place, &Scalar); 2],
    ) -> Lowered<Operand> {
        let [left, right] = sides.map(|(place, scalar)| -> Lowered<Operand> {
            let start = self.lowerer.emitter(out).address(place)?;
            Ok(out.load(Address::new(start, 0).plus(scalar.offset), scalar.size))
        });
        Ok(out.compare(Comparison::Eq, sides[0].1.size, left?, right?))
    }
}
