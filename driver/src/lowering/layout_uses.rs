//! Notices code whose meaning depends on layouts: a pun, or a use of a layout that is not known, such as
//! that of a type parameter.

use shapecheck_ir::Op;

use super::body::BodyLowering;
use super::choices::give_up_proof;
use super::flavours::Flavour;
use super::layout::Fidelity;
use super::observations::Quantity;
use super::puns::Pun;
use super::types::pointee;
use super::{Lowerer, reason};
use crate::model::{AdtKind, Local, Ty, TyKind, ValuePath};

/// The functions of pointers that go by elements. Of the size of those, they show only whether it is zero.
const STEPS: &[&str] = &[
    "add",
    "sub",
    "offset",
    "offset_from",
    "wrapping_add",
    "wrapping_sub",
    "wrapping_offset",
    "write_bytes",
];

const ZERO_SIZED: &[Flavour] = &[Flavour::Empty, Flavour::TOKEN];
/// For a type that is never empty, whatever the parameters in it are.
const EXTREMES: &[Flavour] = &[Flavour::Empty, Flavour::Large];
/// Sizes and alignments, each at its least and beyond what code is likely to allow for.
const CORNERS: &[Flavour] =
    &[Flavour::Empty, Flavour::TOKEN, Flavour::BYTE, Flavour::LONG, Flavour::Large];

/// The functions of pointers that do the same whatever the layout of the target.
const ADDRESS_QUERIES: &[&str] = &[
    "addr",
    "as_ptr",
    "cast",
    "cast_const",
    "cast_mut",
    "eq",
    "is_null",
    "map_addr",
    "new_unchecked",
    "null",
    "null_mut",
    "with_addr",
];

/// Whether it is a function pointer or a trait object with a lifetime in its arguments.
fn may_bind_lifetime(ty: &Ty) -> bool {
    let mut has_lifetime = |part: &Ty| match part.kind() {
        TyKind::Ref { .. } => true,
        TyKind::Adt { regions, .. } => !regions.0.is_empty(),
        TyKind::Dyn { .. } => part != ty,
        _ => false,
    };
    matches!(ty.kind(), TyKind::FnPtr(_) | TyKind::Dyn { .. }) && ty.any(&mut has_lifetime)
}

impl Lowerer<'_> {
    /// Whether some pointer is cast to the type, though its layout is not known.
    pub(super) fn is_unlaid(&mut self, ty: &Ty) -> bool {
        let element = self.element_of(ty);
        self.is_lowering_function()
            && self.layout(&element).is_ok_and(|it| it.fidelity == Fidelity::Unknown)
            && self.has_pun(Pun::Unlaid(element))
    }

    /// Whether every value of the type holds a stand-in.
    pub(super) fn holds_stand_in(&mut self, ty: &Ty) -> bool {
        match ty.kind() {
            TyKind::StandIn { .. } => true,
            TyKind::Array(element, length) => {
                *length.kind() != TyKind::Const(0) && self.holds_stand_in(element)
            }
            _ => self.layout(ty).is_ok_and(|layout| {
                let [only] = &layout.fields[..] else { return false };
                !layout.is_union && only.iter().any(|(_, field)| self.holds_stand_in(field))
            }),
        }
    }

    /// What a struct with one field holds, since they are laid out alike whatever that is.
    fn unwrapped(&mut self, ty: &Ty) -> Ty {
        let ty = self.element_of(ty);
        let TyKind::Adt { def, .. } = ty.kind() else { return ty };
        let is_plain = self.store.item(*def).as_adt().is_some_and(|adt| {
            adt.kind == AdtKind::Struct && adt.repr.align.is_none() && adt.repr.packed.is_none()
        });
        match &self.variants(&ty).unwrap_or_default().concat()[..] {
            [only] if is_plain && !self.is_model(*def) => self.unwrapped(only),
            _ => ty,
        }
    }

    /// Whether the type would be zero-sized if its stand-ins were.
    pub(super) fn may_be_empty(&mut self, ty: &Ty) -> bool {
        match ty.kind() {
            TyKind::StandIn { .. } => true,
            TyKind::Array(element, _) | TyKind::Slice(element) => self.may_be_empty(element),
            _ => self.layout(ty).is_ok() && self.variants(ty).is_ok_and(|variants| {
                matches!(&variants[..], [only] if only.iter().all(|field| self.may_be_empty(field)))
            }),
        }
    }
}

