//! Runs code on just the factors that it names: the incremental transformer of Manevich et al. (2007).
//!
//! Guarantees that each instruction is given every factor that it can read or write.

use shapecheck_ir::{Allocator, BlockId, Op, Operand, Reg, Terminator};
use shapecheck_logic::{Key, Name};

use super::{Beside, Product};
use crate::body::{Outflow, Pending};
use crate::calls::CallSite;
use crate::{Prover, Stop};

impl Prover<'_> {
    pub(crate) fn analyse_block_apart(
        &mut self,
        id: BlockId,
        product: Product,
        pending: &mut Pending,
    ) -> Result<(), Stop> {
        let block = &self.current().body.blocks[id];
        let mut products = vec![product];
        for inst in &block.insts {
            self.current_mut().span = inst.span;
            for product in std::mem::take(&mut products) {
                self.execute_apart(&inst.op, product, &mut products)?;
            }
        }
        self.current_mut().span = block.span;
        products.into_iter().try_for_each(|product| self.terminate_apart(id, product, pending))
    }

    fn execute_apart(
        &mut self,
        op: &Op,
        mut product: Product,
        out: &mut Vec<Product>,
    ) -> Result<(), Stop> {
        let keys = keys_of(op, &product);
        let states = self.multiply(product.take(|factor| factor.has_any(&keys)))?;
        for (words, mut states) in self.by_words(op, states)? {
            let mut product = product.clone();
            let mut more = product.take(|factor| factor.has_any(&words));
            if !more.is_empty() {
                more.0.push(self.factor(states, false));
                states = self.multiply(more)?;
            }
            if let Some(dest) = op.dest() {
                self.forget(&mut product, dest)?;
            }
            let (with, without) = states.into_iter().partition(|state| state.holder().is_some());
            let mut next = Vec::new();
            for (has_holder, states) in [(true, with), (false, without)] {
                next.extend(
                    self.execute_all(op, states)?.into_iter().map(|state| (has_holder, state)),
                );
            }
            out.extend(self.attach_after_ends(&product, next)?);
        }
        Ok(())
    }

    /// Forgets a register that is about to be overwritten, which takes no composition.
    fn forget(&mut self, product: &mut Product, reg: Reg) -> Result<(), Stop> {
        let owner = product.take(|factor| factor.has_any(&[Key::Root(Name::Reg(reg))]));
        if owner.is_empty() {
            return Ok(());
        }
        let mut cases = self.multiply(owner)?;
        cases.iter_mut().for_each(|case| case.set(Name::Reg(reg), 0, None));
        self.attach(product, cases)
    }

    fn terminate_apart(
        &mut self,
        id: BlockId,
        mut product: Product,
        pending: &mut Pending,
    ) -> Result<(), Stop> {
        let (terminator, flow) = (&self.current().body.blocks[id].terminator, self.current().flow);
        let mut keys = Vec::new();
        terminator.for_each_operand(|operand| keys.extend(key_of(*operand)));
        let site = CallSite::of(id, terminator);
        // The program may end here, or in the callee, so what is lost by now must be seen now.
        if let Some(site) = &site {
            let is_live =
                |name| site.is_needed_later(flow, name) || keys.contains(&Key::Root(name));
            self.tidy(&mut product, id, is_live)?;
            keys.extend(site.dest.map(|dest| Key::Root(Name::Reg(dest))));
        } else if matches!(terminator, Terminator::Halt) {
            self.tidy(&mut product, id, |_| true)?;
        }
        let mut given = product.take(|factor| factor.has_any(&keys));
        let beside = site.map_or_else(Beside::default, |site| {
            self.take_for_call(&mut product, &mut given, &site)
        });
        let states = self.multiply(given)?;
        let outflow = self.terminate_all(id, states, &beside)?;
        self.deliver(outflow, &product, pending)
    }

    /// Sends on the states that left a block, each with the factors that took `no_part` in that.
    pub(crate) fn deliver(
        &mut self,
        outflow: Outflow,
        no_part: &Product,
        pending: &mut Pending,
    ) -> Result<(), Stop> {
        for (target, globals, mut states) in outflow.0 {
            let waiting = pending.at(target);
            if no_part.is_empty()
                && globals.is_empty()
                && states.iter().all(|s| s.holder().is_none())
            {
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
