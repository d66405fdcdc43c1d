//! Uses what slices, cells, iterators and smart pointers in a result give access to.

use super::uses::{Usage, Value};
use super::{Access, Writer, choose};
use crate::api::adt_of;
use crate::lowering::{Callee, Lowered, Place};
use crate::model::{Bound, TraitRef, Ty, TyKind, ValuePath};
use shapecheck_ir::{ChoiceKind, FunctionBuilder};

impl Writer<'_, '_> {
    /// Uses any one element.
    pub(super) fn use_elements(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        usage: &Usage,
    ) -> Lowered<()> {
        let (TyKind::Slice(element) | TyKind::Array(element, _)) = value.place.ty.kind() else {
            return Ok(());
        };
        if matches!(value.place.ty.kind(), TyKind::Array(_, length) if self.lowerer.has_witnesses(length))
        {
            return self.use_witnesses(out, value, usage);
        }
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
        let next = self.method(&iter.output, "iter::Iterator", "next")?;
        self.drain_some(
            out,
            Value { is_reborrow: true, ..value.part(&iterator, Access::Owned, &spelling) },
            &[("next", next)],
            usage,
        )
    }

    /// Takes any elements out of a vector, so that the values in them go on by themselves.
    pub(super) fn pop_some(
        &mut self,
        out: &mut FunctionBuilder,
        vector: Value,
        usage: &Usage,
    ) -> Lowered<()> {
        let (self_ty, name) = (vector.place.ty.clone(), "pop".into());
        let pop =
            self.lowerer.function(&ValuePath::Inherent { self_ty, name, args: Vec::new() })?;
        self.drain_some(out, vector, &[("pop", pop)], usage)
    }

    /// Uses the two elements that stand for all, in either order.
    fn use_witnesses(
        &mut self,
        out: &mut FunctionBuilder,
        array: Value,
        usage: &Usage,
    ) -> Lowered<()> {
        let (blocks, end) = (choose(out, ChoiceKind::Even, 2), out.block());
        let access = if self.lowerer.needs_drop(&array.place.ty) {
            array.inner_access()
        } else {
            array.access
        };
        for (block, order) in blocks.into_iter().zip([[0, 1], [1, 0]]) {
            out.switch_to(block);
            for which in order {
                let witness = self.lowerer.emitter(out).witness(array.place, which, end)?;
                self.use_part(out, array.part(&witness, access, "element"), usage)?;
            }
            out.jump(end);
        }
        out.switch_to(end);
        Ok(())
    }

    /// Reads the inside of a cell, and may store another value there.
    pub(super) fn use_cell(&mut self, out: &mut FunctionBuilder, value: Value) -> Lowered<()> {
        let ty = &value.place.ty;
        let name = adt_of(ty).map(|def| self.store.short_name(def)).unwrap_or_default();
        let setter = match &*name {
            _ if self.holds_abstract(ty) => None,
            "Cell" => Some(("set(", ");")),
            "RefCell" => Some(("replace(", ");")),
            name => name
                .starts_with("Atomic")
                .then_some(("store(", ", std::sync::atomic::Ordering::SeqCst);")),
        };
        let Some((call, rest)) = setter else {
            self.unmodelled(out, ty);
            return Ok(());
        };
        let (blocks, cell) = (
            choose(out, ChoiceKind::Even, 2),
            self.lowerer.emitter(out).borrow(value.place, false)?,
        );
        out.switch_to(blocks[1]);
        let pointer = self.call_method(out, ty, "as_ptr", std::slice::from_ref(&cell))?;
        let inside = self.lowerer.emitter(out).deref(&pointer)?;
        if !self.is_plain(&inside.ty) && !crate::api::is_raw_pointer(self.store, &inside.ty)
            || !self.can_make(&inside.ty)
        {
            self.unmodelled(out, ty);
        } else {
            if name == "RefCell" {
                let attempt = self.call_method(out, ty, "try_borrow_mut", &[cell])?;
                let free = out.block();
                for (variant, block) in self.variants(out, &attempt)? {
                    out.switch_to(block);
                    self.drop_value(out, &attempt)?;
                    out.jump(if variant == 0 { free } else { blocks[0] });
                }
                out.switch_to(free);
            }
            self.lowerer.emitter(out).observe(&inside)?;
            let new = self.make_any(out, &inside.ty)?;
            let phrase = self.describe(out, &new);
            self.say(out, phrase.within(&format!("({}).{call}", value.spelling), rest));
            let old = self.exchange(out, &inside, &new)?;
            self.drop_value(out, &old)?;
            [old, new].iter().for_each(|place| self.lowerer.emitter(out).leave(place));
        }
        out.jump(blocks[0]);
        out.switch_to(blocks[0]);
        Ok(())
    }

    /// For a type of which the caller knows only some traits: one of std, or behind `impl` or `dyn`.
    /// Says whether it has dropped the value.
    pub(super) fn use_through_traits(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        usage: &Usage,
    ) -> Lowered<bool> {
        let ty = &value.place.ty;
        if value.access != Access::Shared && self.implements(ty, "iter::Iterator") {
            return self.iterate(out, value, usage);
        }
        let is_mutable = value.access != Access::Shared && self.implements(ty, "ops::DerefMut");
        if !is_mutable && !self.implements(ty, "ops::Deref") {
            match usage.origin().is_some_and(|origin| self.hides_only_safe_code(ty, origin)) {
                true => self.lowerer.emitter(out).observe(value.place)?,
                false if self.is_error_object(ty) => self.report_error(out, value)?,
                false => self.unmodelled(out, ty),
            }
            return Ok(false);
        }
        self.check_hidden_methods(out, ty, usage.origin());
        let method = if is_mutable {
            self.method(ty, "ops::DerefMut", "deref_mut")
        } else {
            self.method(ty, "ops::Deref", "deref")
        }?;
        let end = out.block();
        let reference = self.call_on(out, &method, value.place, is_mutable, Some(end))?;
        let spelling = format!("(&{}*{})", if is_mutable { "mut " } else { "" }, value.spelling);
        let target =
            Value { is_reborrow: true, ..value.part(&reference, Access::Owned, &spelling) };
        self.use_part(out, target, usage)?;
        out.jump(end);
        out.switch_to(end);
        Ok(false)
    }

