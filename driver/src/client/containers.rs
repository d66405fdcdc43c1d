//! Uses what slices, iterators and smart pointers in a result give access to.

use super::results::{Origin, Value};
use super::roots::choose;
use super::{Access, Client};
use crate::lowering::{Callee, Lowered, Place};
use crate::model::{Bound, TraitRef, Ty, TyKind, ValuePath};
use shapecheck_ir::{ChoiceKind, FunctionBuilder};

impl Client<'_, '_> {
    /// Uses any one element.
    pub(super) fn use_elements(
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
        let next = self.method(&iter.output, "iter::Iterator", "next")?;
        let origin = Origin { sink: None, ..origin.clone() };
        self.drain_some(
            out,
            value.part(&iterator, Access::Owned, &spelling),
            &[("next", next)],
            &origin,
        )
    }

    /// For a type of which the client knows only some traits: one of std, or behind `impl` or `dyn`.
    /// Says whether it has dropped the value.
    pub(super) fn use_through_traits(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        origin: &Origin,
    ) -> Lowered<bool> {
        let ty = &value.place.ty;
        if value.access != Access::Shared && self.implements(ty, "iter::Iterator") {
            return self.iterate(out, value, origin);
        }
        let is_mutable = value.access != Access::Shared && self.implements(ty, "ops::DerefMut");
        if !is_mutable && !self.implements(ty, "ops::Deref") {
            return self.unmodelled(out, ty, origin).map(|()| false);
        }
        self.check_hidden_methods(out, ty, origin.call);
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
        Ok(false)
    }

    /// Says whether it has dropped the iterator.
    fn iterate(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        origin: &Origin,
    ) -> Lowered<bool> {
        let ty = &value.place.ty;
        let origin = &Origin { sink: None, ..origin.clone() };
        let mut methods = vec![("next", self.method(ty, "iter::Iterator", "next")?)];
        // Std's own iterators give the same items in either direction, and leave them valid.
        let runs_user_code = ty.any(&mut |part| match part.kind() {
            TyKind::Adt { def, .. } => self.survey.is_selected(*def),
            kind => matches!(kind, TyKind::Dyn { .. } | TyKind::Closure { .. }),
        });
        if !runs_user_code {
            return self.drain_some(out, value, &methods, origin).map(|()| false);
        }
        self.check_hidden_methods(out, ty, origin.call);
        if self.implements(ty, "iter::DoubleEndedIterator") {
            methods.push(("next_back", self.method(ty, "iter::DoubleEndedIterator", "next_back")?));
        }
        self.drain_some(out, value, &methods, origin)?;
        let (blocks, end) = (choose(out, ChoiceKind::Even, 1 + methods.len()), out.block());
        let is_owned = value.access == Access::Owned;
        for (&block, (name, method)) in blocks[1..].iter().zip(&methods) {
            out.switch_to(block);
            self.narrate(out, format!("let kept = {}.{name}();", value.spelling));
            let kept = self.call_on(out, method, value.place, true, Some(blocks[0]))?;
            self.drain_some(out, value, &methods, origin)?;
            if is_owned {
                self.drop_value(out, value.place)?;
            }
            self.use_part(out, value.part(&kept, Access::Owned, "kept"), origin)?;
            out.jump(end);
        }
        out.switch_to(blocks[0]);
        if is_owned {
            self.drop_value(out, value.place)?;
        }
        out.jump(end);
        out.switch_to(end);
        Ok(is_owned)
    }

    fn drain_some(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        methods: &[(&str, Callee)],
        origin: &Origin,
    ) -> Lowered<()> {
        let head = out.block();
        out.jump(head);
        out.switch_to(head);
        let blocks = choose(out, ChoiceKind::Repeat, 1 + methods.len());
        for (&block, (name, method)) in blocks[1..].iter().zip(methods) {
            out.switch_to(block);
            self.narrate(out, format!("let element = {}.{name}();", value.spelling));
            let item = self.call_on(out, method, value.place, true, Some(head))?;
            self.use_part(out, value.part(&item, Access::Owned, "element"), origin)?;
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
