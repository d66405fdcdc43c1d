//! Gathers the steps into roots. Those that share an invariant, or a mutable static, share a root.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use shapecheck_ir::references::{Item, References};
use shapecheck_ir::{
    FunctionBuilder, FunctionId, Obligation, Operand, Program, Root, Terminator, Text,
};

use super::context::ContextId;
use super::runs::{Boundary, Runs, Stack};
use super::statics::Statics;
use crate::lowering::prologues::{attach, prologue};
use crate::model::{DefId, Ty};

/// What is left to do after all code is in the program.
#[must_use = "nothing is checked until `add_roots` has been called"]
#[derive(Default)]
pub struct Steps {
    pub(super) all: Vec<Step>,
    /// By context.
    pub(super) boundaries: Vec<Boundary>,
    /// The `main` functions.
    pub(super) programs: Vec<Root>,
    /// The globals that are no statics of the crates'.
    pub(super) own_globals: Vec<shapecheck_ir::GlobalId>,
    pub(super) subsumed: Vec<Subsumed>,
    /// None if nothing was lowered.
    pub(super) stack: Option<Stack>,
}

/// The steps of an instance with numbers for its const parameters that have a twin with symbols.
pub(super) struct Subsumed {
    steps: BTreeSet<usize>,
    /// Those that no twin leads to.
    contexts: BTreeSet<ContextId>,
    /// A step of the twin.
    twin: usize,
}

pub(super) struct Step {
    pub function: FunctionId,
    pub name: Text,
    /// The function that it calls, if it is a call.
    pub entry: Option<super::EntryId>,
    pub start: Option<ContextId>,
    /// The contexts that it leads to, those that it does in a proof, and those of its arguments.
    pub next: BTreeSet<ContextId>,
    pub proved: BTreeSet<ContextId>,
    pub produces: BTreeSet<ContextId>,
    /// Those that it might lead to, were it not `Unsupported` from the start.
    pub establishes: BTreeSet<ContextId>,
    pub obligation: Option<Obligation>,
    /// Whether it is of an instance that only runs try.
    pub is_sample: bool,
    /// Whether it is of an instance that only proofs take.
    pub is_symbolic: bool,
    pub is_written: bool,
    /// Whether it may change memory that it has no `&mut` to, such as a static.
    pub may_write: bool,
    pub is_ending: bool,
    pub is_internal: bool,
    pub apart_from_statics: BTreeSet<FunctionId>,
    /// The types of which it might leave values, if it is not written.
    pub unmade: BTreeSet<DefId>,
    pub views: Vec<(Ty, ContextId)>,
}

impl Step {
    fn made(&self) -> impl Iterator<Item = ContextId> {
        self.next.union(&self.proved).copied()
    }

    fn contexts(&self) -> impl Iterator<Item = ContextId> {
        let others = self.next.iter().chain(&self.produces).chain(&self.establishes);
        self.start.into_iter().chain(others.copied())
    }
}

impl Steps {
    pub(super) fn stack(&self) -> &Stack {
        self.stack.as_ref().expect("the stack is made before any step")
    }

    /// Given the steps of the first case of a type, once its other cases have theirs.
    pub(super) fn note_subsumed(&mut self, first: Range<usize>, twin: usize) {
        let symbolic = || self.all.iter().filter(|step| step.is_symbolic);
        // A type that does not mention the parameter, such as an error, has its steps only once.
        let mut shared: BTreeSet<ContextId> = symbolic().flat_map(Step::made).collect();
        let mut own: Vec<usize> = first.clone().collect();
        let is_shared = |index: usize, shared: &BTreeSet<ContextId>| {
            self.all[index].start.is_some_and(|start| shared.contains(&start))
        };
        while let Some(at) = own.iter().position(|&index| is_shared(index, &shared)) {
            shared.extend(self.all[own.remove(at)].made());
        }
        let key = |step: &Step| Some(step.obligation.as_ref()?.source);
        let twins: BTreeSet<_> = symbolic().filter_map(key).collect();
        own.retain(|&index| key(&self.all[index]).is_none_or(|it| twins.contains(&it)));
        if !twins.is_empty() {
            let made = own.iter().flat_map(|&index| self.all[index].made());
            let contexts = made.filter(|it| !shared.contains(it)).collect();
            self.subsumed.push(Subsumed { steps: own.into_iter().collect(), contexts, twin });
        }
    }

