//! Which signatures a function may be called with, by the rules of `fn`'s "ABI compatibility".

use shapecheck_ir::{Op, Operand, Text};

use super::layout::Tag;
use super::types::Metadata;
use super::{Callee, Emitter, Lowerer};
use crate::model::{Signature, Ty, TyKind};

impl Lowerer<'_> {
    /// Two signatures are compatible if they give the same text.
    fn call_abi(&mut self, inputs: &[Ty], output: &Ty, abi: Option<&str>) -> Text {
        let inputs: Vec<String> = inputs.iter().map(|ty| self.passed_as(ty)).collect();
        // Whether it may unwind is checked when it does. The rest is C's, unless on 32-bit Windows.
        let abi = match abi.map(|abi| abi.trim_end_matches("-unwind")) {
            None | Some("Rust") => String::new(),
            Some("system" | "cdecl") => "extern \"C\" ".into(),
            Some(abi) => format!("extern {abi:?} "),
        };
        format!("{abi}fn({}) -> {}", inputs.join(", "), self.passed_as(output)).into()
    }

    fn passed_as(&mut self, ty: &Ty) -> String {
        let Ok(layout) = self.layout(ty) else { return self.store.display(ty) };
        if let Some(target) = self.target(ty) {
            return match self.metadata(&target) {
                Ok(Metadata::Length) => "*const [_]".into(),
                Ok(Metadata::Vtable) => "*const dyn _".into(),
                Ok(Metadata::None) | Err(_) => "*const _".into(),
            };
        }
        let repr = match ty.kind() {
            TyKind::Int(int) => {
                return format!("{}{}", if int.signed { 'i' } else { 'u' }, 8 * layout.size);
            }
            TyKind::Char => return "u32".into(),
            TyKind::FnPtr(_) => return "fn".into(),
            // `TypeId` may have shown two parameters to be one type.
            TyKind::StandIn { .. } => return "_".into(),
            TyKind::Array(..) => return self.store.display(ty),
            TyKind::Adt { def, .. } => self.store.item(*def).as_adt().map(|adt| adt.repr.clone()),
            _ => None,
        };
        let repr = repr.unwrap_or_default();
        let is_wrapper = repr.transparent
            || matches!(layout.tag, Tag::Niche { .. }) && layout.is_guaranteed
            || layout.is_guaranteed && !repr.c && !self.std_name(ty).is_empty();
        let fields = layout.fields.concat().into_iter().map(|(_, field)| self.passed_as(&field));
        let fields: Vec<String> = fields.filter(|field| field != "()").collect();
        match &fields[..] {
            [] if layout.size == 0 && !repr.c => "()".into(),
            [only] if is_wrapper => only.clone(),
            _ => self.store.display(ty),
        }
    }

    /// Says how a function that pointers or symbols can name expects to be called.
    pub(super) fn set_call_abi(&mut self, callee: &Callee, abi: Option<&str>) {
        let signature = self.call_abi(&callee.inputs, &callee.output, abi);
        self.program.functions[callee.id].signature = Some(signature);
    }
}

impl Emitter<'_, '_> {
    /// Faults if `callee` is a Rust function that may not be called with this signature.
    pub(super) fn require_signature(&mut self, callee: Operand, signature: &Signature) {
        let signature =
            self.cx.call_abi(&signature.inputs, &signature.output, signature.abi.as_deref());
        self.out.emit(Op::AssertSignature { callee, signature });
    }
}
