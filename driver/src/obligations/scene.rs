//! The caller's variables at one point of one step, with the places that hold them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use shapecheck_interp::names::{binding, is_placeholder, placeholder};
use shapecheck_ir::{Allocator, BlockId, FunctionBuilder, Op, Operand};

use super::call::Flow;
use super::context::{Context, Hold, Kind, Loan, Variable};
use super::{Access, Writer};
use crate::api::{adt_of, mutability, peel};
use crate::lowering::{Lowered, Place};
use crate::model::{Ty, TyKind};

/// Tells apart the variables of one step.
pub type Id = usize;

#[derive(Clone)]
pub struct Scene {
    pub variables: BTreeMap<Id, Live>,
    /// Where the step goes on once they are consumed.
    pub exit: BlockId,
    /// What the parts of the call's result borrow.
    pub flow: Rc<Flow>,
    /// The bytes that the first handle of the call had before it.
    pub original: Option<Place>,
    /// Whether no proof comes here.
    pub is_run: bool,
    /// Whether the call has panicked, so that its last unsafe code may not have run.
    pub has_panicked: bool,
}

#[derive(Clone)]
pub struct Live {
    /// Its loans name their lenders by [`Id`].
    pub variable: Variable,
    pub place: Place,
    /// The start of the block that it has to itself.
    pub block: Operand,
    /// How the story spells it.
    pub spelling: String,
    /// Its type as the callee's signature has it, with lifetimes.
    pub declared: Option<Ty>,
    pub state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// It is as its invariant has it, so a proof need not consume it again.
    Unchanged,
    Changed,
    /// It is part of a result, and has yet to be taken apart.
    Returned,
    /// It is part of a result, and has yet to be kept or used up.
    New,
    /// It is part of a result, and a run keeps it though nothing should be able to spoil it.
    Lingering,
    /// It is busy, and the step that has it goes on when this one has ended.
    Held,
}

impl Scene {
    pub fn new(exit: BlockId) -> Scene {
        Scene {
            variables: BTreeMap::new(),
            exit,
            flow: Rc::default(),
            original: None,
            is_run: false,
            has_panicked: false,
        }
    }

    pub fn get(&self, id: Id) -> &Live {
        &self.variables[&id]
    }

    pub fn get_mut(&mut self, id: Id) -> &mut Live {
        self.variables.get_mut(&id).expect("only live variables are named")
    }

    pub fn ids(&self, test: impl Fn(&Live) -> bool) -> Vec<Id> {
        self.variables.iter().filter(|(_, live)| test(live)).map(|(&id, _)| id).collect()
    }

    /// The same, among those that nothing borrows.
    pub fn free(&self, test: impl Fn(&Live) -> bool) -> Vec<Id> {
        let mut ids = self.ids(|live| !live.variable.is_busy && test(live));
        ids.retain(|&id| self.hold(id).is_none());
        ids
    }

    /// Whether the step is made by a hook.
    pub fn is_nested(&self) -> bool {
        self.variables.values().any(|it| it.state == State::Held)
    }

    /// The strongest loan that is out on the variable.
    pub fn hold(&self, id: Id) -> Option<Hold> {
        let loans = self.variables.values().flat_map(|live| &live.variable.loans);
        loans.filter(|loan| loan.lender == id).map(|loan| loan.hold).max()
    }

    /// What its borrowers leave the caller free to do with it, or with what it refers to.
    pub fn access(&self, id: Id) -> Option<Access> {
        let own = match mutability(&self.get(id).variable.ty) {
            _ if self.get(id).variable.is_busy => Access::Shared,
            Some(false) => Access::Shared,
            Some(true) => Access::Mutable,
            None => Access::Owned,
        };
        match self.hold(id) {
            Some(Hold::Mutable) => None,
            Some(Hold::Shared) => Some(Access::Shared),
            Some(Hold::Member) | None => Some(own),
        }
    }

    /// All that the variable borrows from, directly or not.
    pub fn lenders(&self, id: Id) -> BTreeSet<Id> {
        let (mut lenders, mut pending) = (BTreeSet::new(), vec![id]);
        while let Some(id) = pending.pop() {
            let direct = self.get(id).variable.loans.iter().map(|loan| loan.lender);
            pending.extend(direct.filter(|&lender| lenders.insert(lender)));
        }
        lenders
    }

