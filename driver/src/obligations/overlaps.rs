//! Compares the references that lie inside a result, as those in a `Vec<&mut T>` or the items of an `impl Iterator` do.
//!
//! Their number has no bound. So the caller notes any one of them, and compares each later one with that. Guarantees
//! that each two references in the items that are used together are compared in some run, if either can write.

use shapecheck_ir::{Address, BlockId, ChoiceKind, FunctionBuilder, Op, Operand, Reg, Terminator};

use super::context::{Hold, Kind};
use super::scene::{Id, Scene, State};
use super::uses::{Usage, Value};
use super::{Access, Writer, choose};
use crate::api::{adt_of, is_cell, is_raw_pointer, mutability, peel};
use crate::lowering::Lowered;
use crate::model::Ty;

/// What [`Noted::kind`] holds.
const NOTHING: u128 = 0;
const SHARED: u128 = 1;
const MUTABLE: u128 = 2;
const CELL: u128 = 3;

/// What follows if two references overlap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conflict {
    Certain,
    /// The one leads to a cell, which may be a cell of the other's too, or be locked. So only a proof fails.
    Possible,
}

impl Conflict {
    pub fn forbid(self, out: &mut FunctionBuilder, extents: [(Operand, Operand); 2]) {
        if self == Conflict::Certain {
            return out.emit(Op::AssertUnaliased(extents));
        }
        let (end, proofs) = out.runs_and_proofs();
        out.switch_to(proofs);
        out.emit(Op::AssertUnaliased(extents));
        out.jump(end);
        out.switch_to(end);
    }
}

/// The reference that was noted last.
pub struct Noted {
    kind: Reg,
    extent: [Reg; 2],
    /// Whether a shared one is worth noting: a `&mut`, a cell or an owner might spoil it. That is known only when all the items have been gone through.
    notes_shared: Reg,
    has_writer: std::cell::Cell<bool>,
    /// The block that gives the registers their first values, and the one after it.
    prelude: [BlockId; 2],
}

/// Whether the type mentions a `&mut`.
pub fn holds_exclusive(ty: &Ty) -> bool {
    ty.any(&mut |part| mutability(part) == Some(true))
}

impl Writer<'_, '_> {
    /// Whether a value of the type may give references other than itself.
    pub(super) fn holds_references(&mut self, ty: &Ty) -> bool {
        let inside = if mutability(ty).is_some() { peel(ty) } else { ty };
        let is_single = !ty.any(&mut |part| part != ty && mutability(part).is_some());
        !(is_single && (self.is_plain(inside) || self.is_abstract(inside))
            || is_raw_pointer(self.store, ty))
    }

    /// Between a new reference and a variable of the scene.
    pub(super) fn conflict(
        &mut self,
        new: &Ty,
        is_mutable: bool,
        scene: &Scene,
        id: Id,
    ) -> Option<Conflict> {
        let held = scene.get(id);
        (held.state != State::Returned && scene.hold(id) != Some(Hold::Mutable)).then_some(())?;
        if mutability(&held.place.ty)? || is_mutable {
            return Some(Conflict::Certain);
        }
        let (new, old) = (peel(new), peel(&held.place.ty));
        if self.writes_under(new, old) || self.writes_under(old, new) {
            return Some(Conflict::Certain);
        }
        // An item that was kept is watched, so a write shows when it is used.
        let is_watched = matches!(held.variable.kind, Kind::Item { is_watched: true, .. });
        let may_write = self.api.shows_cell(old) || self.api.shows_cell(new) && !is_watched;
        (may_write && new != old).then_some(Conflict::Possible)
    }

    /// Whether the one is a cell that never lends its contents, and the other has no cell.
    fn writes_under(&mut self, cell: &Ty, shared: &Ty) -> bool {
        let name = adt_of(cell).filter(|_| is_cell(self.store, cell));
        let name = name.map(|it| self.store.short_name(it));
        name.is_some_and(|it| &*it == "Cell" || it.starts_with("Atomic"))
            && self.lowerer.is_freeze(shared)
    }

