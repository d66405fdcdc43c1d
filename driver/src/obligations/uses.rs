//! Does to data all that safe code could: reads it, writes through it, and drops it.
//!
//! Guarantees that a value of an abstract type inside it becomes a variable, which has steps of its own.

use std::collections::BTreeSet;

use shapecheck_ir::{Address, ChoiceKind, FunctionBuilder, Op};

use super::context::{Hold, Kind, Loan};
use super::overlaps::Noted;
use super::scene::{Id, Live, Scene, State};
use super::{Access, EntryId, Writer, choose, give_up_proof};
use crate::api::{adt_of, field_types, is_cell, is_raw_pointer};
use crate::lowering::{Lowered, Place};
use crate::model::{AdtKind, DefId, Ty, TyKind, Visibility};

/// Types that contain themselves are followed this far.
const MAX_DEPTH: usize = 12;
/// And through this many parts, since one that contains itself several times grows with each level.
const MAX_PARTS: usize = 1024;

/// The variable that a value lies in or was got from.
pub struct Usage<'a> {
    pub scene: &'a Scene,
    pub id: Id,
    /// None if the value gives no references but itself.
    pub noted: Option<&'a Noted>,
}

impl Usage<'_> {
    pub fn origin(&self) -> Option<EntryId> {
        match self.scene.get(self.id).variable.kind {
            Kind::Item { origin, .. } => origin,
            Kind::Stored | Kind::Lender { .. } | Kind::Pool | Kind::Abstract => None,
        }
    }
}

/// A value in use.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub place: &'a Place,
    pub access: Access,
    /// How the story spells it.
    pub spelling: &'a str,
    pub depth: usize,
    /// Whether it is, or gives, a reference that the caller has made itself to a part of what it has.
    pub is_reborrow: bool,
}

impl<'a> Value<'a> {
    pub(super) fn part<'b>(
        &self,
        place: &'b Place,
        access: Access,
        spelling: &'b str,
    ) -> Value<'b> {
        Value { place, access, spelling, depth: self.depth + 1, is_reborrow: false }
    }

    /// A whole variable.
    pub(super) fn of(live: &'a Live, access: Access) -> Value<'a> {
        let (place, spelling) = (&live.place, &live.spelling);
        Value { place, access, spelling, depth: 0, is_reborrow: false }
    }

    /// The access that it gives to what it owns but cannot give away.
    pub(super) fn inner_access(&self) -> Access {
        if self.access == Access::Shared { Access::Shared } else { Access::Mutable }
    }
}

impl Writer<'_, '_> {
    /// An owned value is gone afterwards.
    pub(super) fn use_part(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        usage: &Usage,
    ) -> Lowered<()> {
        let ty = &value.place.ty;
        self.draft.parts_used = if value.depth == 0 { 0 } else { self.draft.parts_used + 1 };
        if self.is_abstract(ty) {
            return self.use_abstract(out, value, usage);
        }
        let is_plain = self.is_plain(ty);
        if is_plain {
            self.script_read(out, ty, value.spelling, value.access);
            self.lowerer.emitter(out).observe(value.place)?;
        } else if value.depth >= MAX_DEPTH || self.draft.parts_used > MAX_PARTS {
            self.unmodelled(out, ty);
        } else if self.use_inside(out, value, usage)? {
            return Ok(());
        }
        match value.access {
            Access::Owned if is_plain => self.drop_value(out, value.place),
            Access::Owned => self.drop_part(out, value),
            Access::Mutable => self.overwrite(out, value, usage),
            Access::Shared => Ok(()),
        }
    }

    pub(super) fn drop_part(&mut self, out: &mut FunctionBuilder, value: Value) -> Lowered<()> {
        self.script_drop(out, &value.place.ty, value.spelling);
        self.drop_value(out, value.place)
    }

