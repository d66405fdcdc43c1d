//! Recognises a body that allocates or frees one value by hand, as in `alloc(Layout::new::<X>()) as *mut X`.
//!
//! Guarantees that in such a body each `Layout` is that of `X` and goes only to the allocator, and that each
//! pointer to bytes goes only between the allocator and a pointer to `X`. So, like `Box`, it does the same at
//! every layout of `X` that is not empty.

use super::Lowerer;
use crate::model::{
    Body, Operand, Place, Rvalue, StatementKind, TerminatorKind, Ty, TyKind, ValuePath,
};

struct Scan<'s, 'l> {
    cx: &'s mut Lowerer<'l>,
    body: &'s Body,
    value: Option<Ty>,
}

impl Lowerer<'_> {
    /// The `X` of such a body.
    pub(super) fn manually_boxed(&mut self, body: &Body) -> Option<Ty> {
        let mut scan = Scan { cx: self, body, value: None };
        let mut signature = body.locals[..=body.arg_count].iter();
        signature.all(|local| !scan.is_raw(&local.ty)).then_some(())?;
        for block in &body.blocks {
            block.statements.iter().try_for_each(|it| scan.statement(&it.kind))?;
            scan.terminator(&block.terminator.kind)?;
        }
        scan.value
    }
}

impl Scan<'_, '_> {
    /// Whether it is a `Layout` or a pointer to bytes.
    fn is_raw(&self, ty: &Ty) -> bool {
        let is = |def, name| def == self.cx.store.std_type(name);
        match ty.kind() {
            TyKind::Ptr { pointee, .. } => *pointee == Ty::u8(),
            TyKind::Adt { def, args, .. } => {
                is(*def, "alloc::Layout") || is(*def, "ptr::NonNull") && args[..] == [Ty::u8()]
            }
            _ => false,
        }
    }

    fn touches(&self, place: &Place) -> bool {
        self.is_raw(&self.body.locals[place.local].ty) || self.is_raw(&self.body.place_ty(place))
    }

    fn is_touched(&self, operand: &Operand) -> bool {
        operand.place().map_or(self.is_raw(&self.body.operand_ty(operand)), |it| self.touches(it))
    }

    /// Whether what is raw among them lies in plain locals.
    fn are_locals<'o>(
        &self,
        dest: &Place,
        mut operands: impl Iterator<Item = &'o Operand>,
    ) -> bool {
        let is_local = |place: &Place| !self.touches(place) || place.projections.is_empty();
        is_local(dest) && operands.all(|it| it.place().map_or(!self.is_touched(it), is_local))
    }

    fn names(&mut self, ty: &Ty) -> Option<()> {
        (self.value.get_or_insert_with(|| ty.clone()) == ty).then_some(())
    }

    fn cast(&mut self, from: &Ty, to: &Ty) -> Option<()> {
        let typed = [from, to].into_iter().filter(|ty| !self.is_raw(ty)).collect::<Vec<_>>();
        typed.into_iter().try_for_each(|ty| match ty.kind() {
            TyKind::Ptr { pointee, .. } => self.names(pointee),
            _ => None,
        })
    }

    fn statement(&mut self, statement: &StatementKind) -> Option<()> {
        let is_apart = match statement {
            StatementKind::Assign(dest, value) => return self.assignment(dest, value),
            StatementKind::CopyNonOverlapping { source, dest, .. } => {
                !self.is_touched(source) && !self.is_touched(dest)
            }
            StatementKind::Mention(_)
            | StatementKind::SetDiscriminant { .. }
            | StatementKind::StorageLive(_)
            | StatementKind::StorageDead(_)
            | StatementKind::Assume(_) => true,
            StatementKind::Unknown(_) => false,
        };
        is_apart.then_some(())
    }

    fn assignment(&mut self, dest: &Place, value: &Rvalue) -> Option<()> {
        let (operands, place) = (value.operands(), value.place());
        if !place.into_iter().chain([dest]).any(|it| self.touches(it))
            && !operands.iter().any(|it| self.is_touched(it))
        {
            return Some(());
        }
        self.are_locals(dest, operands.into_iter()).then_some(())?;
        match value {
            Rvalue::Use(_) => Some(()),
            Rvalue::Cast { operand, ty, .. } => self.cast(&self.body.operand_ty(operand), ty),
            _ => None,
        }
    }

    fn terminator(&mut self, terminator: &TerminatorKind) -> Option<()> {
        let TerminatorKind::Call { callee, args, dest, .. } = terminator else { return Some(()) };
        if !self.touches(dest) && !args.iter().any(|it| self.is_touched(it)) {
            return Some(());
        }
        self.are_locals(dest, args.iter()).then_some(())?;
        match self.body.operand_ty(callee).kind() {
            TyKind::FnItem(ValuePath::Item { def, .. }) => {
                let allocator = ["alloc::alloc", "alloc::dealloc", "alloc::handle_alloc_error"];
                allocator.contains(&&*self.cx.std_path(*def)).then_some(())
            }
            TyKind::FnItem(ValuePath::Inherent { self_ty, name, args }) => {
                match (self_ty.kind(), &**name, &args[..]) {
                    (TyKind::Ptr { .. }, "is_null", _) => Some(()),
                    (TyKind::Ptr { .. }, "cast", _) => {
                        self.cast(self_ty, &self.body.place_ty(dest))
                    }
                    (_, "new", [ty]) if &*self.cx.std_name(self_ty) == "alloc::Layout" => {
                        self.names(ty)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
