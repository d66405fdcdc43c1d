//! Does to a result all that safe code could: reads it, writes through it, calls its methods, keeps
//! it as the value that the client goes on with, and drops it.

use shapecheck_ir::{Address, ChoiceKind, Comparison, FunctionBuilder, Op, Operand};

use super::calls::Call;
use super::invoke::Sink;
use super::roots::choose;
use super::{Access, Client, Lender, Subject, Target};
use crate::lowering::{Callee, Lowered, Place};
use crate::model::{AdtKind, Bound, TraitRef, Ty, TyKind, ValuePath, Visibility};
use crate::survey::{Tie, adt_of, field_types, is_cell, is_raw_pointer, leaves};

/// Types that contain themselves are followed this far.
const MAX_DEPTH: usize = 12;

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
struct Value<'a> {
    place: &'a Place,
    access: Access,
    /// How the story spells it.
    spelling: &'a str,
    depth: usize,
}

impl<'a> Value<'a> {
    fn part<'b>(&self, place: &'b Place, access: Access, spelling: &'b str) -> Value<'b> {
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
        self.use_value(out, &place, access, &spelling, &Origin::of(None))
    }

    fn use_part(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        origin: &Origin,
    ) -> Lowered<()> {
        let ty = &value.place.ty;
        if self.survey.is_abstract(ty) {
            return match value.access {
                Access::Owned => self.use_owned_abstract(out, value, origin),
                _ => self.use_borrowed_abstract(out, value, origin),
            };
        }
        let is_plain = self.is_plain(ty);
        if is_plain {
            self.lowerer.emitter(out).observe(value.place)?;
        } else if value.depth == MAX_DEPTH {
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
            TyKind::Slice(_) | TyKind::Array(..) => self.use_elements(out, value, origin)?,
            _ if is("cell::Cell") && self.can_make(ty) => {
                self.overwrite(out, Value { access: Access::Mutable, ..value }, origin)?
            }
            _ if is_cell(store, ty) && !self.implements(ty, "ops::Deref") || is("pin::Pin") => {
                self.unmodelled(out, ty, origin)?
            }
            _ if self.has_visible_fields(ty) => return self.use_fields(out, value, origin),
            _ => self.use_through_traits(out, value, origin)?,
        }
        Ok(false)
    }

