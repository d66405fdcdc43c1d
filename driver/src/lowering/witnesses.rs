//! Two elements that stand for all those of an array of references, whose length is a symbol.
//!
//! No run of elements can say that each points to something else. So a proof picks any two indices before the call,
//! and follows those elements one by one in each array of that length (Skolem constants, as in Gopan, Reps and
//! Sagiv, 2005). Guarantees that each element, and each two, are the witnesses in some state.

use shapecheck_ir::{BlockId, ChoiceKind, Comparison, Op};

use super::choices::choose;
use super::place::constant;
use super::{Emitter, Lowered, Lowerer, Place};
use crate::model::{Ty, TyKind};

/// Symbols, for one length.
#[derive(Clone)]
pub(super) struct Witnesses {
    indices: [Ty; 2],
    /// Two, unless the array is shorter. A proof keeps states apart by a byte.
    count: Ty,
}

impl Lowerer<'_> {
    /// Gives witnesses to the length of each array of references in `ty`, unless that is one of `lasting`.
    pub fn add_witnesses(&mut self, ty: &Ty, lasting: &[Ty]) {
        ty.walk(&mut |part| {
            if let TyKind::Array(element, length) = part.kind()
                && matches!(length.kind(), TyKind::Symbol { .. })
                && element.any(&mut |it| matches!(it.kind(), TyKind::Ref { .. }))
                && !lasting.contains(length)
                && !self.witnesses.contains_key(length)
            {
                let indices =
                    ["an index", "a later index"].map(|it| self.new_symbol(it, &Ty::usize()));
                let count = self.new_symbol("how many of those there are", &Ty::u8());
                self.witnesses.insert(length.clone(), Witnesses { indices, count });
            }
        });
    }

    pub fn has_witnesses(&self, length: &Ty) -> bool {
        self.witnesses.contains_key(length)
    }
}

impl Emitter<'_, '_> {
    /// Picks the indices for a length that has its value.
    pub fn pick_witnesses(&mut self, length: &Ty) -> Lowered<()> {
        let Some(Witnesses { indices, count }) = self.cx.witnesses.get(length).cloned() else {
            return Ok(());
        };
        let (length, count) = (self.array_length(length)?, self.symbol(&count)?);
        let (word, end) = (self.cx.word, self.out.block());
        for (witnesses, block) in (0..).zip(choose(self.out, ChoiceKind::Even, 3)) {
            self.out.switch_to(block);
            self.set(&count, constant(witnesses as u64))?;
            let mut bound = length;
            for index in indices[..witnesses].iter().rev() {
                let place = self.symbol(index)?;
                self.make_any(&place)?;
                let index = self.scalar(&place)?;
                let is_less =
                    self.out.compare(Comparison::Lt { signed: false }, word, index, bound);
                self.out.emit(Op::Assume(is_less));
                bound = index;
            }
            if witnesses < 2 {
                let is_short =
                    self.out.compare(Comparison::Eq, word, length, constant(witnesses as u64));
                self.out.emit(Op::Assume(is_short));
            }
            self.out.jump(end);
        }
        self.out.switch_to(end);
        Ok(())
    }

    /// Goes on if the array has the first or the second witness, and gives it. Otherwise it goes to `absent`.
    pub fn witness(&mut self, array: &Place, which: usize, absent: BlockId) -> Lowered<Place> {
        let TyKind::Array(_, length) = array.ty.kind() else { return Err("no array".into()) };
        let Witnesses { indices, count } =
            self.cx.witnesses.get(length).cloned().ok_or("an array with no witness")?;
        let (index, count) = (self.array_length(&indices[which])?, self.array_length(&count)?);
        let is_there =
            self.out.compare(Comparison::Lt { signed: false }, 1, constant(which as u64), count);
        let present = self.out.block();
        self.out.branch(is_there, 1, present, absent);
        self.out.switch_to(present);
        self.element(array, index)
    }

    /// Tells a proof to keep the witnesses of the place apart from its other elements, if it is such an array.
    pub fn pin_witnesses(&mut self, array: &Place) -> Lowered<()> {
        let TyKind::Array(element, length) = array.ty.kind() else { return Ok(()) };
        if !self.cx.has_witnesses(length) || !self.cx.has_room(&array.ty) {
            return Ok(());
        }
        let length = constant(self.cx.layout(element)?.size);
        self.for_witnesses(array, |this, witness| {
            let mut at = this.memory(witness)?;
            at.access.is_pinned = true;
            this.out.emit(Op::Touch { at, length });
            Ok(())
        })
    }

    /// Does to the witnesses what is to be done to each element.
    pub(super) fn for_witnesses(
        &mut self,
        array: &Place,
        mut visit: impl FnMut(&mut Self, &Place) -> Lowered<()>,
    ) -> Lowered<()> {
        let end = self.out.block();
        for which in 0..2 {
            let witness = self.witness(array, which, end)?;
            visit(self, &witness)?;
        }
        self.out.jump(end);
        self.out.switch_to(end);
        Ok(())
    }
}