    /// Returns false, having done nothing, if the loan would close a circle.
    pub fn borrow(&mut self, id: Id, loan: Loan) -> bool {
        let is_fine = loan.lender != id && !self.lenders(loan.lender).contains(&id);
        if is_fine {
            self.get_mut(id).variable.loans.insert(loan);
        }
        is_fine
    }

    /// The variables that loans connect it to, itself included.
    pub fn component(&self, id: Id) -> BTreeSet<Id> {
        let (mut component, mut pending) = (BTreeSet::from([id]), vec![id]);
        while let Some(id) = pending.pop() {
            let borrowers = self.ids(|it| it.variable.loans.iter().any(|loan| loan.lender == id));
            let lenders = self.get(id).variable.loans.iter().map(|loan| loan.lender);
            pending.extend(lenders.chain(borrowers).filter(|&next| component.insert(next)));
        }
        component
    }

    pub fn components(&self) -> Vec<BTreeSet<Id>> {
        let all: BTreeSet<_> = self.variables.keys().map(|&id| self.component(id)).collect();
        all.into_iter().collect()
    }

    pub fn change(&mut self, id: Id) {
        let live = self.get_mut(id);
        if live.state == State::Unchanged {
            live.state = State::Changed;
        }
    }

    /// Notes that any memory which the variable can reach may have changed.
    pub fn change_component(&mut self, id: Id) {
        self.component(id).into_iter().for_each(|id| self.change(id));
    }

    /// The context that some variables are, and those in its order. Loans from any others are left out.
    pub fn context(
        &self,
        component: &BTreeSet<Id>,
        title: impl Fn(&Ty) -> String,
    ) -> (Context, Vec<Id>) {
        let mut order = Vec::from_iter(component.iter().copied());
        order.sort_by_cached_key(|&id| {
            let Variable { ty, kind, .. } = &self.get(id).variable;
            (self.lenders(id).len(), *kind, title(ty))
        });
        let position = |id: Id| order.iter().position(|&each| each == id);
        let renumbered = |&id: &Id| {
            let variable = &self.get(id).variable;
            let loans = variable
                .loans
                .iter()
                .filter_map(|it| Some(Loan { lender: position(it.lender)?, ..*it }));
            Variable { loans: loans.collect(), ..variable.clone() }
        };
        (order.iter().map(renumbered).collect(), order)
    }
}

impl Writer<'_, '_> {
    /// Adds a variable in a new block. It has no value yet.
    pub(super) fn declare(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        variable: Variable,
        spelling: Option<&str>,
    ) -> Lowered<Id> {
        let storage = self.storage(&variable)?;
        let mut emitter = self.lowerer.emitter(out);
        let whole = emitter.variable(&storage, None)?;
        let block = emitter.address(&whole)?;
        let id = self.admit(out, scene, variable, block)?;
        self.set_ghosts(out, scene.get(id))?;
        let live = scene.get_mut(id);
        live.state = State::Changed;
        if let Some(spelling) = spelling {
            live.spelling = spelling.into();
        }
        Ok(id)
    }

    /// Adds the variables of a context, which lie in `blocks`.
    pub(super) fn admit_context(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        context: &Context,
        blocks: &[Operand],
    ) -> Lowered<Vec<Id>> {
        let mut ids: Vec<Id> = Vec::new();
        for (variable, &block) in context.iter().zip(blocks) {
            let loans = variable.loans.iter().map(|it| Loan { lender: ids[it.lender], ..*it });
            let id = self.admit(
                out,
                scene,
                Variable { loans: loans.collect(), ..variable.clone() },
                block,
            )?;
            self.bind(out, scene.get(id));
            self.take_ghosts(out, scene.get(id))?;
            if variable.kind == Kind::Pool {
                self.bound_pool(out, scene, id)?;
            }
            ids.push(id);
        }
        Ok(ids)
    }

    fn admit(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        variable: Variable,
        block: Operand,
    ) -> Lowered<Id> {
        let storage = self.storage(&variable)?;
        let mut emitter = self.lowerer.emitter(out);
        let mut place = emitter.at(block, &storage);
        if storage != variable.ty {
            place = emitter.field(&place, 0, 0)?;
        }
        let spelling = self.new_name(&variable);
        let live =
            Live { variable, place, block, spelling, declared: None, state: State::Unchanged };
        scene.variables.insert(self.draft.names, live);
        Ok(self.draft.names)
    }

