//! Accounts for mutable statics, once the C that the crates call has been linked in.
//!
//! Each root starts from the initial values of all statics, which is only right for `main`. Where
//! nothing but free functions use them, one more root calls those in any order. Otherwise all that
//! runs with one of the user's mutable statics in reach is unproved.

use std::collections::{BTreeMap, BTreeSet};

use shapecheck_ir::references::{Item, References};
use shapecheck_ir::{
    ChoiceKind, FunctionBuilder, FunctionId, GlobalId, Inst, Op, Operand, Origin, Program, Root,
    SourceFunctionId, SpanId, Terminator,
};

use super::roots::choose;

/// What is left to do after all code is in the program.
#[derive(Default)]
#[must_use = "proofs are not sound until `finish` has been called"]
pub struct Clients {
    pub(super) operations: Vec<Operation>,
    /// The roots of functions that call nothing of their caller's.
    pub(super) standalone: Vec<Standalone>,
    pub(super) mains: Vec<SourceFunctionId>,
}

pub(super) struct Operation {
    pub function: FunctionId,
    pub callee: FunctionId,
    pub source: Option<SourceFunctionId>,
}

pub(super) struct Standalone {
    pub root: FunctionId,
    pub source: Option<SourceFunctionId>,
}

impl Clients {
    /// Call this once any C has been linked into `program`.
    pub fn finish(self, program: &mut Program) {
        let references = References::from_roots(program);
        let writers = writers(program, &references);
        let mut users = Vec::new();
        for operation in &self.operations {
            if operation.source.is_some_and(|source| self.mains.contains(&source)) {
                continue;
            }
            let reached = references.reach(Item::Function(operation.callee), |_| true);
            let written_by = |writer| {
                reached
                    .iter()
                    .filter_map(|item| item.global())
                    .find(|global| writers.get(global) == Some(&writer))
            };
            if written_by(Writer::Dependency).is_some() {
                let text = "the statics of dependencies start with their initial values";
                assume(program, operation.function, text.into());
            }
            if let Some(global) = written_by(Writer::User) {
                users.push((operation, global, reached));
            }
        }
        let sources: BTreeSet<_> = users.iter().map(|(operation, ..)| operation.source).collect();
        for root in &mut program.roots {
            root.trusts.retain(|&source| !sources.contains(&Some(source)));
        }

        let roots =
            self.standalone.iter().filter(|standalone| sources.contains(&standalone.source));
        let roots: Vec<FunctionId> = roots.map(|standalone| standalone.root).collect();
        if sources
            .iter()
            .all(|source| self.standalone.iter().any(|standalone| standalone.source == *source))
        {
            return call_in_any_order(program, &roots);
        }
        for (operation, global, reached) in users {
            let name = program.globals[global].name.clone();
            assume(
                program,
                operation.function,
                format!("the static `{name}` is changed by one value's methods only"),
            );
            let reason = format!(
                "the values that other calls may leave in the static `{name}` are not modelled"
            );
            for function in reached.into_iter().filter_map(Item::function) {
                let source = program.functions[function]
                    .source
                    .map(|source| &mut program.source_functions[source]);
                if let Some(source) = source.filter(|source| source.checked) {
                    source.gap.get_or_insert_with(|| reason.as_str().into());
                }
            }
        }
    }
}

/// Whose code may change a global.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Writer {
    /// Such as `errno`, which holds nothing that safety depends on.
    Model,
    Dependency,
    User,
}

fn writers(program: &Program, references: &References) -> BTreeMap<GlobalId, Writer> {
    let mut writers = BTreeMap::new();
    let mut note = |operand: &Operand, span: SpanId| {
        let Operand::Global(global) = *operand else { return };
        let file = &program.files[program.spans[span].file];
        let writer = match file.origin {
            Origin::User => Writer::User,
            Origin::Library if file.path.is_absolute() => Writer::Dependency,
            Origin::Library => Writer::Model,
        };
        let known = writers.entry(global).or_insert(writer);
        *known = writer.max(*known);
    };
    let bodies =
        references.items().filter_map(|item| program.functions[item.function()?].body.as_ref());
    for block in bodies.flat_map(|body| body.blocks.values()) {
        for inst in block.insts.iter().filter(|inst| !matches!(inst.op, Op::Load { .. })) {
            inst.op.for_each_operand(|operand| note(operand, inst.span));
        }
        block.terminator.for_each_operand(|operand| note(operand, block.span));
    }
    // Anyone may write through a pointer that another global holds.
    for global in references.items().filter_map(Item::global) {
        let pointed_to = references.reach(Item::Global(global), |item| item.global().is_some());
        for target in pointed_to.into_iter().skip(1).filter_map(Item::global) {
            writers.entry(target).or_insert(Writer::User);
        }
    }
    writers.retain(|&global, _| !program.globals[global].read_only);
    writers
}

fn call_in_any_order(program: &mut Program, functions: &[FunctionId]) {
    let Some(first) = functions.first().and_then(|&first| program.functions[first].body.as_ref())
    else {
        return;
    };
    let mut out = FunctionBuilder::new(None, first.blocks[first.entry()].span);
    let head = out.block();
    out.jump(head);
    out.switch_to(head);
    let blocks = choose(&mut out, ChoiceKind::Repeat, 1 + functions.len());
    for (&block, &function) in blocks[1..].iter().zip(functions) {
        out.switch_to(block);
        out.call(None, Operand::Function(function), Vec::new(), None);
        out.jump(head);
    }
    out.switch_to(blocks[0]);
    out.terminate(Terminator::Return(None));
    let function = program.declare_function("client of the statics");
    program.functions[function].body = Some(out.finish());
    program.roots.push(Root {
        name: "the functions that use statics".into(),
        function,
        trusts: Vec::new(),
    });
}

/// Has the proofs of all that runs `function` list an assumption.
pub(super) fn assume(program: &mut Program, function: FunctionId, text: String) {
    if let Some(body) = &mut program.functions[function].body {
        let entry = body.entry();
        let block = &mut body.blocks[entry];
        block.insts.insert(0, Inst { op: Op::Assumption(text.into()), span: block.span });
    }
}
