//! Does to a result all that safe code could: reads it, writes through it, calls its methods, keeps
//! it as the value that the client goes on with, and drops it.

use shapecheck_ir::{Address, ChoiceKind, FunctionBuilder, Op};

use super::calls::Call;
use super::invoke::Sink;
use super::roots::choose;
use super::{Access, Client, Lender, Target};
use crate::lowering::{Lowered, Place};
use crate::model::{AdtKind, DefId, Ty, TyKind, Visibility};
use crate::survey::{Tie, adt_of, field_types, is_cell, is_raw_pointer, leaves};

/// Types that contain themselves are followed this far.
const MAX_DEPTH: usize = 12;
/// And through this many parts, since one that contains itself several times grows with each level.
const MAX_PARTS: usize = 1024;

/// Where a value came from.
#[derive(Clone)]
pub struct Origin<'a> {
    /// None for a public field.
    pub call: Option<&'a Call>,
    pub tie: Tie,
    /// Whether it may borrow an argument other than the subject.
    pub lends_argument: bool,
    pub sink: Option<&'a Sink>,
    /// What any part of it that borrows has for its lender.
    pub lender: Option<(Lender, Place)>,
    /// The values that live on beside it.
    pub neighbours: Vec<Place>,
    /// The subject of the call, if it lives on.
    pub subject: Option<(Place, Access)>,
}

impl<'a> Origin<'a> {
    pub fn of(call: Option<&'a Call>) -> Origin<'a> {
        Origin {
            call,
            tie: Tie::Borrow,
            lends_argument: false,
            sink: None,
            lender: None,
            neighbours: Vec::new(),
            subject: None,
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
}

impl<'a> Value<'a> {
    pub(super) fn part<'b>(
        &self,
        place: &'b Place,
        access: Access,
        spelling: &'b str,
    ) -> Value<'b> {
        Value { place, access, spelling, depth: self.depth + 1 }
    }

    /// The access that it gives to what it owns but cannot give away.
    fn inner_access(&self) -> Access {
        if self.access == Access::Shared { Access::Shared } else { Access::Mutable }
    }
}

impl Client<'_, '_> {
    /// An owned value is gone afterwards.
    pub(super) fn use_value(
        &mut self,
        out: &mut FunctionBuilder,
        place: &Place,
        access: Access,
        spelling: &str,
        origin: &Origin,
    ) -> Lowered<()> {
        self.use_part(out, Value { place, access, spelling, depth: 0 }, origin)
    }

    pub(super) fn use_field(
        &mut self,
        out: &mut FunctionBuilder,
        target: &Target,
        index: usize,
        name: &str,
    ) -> Lowered<()> {
        let place = self.lowerer.emitter(out).field(&target.place, 0, index)?;
        let access =
            if target.subject.access == Access::Shared { Access::Shared } else { Access::Mutable };
        let spelling = format!("{}.{name}", self.variable_name(&target.subject.ty));
        self.use_value(out, &place, access, &spelling, &Origin::of(None))?;
        self.check_invariant(out, &target.place, None)
    }

    pub(super) fn use_all_fields(
        &mut self,
        out: &mut FunctionBuilder,
        target: &Target,
        access: Access,
    ) -> Lowered<()> {
        let lender = target.subject.lender.clone().zip(target.lender.clone());
        let lender =
            lender.map(|(lender, place)| (Lender { is_replaceable: false, ..lender }, place));
        let spelling = self.variable_name(&target.subject.ty);
        let value = Value { place: &target.place, access, spelling: &spelling, depth: 0 };
        if !self.use_fields(out, value, &Origin { lender, ..Origin::of(None) })?
            && access == Access::Owned
        {
            self.drop_value(out, &target.place)?;
        }
        Ok(())
    }