    /// Whether it is a `dyn Error`, with no other methods.
    fn is_error_object(&self, ty: &Ty) -> bool {
        let TyKind::Dyn { bounds, .. } = ty.kind() else { return false };
        let paths = bounds.iter().map(|bound| self.store.path(bound.trait_ref.def));
        paths
            .filter(|path| !path.starts_with("std::marker::"))
            .map(|path| &*path == "std::error::Error")
            .eq([true])
    }

    /// Formats a `dyn Error` and follows its sources.
    fn report_error(&mut self, out: &mut FunctionBuilder, value: Value) -> Lowered<()> {
        self.check_hidden_errors(out);
        let report = self.lowerer.model_function("error::report", vec![value.place.ty.clone()])?;
        self.narrate(out, format!("report(&*{});", value.spelling));
        let end = out.block();
        self.call_on(out, &report, value.place, false, Some(end))?;
        out.jump(end);
        out.switch_to(end);
        Ok(())
    }

    /// Says whether it has dropped the iterator.
    fn iterate(&mut self, out: &mut FunctionBuilder, value: Value, usage: &Usage) -> Lowered<bool> {
        let ty = &value.place.ty;
        let mut methods = vec![("next", self.method(ty, "iter::Iterator", "next")?)];
        // Std's own iterators give the same items in either direction, and leave them valid.
        let runs_user_code = ty.any(&mut |part| match part.kind() {
            TyKind::Adt { def, .. } => self.api.is_selected(*def),
            kind => matches!(kind, TyKind::Dyn { .. } | TyKind::Closure { .. }),
        });
        if !runs_user_code {
            return self.drain_some(out, value, &methods, usage).map(|()| false);
        }
        self.check_hidden_methods(out, ty, usage.origin());
        if self.implements(ty, "iter::DoubleEndedIterator") && !self.hides_back(ty, usage) {
            methods.push(("next_back", self.method(ty, "iter::DoubleEndedIterator", "next_back")?));
        }
        self.drain_some(out, value, &methods, usage)?;
        let (blocks, end) = (choose(out, ChoiceKind::Even, 1 + methods.len()), out.block());
        let is_owned = value.access == Access::Owned;
        // Each two items have been compared.
        let usage = &Usage { noted: None, ..*usage };
        for (&block, (name, method)) in blocks[1..].iter().zip(&methods) {
            out.switch_to(block);
            self.narrate(out, format!("let kept = {}.{name}();", value.spelling));
            let kept = self.call_on(out, method, value.place, true, Some(blocks[0]))?;
            self.drain_some(out, value, &methods, usage)?;
            if is_owned {
                self.drop_part(out, value)?;
            }
            self.use_part(out, value.part(&kept, Access::Owned, "kept"), usage)?;
            out.jump(end);
        }
        out.switch_to(blocks[0]);
        if is_owned {
            self.drop_part(out, value)?;
        }
        out.jump(end);
        out.switch_to(end);
        Ok(is_owned)
    }

    /// Whether the caller knows the iterator only as an `impl Iterator`, with no bound that gives it `next_back`.
    fn hides_back(&self, ty: &Ty, usage: &Usage) -> bool {
        let Some(output) = usage.origin().map(|it| &self.api.entries[it].signature.output) else {
            return false;
        };
        let may_give = |bound: &Bound| {
            let path = self.store.path(bound.trait_ref.def);
            !path.starts_with("std::") || path.ends_with("::DoubleEndedIterator")
        };
        let shows = |part: &Ty| match part.kind() {
            TyKind::Opaque { bounds, .. } => bounds.iter().any(may_give),
            TyKind::Projection { .. } => true,
            _ => adt_of(part) == adt_of(ty),
        };
        output.any(&mut |it| matches!(it.kind(), TyKind::Opaque { .. }))
            && !output.any(&mut |it| shows(it))
    }

    fn drain_some(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        methods: &[(&str, Callee)],
        usage: &Usage,
    ) -> Lowered<()> {
        let head = out.block();
        out.jump(head);
        out.switch_to(head);
        let blocks = choose(out, ChoiceKind::Repeat, 1 + methods.len());
        for (&block, (name, method)) in blocks[1..].iter().zip(methods) {
            out.switch_to(block);
            self.narrate(out, format!("let element = {}.{name}();", value.spelling));
            self.script_sequel(out, &method.output, "element");
            let item = self.call_on(out, method, value.place, true, Some(head))?;
            let element = value.part(&item, Access::Owned, "element");
            self.use_part(out, Value { is_reborrow: value.is_reborrow, ..element }, usage)?;
            self.lowerer.emitter(out).leave(&item);
            out.jump(head);
        }
        out.switch_to(blocks[0]);
        Ok(())
    }

    pub(super) fn implements(&mut self, ty: &Ty, path: &str) -> bool {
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
}