    /// The contexts that proofs come to, but for those that may be left to runs.
    pub(super) fn proved_contexts(&self) -> BTreeSet<ContextId> {
        let own = self.all.iter().filter(|step| step.obligation.is_some() && !step.is_internal);
        let is_subsumed = |id: &ContextId| self.subsumed.iter().any(|it| it.contexts.contains(id));
        own.flat_map(|step| step.proved.iter().copied()).filter(|id| !is_subsumed(id)).collect()
    }

    /// Leaves to runs the instances that a proof for every value covers, unless another step uses or makes their values.
    /// Gives a step of each such instance and one of its twin, whose root is to make those runs.
    fn spare_subsumed(&mut self) -> Vec<(usize, usize)> {
        let mut pairs = Vec::new();
        for Subsumed { steps, contexts, twin } in std::mem::take(&mut self.subsumed) {
            let others = self.all.iter().enumerate().filter(|it| !steps.contains(&it.0));
            let mut needed = others
                .filter(|it| !it.1.is_sample)
                .flat_map(|(_, it)| it.start.iter().chain(&it.produces).chain(&it.proved));
            if !needed.any(|it| contexts.contains(it)) {
                pairs.extend(
                    steps.first().map(|&step| (step, twin)).filter(|_| twin < self.all.len()),
                );
                for index in steps {
                    (self.all[index].obligation, self.all[index].is_sample) = (None, true);
                }
            }
        }
        pairs
    }

    /// Call this once any C has been linked into `program`, since that may have statics too.
    pub fn add_roots(mut self, program: &mut Program) {
        let twins = self.spare_subsumed();
        let Some(stack) = &self.stack else { return };
        let functions = self
            .all
            .iter()
            .map(|step| step.function)
            .chain(self.programs.iter().map(|it| it.function));
        let references = References::from_items(program, functions.map(Item::Function).collect());
        let statics = Statics::new(program, &references, &self.all, &self.own_globals);
        let mut roots = Vec::new();
        for members in self.groups(&statics, &twins) {
            let steps: Vec<&Step> = members.iter().map(|&index| &self.all[index]).collect();
            let shares_statics = members.iter().any(|&index| statics.is_used_by(index));
            let is_internal = steps[0].is_internal;
            let mut obligations = self.obligations(&steps);
            let is_checked = |obligation: &Obligation| {
                let reached = references.proof_reach(program, obligation.function, |_| true);
                let sources = reached
                    .into_iter()
                    .filter_map(|item| program.functions[item.function()?].source);
                sources
                    .chain([obligation.source])
                    .any(|source| program.source_functions[source].checked)
            };
            // What other callers leave in the statics is not known to the root of an internal type.
            let is_sample = obligations.is_empty()
                && steps.iter().all(|it| it.is_sample)
                && steps.iter().any(|it| it.is_written && it.start.is_none());
            if !obligations.iter().any(is_checked) && !is_sample || is_internal && shares_statics {
                continue;
            }
            statics.account_for(program, &self.all, &members, &mut obligations);
            let named = steps.iter().filter(|step| is_sample || !step.is_sample);
            let first_context = named.flat_map(|step| step.contexts()).min();
            let name = match first_context
                .filter(|_| steps.iter().any(|it| it.start.is_some() && !it.is_ending))
            {
                Some(id) => self.boundaries[id].owner.clone(),
                None if shares_statics && obligations.len() > 2 => {
                    "the functions that use statics".into()
                }
                None => steps[0].name.clone(),
            };
            let steps = steps.into_iter().filter(|step| !step.is_symbolic).collect();
            let function = Runs { stack, boundaries: &self.boundaries, steps, shares_statics }
                .write(program, &name);
            roots.push(Root { obligations, is_internal, ..Root::new(name, function) });
        }
        let alone: BTreeSet<_> = (0..self.all.len())
            .filter(|&index| statics.is_used_by(index))
            .filter_map(|index| Some(self.all[index].obligation.as_ref()?.source))
            .collect();
        let proved: BTreeSet<_> =
            roots.iter().flat_map(|root| &root.obligations).map(|it| it.source).collect();
        for mut main in self.programs {
            main.trusts.retain(|it| {
                !alone.contains(it)
                    && (proved.contains(it) || program.safe_callers.contains_key(it))
            });
            roots.push(main);
        }
        for &function in self.all.iter().flat_map(|step| &step.apart_from_statics) {
            if program.functions[function].body.is_none() {
                statics.define_check(program, function, &[]);
            }
        }
        program.roots.splice(0..0, roots);
    }

