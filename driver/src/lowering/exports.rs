//! Describes a function's parameters to the root that stands for its callers.

use shapecheck_ir::{FunctionId, Parameter, ParameterKind, Text, TypeKind};

use super::{Lowered, Lowerer};
use crate::model::{DefId, Ty, TyKind};

impl Lowerer<'_> {
    /// Lowers an instance of `def`, and gives its parameters in the order of the IR's convention.
    pub fn export(&mut self, def: DefId, args: Vec<Ty>) -> Lowered<(FunctionId, Vec<Parameter>)> {
        let body = self.store.body(def)?;
        let callee = self.body_function(def, args)?;
        self.drain();
        let mut params = Vec::new();
        if !self.layout(&callee.output)?.is_scalar {
            params.extend(self.parameter("return".into(), &callee.output)?);
        }
        for (ty, local) in callee.inputs.iter().zip(&body.locals[1..]) {
            params.extend(self.parameter(local.name.clone().unwrap_or("_".into()), ty)?);
        }
        Ok((callee.id, params))
    }

    /// `None` if it is zero-sized.
    fn parameter(&mut self, name: Text, ty: &Ty) -> Lowered<Option<Parameter>> {
        let layout = self.layout(ty)?;
        let kind = match ty.kind() {
            _ if !layout.is_scalar => ParameterKind::Aggregate(layout.id),
            TyKind::Float(_) => ParameterKind::Float,
            _ if layout.size != u64::from(self.word) => ParameterKind::Number,
            TyKind::Int(_) => ParameterKind::Number,
            TyKind::Ptr { pointee, .. } | TyKind::Ref { pointee, .. } => {
                let pointee = self.layout(pointee).ok().map(|layout| layout.id);
                let is_record =
                    |&ty: &_| matches!(self.program.types[ty].kind, TypeKind::Record(_));
                ParameterKind::Pointer(pointee.filter(is_record))
            }
            _ => ParameterKind::Pointer(None),
        };
        Ok((layout.size > 0).then_some(Parameter { name, kind }))
    }
}