    /// A value that borrows nothing is consumed by itself. For any other the step ends here, in a
    /// context in which that value borrows the data.
    fn use_abstract(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        usage: &Usage,
    ) -> Lowered<()> {
        let is_view = adt_of(&value.place.ty).is_some_and(|adt| self.api.has_lifetimes(adt));
        let end = out.block();
        let ty = &value.place.ty;
        let has_address =
            self.lowerer.scalars(ty).is_none_or(|all| all.iter().any(|it| it.is_address));
        // A copy of such a value can do all that a reference to it can, but for being stored back.
        let is_number = self.lowerer.is_copy(ty) && !has_address;
        if (value.access == Access::Owned || is_number) && !is_view {
            let mut scene = Scene::new(end);
            let id =
                self.add_part(out, &mut scene, value.place, value.spelling, None, BTreeSet::new())?;
            let mut all = usage.scene.clone();
            let others = all.variables.keys().copied().collect();
            all.variables.insert(id, scene.get(id).clone());
            self.require_separate(out, &all, &BTreeSet::from([id]), &others)?;
            self.consume(out, scene)?;
            if value.access == Access::Mutable {
                out.switch_to(end);
                return self.overwrite_abstract(out, value);
            }
        } else {
            let blocks = choose(out, ChoiceKind::Even, 2);
            out.switch_to(blocks[1]);
            let mut scene = usage.scene.clone();
            self.name(out, &mut scene, usage.id);
            let (old, new) = (&usage.scene.get(usage.id).spelling, &scene.get(usage.id).spelling);
            let spelling = &value.spelling.replacen(old, new, 1);
            if scene.get(usage.id).state != State::Held {
                scene.get_mut(usage.id).state = State::Changed;
            }
            let hold = if value.access == Access::Shared { Hold::Shared } else { Hold::Mutable };
            let loans = BTreeSet::from([Loan { lender: usage.id, slot: None, hold }]);
            let (place, spelling) = match value.access {
                Access::Owned => (value.place.clone(), spelling.clone()),
                access => {
                    let prefix = if access == Access::Mutable { "&mut " } else { "&" };
                    (
                        self.lowerer.emitter(out).borrow(value.place, access == Access::Mutable)?,
                        format!("{prefix}{spelling}"),
                    )
                }
            };
            self.add_part(out, &mut scene, &place, &spelling, None, loans)?;
            self.consume(out, scene)?;
            out.switch_to(blocks[0]);
            if value.access == Access::Owned {
                self.drop_part(out, value)?;
            }
            out.jump(end);
        }
        out.switch_to(end);
        Ok(())
    }

    /// Perhaps stores any other value of an abstract type that owns nothing.
    fn overwrite_abstract(&mut self, out: &mut FunctionBuilder, value: Value) -> Lowered<()> {
        let blocks = choose(out, ChoiceKind::Even, 2);
        out.switch_to(blocks[1]);
        let mut scene = Scene::new(blocks[0]);
        let id = self.produce_abstract(out, &mut scene, &value.place.ty, false)?;
        self.narrate(out, format!("{} = {};", value.spelling, scene.get(id).spelling));
        self.lowerer.emitter(out).assign(value.place, &scene.get(id).place)?;
        self.remove(out, &mut scene, id);
        out.jump(blocks[0]);
        out.switch_to(blocks[0]);
        Ok(())
    }

