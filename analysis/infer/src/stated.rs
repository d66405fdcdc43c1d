//! Takes a checker's word for which fields are member pointers, since samples may miss them. It
//! guarantees nothing.

use shapecheck_ir::{Op, Program, Role};

use super::roles::Field;

/// The fields whose targets a checker searches a structure for.
pub fn stated_members(program: &Program) -> impl Iterator<Item = Field> {
    // Outside definitions only a sweep refutes, and only the field that it searched for.
    let sweeps = program.functions.values().filter(|function| function.role == Role::Checker);
    let blocks = sweeps.flat_map(|sweep| &sweep.body).flat_map(|body| body.blocks.values());
    blocks.flat_map(|block| &block.insts).filter_map(|inst| match &inst.op {
        Op::Refute { at } => Some((Some(at.access.pointee?), at.access.offset)),
        _ => None,
    })
}