    pub(super) fn use_part(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        origin: &Origin,
    ) -> Lowered<()> {
        let ty = &value.place.ty;
        self.parts_used = if value.depth == 0 { 0 } else { self.parts_used + 1 };
        if self.survey.is_abstract(ty) {
            self.check_invariant(out, value.place, origin.call)?;
            return match value.access {
                Access::Owned => self.use_owned_abstract(out, value, origin),
                _ => self.use_borrowed_abstract(out, value, origin),
            };
        }
        let is_plain = self.is_plain(ty);
        if is_plain {
            self.script_read(out, value);
            self.lowerer.emitter(out).observe(value.place)?;
        } else if value.depth >= MAX_DEPTH || self.parts_used > MAX_PARTS {
            self.unmodelled(out, ty, origin)?;
        } else if self.use_inside(out, value, origin)? {
            return Ok(());
        }
        match value.access {
            Access::Owned => self.drop_value(out, value.place),
            Access::Mutable => self.overwrite(out, value, origin),
            Access::Shared => Ok(()),
        }
    }

    /// Uses what the value holds or refers to. Says whether that leaves nothing of an owned value.
    fn use_inside(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        origin: &Origin,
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
                if origin.tie == Tie::Free && matches!(ty.kind(), TyKind::Ref { .. }) {
                    // A reference that borrows nothing is how `Box::leak` hands a block over.
                    let address = self.lowerer.emitter(out).address(&pointee)?;
                    out.emit(Op::Disown(address));
                }
                if matches!(pointee.ty.kind(), TyKind::Dyn { .. }) {
                    self.use_through_traits(
                        out,
                        value.part(&pointee, access, value.spelling),
                        origin,
                    )?;
                } else {
                    self.use_part(
                        out,
                        value.part(&pointee, access, &format!("*{}", value.spelling)),
                        origin,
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
                self.use_elements(out, value, origin)?
            }
            _ if is("cell::Cell") && self.can_make(ty) => {
                self.overwrite(out, Value { access: Access::Mutable, ..value }, origin)?
            }
            _ if is_cell(store, ty) && !self.implements(ty, "ops::Deref") || is("pin::Pin") => {
                self.unmodelled(out, ty, origin)?
            }
            _ if self.has_visible_fields(ty) => return self.use_fields(out, value, origin),
            _ => return self.use_through_traits(out, value, origin),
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
        origin: &Origin,
    ) -> Lowered<bool> {
        let ty = &value.place.ty;
        let is_taken_apart = value.access == Access::Owned && self.destructor(ty).is_none();
        let access = if is_taken_apart { Access::Owned } else { value.inner_access() };
        let layout = self.lowerer.layout(ty)?;
        let is_enum = adt_of(ty).is_some_and(|def| {
            self.store.item(def).as_adt().is_some_and(|adt| adt.kind == AdtKind::Enum)
        });
        let variants = if is_enum {
            self.lowerer.emitter(out).match_variant(value.place)?
        } else {
            vec![(0, out.current())]
        };
        let end = out.block();
        for (variant, block) in variants {
            out.switch_to(block);
            if is_enum {
                self.script_match(out, value, variant, access);
            }
            let mut emitter = self.lowerer.emitter(out);
            let mut fields = (0..layout.fields[variant].len())
                .map(|index| emitter.field(value.place, variant, index))
                .collect::<Lowered<Vec<_>>>()?;
            if is_taken_apart
                && fields.len() > 1
                && ty.any(&mut |part| self.survey.is_abstract(part))
            {
                // Separation is asked of whole blocks, so each part needs one of its own.
                for field in &mut fields {
                    let own = emitter.variable(&field.ty, None)?;
                    emitter.assign(&own, field)?;
                    *field = own;
                }
            }
            for (index, field) in fields.iter().enumerate() {
                let mut origin = origin.clone();
                if is_taken_apart {
                    origin.neighbours.extend(
                        fields[index + 1..]
                            .iter()
                            .filter(|later| later.ty.any(&mut |part| self.survey.is_abstract(part)))
                            .cloned(),
                    );
                }
                let spelling = self.spell_field(ty, value.spelling, variant, index);
                self.use_part(out, value.part(field, access, &spelling), &origin)?;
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
        origin: &Origin,
    ) -> Lowered<()> {
        let ty = &value.place.ty;
        match ty.kind() {
            // These have been written an element at a time.
            TyKind::Slice(_) | TyKind::Array(..) if !self.is_plain(ty) => return Ok(()),
            TyKind::Slice(_) => {
                self.script_elements(out, value);
                return self.use_elements(out, value, origin);
            }
            _ if !self.can_make(ty) => {
                return self.unmodelled(out, &Ty::reference(true, ty.clone()), origin);
            }
            _ => {}
        }
        let blocks = choose(out, ChoiceKind::Even, 2);
        out.switch_to(blocks[1]);
        let new = self.make_any(out, ty)?;
        let phrase = self.describe(out, &new, None);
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

    pub(super) fn unmodelled(
        &mut self,
        out: &mut FunctionBuilder,
        ty: &Ty,
        origin: &Origin,
    ) -> Lowered<()> {
        let name = self.store.display(ty);
        let call = origin.call.ok_or_else(|| format!("a `{name}`, whose uses are not modelled"))?;
        self.leave_out(
            out,
            call.entry,
            &format!("what a caller can do with the `{name}` that it gives is not modelled"),
        );
        Ok(())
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
            TyKind::StandIn { .. } | TyKind::Const(_) => true,
            TyKind::Tuple(fields) => fields.iter().all(|field| self.is_plain_within(field, seen)),
            TyKind::Array(element, _) | TyKind::Slice(element) => {
                self.is_plain_within(element, seen)
            }
            TyKind::Adt { .. } if seen.contains(ty) => true,
            TyKind::Adt { .. }
                if self.survey.is_abstract(ty)
                    || is_raw_pointer(self.store, ty)
                    || is_cell(self.store, ty) =>
            {
                false
            }
            TyKind::Adt { def, args, .. } if seen.len() < 64 => {
                seen.push(ty.clone());
                if self.has_visible_fields(ty) {
                    let fields: Vec<Ty> = field_types(self.store, *def)
                        .iter()
                        .map(|field| self.lowerer.instantiate(field, args))
                        .collect();
                    return fields.iter().all(|field| self.is_plain_within(field, seen));
                }
                // The client's own formatter comes back to it as it went.
                *def == self.store.std_type("fmt::Formatter")
                    || *def == self.store.std_type("string::String")
                    || !self.survey.has_lifetimes(*def)
                        && !self.survey.is_sensitive(*def)
                        && !self.holds_functions(ty, &mut Vec::new())
                        && args.iter().all(|arg| self.is_plain_within(arg, seen))
                        && !self.implements(ty, "ops::Deref")
                        && !self.implements(ty, "iter::Iterator")
            }
            _ => false,
        }
    }

    /// Whether its methods may call what it was made from, as those of a waker do.
    fn holds_functions(&self, ty: &Ty, seen: &mut Vec<DefId>) -> bool {
        ty.any(&mut |part| match part.kind() {
            TyKind::FnPtr(_) | TyKind::Dyn { .. } => true,
            TyKind::Adt { def, .. } if !seen.contains(def) => {
                seen.push(*def);
                field_types(self.store, *def).iter().any(|field| self.holds_functions(field, seen))
            }
            _ => false,
        })
    }

    /// Whether a result could refer to memory that the subject frees, other than as a value that is
    /// built and used by itself.
    pub(super) fn may_dangle(&mut self, ty: &Ty, tie: Tie) -> bool {
        leaves(self.store, ty).iter().any(|leaf| match adt_of(leaf) {
            Some(adt) if self.survey.is_abstract(leaf) => {
                self.survey.has_lifetimes(adt)
                    && (tie != Tie::Free || !self.survey.is_constructible(leaf))
            }
            _ => !self.is_plain(leaf) && !is_raw_pointer(self.store, leaf),
        })
    }
}
