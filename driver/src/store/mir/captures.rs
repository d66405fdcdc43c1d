//! Restores the operands of a closure that rustc does not print.
//!
//! It prints one operand for each variable that a closure mentions, but a closure that uses
//! `self.a` and `self.b` has two. The closure's own dump lists them all, as `self__a` and
//! `self__b`.

use super::Parser;
use crate::model::{
    DefId, Operand, Place, Projection, Rvalue, Statement, StatementKind, Ty, TyKind,
};

/// A `debug` line.
#[derive(Clone)]
pub(super) struct Variable<'s> {
    pub name: &'s str,
    /// Where the variable, or the one that this is a part of, is declared.
    pub span: Option<crate::model::Span>,
    pub place: Place,
}

struct Capture<'s> {
    variable: Variable<'s>,
    ty: Ty,
    by_reference: bool,
}

impl<'s> Parser<'s> {
    /// Completes the statement if it makes a closure. `before` is the rest of its block so far.
    pub(super) fn complete_captures(
        &self,
        statement: StatementKind,
        before: &[Statement],
    ) -> StatementKind {
        let StatementKind::Assign(place, Rvalue::Aggregate(kind, operands)) = &statement else {
            return statement;
        };
        let TyKind::Closure { def, .. } = *self.body.place_ty(place).kind() else {
            return statement;
        };
        match self.all_operands(def, operands, before) {
            Some(operands) => {
                StatementKind::Assign(place.clone(), Rvalue::Aggregate(kind.clone(), operands))
            }
            None => StatementKind::Unknown("a closure whose captures could not be read".into()),
        }
    }

    fn all_operands(
        &self,
        closure: DefId,
        printed: &[Operand],
        before: &[Statement],
    ) -> Option<Vec<Operand>> {
        if printed.is_empty() {
            return Some(Vec::new());
        }
        let captures = self.captures_of(closure)?;
        // Each borrow is made just before the closure, in order, into a temporary of its own.
        let mut borrows = before.iter().rev().filter_map(|statement| match &statement.kind {
            StatementKind::Assign(temporary, Rvalue::Ref { .. }) => Some(temporary.clone()),
            _ => None,
        });
        let mut missing = Vec::new();
        for capture in captures.get(printed.len()..)?.iter().rev() {
            missing.push(match capture.by_reference {
                true => Operand::Move(borrows.next()?),
                false => Operand::Copy(self.captured_place(capture)?),
            });
        }
        Some(printed.iter().cloned().chain(missing.into_iter().rev()).collect())
    }

    fn captures_of(&self, closure: DefId) -> Option<Vec<Capture<'s>>> {
        let text = self.index.body(&self.store.key(closure).path)?;
        let mut parser = Parser::new(self.store, self.index, closure, text);
        let lines = parser.lines();
        let declarations = lines.split(|(line, _)| line.starts_with("bb0")).next()?;
        parser.read_declarations(declarations, &self.own_span())?;
        let mut captures = Vec::new();
        for variable in parser.variables.into_iter().filter(|variable| variable.place.local == 1) {
            let projections = &variable.place.projections[..];
            let (index, ty, by_reference) =
                match projections.strip_prefix(&[Projection::Deref]).unwrap_or(projections) {
                    [Projection::Field(index, ty)] => (*index, ty.clone(), false),
                    [Projection::Field(index, ty), Projection::Deref] => (*index, ty.clone(), true),
                    _ => return None,
                };
            (index == captures.len()).then_some(())?;
            captures.push(Capture { variable, ty, by_reference });
        }
        Some(captures)
    }

    /// The one place of this body that has the name and the declaration of the capture.
    fn captured_place(&self, capture: &Capture) -> Option<Place> {
        let declared_alike = |variable: &&Variable| match (&variable.span, &capture.variable.span) {
            (Some(whole), Some(part)) => whole.contains(part),
            (whole, part) => whole == part,
        };
        let mut places = self.variables.iter().filter(declared_alike).filter_map(|variable| {
            let path = capture.variable.name.strip_prefix(variable.name)?;
            let place = self.follow_fields(variable.place.clone(), path)?;
            // A match guard sees its variables through references of the same name.
            (!path.is_empty() || self.body.place_ty(&place) == capture.ty).then_some(place)
        });
        places.next().filter(|_| places.next().is_none())
    }

    /// `path` is empty, or like `__a__0`.
    fn follow_fields(&self, place: Place, path: &str) -> Option<Place> {
        let Some(path) = path.strip_prefix("__") else { return path.is_empty().then_some(place) };
        let fields: Vec<(String, Ty)> = match self.body.place_ty(&place).kind() {
            TyKind::Tuple(fields) => fields
                .iter()
                .enumerate()
                .map(|(index, ty)| (index.to_string(), ty.clone()))
                .collect(),
            TyKind::Adt { def, args, .. } => {
                let item = self.store.item(*def);
                let [only] = &item.as_adt()?.variants[..] else { return None };
                only.fields
                    .iter()
                    .map(|field| (field.name.to_string(), field.ty.subst(args)))
                    .collect()
            }
            _ => return None,
        };
        let mut places = fields.into_iter().enumerate().filter_map(|(index, (name, ty))| {
            let mut field = place.clone();
            field.projections.push(Projection::Field(index, ty));
            self.follow_fields(field, path.strip_prefix(&name)?)
        });
        places.next().filter(|_| places.next().is_none())
    }
}