    /// What the variable's block holds. Even a zero-sized value needs an address of its own.
    pub(super) fn storage(&mut self, variable: &Variable) -> Lowered<Ty> {
        let ty = variable.ty.clone();
        let beside = match variable.kind {
            Kind::Item { is_watched: true, .. } => Some(peel(&ty).clone()),
            _ => (self.lowerer.layout(&ty)?.size == 0).then(|| Ty::new(TyKind::Bool)),
        };
        let rest = Vec::from_iter(beside.into_iter().chain(self.ghost_types(&ty)?));
        Ok(if rest.is_empty() { ty } else { Ty::new(TyKind::Tuple([vec![ty], rest].concat())) })
    }

    fn new_name(&mut self, variable: &Variable) -> String {
        let stem = match variable.kind {
            Kind::Stored | Kind::Lender { .. } => "data".into(),
            Kind::Pool => "handles".into(),
            Kind::Abstract => self.variable_name(peel(&variable.ty)),
            Kind::Item { .. } => "kept".into(),
        };
        self.placeholder(&stem)
    }

    pub(super) fn placeholder(&mut self, stem: &str) -> String {
        self.draft.names += 1;
        placeholder(stem, self.draft.names)
    }

    /// Ties the story's name for the variable to its block, by which other steps know it.
    pub(super) fn bind(&self, out: &mut FunctionBuilder, live: &Live) {
        if live.variable.kind != Kind::Stored && is_placeholder(&live.spelling) {
            out.emit(binding(&live.spelling, live.block));
        }
    }

    /// Has the story put the value in a variable, unless it is in one.
    pub(super) fn name(&mut self, out: &mut FunctionBuilder, scene: &mut Scene, id: Id) {
        let live = scene.get_mut(id);
        if !is_placeholder(&live.spelling) {
            let name = self.new_name(&live.variable);
            self.narrate(out, format!("let mut {name} = {};", live.spelling));
            live.spelling = name;
        }
    }

    /// Ends the variable's block. Its value is gone, or is never dropped.
    pub(super) fn remove(&mut self, out: &mut FunctionBuilder, scene: &mut Scene, id: Id) {
        if let Some(live) = scene.variables.remove(&id) {
            self.end_block(out, live.block);
        }
        self.draft.changes_start |= self.draft.start.contains(&id) && !scene.is_run;
    }

    pub(super) fn end_block(&mut self, out: &mut FunctionBuilder, block: Operand) {
        out.emit(match block {
            Operand::Slot(slot) => Op::Leave(slot),
            pointer => Op::Free { pointer, allocator: Allocator::Stack, layout: None },
        });
    }

    /// The value of an abstract type that the variable is, or refers to.
    pub(super) fn referent(
        &mut self,
        out: &mut FunctionBuilder,
        live: &Live,
    ) -> Lowered<(Place, String)> {
        Ok(match mutability(&live.variable.ty) {
            Some(_) => {
                (self.lowerer.emitter(out).deref(&live.place)?, format!("*{}", live.spelling))
            }
            None => (live.place.clone(), live.spelling.clone()),
        })
    }

    /// Whether nothing that is done with the variable, dropping it included, changes anything else.
    pub(super) fn is_passive(&mut self, variable: &Variable) -> bool {
        let Some(adt) = adt_of(peel(&variable.ty)).filter(|_| variable.kind == Kind::Abstract)
        else {
            return false;
        };
        variable.loans.iter().all(|loan| loan.hold == Hold::Shared)
            && match mutability(&variable.ty) {
                Some(is_mutable) => !is_mutable && !self.api.has_shared_writers(adt),
                None => {
                    !self.lowerer.needs_drop(&variable.ty)
                        && (self.api.is_passive(adt) || self.only_carries_data(&variable.ty))
                }
            }
    }

    /// Whether it is like an `Error<&str>`, whose methods can call no code of the caller's.
    fn only_carries_data(&mut self, ty: &Ty) -> bool {
        let TyKind::Adt { def, args, .. } = ty.kind() else { return false };
        self.api.is_carrier(*def)
            && args.iter().all(|arg| {
                arg.stand_ins().is_empty()
                    && mutability(arg) != Some(true)
                    && self.is_plain(peel(arg))
            })
    }
}
