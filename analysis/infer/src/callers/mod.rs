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

use shapecheck_ir::references::{Item, References};
use shapecheck_ir::{
    Body, Export, Function, FunctionBuilder, FunctionId, Op, ParameterKind, Program, Role,
    Terminator, Text,
};

use self::build::Builder;
use self::footprint::Footprint;
use self::needs::Needs;
use self::preconditions::Preconditions;
use self::statics::Statics;

/// Writes the root of each export. The bodies must be clean, and the checkers not yet compiled.
pub fn write_callers(program: &mut Program) {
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
    let said = said
        .into_iter()
        .map(|it| shapecheck_ir::Inst { op: Op::Assumption(it), span: export.span });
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
