//! Set parameters (Li, 2018, ch. 4): a parameter that a checker hands on unchanged from step to
//! step, and that each step *searches*, as in `has_node(graph, edge->to) && is_edges(edge->next, graph)`.
//!
//! Searches read the same cells again and again, so they cannot share the claims of the structure.
//! Such a checker is run twice: once with claims and no searches, and then as a *sweep* that claims
//! nothing, and in which each search claims cells afresh. Guarantees that where both hold, the
//! checker returns true without a fault.

use rustc_hash::{FxHashMap, FxHashSet};

use super::overlap::{CallShape, Path, RuleShape};
use crate::{
    Body, Function, FunctionBuilder, FunctionId, Inst, Op, Operand, Reg, Role, Terminator,
};

/// The index of a definition, and that of one of its parameters.
type Parameter = (usize, usize);

/// Takes the searches out of the rules, and gives those of each definition.
pub(super) fn take_searches(definitions: &mut [Vec<RuleShape>]) -> Vec<Vec<CallShape>> {
    let flow = Flow(definitions.to_vec());
    let of_rule = |own: usize, rule: &mut RuleShape| {
        let is_set = |at: usize| {
            rule.calls
                .iter()
                .flat_map(|call| receivers(call, at))
                .any(|next| flow.onwards(vec![next]).contains(&(own, at)))
        };
        let passed = rule.calls.iter().flat_map(|call| call.args.iter().flatten());
        let sets: Vec<usize> =
            passed.filter_map(Path::as_parameter).filter(|&at| is_set(at)).collect();
        let is_search = |call: &mut CallShape| {
            sets.iter().flat_map(|&at| receivers(call, at)).any(|start| flow.is_walked(start))
                && (0..call.args.len()).any(|at| !flow.is_read((call.callee, at)))
        };
        rule.calls.extract_if(.., is_search).collect::<Vec<_>>()
    };
    let definitions = definitions.iter_mut().enumerate();
    definitions
        .map(|(own, rules)| rules.iter_mut().flat_map(|rule| of_rule(own, rule)).collect())
        .collect()
}

/// The parameters to which `call` hands the caller's parameter `at`.
fn receivers(call: &CallShape, at: usize) -> impl Iterator<Item = Parameter> {
    let own = Some(Path::of_parameter(at));
    (0..call.args.len()).filter(move |&to| call.args[to] == own).map(|to| (call.callee, to))
}

/// Where parameters go unchanged.
struct Flow(Vec<Vec<RuleShape>>);

impl Flow {
    fn next(&self, (definition, at): Parameter) -> Vec<Parameter> {
        let calls = self.0[definition].iter().flat_map(|rule| &rule.calls);
        calls.flat_map(|call| receivers(call, at)).collect()
    }

    fn onwards(&self, mut pending: Vec<Parameter>) -> FxHashSet<Parameter> {
        let mut reached = FxHashSet::default();
        while let Some(parameter) = pending.pop() {
            if reached.insert(parameter) {
                pending.extend(self.next(parameter));
            }
        }
        reached
    }

    fn is_read(&self, parameter: Parameter) -> bool {
        self.onwards(vec![parameter]).into_iter().any(|(definition, at)| {
            let mut reads = self.0[definition].iter().flat_map(|rule| &rule.reads);
            reads.any(|read| read.0.starts_at(at))
        })
    }

    /// Whether it is read through, and never comes round unchanged.
    fn is_walked(&self, parameter: Parameter) -> bool {
        let recurs = |later: Parameter| self.onwards(self.next(later)).contains(&later);
        self.is_read(parameter) && !self.onwards(vec![parameter]).into_iter().any(recurs)
    }
}

/// Moves the `searches` of `functions`, whose ids start at `first`, into a sweep. Gives the
/// definition that runs it, if there is any search.
pub(super) fn add_sweep(
    functions: &mut Vec<Function>,
    first: usize,
    definitions: &[Vec<RuleShape>],
    searches: &[Vec<CallShape>],
) -> Option<FunctionId> {
    let id = |index: usize| FunctionId::from_u32((first + index) as u32);
    let calls = |own: usize| definitions[own].iter().flat_map(|rule| &rule.calls);
    // The sweep need only go where it comes to a search.
    let mut swept: Vec<usize> = Vec::new();
    while let Some(own) = (0..definitions.len()).find(|own| {
        !swept.contains(own)
            && (!searches[*own].is_empty() || calls(*own).any(|call| swept.contains(&call.callee)))
    }) {
        swept.push(own);
    }
    let copies: FxHashMap<usize, FunctionId> =
        swept.iter().copied().zip((functions.len()..).map(id)).collect();
    let start = *copies.get(&0)?;

    for own in swept {
        let mut copy = Function { role: Role::Checker, ..functions[own].clone() };
        let (original, sweep) = functions[own].body.as_mut().zip(copy.body.as_mut())?;
        for block in sweep.blocks.values_mut() {
            block.insts.retain(|inst| !matches!(inst.op, Op::Claim { .. } | Op::Refute { .. }));
        }
        for call in calls(own) {
            match (copies.get(&call.callee), &mut sweep.blocks[call.block].terminator) {
                (Some(&copy), Terminator::Call { callee, .. }) => *callee = Operand::Function(copy),
                _ => assume(sweep, call),
            }
        }
        for search in &searches[own] {
            assume(original, search);
            let failed = &mut sweep.blocks[search.failed];
            let blame = |at| Inst { op: Op::Refute { at }, span: failed.span };
            failed.insts.extend(search.source.clone().map(blame));
        }
        functions.push(copy);
    }

    let model = functions[0].body.as_ref()?;
    let mut out = FunctionBuilder::new(Some(1), model.blocks[model.entry()].span);
    let param = |&param: &Reg| out.param(model.registers[param].size).into();
    let args = model.params.iter().map(param).collect();
    let holds = out.register(1);
    out.call(Some(holds), Operand::Function(start), args, None);
    out.terminate(Terminator::Return(Some(holds.into())));
    functions.push(Function { body: Some(out.finish()), ..functions[0].clone() });
    Some(id(functions.len() - 1))
}

/// Goes on as if `call` had held.
fn assume(body: &mut Body, call: &CallShape) {
    body.blocks[call.block].terminator = Terminator::Jump(call.held);
}
