//! What a caller's closure can do with its arguments, beyond reading, writing and dropping them.
//!
//! It can keep a reference whose lifetime the caller chooses, as in `F: FnOnce(&'a str)`, and that is
//! then part of the call's result. And a `&T` may lead to a cell, through which it can change the `T`.

use std::collections::BTreeSet;

use shapecheck_ir::{Address, ChoiceKind, FunctionBuilder, GlobalId, Operand};

use super::instances::Call;
use super::scene::Scene;
use super::{Writer, choose};
use crate::api::{Carriers, STATIC, mutability, outer_carriers, peel};
use crate::lowering::prologues;
use crate::lowering::{Lowered, Place};
use crate::model::{TraitRef, Ty, TyKind, ValuePath};

/// An argument that a closure may keep.
#[derive(Clone)]
pub struct Keepsake {
    /// Holds the reference, or null.
    global: GlobalId,
    ty: Ty,
    declared: Ty,
}

#[derive(Clone, Default)]
pub struct Closures {
    pub kept: Vec<Keepsake>,
    /// Whether one may change a `T` behind a `&T`.
    pub writes_cells: bool,
}

impl Closures {
    pub fn carriers(&self) -> Carriers {
        self.kept.iter().flat_map(|it| outer_carriers(&it.declared)).collect()
    }
}

impl Writer<'_, '_> {
    /// Gives the closures of a call those powers, on first use.
    pub(super) fn closures(&mut self, call: &Call) -> Lowered<Closures> {
        if let Some(known) = self.closures.get(&call.callee.id) {
            return Ok(known.clone());
        }
        let def = self.api.entries[call.entry].def;
        let items = std::iter::successors(Some(def), |&it| self.store.parent(it)).take(2);
        let mut chosen: Carriers =
            items.flat_map(|it| self.store.item(it).generics.lifetimes.clone()).collect();
        // An elided lifetime in a closure's bound is the closure's own.
        chosen.retain(|name| name.starts_with('\''));
        chosen.insert(STATIC.into());
        // To change a cell matters only if the crate holds a second copy of the value's bytes.
        let reached = self.api.graph.reach([def], |it| self.api.is_selected(it));
        let duplicates = reached.into_iter().any(|it| self.api.graph.effects(it).duplicates);
        let mut closures = Closures::default();
        for bound in &self.store.item(def).generics.bounds {
            let TraitRef { def: callable, args } = &bound.trait_ref;
            let (Some(TyKind::Tuple(declared)), true) =
                (args.get(1).map(Ty::kind), self.store.path(*callable).starts_with("std::ops::Fn"))
            else {
                continue;
            };
            let args: Vec<Ty> =
                args.iter().map(|it| self.lowerer.instantiate(it, &call.arguments)).collect();
            let (TyKind::StandIn { .. }, TyKind::Tuple(actual)) = (args[0].kind(), args[1].kind())
            else {
                continue;
            };
            for (index, (declared, ty)) in
                declared.iter().zip(actual).enumerate().filter(|it| mutability(it.1.0).is_some())
            {
                if !outer_carriers(declared).is_disjoint(&chosen) {
                    let size = self.lowerer.layout(ty)?.size;
                    let global = self.own_global("what a closure keeps", size);
                    self.extend_closure(&args, index, &|writer, out, argument| {
                        writer.script_keep(out, global, index);
                        let mut emitter = writer.lowerer.emitter(out);
                        let kept = emitter.at(Operand::Global(global), ty);
                        emitter.assign(&kept, argument)
                    })?;
                    closures.kept.push(Keepsake {
                        global,
                        ty: ty.clone(),
                        declared: declared.clone(),
                    });
                } else if duplicates
                    && mutability(ty) == Some(false)
                    && matches!(peel(ty).kind(), TyKind::StandIn { .. })
                    && self.stand_in_model(peel(ty)).as_deref() == Some("Owning")
                    && self.api.entries[call.entry]
                        .subjects
                        .iter()
                        .all(|it| mutability(&call.callee.inputs[it.0]) != Some(false))
                {
                    self.extend_closure(&args, index, &|writer, out, argument| {
                        writer.narrate(
                            out,
                            "// The closure stores another value in a cell of what it is lent.",
                        );
                        writer.script_renewal(out, peel(ty), index);
                        let (value, new) = (
                            writer.lowerer.emitter(out).deref(argument)?,
                            writer.make_any(out, peel(ty))?,
                        );
                        // It keeps the key that it is compared by, as a lawful type does.
                        let (from, to) = (
                            writer.lowerer.emitter(out).scalar(&value)?,
                            writer.lowerer.emitter(out).scalar(&new)?,
                        );
                        let key = out.load(Address::new(from, 0), 1);
                        out.store(Address::new(to, 0), 1, key);
                        let old = writer.exchange(out, &value, &new)?;
                        writer.lowerer.emitter(out).drop(&old, None)
                    })?;
                    closures.writes_cells = true;
                }
            }
        }
        self.closures.insert(call.callee.id, closures.clone());
        Ok(closures)
    }

