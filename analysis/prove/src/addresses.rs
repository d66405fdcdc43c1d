//! Addresses that code has shifted, or stripped of their provenance, and will make pointers of again.
//!
//! Such a *coded* address is the start of a block of its own, whose one cell points to the real block. So whatever
//! follows pointers needs to know nothing of it. Guarantees that nothing is accessed through one, and that an
//! operator with no rule here takes it for a number.

use shapecheck_ir::{Allocator, BinaryOp};
use shapecheck_logic::{Block, Cell, Expr, Range, State, Var};

/// The address of `target`, shifted right.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Form {
    target: Var,
    shift: u8,
    has_provenance: bool,
}

pub(super) fn is_coded(state: &State, var: Var) -> bool {
    state.block(var).is_some_and(|it| matches!(it.allocator, Allocator::Address { .. }))
}

/// `None` for an address that is folded, and so may be null or coded, unless a coded one points to it.
fn form_of(state: &State, var: Var) -> Option<Form> {
    let plain = Form { target: var, shift: 0, has_provenance: true };
    let Some(block) = state.block(var) else {
        let mut coded = state.blocks.iter().filter(|it| is_coded(state, it.0));
        return coded
            .any(|it| it.1.cells.iter().any(|cell| cell.value == var.into()))
            .then_some(plain);
    };
    let Allocator::Address { shift, has_provenance } = block.allocator else { return Some(plain) };
    let target = block.cells.first().map(|it| &it.value).filter(|it| it.constant == 0)?.base()?;
    Some(Form { target, shift, has_provenance })
}

fn address(state: &mut State, form: Form) -> Expr {
    let Form { target, shift, has_provenance } = form;
    if shift == 0 && has_provenance {
        return target.into();
    }
    let mut vars = state.blocks.iter().map(|entry| entry.0);
    if let Some(known) = vars.find(|&var| form_of(state, var) == Some(form)) {
        return known.into();
    }
    let (var, size) = (state.numbers.fresh_address(), state.pointer_size);
    let cells = vec![Cell { offset: 0, size, value: target.into() }];
    let block =
        Block::new(Allocator::Address { shift, has_provenance }, i128::from(size).into(), 1);
    state.add_block(var, Block { cells, ..block });
    var.into()
}

/// The addresses in a sum, each with its coefficient, and the rest.
fn parts(state: &State, sum: &Expr) -> Option<(Vec<(Form, i64)>, Expr)> {
    let (mut forms, mut rest) = (Vec::new(), sum.clone());
    for &(var, factor) in sum.terms().iter().filter(|it| state.numbers.is_address(it.0)) {
        forms.push((form_of(state, var)?, factor));
        rest = rest.without(var);
    }
    Some((forms, rest))
}

fn has_coded(state: &State, value: &Expr) -> bool {
    value.vars().any(|var| is_coded(state, var))
}

/// The result of an operator, if it makes a coded address or works on one.
pub(super) fn on_addresses(
    state: &mut State,
    op: BinaryOp,
    [left, right]: [&Expr; 2],
) -> Option<Expr> {
    match (op, right.as_constant()) {
        (BinaryOp::WithProvenance, _) => {
            let (forms, rest) = parts(state, left)?;
            let origins = parts(state, right)?.0;
            let is_origin =
                |target| origins.iter().any(|it| it.0.target == target && it.0.has_provenance);
            (!forms.is_empty()).then_some(())?;
            Some(forms.into_iter().fold(rest, |sum, (form, factor)| {
                let form = Form { has_provenance: is_origin(form.target), ..form };
                sum.plus_times(&address(state, form), factor)
            }))
        }
        (BinaryOp::Add | BinaryOp::Sub, _) if has_coded(state, left) || has_coded(state, right) => {
            cancelled(state, &left.plus_times(right, if op == BinaryOp::Add { 1 } else { -1 }))
        }
        (_, Some(constant)) => with_constant(state, op, left, constant),
        _ => None,
    }
}

/// A sum of the forms of one address, as one of them or as the distance between two. In `p + (p / 2 - p)`, the
/// result has the provenance of the first `p`.
fn cancelled(state: &mut State, sum: &Expr) -> Option<Expr> {
    let (forms, rest) = parts(state, sum)?;
    forms.iter().all(|it| it.0.target == forms[0].0.target).then_some(())?;
    let total = |counts: &dyn Fn(&Form) -> bool| -> i64 {
        forms.iter().filter(|it| counts(&it.0)).map(|it| it.1).sum()
    };
    let terms = forms.iter().map(|(form, _)| (form.shift, total(&|it| it.shift == form.shift)));
    let mut terms = Vec::from_iter(terms.filter(|it| it.1 != 0));
    terms.sort_unstable();
    terms.dedup();
    let has_provenance = match terms[..] {
        [(_, 1)] => total(&|it| it.has_provenance) == 1,
        [] | [(_, 1), (_, -1)] | [(_, -1), (_, 1)] => false,
        _ => return None,
    };
    Some(terms.into_iter().fold(rest, |sum, (shift, factor)| {
        let form = Form { target: forms[0].0.target, shift, has_provenance };
        sum.plus_times(&address(state, form), factor)
    }))
}