    fn has_visible_fields(&self, ty: &Ty) -> bool {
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
            let mut emitter = self.lowerer.emitter(out);
            let fields = (0..layout.fields[variant].len())
                .map(|index| emitter.field(value.place, variant, index))
                .collect::<Lowered<Vec<_>>>()?;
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

    /// Uses any one element.
    fn use_elements(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        origin: &Origin,
    ) -> Lowered<()> {
        let (TyKind::Slice(element) | TyKind::Array(element, _)) = value.place.ty.kind() else {
            return Ok(());
        };
        let is_mutable = value.access != Access::Shared;
        let name = if is_mutable { "iter_mut" } else { "iter" };
        let slice = Ty::new(TyKind::Slice(element.clone()));
        let iter = self.lowerer.function(&ValuePath::Inherent {
            self_ty: slice.clone(),
            name: name.into(),
            args: Vec::new(),
        })?;
        let reference = match value.place.ty.kind() {
            TyKind::Array(..) => {
                let name = if is_mutable { "as_mut_slice" } else { "as_slice" };
                let convert = self.lowerer.function(&ValuePath::Inherent {
                    self_ty: value.place.ty.clone(),
                    name: name.into(),
                    args: Vec::new(),
                })?;
                self.call_on(out, &convert, value.place, is_mutable, None)?
            }
            _ => self.lowerer.emitter(out).borrow(value.place, is_mutable)?,
        };
        let mut emitter = self.lowerer.emitter(out);
        let iterator = emitter.variable(&iter.output, None)?;
        emitter.call(&iter, &[reference], &iterator, None)?;
        let spelling = format!("{}.{name}()", value.spelling.trim_start_matches('*'));
        self.iterate(out, value.part(&iterator, Access::Owned, &spelling), origin)
    }

    /// For a type of which the client knows only some traits: one of std, or behind `impl` or `dyn`.
    fn use_through_traits(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        origin: &Origin,
    ) -> Lowered<()> {
        let ty = &value.place.ty;
        if value.access != Access::Shared && self.implements(ty, "iter::Iterator") {
            return self.iterate(out, value, origin);
        }
        let is_mutable = value.access != Access::Shared && self.implements(ty, "ops::DerefMut");
        if !is_mutable && !self.implements(ty, "ops::Deref") {
            return self.unmodelled(out, ty, origin);
        }
        let method = if is_mutable {
            self.method(ty, "ops::DerefMut", "deref_mut")
        } else {
            self.method(ty, "ops::Deref", "deref")
        }?;
        let end = out.block();
        let reference = self.call_on(out, &method, value.place, is_mutable, Some(end))?;
        self.use_part(out, value.part(&reference, Access::Owned, value.spelling), origin)?;
        out.jump(end);
        out.switch_to(end);
        Ok(())
    }

    fn iterate(&mut self, out: &mut FunctionBuilder, value: Value, origin: &Origin) -> Lowered<()> {
        let ty = &value.place.ty;
        let mut methods = vec![("next", self.method(ty, "iter::Iterator", "next")?)];
        // Going backwards through one of std's own iterators shows nothing new.
        let wraps_user_type = ty.any(&mut |part| {
            adt_of(part).is_some_and(|def| self.survey.is_selected(def))
                || matches!(part.kind(), TyKind::Dyn { .. })
        });
        if wraps_user_type && self.implements(ty, "iter::DoubleEndedIterator") {
            methods.push(("next_back", self.method(ty, "iter::DoubleEndedIterator", "next_back")?));
        }
        let head = out.block();
        out.jump(head);
        out.switch_to(head);
        let blocks = choose(out, ChoiceKind::Repeat, 1 + methods.len());
        for (&block, (name, method)) in blocks[1..].iter().zip(&methods) {
            out.switch_to(block);
            self.narrate(out, format!("let element = {}.{name}();", value.spelling));
            let item = self.call_on(out, method, value.place, true, Some(head))?;
            let origin = Origin { sink: None, ..origin.clone() };
            self.use_part(out, value.part(&item, Access::Owned, "element"), &origin)?;
            self.lowerer.emitter(out).leave(&item);
            out.jump(head);
        }
        out.switch_to(blocks[0]);
        Ok(())
    }

    fn implements(&mut self, ty: &Ty, path: &str) -> bool {
        let trait_ref = TraitRef { def: self.store.std_type(path), args: vec![ty.clone()] };
        !matches!(ty.kind(), TyKind::StandIn { .. })
            && self.lowerer.holds(&Bound { trait_ref, bindings: Vec::new() })
    }

    fn method(&mut self, ty: &Ty, path: &str, name: &str) -> Lowered<Callee> {
        let trait_ref = TraitRef { def: self.store.std_type(path), args: vec![ty.clone()] };
        self.lowerer.function(&ValuePath::Trait { trait_ref, name: name.into(), args: Vec::new() })
    }

    fn call_on(
        &mut self,
        out: &mut FunctionBuilder,
        method: &Callee,
        place: &Place,
        mutable: bool,
        unwind: Option<shapecheck_ir::BlockId>,
    ) -> Lowered<Place> {
        let mut emitter = self.lowerer.emitter(out);
        let (receiver, result) =
            (emitter.borrow(place, mutable)?, emitter.variable(&method.output, None)?);
        emitter.call(method, &[receiver], &result, unwind)?;
        Ok(result)
    }

    /// Perhaps stores another value, and drops the one that was there.
    fn overwrite(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        origin: &Origin,
    ) -> Lowered<()> {
        let ty = &value.place.ty;
        match ty.kind() {
            // These have been written an element at a time.
            TyKind::Slice(_) | TyKind::Array(..) if !self.is_plain(ty) => return Ok(()),
            TyKind::Slice(_) => return self.use_elements(out, value, origin),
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

    fn exchange(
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

    fn use_borrowed_abstract(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        origin: &Origin,
    ) -> Lowered<()> {
        let ty = &value.place.ty;
        let (size, length) = (self.pointer_size(), self.lowerer.layout(ty)?.size);
        let address = self.lowerer.emitter(out).address(value.place)?;
        out.emit(Op::Touch { at: Address::new(address, 0), length: Operand::Const(length.into()) });
        let end = out.block();
        if let Some((subject, _)) = origin.subject.as_ref().filter(|(subject, access)| {
            subject.ty == *ty && (*access != Access::Shared || value.access == Access::Shared)
        }) {
            // A method that returns its receiver gives the client nothing that it did not have.
            let subject = self.lowerer.emitter(out).address(subject)?;
            let (is_subject, other) =
                (out.compare(Comparison::Eq, size, address, subject), out.block());
            out.branch(is_subject, 1, end, other);
            out.switch_to(other);
        }
        self.exercise_as(
            out,
            value,
            origin
                .lender
                .clone()
                .map(|(lender, place)| (Lender { is_replaceable: false, ..lender }, place)),
        )?;
        if value.access == Access::Mutable && self.survey.is_constructible(ty) {
            let blocks = choose(out, ChoiceKind::Even, 2);
            out.switch_to(blocks[1]);
            let new = self.make_named(out, ty, "other")?;
            self.narrate(
                out,
                format!("let taken = std::mem::replace(&mut {}, other);", value.spelling),
            );
            let old = self.exchange(out, value.place, &new)?;
            self.separate_from_neighbours(out, &old, origin)?;
            self.exercise_as(out, value.part(&old, Access::Owned, "taken"), None)?;
            out.jump(blocks[0]);
            out.switch_to(blocks[0]);
        }
        out.jump(end);
        out.switch_to(end);
        Ok(())
    }

    fn use_owned_abstract(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        origin: &Origin,
    ) -> Lowered<()> {
        let ty = &value.place.ty;
        let sink = origin.sink.filter(|sink| sink.place.ty == *ty);
        let has_lifetimes = adt_of(ty).is_some_and(|adt| self.survey.has_lifetimes(adt));
        if sink.is_none() && has_lifetimes && (origin.tie != Tie::Free || origin.lends_argument) {
            return self.exercise_as(out, value, origin.lender.clone());
        }
        // A second view is bound to share its lender.
        let lender = origin
            .lender
            .as_ref()
            .filter(|_| has_lifetimes && origin.tie == Tie::Lender)
            .map(|(lender, _)| &lender.ty);
        let mut origin = origin.clone();
        origin.neighbours.retain(|neighbour| Some(&neighbour.ty) != lender || neighbour.ty == *ty);
        self.separate_from_neighbours(out, value.place, &origin)?;
        if let Some(sink) = sink {
            return self.offer(out, value, sink);
        }
        let is_adopted = origin
            .lender
            .as_ref()
            .is_some_and(|(lender, _)| lender.ty == *ty && lender.is_replaceable);
        let is_built_alike = origin.call.is_some_and(|call| self.is_built_alike(call, ty));
        if is_adopted
            || is_built_alike
            || origin.subject.as_ref().is_some_and(|(subject, _)| subject.ty == *ty)
                && self.survey.is_constructible(ty)
        {
            if let Some(call) = origin.call {
                self.note_returned(call);
            }
            return self.drop_value(out, value.place);
        }
        self.exercise_as(out, value, None)
    }

    /// Whether whatever value of the type this call returns is one that `build` makes too.
    fn is_built_alike(&self, call: &Call, ty: &Ty) -> bool {
        let entry = &self.survey.entries[call.entry];
        let is_direct = leaves(self.store, &call.callee.output).contains(ty);
        adt_of(ty).is_some_and(|adt| {
            self.survey.is_constructible(ty)
                && (is_direct && entry.constructs.contains(&adt) || !entry.opens.contains(&adt))
        })
    }

    /// Has the root build and use the types that this call is a constructor of.
    pub(super) fn note_returned(&mut self, call: &Call) {
        let constructs = &self.survey.entries[call.entry].constructs;
        let returned = leaves(self.store, &call.callee.output).into_iter();
        self.current.returned.extend(
            returned.filter(|leaf| adt_of(leaf).is_some_and(|adt| constructs.contains(&adt))),
        );
    }

    fn separate_from_neighbours(
        &mut self,
        out: &mut FunctionBuilder,
        place: &Place,
        origin: &Origin,
    ) -> Lowered<()> {
        let Some(call) = origin.call else { return Ok(()) };
        origin
            .neighbours
            .iter()
            .try_for_each(|neighbour| self.require_separate(out, call, place, neighbour))
    }

    fn offer(&mut self, out: &mut FunctionBuilder, value: Value, sink: &Sink) -> Lowered<()> {
        let end = out.block();
        if sink.is_optional {
            let (declined, open) = (out.block(), out.block());
            out.branch(sink.is_filled.into(), 1, declined, open);
            out.switch_to(open);
            let accepted = out.block();
            out.terminate(shapecheck_ir::Terminator::Choice {
                kind: ChoiceKind::Even,
                targets: vec![declined, accepted],
            });
            out.switch_to(declined);
            self.drop_named(out, value.place, value.spelling)?;
            out.jump(end);
            out.switch_to(accepted);
        }
        if value.spelling != sink.name {
            self.narrate(out, format!("let mut {} = {};", sink.name, value.spelling));
        }
        self.lowerer.emitter(out).assign(&sink.place, value.place)?;
        out.emit(Op::Assign { dest: sink.is_filled, value: Operand::Const(1) });
        out.jump(end);
        out.switch_to(end);
        Ok(())
    }

    /// Goes on with an owned value whose state no constructor or operation of its type accounts for.
    pub(super) fn exercise_named(
        &mut self,
        out: &mut FunctionBuilder,
        place: &Place,
        spelling: &str,
    ) -> Lowered<()> {
        self.exercise_as(out, Value { place, access: Access::Owned, spelling, depth: 0 }, None)
    }

    fn exercise_as(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        lender: Option<(Lender, Place)>,
    ) -> Lowered<()> {
        let name = self.variable_name(&value.place.ty);
        let borrow = match value.access {
            Access::Shared => "&",
            Access::Mutable => "&mut ",
            Access::Owned => "",
        };
        if value.spelling != name {
            self.narrate(out, format!("let mut {name} = {borrow}{};", value.spelling));
        }
        let (lender, lender_place) = lender.unzip();
        let subject = Subject { ty: value.place.ty.clone(), access: value.access, lender };
        self.exercise(out, &Target { subject, place: value.place.clone(), lender: lender_place })
    }

    fn unmodelled(&mut self, out: &mut FunctionBuilder, ty: &Ty, origin: &Origin) -> Lowered<()> {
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
                    || !self.survey.has_lifetimes(*def)
                        && !self.survey.is_sensitive(*def)
                        && args.iter().all(|arg| self.is_plain_within(arg, seen))
                        && !self.implements(ty, "ops::Deref")
                        && !self.implements(ty, "iter::Iterator")
            }
            _ => false,
        }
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