    /// Lets each way to call the closure `args[0]` start with `action` on one of its arguments.
    fn extend_closure(
        &mut self,
        args: &[Ty],
        index: usize,
        action: &dyn Fn(&mut Self, &mut FunctionBuilder, &Place) -> Lowered<()>,
    ) -> Lowered<()> {
        let mut functions = BTreeSet::new();
        for (callable, name) in
            [("ops::FnOnce", "call_once"), ("ops::FnMut", "call_mut"), ("ops::Fn", "call")]
        {
            let trait_ref = TraitRef { def: self.store.std_type(callable), args: args.to_vec() };
            if self
                .lowerer
                .holds(&crate::model::Bound { trait_ref: trait_ref.clone(), bindings: Vec::new() })
            {
                functions.extend(
                    self.lowerer
                        .function(&ValuePath::Trait {
                            trait_ref,
                            name: name.into(),
                            args: Vec::new(),
                        })
                        .map(|it| it.id),
                );
            }
        }
        self.lowerer.drain();
        let is_scalar = self.lowerer.layout(&args[1])?.is_scalar;
        for function in functions {
            let Some((mut out, params)) = prologues::prologue(self.lowerer.program, function)
            else {
                continue;
            };
            let Some(&tuple) = params.last() else { continue };
            let mut emitter = self.lowerer.emitter(&mut out);
            let tuple = if is_scalar {
                Place::value(args[1].clone(), tuple)
            } else {
                emitter.at(tuple, &args[1])
            };
            let argument = emitter.field(&tuple, 0, index)?;
            let blocks = choose(&mut out, ChoiceKind::Even, 2);
            out.switch_to(blocks[1]);
            action(self, &mut out, &argument)?;
            out.jump(blocks[0]);
            out.switch_to(blocks[0]);
            self.lowerer.attach(function, out);
        }
        Ok(())
    }

    /// Consumes the scene, with whatever the closures have kept.
    pub(super) fn consume_with(
        &mut self,
        out: &mut FunctionBuilder,
        scene: Scene,
        kept: &[Keepsake],
    ) -> Lowered<()> {
        let Some((Keepsake { global, ty, declared }, rest)) = kept.split_first() else {
            return self.consume(out, scene);
        };
        let (word, address) = (self.pointer_size(), Address::new(Operand::Global(*global), 0));
        let (pointer, [is_kept, is_null]) =
            (out.load(address.clone(), word), [(); 2].map(|()| out.block()));
        out.branch(pointer, word, is_kept, is_null);
        out.switch_to(is_null);
        self.consume_with(out, scene.clone(), rest)?;
        out.switch_to(is_kept);
        self.narrate(out, "// The closure has kept its argument, as `argument`.");
        self.script_kept(out, *global);
        let (mut scene, value) = (scene, self.lowerer.emitter(out).at(address.base, ty));
        self.add_part(
            out,
            &mut scene,
            &value,
            "argument",
            Some(declared.clone()),
            BTreeSet::new(),
        )?;
        out.store(address, word, Operand::Const(0));
        self.consume_with(out, scene, rest)
    }
}
