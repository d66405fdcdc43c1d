//! Roots for the functions that a library exports and that nothing in sight calls.
//!
//! Such a root builds, by choices, every state of the function's precondition, and then calls it. What
//! a contract states is built by running its checkers backwards. The rest is abduced from the
//! function's own accesses, after Calcagno, Distefano, O'Hearn and Yang, "Compositional Shape Analysis
//! by Means of Bi-Abduction" (2009). Abduction is only a guess. Guarantees that the root lists, as
//! assumptions, whatever it takes for granted that no contract states.

mod build;
mod footprint;
mod generator;
mod needs;
mod preconditions;
mod statics;
mod words;

use rustc_hash::FxHashSet;

use self::build::Builder;
use self::footprint::Footprint;
use self::needs::Needs;
use self::preconditions::Preconditions;
use self::statics::Statics;
use crate::references::{Item, References};
use crate::{
    Body, Function, FunctionBuilder, FunctionId, GlobalId, Op, Operand, Program, Role, Root,
    SourceFunctionId, SpanId, Terminator, Text, TypeId,
};

/// What code that is not in sight may call or write. The text form leaves it out.
#[derive(Clone, Debug, Default)]
pub struct Library {
    pub exports: Vec<Export>,
    pub exported_globals: Vec<GlobalId>,
}

#[derive(Clone, Debug)]
pub struct Export {
    pub function: FunctionId,
    /// The function of its root.
    pub caller: FunctionId,
    /// Its signature, which is the place of all that the root does.
    pub span: SpanId,
    pub params: Vec<Parameter>,
    /// What the front end took for granted.
    pub assumptions: Vec<Text>,
}

/// One parameter in the IR.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Text,
    pub kind: ParameterKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    Number,
    /// With the record that it points to, if that is known.
    Pointer(Option<TypeId>),
    /// The address of an aggregate that the source passes or returns by value.
    Aggregate(TypeId),
}

impl Program {
    /// Adds a root for `function`, which has a source function. The clean-up passes write its body.
    pub fn add_export(
        &mut self,
        function: FunctionId,
        params: Vec<Parameter>,
        trusts: Vec<SourceFunctionId>,
        assumptions: Vec<Text>,
    ) {
        let Some(source) = self.functions[function].source else { return };
        let (name, span) = {
            let source = &self.source_functions[source];
            (source.name.clone(), source.span)
        };
        let mut out = FunctionBuilder::new(None, span);
        let value = Operand::Function(function);
        out.define(self.target.pointer_size, |dest| Op::Assign { dest, value });
        out.terminate(Terminator::Unsupported("its caller was not written".into()));
        let caller = self.declare_function(format!("call {name}"));
        self.functions[caller].role = Role::Caller { guesses: true };
        self.functions[caller].body = Some(out.finish());
        self.roots.push(Root { trusts, ..Root::new(name, caller) });
        self.library.exports.push(Export { function, caller, span, params, assumptions });
    }

    /// Takes away the root of each export that a root of another kind leads to, and gives all the
    /// functions that the remaining roots lead to.
    pub fn drop_reached_exports(&mut self) -> FxHashSet<FunctionId> {
        let is_caller = |root: &Root| self.functions[root.function].role.is_caller();
        let others = self.roots.iter().filter(|root| !is_caller(root));
        let others =
            References::from_items(self, others.map(|it| Item::Function(it.function)).collect());
        let source = |function: FunctionId| self.functions[function].source;
        let reached: FxHashSet<_> =
            others.items().filter_map(|it| source(it.function()?)).collect();
        let is_reached =
            |it: &mut Export| source(it.function).is_some_and(|it| reached.contains(&it));
        for export in self.library.exports.extract_if(.., is_reached) {
            self.roots.retain(|root| root.function != export.caller);
        }
        References::from_roots(self).items().filter_map(Item::function).collect()
    }

