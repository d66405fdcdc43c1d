//! Numbers that a proof keeps beside a variable, so that its invariant can speak of them.
//!
//! One is the value of each const parameter that is a symbol. The other is how many *tokens* the variable owns:
//! values of a parameter that are too small to tell apart. Guarantees that all the variables of a step agree on
//! each symbol, and that no step hands on more tokens than it was given and has made.

use std::collections::BTreeSet;

use shapecheck_ir::{Address, Comparison, FunctionBuilder, Op, Operand, Role, Terminator};

use super::scene::{Id, Live, Scene, State};
use super::{Writer, give_up_proof};
use crate::api::adt_of;
use crate::lowering::{Lowered, Place};
use crate::model::Ty;

/// Those of one variable.
struct Ghosts {
    symbols: Vec<(Ty, Place)>,
    tokens: Option<Place>,
}

impl Writer<'_, '_> {
    /// The types of the ghosts of a variable of this type.
    pub(super) fn ghost_types(&mut self, ty: &Ty) -> Lowered<Vec<Ty>> {
        let symbols = ty.symbols().into_iter().map(|it| self.lowerer.symbol_type(&it));
        let mut types = symbols.collect::<Lowered<Vec<_>>>()?;
        let is_erased =
            self.is_abstract(ty) && adt_of(ty).is_some_and(|adt| self.api.may_hide_parameter(adt));
        types.extend((is_erased || self.lowerer.has_tokens(ty)).then(Ty::usize));
        Ok(types)
    }

    /// They are the last fields of its storage.
    fn ghosts(&mut self, out: &mut FunctionBuilder, live: &Live) -> Lowered<Ghosts> {
        let (ty, storage) = (&live.variable.ty, self.storage(&live.variable)?);
        let count = self.ghost_types(ty)?.len();
        let end = if count == 0 { 0 } else { self.lowerer.layout(&storage)?.fields[0].len() };
        let mut emitter = self.lowerer.emitter(out);
        let whole = emitter.at(live.block, &storage);
        let places = (end - count..end).map(|index| emitter.field(&whole, 0, index));
        let mut places = places.collect::<Lowered<Vec<_>>>()?.into_iter();
        let symbols = ty.symbols().into_iter().zip(&mut places).collect();
        Ok(Ghosts { symbols, tokens: places.next() })
    }

    /// Gives any value to each symbol of these types that the step has not met yet.
    pub(super) fn open_symbols(&mut self, out: &mut FunctionBuilder, types: &[Ty]) -> Lowered<()> {
        for symbol in types.iter().flat_map(Ty::symbols) {
            if !self.draft.symbols.contains(&symbol) {
                let mut emitter = self.lowerer.emitter(out);
                let place = emitter.symbol(&symbol)?;
                emitter.make_any(&place)?;
                emitter.pick_witnesses(&symbol)?;
                self.draft.symbols.push(symbol);
            }
        }
        Ok(())
    }

    /// For a variable that is new.
    pub(super) fn set_ghosts(&mut self, out: &mut FunctionBuilder, live: &Live) -> Lowered<()> {
        let Ghosts { symbols, tokens } = self.ghosts(out, live)?;
        let mut emitter = self.lowerer.emitter(out);
        for (symbol, ghost) in symbols {
            let value = emitter.symbol(&symbol)?;
            emitter.assign(&ghost, &value)?;
        }
        tokens
            .map_or(Ok(()), |it| emitter.assign(&it, &Place::value(Ty::usize(), Operand::Const(0))))
    }

    /// For a variable that comes from an invariant.
    pub(super) fn take_ghosts(&mut self, out: &mut FunctionBuilder, live: &Live) -> Lowered<()> {
        let Ghosts { symbols, tokens } = self.ghosts(out, live)?;
        for (symbol, ghost) in symbols {
            let size = self.lowerer.layout(&ghost.ty)?.size as u8;
            let mut emitter = self.lowerer.emitter(out);
            let value = emitter.symbol(&symbol)?;
            if self.draft.symbols.contains(&symbol) {
                let (own, known) = (emitter.scalar(&ghost)?, emitter.scalar(&value)?);
                let is_same = out.compare(Comparison::Eq, size, own, known);
                out.emit(Op::Assume(is_same));
            } else {
                emitter.assign(&value, &ghost)?;
                emitter.pick_witnesses(&symbol)?;
                self.draft.symbols.push(symbol);
            }
        }
        tokens.map_or(Ok(()), |ghost| self.count_tokens(out, "gain_tokens", &ghost))
    }

    /// For a variable that the interrupted step has taken already, with its tokens.
    pub(super) fn give_back_tokens(
        &mut self,
        out: &mut FunctionBuilder,
        live: &Live,
    ) -> Lowered<()> {
        let tokens = self.ghosts(out, live)?.tokens;
        tokens.map_or(Ok(()), |ghost| self.count_tokens(out, "keep_tokens", &ghost))
    }