    /// Uses what the value holds or refers to. Says whether that leaves nothing of an owned value.
    fn use_inside(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        usage: &Usage,
    ) -> Lowered<bool> {
        let (store, ty) = (self.store, &value.place.ty);
        let is = |path| adt_of(ty) == Some(store.std_type(path));
        match ty.kind() {
            TyKind::Ref { .. } | TyKind::Adt { .. }
                if !matches!(ty.kind(), TyKind::Adt { .. }) || is("boxed::Box") =>
            {
                let is_shared = matches!(ty.kind(), TyKind::Ref { mutable: false, .. });
                let access = if is_shared { Access::Shared } else { value.inner_access() };
                let pointee = self.lowerer.emitter(out).deref(value.place)?;
                if matches!(ty.kind(), TyKind::Ref { .. }) && !value.is_reborrow {
                    self.compare_reference(out, value, access, usage)?;
                }
                if usage.scene.get(usage.id).variable.loans.is_empty()
                    && matches!(ty.kind(), TyKind::Ref { .. })
                {
                    // A reference that borrows nothing is how `Box::leak` hands a block over.
                    let address = self.lowerer.emitter(out).address(&pointee)?;
                    out.emit(Op::Disown(address));
                }
                if matches!(pointee.ty.kind(), TyKind::Dyn { .. }) {
                    self.use_through_traits(
                        out,
                        value.part(&pointee, access, value.spelling),
                        usage,
                    )?;
                } else {
                    self.use_part(
                        out,
                        value.part(&pointee, access, &format!("*{}", value.spelling)),
                        usage,
                    )?;
                }
            }
            _ if is_raw_pointer(store, ty) => {
                let (size, address) =
                    (self.pointer_size(), self.lowerer.emitter(out).address(value.place)?);
                let pointer = out.load(Address::new(address, 0), size);
                out.emit(Op::Disown(pointer));
            }
            TyKind::Slice(_) | TyKind::Array(..) => {
                self.script_elements(out, value);
                self.use_elements(out, value, usage)?
            }
            _ if is_cell(store, ty) && !self.implements(ty, "ops::Deref") => {
                self.use_cell(out, value)?
            }
            TyKind::Adt { args, .. }
                if is("vec::Vec")
                    && value.access == Access::Owned
                    && !self.api.held_by_records(&args[0]).is_empty() =>
            {
                self.pop_some(out, value, usage)?
            }
            _ if is("pin::Pin") => self.unmodelled(out, ty),
            TyKind::Adt { args, .. }
                if self.lowerer.is_opaque(ty) && args.iter().all(|it| self.is_plain(it)) =>
            {
                self.lowerer.emitter(out).observe(value.place)?
            }
            _ if self.has_visible_fields(ty) => return self.use_fields(out, value, usage),
            _ => return self.use_through_traits(out, value, usage),
        }
        Ok(false)
    }

    pub(super) fn has_visible_fields(&self, ty: &Ty) -> bool {
        let Some(def) = adt_of(ty) else { return matches!(ty.kind(), TyKind::Tuple(_)) };
        self.store.item(def).as_adt().is_some_and(|adt| {
            let mut fields = adt.variants.iter().flat_map(|variant| &variant.fields);
            adt.kind != AdtKind::Union && fields.all(|field| field.visibility == Visibility::Public)
        })
    }

    fn use_fields(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        usage: &Usage,
    ) -> Lowered<bool> {
        let ty = &value.place.ty;
        let is_taken_apart = value.access == Access::Owned && self.destructor(ty).is_none();
        let access = if is_taken_apart { Access::Owned } else { value.inner_access() };
        let layout = self.lowerer.layout(ty)?;
        let variants = self.variants(out, value.place)?;
        let end = out.block();
        for (variant, block) in variants {
            out.switch_to(block);
            self.script_match(out, ty, value.spelling, variant, access);
            for index in 0..layout.fields[variant].len() {
                let field = self.lowerer.emitter(out).field(value.place, variant, index)?;
                let spelling = self.spell_field(ty, value.spelling, variant, index);
                let part = value.part(&field, access, &spelling);
                self.use_part(out, Value { is_reborrow: value.is_reborrow, ..part }, usage)?;
            }
            out.jump(end);
        }
        out.switch_to(end);
        Ok(is_taken_apart)
    }

    /// Perhaps stores another value, and drops the one that was there.
    pub(super) fn overwrite(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        usage: &Usage,
    ) -> Lowered<()> {
        let ty = &value.place.ty;
        match ty.kind() {
            // These have been written an element at a time.
            TyKind::Slice(_) | TyKind::Array(..) if !self.is_plain(ty) => return Ok(()),
            TyKind::Slice(_) => {
                self.script_elements(out, value);
                return self.use_elements(out, value, usage);
            }
            TyKind::Str => {
                let rewrite = self.lowerer.model_function("stand_in::rewrite", Vec::new())?;
                let mut emitter = self.lowerer.emitter(out);
                let text = emitter.borrow(value.place, true)?;
                return emitter.call(&rewrite, &[text], &Place::unit(), None);
            }
            _ if !self.can_make(ty) => {
                self.unmodelled(out, &Ty::reference(true, ty.clone()));
                return Ok(());
            }
            _ => {}
        }
        let blocks = choose(out, ChoiceKind::Even, 2);
        out.switch_to(blocks[1]);
        let new = self.make_any(out, ty)?;
        let phrase = self.describe(out, &new);
        self.say(out, phrase.within(&format!("{} = ", value.spelling), ";"));
        let old = self.exchange(out, value.place, &new)?;
        self.drop_value(out, &old)?;
        [old, new].iter().for_each(|place| self.lowerer.emitter(out).leave(place));
        out.jump(blocks[0]);
        out.switch_to(blocks[0]);
        Ok(())
    }

