//! Finds the constants that code compares a size or an alignment with. It guarantees nothing: a proof takes
//! a comparison that was missed both ways.

use super::body::BodyLowering;
use super::observations::Quantity;
use crate::model::{
    BasicBlock, BinOp, ConstValue, Local, Operand, Rvalue, StatementKind, TerminatorKind, TyKind,
    ValuePath,
};

fn local_of(operand: &Operand) -> Option<Local> {
    operand.place().filter(|place| place.projections.is_empty()).map(|place| place.local)
}

impl BodyLowering<'_, '_, '_> {
    fn assignments(&self) -> impl Iterator<Item = (Local, &Rvalue)> {
        let statements = self.body.blocks.iter().flat_map(|block| &block.statements);
        statements.filter_map(|statement| match &statement.kind {
            StatementKind::Assign(place, value) if place.projections.is_empty() => {
                Some((place.local, value))
            }
            _ => None,
        })
    }

    /// The local that the operand is a copy of.
    fn origin(&self, operand: &Operand) -> Option<Local> {
        let source = |&local: &Local| match self.assignments().find(|it| it.0 == local)?.1 {
            Rvalue::Use(operand) => local_of(operand),
            _ => None,
        };
        std::iter::successors(local_of(operand), source).take(self.body.locals.len()).last()
    }

    /// A literal, a constant, or the size or alignment of a type that holds no parameter.
    fn known_number(&mut self, operand: &Operand) -> Option<u64> {
        if let Operand::Const(constant) = operand {
            return match &constant.value {
                ConstValue::Scalar(value) => u64::try_from(*value).ok(),
                ConstValue::Path(path) => {
                    let path = path.map(&mut |ty| self.e.cx.instantiate(ty, self.args));
                    u64::try_from(self.e.cx.evaluate(&path)?).ok()
                }
                _ => None,
            };
        }
        let (body, local) = (self.body, self.origin(operand)?);
        let callee = body.blocks.iter().find_map(|block| match &block.terminator.kind {
            TerminatorKind::Call { callee, dest, .. } if dest.local == local => Some(callee),
            _ => None,
        });
        let callee = self.ty(&body.operand_ty(callee?));
        let TyKind::FnItem(ValuePath::Item { def, args }) = callee.kind() else { return None };
        let ty = args.first().filter(|ty| self.e.cx.inline_stand_ins(ty).is_empty())?;
        let layout = self.e.cx.layout(ty).ok()?;
        match &*self.e.cx.std_path(*def) {
            "mem::size_of" => Some(layout.size),
            "mem::align_of" => Some(layout.align),
            _ => None,
        }
    }

    /// The other argument of each call of `max` or `min` that is given `measured`.
    fn partners_in_choice(&self, measured: Local) -> Vec<Operand> {
        let partner = |block: &BasicBlock| {
            let TerminatorKind::Call { callee, args, .. } = &block.terminator.kind else {
                return None;
            };
            let name = match self.body.operand_ty(callee).kind() {
                TyKind::FnItem(ValuePath::Trait { name, .. }) => name.to_string(),
                TyKind::FnItem(ValuePath::Item { def, .. }) => self.e.cx.store.short_name(*def),
                _ => return None,
            };
            let at = args.iter().position(|it| self.origin(it) == Some(measured))?;
            (matches!(&*name, "max" | "min") && args.len() == 2).then(|| args[1 - at].clone())
        };
        self.body.blocks.iter().filter_map(partner).collect()
    }

    /// The values of `measured` after which a comparison in this body changes its answer.
    pub(super) fn thresholds(&mut self, measured: Local, quantity: Quantity) -> Vec<u64> {
        let mut compared = Vec::new();
        for (_, value) in self.assignments() {
            let Rvalue::Binary(op, left, right) = value else { continue };
            let (below, above) = match op {
                BinOp::Lt | BinOp::Ge => (true, false),
                BinOp::Le | BinOp::Gt => (false, true),
                BinOp::Eq | BinOp::Ne => (true, true),
                _ => continue,
            };
            compared.extend(
                (self.origin(left) == Some(measured)).then(|| (right.clone(), below, above)),
            );
            compared.extend(
                (self.origin(right) == Some(measured)).then(|| (left.clone(), above, below)),
            );
        }
        let mut lasts = Vec::new();
        for other in self
            .partners_in_choice(measured)
            .into_iter()
            .filter(|_| quantity == Quantity::Alignment)
        {
            // What a header is aligned to is chosen like this, and next compared with that header's size.
            lasts.extend(
                self.known_number(&other).into_iter().flat_map(|it| [it, it.saturating_mul(2)]),
            );
        }
        for (other, below, above) in compared {
            let Some(value) = self.known_number(&other) else { continue };
            lasts.extend(
                below.then(|| value.saturating_sub(1)).into_iter().chain(above.then_some(value)),
            );
        }
        lasts
    }

    /// Whether the size is moved straight into a test for zero. Nothing else can then depend on it.
    pub(super) fn is_zero_test(&self, measured: Local, quantity: Quantity) -> bool {
        let is_zero = |operand: &Operand| matches!(operand, Operand::Const(it) if matches!(it.value, ConstValue::Scalar(0)));
        let is_moved = |operand: &Operand| {
            matches!(operand, Operand::Move(_)) && local_of(operand) == Some(measured)
        };
        let tests = |(_, value): (Local, &Rvalue)| matches!(value, Rvalue::Binary(BinOp::Eq | BinOp::Ne | BinOp::Gt, left, right) if is_moved(left) && is_zero(right));
        quantity == Quantity::Size
            && self.body.locals[measured].name.is_none()
            && self.assignments().any(tests)
    }
}
