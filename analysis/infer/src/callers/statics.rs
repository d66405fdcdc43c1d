//! Finds the globals that may no longer hold their initial value when an export is called.
//!
//! Guarantees that any other global is never written by code that a root leads to.

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::references::{Item, References};
use shapecheck_ir::{Body, Contents, GlobalId, Op, Operand, Program, Reg};

pub struct Statics {
    changing: FxHashSet<GlobalId>,
}

impl Statics {
    pub fn of(program: &Program, references: &References) -> Statics {
        let mut changing: FxHashSet<_> = program.library.exported_globals.iter().copied().collect();
        for item in references.items() {
            match item {
                Item::Function(function) => {
                    let body = program.functions[function].body.as_ref();
                    body.into_iter().for_each(|body| add_changed(body, &mut changing));
                }
                Item::Global(global) => {
                    for &(_, target, _) in program.initial_pointers(global) {
                        if let Operand::Global(target) = target {
                            changing.insert(target);
                        }
                    }
                }
            }
        }
        changing.retain(|&id| {
            let global = &program.globals[id];
            !global.read_only && matches!(global.contents, Contents::Data { .. })
        });
        Statics { changing }
    }

    pub fn may_change(&self, global: GlobalId) -> bool {
        self.changing.contains(&global)
    }
}

/// Adds the globals whose address `body` does anything with but read through it or compare it.
fn add_changed(body: &Body, changed: &mut FxHashSet<GlobalId>) {
    let ops = || body.blocks.values().flat_map(|block| &block.insts).map(|inst| &inst.op);
    let mut held: FxHashMap<Reg, Vec<GlobalId>> = FxHashMap::default();
    let globals_in = |held: &FxHashMap<Reg, Vec<GlobalId>>, operand: &Operand| match operand {
        Operand::Global(global) => vec![*global],
        Operand::Reg(reg) => held.get(reg).cloned().unwrap_or_default(),
        _ => Vec::new(),
    };
    let mut grew = true;
    while std::mem::take(&mut grew) {
        for op in ops() {
            if let Op::Assign { dest, .. } | Op::Unary { dest, .. } | Op::Binary { dest, .. } = op {
                op.for_each_operand(|operand| {
                    for global in globals_in(&held, operand) {
                        let known = held.entry(*dest).or_default();
                        grew |= !known.contains(&global);
                        known.extend((!known.contains(&global)).then_some(global));
                    }
                });
            }
        }
    }
    let mut escape = |operand: &Operand| changed.extend(globals_in(&held, operand));
    for op in ops() {
        match op {
            Op::Assign { .. }
            | Op::Unary { .. }
            | Op::Binary { .. }
            | Op::Compare { .. }
            | Op::Load { .. }
            | Op::AssertAligned { .. }
            | Op::AssertWithin { .. }
            | Op::Touch { .. } => {}
            Op::Copy { to, .. } => escape(&to.base),
            other => other.for_each_operand(&mut escape),
        }
    }
    body.blocks.values().for_each(|block| block.terminator.for_each_operand(&mut escape));
}
