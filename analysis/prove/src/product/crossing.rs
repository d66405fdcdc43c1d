//! How products cross calls and returns. Factors with only globals and words of the holder cross as
//! they are; the others are multiplied out, and cross by the frame rule like any state.
//!
//! Guarantees that a callee that may write has all of the holder or none of it. One that needs a global which stayed
//! behind finds no such memory, and is not proved.

use shapecheck_ir::{Contents, FunctionId, GlobalId, Operand};
use shapecheck_logic::{HOME, Key, Name, Reachability, State, Var};

use super::{Factor, Product};
use crate::body::{End, Exits, SplitExit};
use crate::calls::CallSite;
use crate::clump::MOST_EXACT_STATES;
use crate::{Prover, Stop};

/// What a call is given besides a state.
#[derive(Default)]
pub(crate) struct Beside {
    pub factors: Product,
    pub passes_holder: bool,
    pub keeps_holder: bool,
}

impl Exits {
    pub fn has_holder(&self) -> bool {
        self.split.iter().any(|exit| {
            exit.globals.holder().is_some() || exit.states.iter().any(|s| s.holder().is_some())
        })
    }
}

impl Prover<'_> {
    /// Takes from `product` what the callee may get to, given the factors of its operands. Adds to those
    /// what cannot cross.
    pub(super) fn take_for_call(
        &self,
        product: &mut Product,
        given: &mut Product,
        site: &CallSite<'_>,
    ) -> Beside {
        let has_holder = product.holder().or(given.holder()).is_some();
        let named: Vec<Key> = match site.callee {
            Operand::Function(callee) => {
                let globals = self.facts.globals_named(callee).iter().copied();
                globals.filter(|&id| self.is_mutable()(id)).map(Key::Global).collect()
            }
            _ => Vec::new(),
        };
        let mut taken = product.take(|factor| factor.has_any(&named));
        // A function pointer or a constant may lead to any global.
        let leads_on = !matches!(site.callee, Operand::Function(_))
            || site.args.iter().any(|arg| match *arg {
                Operand::Global(id) => self.leads_to_globals(Var::Global(id)),
                _ => matches!(arg, Operand::Function(_)),
            })
            || given.0.iter().chain(&taken.0).flat_map(|factor| &factor.cases).any(|case| {
                let mut leads_on = false;
                case.for_each_value(|value| {
                    leads_on |= value.vars().any(|var| self.leads_to_globals(var))
                });
                leads_on
            });
        let has_global =
            |factor: &Factor| factor.keys.iter().any(|key| matches!(key, Key::Global(_)));
        taken.0.extend(product.take(|factor| leads_on && has_global(factor)).0);

        let passes_holder =
            has_holder
                && (taken.0.iter().any(|factor| factor.has_holder())
                    || given.0.iter().flat_map(|factor| &factor.cases).any(|case| {
                        self.may_pass_holder(case, site, leads_on || !named.is_empty())
                    }));
        taken.0.extend(product.take(|factor| passes_holder && factor.has_holder()).0);
        given.0.extend(taken.take(|factor| !factor.can_cross()).0);
        taken.0.sort_by(|a, b| a.keys.cmp(&b.keys));
        Beside { factors: taken, passes_holder, keeps_holder: has_holder && !passes_holder }
    }

    fn leads_to_globals(&self, var: Var) -> bool {
        let has_pointers = |id: GlobalId| matches!(&self.program.globals[id].contents, Contents::Data { pointers, .. } if !pointers.is_empty());
        match var {
            Var::Global(id) => !self.is_mutable()(id) && has_pointers(id),
            _ => matches!(var, Var::Function(_)),
        }
    }

    /// At least whenever `State::split` would give the holder to the callee.
    fn may_pass_holder(&self, state: &State, site: &CallSite<'_>, names_globals: bool) -> bool {
        let Some(holder) = state.holder() else { return false };
        let address = |&arg: &Operand| match arg {
            Operand::Global(id) => Some(Var::Global(id)),
            _ => state.address_in(state.held(arg)?),
        };
        let reach = |seeds: Vec<Var>| state.reach(seeds, Reachability::Maybe, &self.grammar).vars;
        let mut reached = reach(site.args.iter().filter_map(address).collect());
        if names_globals || reached.iter().any(|var| var.index().is_none()) {
            reached.extend(reach(state.global_blocks().collect()));
        }
        reached.contains(&holder)
    }

    /// Whether `definition` is sure to hold in `entry` without the factors beside it. A checker writes
    /// nothing, and fails on a word of the holder that stayed behind as on one that it has claimed.
    pub(crate) fn holds_apart(&mut self, definition: FunctionId, mut entry: State) -> bool {
        self.is_checking = true;
        entry.unshare();
        entry.roots.retain(|root| !matches!(root.name, Name::Ghost(_)));
        self.collect_garbage(&mut entry);
        entry.canonicalise();
        let summaries = self.summaries_for(definition, entry);
        self.is_checking = false;
        let is_true = |exit: &State| {
            exit.get(Name::Result).is_some_and(|result| exit.numbers.is_nonzero(result))
        };
        summaries.is_ok_and(|summaries| {
            summaries.iter().all(|summary| {
                summary.alarms.is_empty() && summary.exits.returns.iter().all(is_true)
            })
        })
    }

    /// Ends the function's registers and slots in each factor. Adds to `states` the exits that are whole.
    pub(crate) fn leave_apart(
        &mut self,
        end: End,
        products: Vec<Product>,
        states: &mut Vec<State>,
        exits: &mut Exits,
    ) -> Result<(), Stop> {
        let is_block = |key: &Key| {
            *key != Key::Root(HOME) && matches!(key, Key::Root(Name::Slot(_) | Name::Stacked(_)))
        };
        let is_local = |key: &Key| is_block(key) || matches!(key, Key::Root(Name::Reg(_)));
        let mut left = Vec::new();
        for mut product in products {
            let near = product.take(|f| f.keys.iter().any(is_block) && f.has_holder());
            let ended = self.multiply(near)?.into_iter().map(|mut state| {
                state.end_locals();
                (state.holder().is_some(), state)
            });
            for mut product in self.attach_after_ends(&product, ended.collect())? {
                for factor in product.take(|f| !f.is_tidy.0 || f.keys.iter().any(is_local)).0 {
                    let mut cases = factor.cases.clone();
                    cases.iter_mut().for_each(State::end_locals);
                    let factor = self.tidy_factor(cases, MOST_EXACT_STATES)?;
                    self.attach_peeled(&mut product, factor)?;
                }
                self.check_holder(&mut product)?;
                left.push(product);
            }
        }
        for mut product in self.merge(left)? {
            let (has_holder, is_apart) = (product.holder().is_some(), self.may_decompose());
            let globals = product.take(|factor| factor.can_cross() && is_apart);
            let mut own = self.multiply(product)?;
            if is_apart && (has_holder || !globals.is_empty()) {
                exits.split.push(SplitExit { end, states: self.leave(own)?, globals });
            } else {
                own.iter_mut().for_each(State::unshare);
                states.append(&mut own);
            }
        }
        Ok(())
    }

    /// The states that `state` and `factors` stand for together.
    pub(crate) fn rejoin(
        &mut self,
        state: State,
        factors: &Product,
        has_all_words: bool,
    ) -> Result<Vec<State>, Stop> {
        let mut product = factors.clone();
        product.0.push(self.factor(vec![state], false));
        let mut states = self.multiply(product)?;
        for state in &mut states {
            if has_all_words {
                state.unshare();
            }
            state.canonicalise();
        }
        Ok(states)
    }

    /// The same exits, all as whole states.
    pub(crate) fn rejoin_exits(&mut self, mut exits: Exits) -> Result<Exits, Stop> {
        for exit in std::mem::take(&mut exits.split) {
            let whole =
                if exit.end == End::Return { &mut exits.returns } else { &mut exits.unwinds };
            for state in exit.states {
                whole.extend(self.rejoin(state, &exit.globals, true)?);
            }
        }
        Ok(exits)
    }
}