    pub(super) fn exchange(
        &mut self,
        out: &mut FunctionBuilder,
        place: &Place,
        new: &Place,
    ) -> Lowered<Place> {
        let mut emitter = self.lowerer.emitter(out);
        let old = emitter.variable(&place.ty, None)?;
        emitter.assign(&old, place)?;
        emitter.assign(place, new)?;
        Ok(old)
    }

    pub(super) fn unmodelled(&mut self, out: &mut FunctionBuilder, ty: &Ty) {
        let name = self.store.display(ty);
        give_up_proof(
            out,
            format!("what a caller can do with the `{name}` that it gives is not modelled"),
        );
    }

    pub(super) fn is_formatter(&self, ty: &Ty) -> bool {
        adt_of(ty) == Some(self.store.std_type("fmt::Formatter"))
    }

    /// Whether a value of the type is just data, which reading it and dropping it use up.
    pub(super) fn is_plain(&mut self, ty: &Ty) -> bool {
        self.is_plain_within(ty, &mut Vec::new())
    }

    fn is_plain_within(&mut self, ty: &Ty, seen: &mut Vec<Ty>) -> bool {
        match ty.kind() {
            TyKind::Bool
            | TyKind::Char
            | TyKind::Int(_)
            | TyKind::Float(_)
            | TyKind::Str
            | TyKind::Never => true,
            TyKind::StandIn { .. } | TyKind::Const(_) | TyKind::Symbol { .. } => true,
            TyKind::Tuple(fields) => fields.iter().all(|field| self.is_plain_within(field, seen)),
            TyKind::Array(element, _) | TyKind::Slice(element) => {
                self.is_plain_within(element, seen)
            }
            TyKind::Adt { .. } if seen.contains(ty) => true,
            TyKind::Adt { .. }
                if self.is_abstract(ty)
                    || is_raw_pointer(self.store, ty)
                    || is_cell(self.store, ty) =>
            {
                false
            }
            TyKind::Adt { def, args, .. } if seen.len() < 64 => {
                seen.push(ty.clone());
                if self.lowerer.is_opaque(ty) {
                    return !self.store.has_lifetimes(*def)
                        && args.iter().all(|arg| self.is_plain_within(arg, seen));
                }
                if self.has_visible_fields(ty) {
                    let fields: Vec<Ty> = field_types(self.store, *def)
                        .iter()
                        .map(|field| self.lowerer.instantiate(field, args))
                        .collect();
                    return fields.iter().all(|field| self.is_plain_within(field, seen));
                }
                // The caller's own formatter comes back to it as it went.
                self.is_formatter(ty)
                    || *def == self.store.std_type("string::String")
                    || ["boxed::Box", "vec::Vec"].iter().any(|it| *def == self.store.std_type(it))
                        && self.is_plain_within(&args[0], seen)
                    || !self.api.has_lifetimes(*def)
                        && !self.api.is_sensitive(*def)
                        && !self.holds_functions(ty, &mut Vec::new())
                        && args.iter().all(|arg| self.is_plain_within(arg, seen))
                        && !self.implements(ty, "ops::Deref")
                        && !self.implements(ty, "iter::Iterator")
            }
            _ => false,
        }
    }

    /// Whether its methods may call what it was made from, as those of a waker do.
    pub(super) fn holds_functions(&self, ty: &Ty, seen: &mut Vec<DefId>) -> bool {
        ty.any(&mut |part| match part.kind() {
            TyKind::FnPtr(_) | TyKind::Dyn { .. } => true,
            TyKind::Adt { def, .. } if !seen.contains(def) => {
                seen.push(*def);
                field_types(self.store, *def).iter().any(|field| self.holds_functions(field, seen))
            }
            _ => false,
        })
    }
}