impl BodyLowering<'_, '_, '_> {
    /// Notes a call to a function of std.
    pub fn note_layout_query(&mut self, path: &ValuePath, result: Local) {
        let cx = &mut *self.e.cx;
        let (name, types): (_, Vec<&Ty>) = match path {
            ValuePath::Item { def, args }
                if ["mem::", "ptr::", "intrinsics::"]
                    .iter()
                    .any(|it| cx.std_path(*def).starts_with(it)) =>
            {
                (cx.store.short_name(*def).into(), args.iter().collect())
            }
            ValuePath::Inherent { self_ty, name, args } => {
                let target = match (&*cx.std_name(self_ty), self_ty.kind()) {
                    ("alloc::Layout", _) => None,
                    ("any::TypeId", _) if !cx.is_model(self.def) => {
                        return args.iter().for_each(|ty| self.note_identity(ty));
                    }
                    ("ptr::NonNull", TyKind::Adt { args, .. }) if &**name != "new" => args.first(),
                    (_, TyKind::Ptr { .. }) => pointee(self_ty),
                    _ => return,
                };
                (name.clone(), target.into_iter().chain(args).collect())
            }
            _ => return,
        };
        let is_layout = matches!(path, ValuePath::Inherent { self_ty, .. } if &*cx.std_name(self_ty) == "alloc::Layout");
        if !cx.is_model(self.def)
            && !ADDRESS_QUERIES.contains(&&*name)
            && types.first().is_some_and(|ty| cx.is_unlaid(ty))
        {
            self.e.out.emit(Op::Approximate);
        }
        if is_layout && &*name == "new" && types.first().is_some_and(|ty| self.is_boxed(ty)) {
            return;
        }
        let cx = &mut *self.e.cx;
        match (&*name, &types[..]) {
            ("cast" | "transmute_copy", [from, to]) => self.note_cast(from, to),
            // That is how a pointer is hashed.
            ("addr", [ty, ..]) if cx.is_model(self.def) => self.note_zero_size(ty),
            (_, _) if cx.is_model(self.def) => {}
            ("needs_drop", [ty]) => self.observe_all(ty, &[Flavour::Large, Flavour::Unique]),
            ("as_ref" | "as_mut", [ty]) => _ = cx.add_pun(Pun::Unbounded((*ty).clone())),
            ("transmute", [from, to]) => self.note_transmute(from, to),
            ("addr" | "map_addr", [ty, ..]) => {
                cx.add_pun(Pun::Unexposed);
                self.note_zero_size(ty)
            }
            ("addr_eq", _) => types.iter().for_each(|ty| self.note_zero_size(ty)),
            (name, [ty, ..]) if name.contains("expose") => {
                if name.starts_with("with_") {
                    cx.add_pun(Pun::Wildcard);
                }
                cx.add_punned(ty);
                self.note_zero_size(ty)
            }
            (
                "size_of" | "size_of_val" | "align_of" | "align_of_val" | "new" | "array"
                | "for_value",
                [ty, ..],
            ) if cx.layout(ty).is_ok_and(|it| it.fidelity == Fidelity::Unknown) => {
                self.give_up_on_layout(ty);
                self.e.out.emit(Op::Approximate);
            }
            ("size_of" | "size_of_val", [ty]) => self.note_measure(ty, Quantity::Size, result),
            ("align_of" | "align_of_val", [ty]) => {
                self.note_measure(ty, Quantity::Alignment, result)
            }
            ("new" | "array" | "for_value", [ty, ..]) if is_layout => self.note_dependence(ty),
            (name, [ty, ..]) if STEPS.contains(&name) => self.note_zero_size(ty),
            _ => {}
        }
    }

    /// Notes that a value is compared or taken as a number. Pointers to two values of no size may be equal.
    pub fn note_address_use(&mut self, ty: &Ty) {
        if let TyKind::Ptr { pointee, .. } = ty.kind() {
            self.note_zero_size(pointee);
        }
    }

    /// Notes the slices, the vectors and the arrays of any length among the types of a body, a model's too. Memory
    /// bounds their lengths and capacities only if their elements have a size.
    pub fn note_sequences(&mut self, types: &[Ty]) {
        let (cx, mut elements) = (&mut *self.e.cx, Vec::new());
        let mut add = |part: &Ty| {
            let element = match part.kind() {
                TyKind::Slice(element) => Some(element),
                TyKind::Array(element, length) if !length.symbols().is_empty() => Some(element),
                TyKind::Adt { args, .. } => {
                    let name = cx.std_name(part);
                    args.first()
                        .filter(|_| name.starts_with("vec::") || name.starts_with("slice::"))
                }
                _ => None,
            };
            elements.extend(element.filter(|it| !elements.contains(*it)).cloned());
        };
        types.iter().for_each(|ty| ty.walk(&mut add));
        elements.iter().for_each(|element| self.note_zero_size(element));
    }

    fn note_zero_size(&mut self, ty: &Ty) {
        if !ty.stand_ins().is_empty() && self.e.cx.may_be_empty(ty) {
            self.observe_all(ty, ZERO_SIZED)
        }
    }

    /// Notes that memory of one type is used at another.
    pub fn note_cast(&mut self, from: &Ty, to: &Ty) {
        if self.e.cx.is_model(self.def) {
            return;
        }
        self.e.cx.add_pun_of(from, to);
        let is_boxing =
            [from, to].contains(&&Ty::u8()) && [from, to].iter().any(|it| self.is_boxed(it));
        if !is_boxing {
            self.note_reuse(from, to);
        }
        let [from, to] = [from, to].map(|ty| self.e.cx.element_of(ty));
        if from != to && self.e.cx.layout(&to).is_ok_and(|it| it.fidelity == Fidelity::Unknown) {
            self.give_up_on_layout(&to);
            self.e.cx.add_pun(Pun::Unlaid(to.clone()));
        }
        self.note_field_order(&from, &to);
    }

    /// Types are compared without their lifetimes. But the vtables of `dyn Trait<fn(&'static u8)>` and
    /// `dyn Trait<for<'a> fn(&'a u8)>` differ, so a proof cannot follow a transmute to either.
    pub fn note_transmute(&mut self, from: &Ty, to: &Ty) {
        self.e.cx.add_transmute(from, to);
        if let [Some(from), Some(to)] = [from, to].map(|ty| self.e.cx.target(ty)) {
            self.note_reuse(&from, &to);
        }
        let mut is_object_with_binder = |ty: &Ty| {
            let mut has_binder = false;
            ty.for_each_child(&mut |part| has_binder |= part.any(&mut may_bind_lifetime));
            has_binder && matches!(ty.kind(), TyKind::Dyn { .. })
        };
        if to.any(&mut is_object_with_binder) {
            let name = self.e.cx.store.display(to);
            let reason = format!("a transmute to `{name}`, whose vtable may depend on a lifetime");
            give_up_proof(self.e.out, reason);
        }
    }

    fn note_reuse(&mut self, from: &Ty, to: &Ty) {
        let [from, to] = [from, to].map(|ty| self.e.cx.unwrapped(ty));
        for (ty, other) in [(&from, &to), (&to, &from)].into_iter().filter(|_| from != to) {
            match ty.kind() {
                // Of a parameter and a type of one size, only which is the longer can matter.
                TyKind::StandIn { .. } if self.e.cx.inline_stand_ins(other).is_empty() => {
                    self.observe_all(ty, &[ZERO_SIZED, EXTREMES].concat())
                }
                _ => self.note_dependence(ty),
            }
        }
    }

    /// Whether this body only allocates or frees one value of the type, which is never empty.
    fn is_boxed(&mut self, ty: &Ty) -> bool {
        let boxed = self.e.cx.manually_boxed(self.body);
        boxed.is_some_and(|it| self.ty(&it) == *ty)
            && self.e.cx.layout(ty).is_ok_and(|it| it.fidelity != Fidelity::Unknown)
            && !self.e.cx.may_be_empty(ty)
    }

    fn give_up_on_layout(&mut self, ty: &Ty) {
        let name = self.e.cx.store.display(ty);
        give_up_proof(
            self.e.out,
            format!("a use of the layout of `{name}`, which is not modelled"),
        );
    }

    fn note_measure(&mut self, ty: &Ty, quantity: Quantity, result: Local) {
        self.note_width(ty);
        if self.is_zero_test(result, quantity) {
            return self.note_zero_size(ty);
        }
        self.note_dependence(ty);
        let ty = self.e.cx.peel(ty);
        if matches!(ty.kind(), TyKind::StandIn { .. }) {
            for last in self.thresholds(result, quantity) {
                self.e.cx.observed_mut(&ty).thresholds.add(quantity, last);
            }
        }
    }

    /// Notes that the code can tell one layout of the type from another.
    fn note_dependence(&mut self, ty: &Ty) {
        let flavours = if self.e.cx.may_be_empty(ty) { CORNERS } else { EXTREMES };
        self.observe_all(ty, flavours);
        // A pointer is two words long if its target is unsized.
        self.e.cx.target(ty).inspect(|target| self.note_width(target));
    }

    fn note_width(&mut self, ty: &Ty) {
        if let Some(tail) = self.e.cx.unsized_argument(ty) {
            self.e.observe_stand_in(&tail, &[Flavour::Unsized]);
        }
    }

    fn observe_all(&mut self, ty: &Ty, flavours: &[Flavour]) {
        for stand_in in self.e.cx.inline_stand_ins(ty).iter().filter(|_| !flavours.is_empty()) {
            self.e.observe_stand_in(stand_in, flavours);
        }
    }

    /// A cast from a struct to one of its fields may count on an order that depends on a parameter.
    fn note_field_order(&mut self, whole: &Ty, part: &Ty) {
        let cx = &mut *self.e.cx;
        let Ok(layout) = cx.layout(whole) else { return };
        let is_free = layout.has_parameter && layout.fidelity != Fidelity::Exact;
        if is_free && layout.fields.iter().flatten().any(|(_, field)| cx.peel(field) == *part) {
            let text = reason!(
                "no code counts on the order of the fields of `{}`, which is not `repr(C)`",
                cx.store.display(whole)
            );
            self.e.out.emit(Op::Assumption(text));
            self.e.out.emit(Op::Approximate);
        }
    }
}