    /// The functions whose address is taken, in code or data that `starts` lead to.
    pub fn handed_out_functions(&self, starts: impl Iterator<Item = Item>) -> Vec<FunctionId> {
        let mut found = Vec::new();
        let mut note = |operand: &Operand| {
            if let Operand::Function(function) = *operand {
                found.push(function);
            }
        };
        for item in References::from_items(self, starts.collect()).items() {
            match item {
                Item::Global(global) => {
                    statics::initial_pointers(self, global).iter().for_each(|it| note(&it.1));
                }
                Item::Function(function) => {
                    let body = self.functions[function].body.iter();
                    for block in body.flat_map(|body| body.blocks.values()) {
                        block.insts.iter().for_each(|inst| inst.op.for_each_operand(&mut note));
                        match &block.terminator {
                            Terminator::Call { args, .. } => args.iter().for_each(&mut note),
                            other => other.for_each_operand(&mut note),
                        }
                    }
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// Writes the root of each export. The bodies must be clean, and the checkers not yet compiled.
pub(crate) fn write_callers(program: &mut Program) {
    let library = program.library.clone();
    if library.exports.is_empty() {
        return;
    }
    let mentions = library.exports.iter().map(|export| export.function);
    let roots = program.roots.iter().map(|root| root.function);
    let references =
        References::from_items(program, mentions.chain(roots).map(Item::Function).collect());
    let statics = Statics::of(program, &references);
    let mut flows = footprint::Flows::default();
    for export in &library.exports {
        let reached = references.reach(Item::Function(export.function), |_| true);
        let first_helper = program.functions.len();
        let written = Footprint::of(program, export, &statics, &mut flows)
            .and_then(|footprint| write_caller(program, export, &footprint, &statics, &reached));
        let (body, guesses) = written.unwrap_or_else(|reason| {
            let mut out = FunctionBuilder::new(None, export.span);
            out.terminate(Terminator::Unsupported(reason));
            (out.finish(), true)
        });
        program.functions[export.caller].body = Some(body);
        let helpers = (first_helper..program.functions.len()).map(|at| at as u32);
        for id in helpers.map(FunctionId::from_u32).chain([export.caller]) {
            if let Role::Caller { guesses: own } = &mut program.functions[id].role {
                *own = guesses;
            }
        }
    }
}

/// The root's body, and whether a fault in its runs may be the fault of a guess.
fn write_caller(
    program: &mut Program,
    export: &Export,
    footprint: &Footprint,
    statics: &Statics,
    reached: &[Item],
) -> Result<(Body, bool), Text> {
    let function = program.functions[export.function].clone();
    let body = function.body.as_ref().ok_or("it has no body in sight")?;
    let preconditions = Preconditions::of(program, body);
    let is_stated = preconditions.is_stated();
    let callee = match is_stated {
        true => {
            let body = Some(preconditions.taken_out_of(body));
            program.functions.push(Function { symbol: None, body, ..function.clone() })
        }
        false => export.function,
    };
    let globals = reached.iter().filter_map(|item| item.global());
    let globals: Vec<_> = globals.filter(|&global| statics.may_change(global)).collect();
    let needs = Needs::of(program, footprint, &globals);

    let mut out = FunctionBuilder::new(None, export.span);
    // Only the caller's own blocks could be lost, and it may have other pointers to them.
    if !is_stated && !allocates_or_frees(program, reached) {
        out.emit(Op::ExcuseLeaks);
    }
    let mut builder = Builder::new(program, &needs, export.span);
    generator::write_root(&mut builder, &mut out, (export.function, callee), &preconditions)?;
    let Builder { inferred, guesses, .. } = builder;

    let mut body = out.finish();
    let said = words::assumptions(program, export, &needs, &inferred, is_stated);
    let said = said.into_iter().map(|it| crate::Inst { op: Op::Assumption(it), span: export.span });
    let entry = body.entry();
    body.blocks[entry].insts.splice(0..0, said);
    Ok((body, guesses || !is_stated || preconditions.has_late_ones))
}

fn allocates_or_frees(program: &Program, reached: &[Item]) -> bool {
    let bodies =
        reached.iter().filter_map(|item| program.functions[item.function()?].body.as_ref());
    let mut insts = bodies.flat_map(|body| body.blocks.values()).flat_map(|block| &block.insts);
    insts.any(|inst| {
        matches!(inst.op, Op::Alloc { allocator, .. } | Op::Free { allocator, .. } if allocator.is_heap())
    })
}
