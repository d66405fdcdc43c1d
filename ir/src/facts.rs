//! What is known about the cleaned-up code before any root is checked, computed on first use.

use std::sync::OnceLock;

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::arithmetic::to_signed;
use crate::flow::{Liveness, incoming_edges, loop_heads, reverse_postorder};
use crate::references::{Item, References};
use crate::{
    BlockId, Body, FunctionId, GlobalId, Op, Operand, Program, Terminator, TypeId, TypeKind,
};

pub struct Facts<'p> {
    pub program: &'p Program,
    references: References,
    flows: Vec<OnceLock<Flow>>,
    near: Vec<OnceLock<Near>>,
}

/// About a function and all that it mentions.
struct Near {
    globals: Vec<GlobalId>,
    operations: usize,
    instructions: usize,
    makes_array: bool,
    asks_for_text: bool,
}

/// The control flow of one body.
pub struct Flow {
    /// Reverse postorder.
    pub order: Vec<BlockId>,
    pub position: SecondaryMap<BlockId, usize>,
    pub is_loop_head: SecondaryMap<BlockId, bool>,
    pub follows_call: SecondaryMap<BlockId, bool>,
    pub incoming: SecondaryMap<BlockId, u32>,
    /// The heads of the loops whose last back edge leaves this block, innermost first.
    pub closes: SecondaryMap<BlockId, Vec<BlockId>>,
    pub liveness: Liveness,
    pub may_return: SecondaryMap<BlockId, bool>,
    /// Whether every way on from this block is a panic.
    pub only_unwinds: SecondaryMap<BlockId, bool>,
    /// What the body compares values with, in order.
    pub constants: Vec<i128>,
    /// The same without the cases of its switches, most of which are the tags of enums.
    pub limits: Vec<i128>,
}

impl<'p> Facts<'p> {
    pub fn new(program: &'p Program) -> Facts<'p> {
        Facts {
            program,
            references: References::from_roots(program),
            flows: program.functions.keys().map(|_| OnceLock::new()).collect(),
            near: program.functions.keys().map(|_| OnceLock::new()).collect(),
        }
    }

    /// `None` for a function with no body.
    pub fn flow(&self, function: FunctionId) -> Option<&Flow> {
        let body = self.program.functions[function].body.as_ref()?;
        Some(self.flows[function.index()].get_or_init(|| Flow::of(body)))
    }

    /// The globals that `function` or anything that it mentions may name, in order.
    pub fn globals_named(&self, function: FunctionId) -> &[GlobalId] {
        &self.near(function).globals
    }

    /// What `function` and all that it mentions compare values with.
    pub fn constants_near(&self, function: FunctionId) -> Vec<i128> {
        let flows = self.reach(function).filter_map(|item| self.flow(item.function()?));
        let mut constants: Vec<i128> = flows.flat_map(|flow| &flow.constants).copied().collect();
        constants.sort_unstable();
        constants.dedup();
        constants
    }

    /// How many operations of a generated caller `function` leads to.
    pub fn operations_near(&self, function: FunctionId) -> usize {
        self.near(function).operations
    }

    /// Whether `function`, or anything that it leads to, declares or allocates an array.
    pub fn makes_array(&self, function: FunctionId) -> bool {
        self.near(function).makes_array
    }

    /// Whether `function`, or anything that it leads to, needs some bytes to be UTF-8.
    pub fn asks_for_text(&self, function: FunctionId) -> bool {
        self.near(function).asks_for_text
    }

    /// How much code `function` leads to.
    pub fn instructions_near(&self, function: FunctionId) -> usize {
        self.near(function).instructions
    }

    fn near(&self, function: FunctionId) -> &Near {
        self.near[function.index()].get_or_init(|| {
            let items: Vec<Item> = self.reach(function).collect();
            let mut globals: Vec<_> = self.proof_reach(function).filter_map(Item::global).collect();
            globals.sort_unstable();
            let functions =
                || items.iter().filter_map(|item| Some(&self.program.functions[item.function()?]));
            let blocks = functions().flat_map(|f| &f.body).flat_map(|body| body.blocks.values());
            let mut bodies = functions().flat_map(|function| &function.body);
            let mut insts = blocks.clone().flat_map(|block| &block.insts);
            Near {
                asks_for_text: insts
                    .any(|inst| matches!(&inst.op, Op::IsText { at, .. } if !at.access.is_moved)),
                makes_array: bodies.any(|body| makes_array(self.program, body)),
                globals,
                operations: functions().filter(|f| f.role.is_operation()).count(),
                instructions: blocks.map(|block| 1 + block.insts.len()).sum(),
            }
        })
    }

    /// What a proof of `function` may come to.
    pub fn proof_reach(&self, function: FunctionId) -> impl Iterator<Item = Item> {
        self.references.proof_reach(self.program, function, |_| true).into_iter()
    }

    pub fn references(&self) -> &References {
        &self.references
    }

    /// All that `function` may come to, in a run too.
    pub fn reach(&self, function: FunctionId) -> impl Iterator<Item = Item> {
        self.references.reach(Item::Function(function), |_| true).into_iter()
    }
}

impl Flow {
    pub fn has_loop(&self) -> bool {
        self.is_loop_head.values().any(|&is_head| is_head)
    }