/// Alignment frees the low bits of an address, and a shift its high ones.
fn with_constant(state: &mut State, op: BinaryOp, value: &Expr, constant: i128) -> Option<Expr> {
    let (var, offset) = (value.base()?, value.constant);
    let form = form_of(state, var)?;
    let bits = 8 * state.pointer_size as u32;
    let count = constant as u32 & (bits - 1);
    if form.shift > 0 {
        let own = (1 << (bits - u32::from(form.shift))) - 1;
        let with_tag = |tag: i128| (offset & own == 0).then(|| Expr::from(var).offset(tag));
        return match op {
            BinaryOp::Shl if count == form.shift.into() => Some(
                address(state, Form { shift: 0, ..form }).offset(offset.checked_mul(1 << count)?),
            ),
            BinaryOp::And if constant & own == own => with_tag(offset & constant),
            BinaryOp::And if constant & own == 0 => with_tag(0).map(|_| (offset & constant).into()),
            BinaryOp::Or if constant & own == 0 => with_tag(offset | constant),
            BinaryOp::Xor if constant & own == 0 => with_tag(offset ^ constant),
            _ => None,
        };
    }
    let align = i128::from(state.block(form.target)?.alignment());
    (align.count_ones() == 1).then_some(())?;
    let (is_low, is_high) = ((0..align).contains(&constant), (0..align).contains(&!constant));
    let free = align.trailing_zeros();
    match op {
        BinaryOp::And if is_low => Some((offset & constant).into()),
        BinaryOp::And if is_high => Some(Expr::from(var).offset(offset & constant)),
        BinaryOp::Or if is_low => Some(Expr::from(var).offset(offset | constant)),
        BinaryOp::Xor if is_low => Some(Expr::from(var).offset(offset ^ constant)),
        BinaryOp::Shl if count + free >= bits => Some(offset.checked_mul(1 << count)?.into()),
        BinaryOp::Shr { signed: false }
            if (1..=free).contains(&count) && (0..align).contains(&offset) =>
        {
            Some(address(state, Form { shift: count as u8, ..form }).offset(offset >> count))
        }
        _ => None,
    }
}

/// The same number, with no coded address in it. One that only lacks provenance compares as its pointer does.
pub(super) fn comparable(state: &mut State, value: &Expr) -> Expr {
    let bare = state.address_in(value).and_then(|var| Some((var, form_of(state, var)?)));
    match bare.filter(|it| it.1.shift == 0) {
        Some((var, form)) => {
            let mut pointer = value.clone();
            pointer.substitute(var, &form.target.into());
            as_number(state, &pointer)
        }
        None => as_number(state, value),
    }
}

/// `value`, or any number that it may be if it has a coded address in it.
pub(super) fn as_number(state: &mut State, value: &Expr) -> Expr {
    if !has_coded(state, value) {
        return value.clone();
    }
    let highest = Range::of_type(state.pointer_size, false).hi;
    let known = parts(state, value).and_then(|(forms, rest)| {
        let [(Form { target, shift, .. }, 1)] = forms[..] else { return None };
        if shift == 0 {
            let is_inside = is_within_block(state, &rest.plus(&target.into()));
            return is_inside.then(|| state.number_within(Range::new(1, highest)));
        }
        // The address past the end of a block does not wrap.
        let size = state.block(target).map_or(0, |it| state.range(&it.size).lo.clamp(0, 1 << 16));
        Some(state.number_within(Range::new(1, (highest - size) >> shift)).plus(&rest))
    });
    known.unwrap_or_else(|| state.unknown())
}

/// Whether the pointer leads into a live block, or to its end, and so is not null.
pub(super) fn is_within_block(state: &State, pointer: &Expr) -> bool {
    let var = state.address_in(pointer).filter(|&var| pointer.coefficient(var) == 1);
    var.and_then(|var| Some((state.block(var).filter(|it| it.is_live())?, pointer.without(var))))
        .is_some_and(|(block, offset)| {
            [block.size.minus(&offset), offset]
                .iter()
                .all(|room| state.entails(room, Range::at_least(0)))
        })
}

/// Makes numbers of the addresses that have no provenance. One that was kept, as a key or a hash is, would pass for
/// a second pointer to its block.
pub(super) fn forget_bare(state: &mut State) {
    let is_bare =
        |block: &Block| matches!(block.allocator, Allocator::Address { has_provenance: false, .. });
    let bare = Vec::from_iter(state.blocks.iter().filter(|it| is_bare(&it.1)).map(|it| it.0));
    if bare.is_empty() {
        return;
    }
    let has_bare = |value: &Expr| value.vars().any(|var| bare.contains(&var));
    while let Some(old) = state.roots.iter().map(|it| &it.value).find(|it| has_bare(it)).cloned() {
        let new = as_number(state, &old).wrapped(state.pointer_size);
        state.roots.iter_mut().filter(|it| it.value == old).for_each(|it| it.value = new.clone());
    }
    state.blocks.retain(|entry| !bare.contains(&entry.0));
}
