//! Runs code on just the factors that it names: the incremental transformer of Manevich et al. (2007).
//!
//! Guarantees that each instruction is given every factor that it can read or write, and that a callee
//! which needs another finds no such memory, and is not proved.

use shapecheck_ir::{Allocator, BlockId, Contents, GlobalId, Op, Operand, Reg, Terminator};

use super::Product;
use crate::domain::{Key, Name, State, Var};
use crate::prove::body::{End, Exits, MOST_EXACT_STATES, Outflow, Pending, SplitExit};
use crate::prove::calls::CallSite;
use crate::prove::{Prover, Stop};

impl Prover<'_> {
    pub(in crate::prove) fn analyse_block_apart(
        &mut self,
        id: BlockId,
        mut product: Product,
        pending: &mut Pending,
    ) -> Result<(), Stop> {
        let block = &self.current().body.blocks[id];
        for inst in &block.insts {
            self.current_mut().span = inst.span;
            let keys = keys_of(&inst.op, &product);
            let states = self.gather(&mut product, &keys)?;
            if let Some(dest) = inst.op.dest() {
                self.forget(&mut product, dest)?;
            }
            let states = self.execute_all(&inst.op, states)?;
            if states.is_empty() {
                return Ok(());
            }
            self.attach(&mut product, states)?;
        }

        self.current_mut().span = block.span;
        let mut keys = Vec::new();
        block.terminator.for_each_operand(|operand| keys.extend(key_of(*operand)));
        let site = CallSite::of(id, &block.terminator);
        if let Some(site) = &site {
            let flow = self.current().flow;
            let is_live =
                |name| site.is_needed_later(flow, name) || keys.contains(&Key::Root(name));
            self.tidy(&mut product, id, is_live)?;
            keys.extend(site.dest.map(|dest| Key::Root(Name::Reg(dest))));
        } else if matches!(block.terminator, Terminator::Halt) {
            self.tidy(&mut product, id, |_| true)?;
        }
        let mut taken = product.take(|factor| factor.has_any(&keys));
        let mut globals = Product::default();
        if let Some(site) = &site {
            globals = self.take_globals(&mut product, &taken, site);
            taken.0.extend(globals.take(|factor| !factor.is_global()).0);
        }
        let states = self.multiply(taken)?;
        let outflow = self.terminate_all(id, states, &globals)?;
        self.deliver(outflow, &product, pending)
    }

    fn gather(&mut self, product: &mut Product, keys: &[Key]) -> Result<Vec<State>, Stop> {
        self.multiply(product.take(|factor| factor.has_any(keys)))
    }

    /// Forgets a register that is about to be overwritten, which takes no composition.
    fn forget(&mut self, product: &mut Product, reg: Reg) -> Result<(), Stop> {
        let holder = product.take(|factor| factor.has_any(&[Key::Root(Name::Reg(reg))]));
        if holder.is_empty() {
            return Ok(());
        }
        let mut cases = self.multiply(holder)?;
        cases.iter_mut().for_each(|case| case.set(Name::Reg(reg), 0, None));
        self.attach(product, cases)
    }

    /// Takes the factors with the globals that a callee may get to, given the factors of its operands.
    fn take_globals(&self, product: &mut Product, given: &Product, site: &CallSite<'_>) -> Product {
        let has_pointers = |id: GlobalId| {
            let global = &self.program.globals[id];
            global.read_only
                && matches!(&global.contents, Contents::Data { pointers, .. } if !pointers.is_empty())
        };
        let Operand::Function(callee) = site.callee else {
            return product
                .take(|factor| factor.keys.iter().any(|key| matches!(key, Key::Global(_))));
        };
        let named = self.facts.globals_named(callee).iter();
        let mut globals = product.take({
            let keys: Vec<Key> = named.map(|&id| Key::Global(id)).collect();
            move |factor| factor.has_any(&keys)
        });
        // A function pointer or a constant may lead to any global.
        let mut leads_on = site.args.iter().any(|arg| match *arg {
            Operand::Global(id) => has_pointers(id),
            _ => matches!(arg, Operand::Function(_)),
        });
        for case in given.0.iter().chain(&globals.0).flat_map(|factor| &factor.cases) {
            case.for_each_value(|value| {
                leads_on |= value.vars().any(|var| match var {
                    Var::Global(id) => has_pointers(id),
                    _ => matches!(var, Var::Function(_)),
                });
            });
        }
        let others =
            product.take(|f| leads_on && f.keys.iter().any(|key| matches!(key, Key::Global(_))));
        others.0.into_iter().for_each(|factor| globals.insert(factor));
        globals
    }

    /// Sends on the states that left a block, each with the factors that took `no_part` in that.
    pub(in crate::prove) fn deliver(
        &mut self,
        outflow: Outflow,
        no_part: &Product,
        pending: &mut Pending,
    ) -> Result<(), Stop> {
        for (target, globals, mut states) in outflow.0 {
            let waiting = pending.at(target);
            if no_part.is_empty() && globals.is_empty() {
                waiting.states.append(&mut states);
                continue;
            }
            let mut product = no_part.clone();
            self.attach_all(&mut product, &globals)?;
            self.attach(&mut product, states)?;
            waiting.products.push(product);
        }
        Ok(())
    }

    /// Ends the function's registers and slots in each factor. Those that then have only globals stay
    /// apart; the others hold what the caller knows too, and are multiplied out.
    pub(in crate::prove) fn leave_apart(
        &mut self,
        end: End,
        products: Vec<Product>,
        states: &mut Vec<State>,
        exits: &mut Exits,
    ) -> Result<(), Stop> {
        let mut left = Vec::new();
        for mut product in products {
            let is_local = |key: &Key| {
                matches!(key, Key::Root(Name::Reg(_) | Name::Slot(_) | Name::Stacked(_)))
            };
            for factor in product.take(|f| !f.is_tidy.0 || f.keys.iter().any(is_local)).0 {
                let mut cases = factor.cases.clone();
                cases.iter_mut().for_each(State::end_locals);
                let factor = self.tidy_factor(cases, MOST_EXACT_STATES)?;
                self.attach_peeled(&mut product, factor)?;
            }
            left.push(product);
        }
        for mut product in self.merge(left)? {
            let globals = product.take(|factor| factor.is_global() && self.may_decompose());
            let mut own = self.multiply(product)?;
            if globals.is_empty() {
                states.append(&mut own);
            } else {
                exits.split.push(SplitExit { end, states: self.leave(own)?, globals });
            }
        }
        Ok(())
    }

    /// The states that `state` and `globals` stand for together.
    pub(in crate::prove) fn rejoin(
        &mut self,
        state: State,
        globals: &Product,
    ) -> Result<Vec<State>, Stop> {
        let mut product = globals.clone();
        product.0.push(self.factor(vec![state], false));
        let mut states = self.multiply(product)?;
        states.iter_mut().for_each(|state| drop(state.canonicalise()));
        Ok(states)
    }
}

fn keys_of(op: &Op, product: &Product) -> Vec<Key> {
    let mut keys = Vec::new();
    op.for_each_operand(|operand| keys.extend(key_of(*operand)));
    match *op {
        Op::Enter(slot) | Op::Leave(slot) => keys.push(Key::Root(Name::Slot(slot))),
        // The new block needs a name that no other has.
        Op::Alloc { allocator: Allocator::Stack, .. } => {
            keys.extend(product.keys().filter(|key| matches!(key, Key::Root(Name::Stacked(_)))));
        }
        _ => {}
    }
    keys
}

fn key_of(operand: Operand) -> Option<Key> {
    match operand {
        Operand::Reg(reg) => Some(Key::Root(Name::Reg(reg))),
        Operand::Slot(slot) => Some(Key::Root(Name::Slot(slot))),
        Operand::Global(id) => Some(Key::Global(id)),
        Operand::Const(_) | Operand::Uninit | Operand::Function(_) => None,
    }
}