    /// Gives the tokens that are left at the end of a step to the groups of variables that are `consumed`. The
    /// others keep theirs.
    pub(super) fn hand_over_tokens(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &Scene,
        consumed: &[&BTreeSet<Id>],
    ) -> Lowered<()> {
        let mut holders = Vec::new();
        // In code that is called back, those that are left belong to the step that it interrupts.
        let is_hook = scene.is_nested();
        for id in scene.ids(|it| it.state != State::Held) {
            let group = consumed.iter().position(|ids| ids.contains(&id));
            holders.extend(self.ghosts(out, scene.get(id))?.tokens.map(|ghost| (group, id, ghost)));
        }
        holders.sort_by_key(|holder| holder.0);
        let heirs =
            holders.iter().filter(|it| self.lowerer.has_tokens(&scene.get(it.1).variable.ty));
        let heirs: BTreeSet<usize> = heirs.filter_map(|it| it.0).collect();
        let (mut keepers, mut takers, mut served) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (group, _, ghost) in holders {
            let Some(group) = group else {
                keepers.push(ghost);
                continue;
            };
            // One variable of a group holds the tokens of all, and the last group takes what the others leave.
            let is_heir = heirs.contains(&group) && served.insert(group);
            if is_hook && !is_heir {
                keepers.push(ghost);
            } else if is_heir && (is_hook || heirs.last() != Some(&group)) {
                self.guess_tokens(out, scene, consumed[group], &ghost, false)?;
                keepers.push(ghost);
            } else {
                takers.push((Some(group).filter(|_| is_heir), ghost));
            }
        }
        takers.sort_by_key(|it| it.0.is_none());
        keepers.iter().try_for_each(|ghost| self.count_tokens(out, "keep_tokens", ghost))?;
        for (group, ghost) in takers {
            self.count_tokens(out, "hand_over_tokens", &ghost)?;
            if let Some(group) = group {
                self.guess_tokens(out, scene, consumed[group], &ghost, true)?;
            }
        }
        Ok(())
    }

    /// Gives a group of variables as many tokens as its invariant seems to need. If it `has_all` so far, it only
    /// gives up those that have leaked.
    fn guess_tokens(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &Scene,
        group: &BTreeSet<Id>,
        ghost: &Place,
        has_all: bool,
    ) -> Lowered<()> {
        let (context, order) = scene.context(group, |ty| self.store.display(ty));
        // To consume such a group fails.
        let Ok(context) = self.context_id(context) else { return Ok(()) };
        let (name, word) = (self.steps.boundaries[context].name.clone(), self.pointer_size());
        let (end, proofs) = out.runs_and_proofs();
        out.switch_to(proofs);
        let address = self.lowerer.emitter(out).address(ghost)?;
        let blocks = order.iter().map(|&id| scene.get(id).block);
        let args =
            Vec::from_iter([Operand::Const(has_all.into()), address].into_iter().chain(blocks));

        let mut body = FunctionBuilder::new(Some(word), self.nowhere());
        args.iter().for_each(|_| _ = body.param(word));
        body.terminate(Terminator::Return(Some(Operand::Const(0))));
        let function = self.lowerer.program.declare_function(format!("count for {name}"));
        let defined = &mut self.lowerer.program.functions[function];
        (defined.role, defined.body) = (Role::Least(name), Some(body.finish()));

        let (count, address) = (out.register(word), Address::new(address, 0));
        out.call(Some(count), Operand::Function(function), args, None);
        let most = match has_all {
            true => out.load(address.clone(), word),
            false => Operand::Const((1 << (8 * word - 1)) - 1),
        };
        let is_known = out.compare(Comparison::Le { signed: false }, word, count.into(), most);
        let (known, unknown) = (out.block(), out.block());
        out.branch(is_known, 1, known, unknown);
        out.switch_to(unknown);
        if !has_all {
            give_up_proof(
                out,
                "it leaves two values, and which owns each zero-sized element is not known",
            );
        }
        out.jump(end);
        out.switch_to(known);
        out.store(address, word, count.into());
        out.jump(end);
        out.switch_to(end);
        Ok(())
    }

    /// A run has one count for all its values, so only proofs call these functions of the models.
    fn count_tokens(
        &mut self,
        out: &mut FunctionBuilder,
        name: &str,
        ghost: &Place,
    ) -> Lowered<()> {
        let callee = self.lowerer.model_function(&format!("stand_in::{name}"), Vec::new())?;
        let (end, proofs) = out.runs_and_proofs();
        out.switch_to(proofs);
        let mut emitter = self.lowerer.emitter(out);
        let ghost = emitter.borrow(ghost, true)?;
        emitter.call(&callee, &[ghost], &Place::unit(), None)?;
        out.jump(end);
        out.switch_to(end);
        Ok(())
    }
}