    /// The indices of the steps of each root.
    fn groups(&self, statics: &Statics, twins: &[(usize, usize)]) -> Vec<Vec<usize>> {
        // One more node for each step, and two for the statics of real and of internal callers.
        let (contexts, steps) = (self.boundaries.len(), self.all.len());
        let mut sets = petgraph::unionfind::UnionFind::<usize>::new(contexts + steps + 2);
        for (index, step) in self.all.iter().enumerate() {
            let shared = statics
                .is_used_by(index)
                .then_some(contexts + steps + usize::from(step.is_internal));
            step.contexts().chain(shared).for_each(|other| _ = sets.union(contexts + index, other));
        }
        twins.iter().for_each(|&(one, other)| _ = sets.union(contexts + one, contexts + other));
        let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        (0..steps)
            .for_each(|index| groups.entry(sets.find(contexts + index)).or_default().push(index));
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort();
        groups
    }

    /// Those of the steps that a proof can come to.
    fn obligations(&self, steps: &[&Step]) -> Vec<Obligation> {
        let mut reached: BTreeSet<ContextId> = BTreeSet::new();
        loop {
            let is_reached = |step: &&&Step| {
                step.obligation.is_some() && step.start.is_none_or(|it| reached.contains(&it))
            };
            let open: Vec<&&Step> = steps.iter().filter(is_reached).collect();
            let before = reached.len();
            reached
                .extend(open.iter().flat_map(|step| step.proved.iter().chain(&step.establishes)));
            if reached.len() == before {
                let complete = |step: &&Step| {
                    // The clean-up drops what follows a call that cannot be lowered, so the code alone
                    // does not say what a step that fails would have left.
                    let left = step.establishes.union(&step.proved);
                    let establishes = left.map(|&id| self.boundaries[id].name.clone());
                    Some(Obligation {
                        establishes: establishes.collect(),
                        ..step.obligation.clone()?
                    })
                };
                return open.into_iter().filter_map(complete).collect();
            }
        }
    }
}

/// Makes `function` start with what `write` does, given its parameters.
pub(super) fn prepend(
    program: &mut Program,
    function: FunctionId,
    write: impl FnOnce(&mut FunctionBuilder, &[Operand]),
) {
    if let Some((mut out, params)) = prologue(program, function) {
        write(&mut out, &params);
        attach(program, function, out);
    }
}

/// Makes `function` call `callee` before it returns.
pub(super) fn append(program: &mut Program, function: FunctionId, callee: FunctionId) {
    let Some(body) = &mut program.functions[function].body else { return };
    for id in Vec::from_iter(body.blocks.keys()) {
        if matches!(body.blocks[id].terminator, Terminator::Return(_)) {
            let next = body
                .blocks
                .push(shapecheck_ir::Block { insts: Vec::new(), ..body.blocks[id].clone() });
            body.blocks[id].terminator = Terminator::Call {
                dest: None,
                callee: Operand::Function(callee),
                args: Vec::new(),
                next,
                unwind: None,
            };
        }
    }
}
