//! Gives the mutable statics an invariant, once the C that the crates call has been linked in.
//!
//! Guarantees that each obligation of a root that uses such a static starts from any state that the
//! others can leave it in, and that the invariant covers its initial value.

use std::collections::{BTreeMap, BTreeSet};

use shapecheck_ir::references::{Item, References};
use shapecheck_ir::{
    FunctionBuilder, FunctionId, GlobalId, Obligation, Op, Operand, Origin, Program, Role, SpanId,
    Terminator, Text,
};

use super::roots::{Step, append, prepend};

const INVARIANT: &str = "the statics";

pub struct Statics {
    /// For each step.
    uses: Vec<Uses>,
    span: Option<SpanId>,
}

struct Uses {
    /// Those of the checked code that it leads to.
    own: BTreeSet<GlobalId>,
    of_dependency: bool,
}

impl Statics {
    pub fn new(
        program: &Program,
        references: &References,
        steps: &[Step],
        others: &[GlobalId],
    ) -> Statics {
        let mut writers = writers(program, references);
        writers.retain(|global, _| !others.contains(global));
        let users = |(&global, writer)| {
            (global, writer, references.proof_sources(program, Item::Global(global)))
        };
        let users = Vec::from_iter(writers.iter().map(users));
        let uses = |step: &Step| {
            let used = users.iter().filter(|it| it.2.contains(&Item::Function(step.function)));
            Uses {
                of_dependency: used.clone().any(|it| *it.1 == Writer::Dependency),
                own: used.filter(|it| *it.1 == Writer::User).map(|it| it.0).collect(),
            }
        };
        let first = steps.first().and_then(|step| program.functions[step.function].body.as_ref());
        Statics {
            uses: steps.iter().map(uses).collect(),
            span: first.map(|it| it.blocks[it.entry()].span),
        }
    }

    pub fn is_used_by(&self, step: usize) -> bool {
        !self.uses[step].own.is_empty()
    }

    /// For the steps of one root, by their indices, and its obligations.
    pub fn account_for(
        &self,
        program: &mut Program,
        steps: &[Step],
        members: &[usize],
        obligations: &mut Vec<Obligation>,
    ) {
        for &index in members.iter().filter(|&&index| self.uses[index].of_dependency) {
            let text = "the statics of dependencies start with their initial values";
            prepend(program, steps[index].function, |out, _| out.emit(Op::Assumption(text.into())));
        }
        let globals: BTreeSet<GlobalId> =
            members.iter().flat_map(|&index| &self.uses[index].own).copied().collect();
        let (globals, Some(first)) = (Vec::from_iter(globals), obligations.first().cloned()) else {
            return;
        };
        if globals.is_empty() {
            return;
        }
        let invariant = Text::from(INVARIANT);
        let consume =
            self.define(program, "consume", Role::Consume(invariant.clone()), |out, _| {
                // The body of a consumer names what it takes, in a way that no pass removes.
                globals.iter().for_each(|&it| {
                    out.emit(Op::Share { pointer: Operand::Global(it), is_lent: false })
                });
            });
        let produce = self.define(
            program,
            "produce",
            Role::Produce { invariant, frozen: false },
            |out, _| {
                globals.iter().for_each(|&it| {
                    out.emit(Op::Share { pointer: Operand::Global(it), is_lent: false })
                });
            },
        );
        for &index in members {
            let step = &steps[index];
            step.apart_from_statics
                .iter()
                .for_each(|&check| self.define_check(program, check, &globals));
            let Some(obligation) = obligations.iter_mut().find(|it| it.function == step.function)
            else {
                continue;
            };
            prepend(program, step.function, |out, _| {
                out.call(None, Operand::Function(produce), Vec::new(), None)
            });
            // A value may lead to a static that its method does not name.
            if (step.may_write || !step.apart_from_statics.is_empty())
                && (self.is_used_by(index) || step.start.is_some())
            {
                append(program, step.function, consume);
                obligation.establishes.push(INVARIANT.into());
            }
        }
        let role = Role::Operation("the initial values of the statics".into());
        let function = self.define(program, "initialise", role, |out, _| {
            out.call(None, Operand::Function(consume), Vec::new(), None)
        });
        let initial = Obligation {
            function,
            calls_source: false,
            start: None,
            only_reads: false,
            establishes: Vec::new(),
            ..first
        };
        obligations.insert(0, initial);
    }

    fn define(
        &self,
        program: &mut Program,
        verb: &str,
        role: Role,
        write: impl FnOnce(&mut FunctionBuilder, u8),
    ) -> FunctionId {
        let function = program.declare_function(format!("{verb} {INVARIANT}"));
        program.functions[function].role = role;
        self.fill(program, function, write);
        function
    }

    fn fill(
        &self,
        program: &mut Program,
        function: FunctionId,
        write: impl FnOnce(&mut FunctionBuilder, u8),
    ) {
        let mut out =
            FunctionBuilder::new(None, self.span.expect("statics are only used by steps"));
        write(&mut out, program.target.pointer_size);
        out.terminate(Terminator::Return(None));
        program.functions[function].body = Some(out.finish());
    }

    /// Gives `function` a body that requires an item to share nothing with `globals`. Its second argument
    /// is what the item refers to if that must never change again, and may be shared.
    pub fn define_check(&self, program: &mut Program, function: FunctionId, globals: &[GlobalId]) {
        let reason = |&id: &GlobalId| {
            format!(
                "its result may refer to the static `{}`, which can change",
                program.globals[id].name
            )
        };
        let reasons: Vec<String> = globals.iter().map(reason).collect();
        self.fill(program, function, |out, word| {
            let (left, pointer) = (out.param(word).into(), out.param(word).into());
            if !globals.is_empty() {
                out.emit(Op::Share { pointer, is_lent: true });
            }
            for (&global, reason) in globals.iter().zip(reasons) {
                out.emit(Op::RequireSeparate {
                    left,
                    right: Operand::Global(global),
                    reason: reason.into(),
                });
            }
        });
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
            Origin::Library if file.is_dependency() => Writer::Dependency,
            Origin::Library => Writer::Model,
        };
        let known = writers.entry(global).or_insert(writer);
        *known = writer.max(*known);
    };
    let functions =
        references.items().filter_map(|item| Some(&program.functions[item.function()?]));
    let bodies = functions.filter(|it| it.role != Role::Sequence).filter_map(|it| it.body.as_ref());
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
