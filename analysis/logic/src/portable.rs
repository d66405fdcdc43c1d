//! Carries states from one proof to another, whose program and grammar are numbered differently.
//!
//! Guarantees that a state means the same afterwards. It loses only the places of its allocations.

use serde::{Deserialize, Serialize};
use shapecheck_ir::{FunctionId, GlobalId, TypeId};

use super::{
    Content, DefId, Definition, Expr, Fill, Grammar, Hint, Kind, SetParameter, Sets, State,
};
use super::{Term, Var};

/// Translates the ids of one program into those of another. No two may get the same id.
pub trait Renumbering {
    fn ty(&mut self, id: TypeId) -> TypeId;
    fn function(&mut self, id: FunctionId) -> FunctionId;
    fn global(&mut self, id: GlobalId) -> GlobalId;
}

/// States with the definitions that they use. Each of those only calls earlier ones.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Portable {
    definitions: Vec<Definition>,
    states: Vec<State>,
}

impl Portable {
    pub fn of(mut states: Vec<State>, grammar: &Grammar) -> Portable {
        let (mut exported, mut definitions) = (Vec::new(), Vec::new());
        for state in &mut states {
            state.for_each_definition(|def| {
                *def = export(*def, grammar, &mut exported, &mut definitions)
            });
            for (_, block) in &mut state.blocks {
                block.created = Hint(None);
                block.runs.iter_mut().for_each(|run| run.created = Hint(None));
            }
            state.preds.iter_mut().for_each(|pred| pred.created = Hint(None));
        }
        Portable { definitions, states }
    }

    /// The states, once `grammar` has their definitions.
    pub fn import(&self, grammar: &mut Grammar) -> Vec<State> {
        let mut ids: Vec<DefId> = Vec::new();
        for mut definition in self.definitions.iter().cloned() {
            definition.for_each_callee(|def| *def = ids[def.position()]);
            ids.push(grammar.add(definition));
        }
        let mut states = self.states.clone();
        for state in &mut states {
            state.for_each_definition(|def| *def = ids[def.position()]);
        }
        states
    }

    pub fn renumber(&mut self, ids: &mut dyn Renumbering) {
        self.definitions.iter_mut().for_each(|definition| definition.renumber(ids));
        self.states.iter_mut().for_each(|state| state.renumber(ids));
    }
}

/// `exported` has the old id of each of `definitions`.
fn export(
    def: DefId,
    grammar: &Grammar,
    exported: &mut Vec<DefId>,
    definitions: &mut Vec<Definition>,
) -> DefId {
    if let Some(position) = exported.iter().position(|&known| known == def) {
        return DefId::at(position);
    }
    let mut definition = grammar[def].clone();
    definition.for_each_callee(|callee| *callee = export(*callee, grammar, exported, definitions));
    exported.push(def);
    definitions.push(definition);
    DefId::at(definitions.len() - 1)
}

impl Definition {
    fn for_each_callee(&mut self, mut visit: impl FnMut(&mut DefId)) {
        for rule in &mut self.rules {
            rule.calls.iter_mut().flat_map(|call| &mut call.def).for_each(&mut visit);
            for span in rule.tilings.iter_mut().flat_map(|tiling| &mut tiling.spans) {
                if let Fill::Elements(def) = &mut span.fill {
                    visit(def);
                }
            }
        }
    }

    fn renumber(&mut self, ids: &mut dyn Renumbering) {
        self.ty = self.ty.map(|ty| ids.ty(ty));
        for rule in &mut self.rules {
            rule.members.iter_mut().for_each(|member| member.1 = renumbered_kind(member.1, ids));
            let held = rule.cells.iter_mut().filter_map(|cell| match &mut cell.2 {
                Content::Is(term) => Some(term),
                Content::Within(_) | Content::Partial(_) => None,
            });
            for term in held.chain(rule.calls.iter_mut().flat_map(|call| call.terms_mut())) {
                if let Term::Fixed(value) = term {
                    renumber_value(value, ids);
                }
            }
        }
    }
}

impl State {
    fn for_each_definition(&mut self, mut visit: impl FnMut(&mut DefId)) {
        self.preds.iter_mut().for_each(|pred| visit(&mut pred.def));
        for run in self.blocks.iter_mut().flat_map(|entry| &mut entry.1.runs) {
            if let Fill::Elements(def) = &mut run.fill {
                visit(def);
            }
        }
    }

    fn renumber(&mut self, ids: &mut dyn Renumbering) {
        self.for_each_value_mut(|value, _| renumber_value(value, ids));
        for (var, block) in &mut self.blocks {
            *var = renumbered_var(*var, ids);
            block.ty = block.ty.map(|ty| ids.ty(ty));
            block.declared.0 = block.declared.0.map(|ty| ids.ty(ty));
        }
        self.blocks.sort_unstable_by_key(|entry| entry.0);
        // To forget a fact is sound, and one about the address of a global is seldom of use.
        let is_local = |sum: &Expr| sum.vars().all(|var| var.index().is_some());
        self.numbers.bounds.retain(|bound| is_local(&bound.0));
        self.numbers.nonzero.retain(is_local);
        self.numbers.powers.retain(is_local);
        self.numbers.bit_facts.retain(|fact| is_local(&fact.value) && is_local(&fact.source));
        let empty = Sets::new(self.sets.domain());
        let mut sets = std::mem::replace(&mut self.sets, empty);
        let renamed = std::cell::RefCell::new(&mut *ids);
        sets.rename(|var| Some(renumbered_var(var, *renamed.borrow_mut())));
        for (holder, bound) in sets.bounds() {
            self.sets
                .widen(SetParameter { kind: renumbered_kind(holder.kind, ids), ..holder }, &bound);
        }
    }
}

fn renumber_value(value: &mut Expr, ids: &mut dyn Renumbering) {
    value.rename(|var| renumbered_var(var, ids));
}

fn renumbered_var(var: Var, ids: &mut dyn Renumbering) -> Var {
    match var {
        Var::Global(id) => Var::Global(ids.global(id)),
        Var::Function(id) => Var::Function(ids.function(id)),
        Var::Local(_)
        | Var::Paired(_)
        | Var::Hidden
        | Var::Measured(_)
        | Var::Uninit(_)
        | Var::Widened(_) => var,
    }
}

fn renumbered_kind((holder, target): Kind, ids: &mut dyn Renumbering) -> Kind {
    (holder.map(|ty| ids.ty(ty)), target.map(|ty| ids.ty(ty)))
}