    /// Uses up items that are all live at once.
    pub(super) fn use_together(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        ids: &[Id],
    ) -> Lowered<()> {
        let (mut ids, word) = (ids.to_vec(), self.pointer_size());
        // An item that is a reference is compared for as long as it is a variable.
        ids.sort_by_cached_key(|&id| !self.holds_references(&scene.get(id).place.ty));
        if !ids.first().is_some_and(|&id| self.holds_references(&scene.get(id).place.ty)) {
            return ids.iter().try_for_each(|&id| self.use_item(out, scene, id, None));
        }
        let has_owner = ids.iter().any(|&id| self.lowerer.needs_drop(&scene.get(id).place.ty));
        let noted = Noted {
            kind: out.register(1),
            extent: [out.register(word), out.register(word)],
            notes_shared: out.register(1),
            has_writer: false.into(),
            prelude: [out.current(), out.block()],
        };
        out.switch_to(noted.prelude[1]);
        ids.iter().try_for_each(|&id| self.use_item(out, scene, id, Some(&noted)))?;
        // Any of them might have been used last.
        let [some, end] = [out.block(), out.block()];
        out.branch(noted.kind.into(), 1, some, end);
        out.switch_to(some);
        self.script_touch_noted(out);
        out.emit(Op::Touch {
            at: Address::new(noted.extent[0], 0),
            length: noted.extent[1].into(),
        });
        out.jump(end);
        out.switch_to(noted.prelude[0]);
        let zeros = noted.extent.map(|it| (it, 0));
        let notes_shared = noted.has_writer.get() || has_owner;
        let flags = [(noted.kind, NOTHING), (noted.notes_shared, notes_shared.into())];
        for (dest, value) in zeros.into_iter().chain(flags) {
            out.emit(Op::Assign { dest, value: Operand::Const(value) });
        }
        out.jump(noted.prelude[1]);
        out.switch_to(end);
        Ok(())
    }

    /// For a reference inside an item. `access` is what it gives to its target.
    pub(super) fn compare_reference(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        access: Access,
        usage: &Usage,
    ) -> Lowered<()> {
        let Some(noted) = usage.noted else { return Ok(()) };
        let (scene, is_mutable) = (usage.scene, access == Access::Mutable);
        let kind = match is_mutable {
            true => MUTABLE,
            false if self.api.shows_cell(&value.place.ty) => CELL,
            false => SHARED,
        };
        noted.has_writer.set(noted.has_writer.get() || kind != SHARED);
        let target = format!("&*{}", value.spelling);
        let own = self.lowerer.emitter(out).extent(value.place)?;
        let lenders = scene.lenders(usage.id);
        for (&id, held) in scene.variables.iter().filter(|it| !lenders.contains(it.0)) {
            // The item itself lends this reference, so no program could name the two together.
            if id != usage.id
                && let Some(conflict) = self.conflict(&value.place.ty, is_mutable, scene, id)
            {
                if conflict == Conflict::Certain {
                    self.script_check(out, format!("apart({target}, &*{});", held.spelling));
                }
                let extent = self.lowerer.emitter(out).extent(&held.place)?;
                conflict.forbid(out, [own, extent]);
            }
        }

        let [certain, possible, compared] = [(); 3].map(|()| out.block());
        let case = |other: u128| match (kind, other) {
            (MUTABLE, _) | (_, MUTABLE) => (other, certain),
            _ => (other, if kind == other { compared } else { possible }),
        };
        let (value, cases) = (noted.kind.into(), [SHARED, MUTABLE, CELL].map(case).to_vec());
        out.terminate(Terminator::Switch { value, size: 1, cases, default: compared });
        for (block, conflict) in [(certain, Conflict::Certain), (possible, Conflict::Possible)] {
            out.switch_to(block);
            if conflict == Conflict::Certain {
                self.script_check(out, format!("apart_from_noted({target});"));
            }
            conflict.forbid(out, [own, (noted.extent[0].into(), noted.extent[1].into())]);
            out.jump(compared);
        }
        out.switch_to(compared);

        let [wanted, end] = [out.block(), out.block()];
        let is_wanted = if kind == SHARED { noted.notes_shared.into() } else { Operand::Const(1) };
        out.branch(is_wanted, 1, wanted, end);
        out.switch_to(wanted);
        let blocks = choose(out, ChoiceKind::Even, 2);
        out.switch_to(blocks[0]);
        out.jump(end);
        out.switch_to(blocks[1]);
        self.script_watch(out, format!("note({target});"));
        let kind = Operand::Const(kind);
        for (dest, value) in
            [(noted.kind, kind), (noted.extent[0], own.0), (noted.extent[1], own.1)]
        {
            out.emit(Op::Assign { dest, value });
        }
        out.jump(end);
        out.switch_to(end);
        Ok(())
    }
}