    fn of(body: &Body) -> Flow {
        let order = reverse_postorder(body);
        let mut position = SecondaryMap::new();
        for (index, &block) in order.iter().enumerate() {
            position[block] = index;
        }
        let mut closes: SecondaryMap<BlockId, Vec<BlockId>> = SecondaryMap::new();
        let mut is_closed: SecondaryMap<BlockId, bool> = SecondaryMap::new();
        for &block in order.iter().rev() {
            for next in body.blocks[block].terminator.successors() {
                if position[next] <= position[block]
                    && !std::mem::replace(&mut is_closed[next], true)
                {
                    closes[block].push(next);
                }
            }
            closes[block].sort_by_key(|&head| std::cmp::Reverse(position[head]));
        }

        let may_return = may_reach(body, &order, |end| matches!(end, Terminator::Return(_)));
        let may_halt = may_reach(body, &order, |end| matches!(end, Terminator::Halt));
        let is_loop_head = loop_heads(body, &order);
        let may_loop =
            may_reach(body, &order, |end| end.successors().iter().any(|&b| is_loop_head[b]));
        let may_unwind = may_reach(body, &order, |end| matches!(end, Terminator::Unwind));
        let mut only_unwinds = SecondaryMap::new();
        for &block in &order {
            only_unwinds[block] =
                may_unwind[block] && !may_return[block] && !may_halt[block] && !may_loop[block];
        }
        let mut follows_call = SecondaryMap::new();
        for block in body.blocks.values() {
            if let Terminator::Call { next, .. } = block.terminator {
                follows_call[next] = true;
            }
        }
        Flow {
            follows_call,
            incoming: incoming_edges(body, &order),
            liveness: Liveness::of(body, &order),
            constants: compared_constants(body, true),
            limits: compared_constants(body, false),
            order,
            position,
            is_loop_head,
            closes,
            may_return,
            only_unwinds,
        }
    }
}

fn makes_array(program: &Program, body: &Body) -> bool {
    let is_array = |ty: TypeId| matches!(program.types[ty].kind, TypeKind::Array { .. });
    let has_array = |ty: TypeId| match &program.types[ty].kind {
        TypeKind::Record(fields) => fields.iter().any(|field| is_array(field.ty)),
        _ => is_array(ty),
    };
    let mut insts = body.blocks.values().flat_map(|block| &block.insts);
    body.slots.values().any(|slot| has_array(slot.ty))
        || insts.any(|inst| matches!(inst.op, Op::Alloc { size: Operand::Reg(_), .. }))
}

fn may_reach(
    body: &Body,
    order: &[BlockId],
    is_goal: impl Fn(&Terminator) -> bool,
) -> SecondaryMap<BlockId, bool> {
    let mut reaches: SecondaryMap<BlockId, bool> = SecondaryMap::new();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in order.iter().rev() {
            let end = &body.blocks[block].terminator;
            if !reaches[block] && (is_goal(end) || end.successors().iter().any(|&b| reaches[b])) {
                reaches[block] = true;
                changed = true;
            }
        }
    }
    reaches
}

fn compared_constants(body: &Body, has_cases: bool) -> Vec<i128> {
    let mut constants = Vec::new();
    for block in body.blocks.values() {
        for inst in &block.insts {
            if let Op::Compare { size, left, right, .. } = inst.op {
                for operand in [left, right] {
                    if let Operand::Const(bits) = operand {
                        constants.push(to_signed(bits, size));
                    }
                }
            }
        }
        if has_cases && let Terminator::Switch { size, cases, .. } = &block.terminator {
            constants.extend(cases.iter().map(|case| to_signed(case.0, *size)));
        }
    }
    constants.sort_unstable();
    constants.dedup();
    constants
}
