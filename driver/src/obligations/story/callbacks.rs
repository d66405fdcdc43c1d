//! Has the closures and methods of a program do, call by call, what the caller's code did in a run.

use shapecheck_interp::script::{self, ClosureCall, Echo, Form, Write};

use super::impls::Part;
use super::names::Position;
use super::{commas, for_aliasing, form};
use crate::api::{mutability, peel};
use crate::lowering::{Callback, CalledClosure, Passing};
use crate::model::{Ty, TyKind};
use crate::obligations::Writer;

pub fn argument_name(index: usize, has_self: bool) -> String {
    if has_self && index == 0 { "self".into() } else { format!("arg{index}") }
}

impl Writer<'_, '_> {
    /// Reads the arguments, and gives the next reply.
    pub(super) fn body_form(&mut self, key: usize, inputs: &[Ty], has_self: bool) -> Form {
        let reads = inputs.iter().enumerate().filter(|(_, ty)| **ty != Ty::unit());
        let reads = reads.map(|(index, ty)| {
            form!["        ", self.reader_form(ty, &argument_name(index, has_self)), "\n"]
        });
        let mut reads: Vec<Form> = reads.collect();
        for (later, ty) in inputs.iter().enumerate() {
            let conflicts = |at: &usize| {
                mutability(ty).zip(mutability(&inputs[*at])).is_some_and(|it| it.0 || it.1)
            };
            for earlier in (0..later).filter(conflicts) {
                let [left, right] = [earlier, later].map(|at| argument_name(at, has_self));
                reads.push(for_aliasing(format!("        apart(&*{left}, &*{right});\n")));
            }
        }
        let reads = Form::Sequence(reads);
        form![
            "{\n",
            reads,
            format!("        match turn({key}) {{\n"),
            Form::Replies(key),
            "        }\n    }"
        ]
    }

    /// `own` makes the value that the closure owns.
    pub(super) fn closure_form(&mut self, ty: &Ty, inputs: &[Ty], own: Form) -> Form {
        let key = self.key_of(Part::Closure(ty.clone()));
        let params = inputs.iter().enumerate().map(|(index, ty)| {
            form![format!("mut arg{index}: "), self.type_form(ty, Position::Expression)]
        });
        let params = commas(params.collect());
        let body =
            form!["move |", params, "| { own.key(); ", self.body_form(key, inputs, false), " }"];
        Form::Closure(self.stand_in_name(ty), [own, body].into())
    }

    pub(super) fn add_callbacks(&mut self) {
        for callback in self.lowerer.callbacks() {
            if let Some(described) = self.describe_callback(&callback) {
                self.story.script.callbacks.insert(callback.function, described);
            }
        }
    }

    fn describe_callback(&mut self, callback: &Callback) -> Option<script::Callback> {
        let Callback { method, inputs, output, closures, .. } = callback;
        let is_closure = method.as_ref().is_some_and(|it| self.lowerer.is_call_trait(&it.0));
        let (part, name, has_self) = match method {
            None => (Part::Pointer(inputs.clone(), output.clone()), "the function".into(), false),
            Some((trait_ref, _)) if is_closure => {
                (Part::Closure(trait_ref.self_ty().clone()), "the closure".into(), true)
            }
            // A table makes as many hashers as it likes.
            Some((_, name)) if &**name == "build_hasher" => return None,
            Some((trait_ref, name)) => {
                let item = self.store.item(self.store.item(trait_ref.def).member(name)?);
                let part = Part::Method(trait_ref.clone(), name.clone());
                (part, format!("`{name}`"), item.as_function()?.has_self)
            }
        };
        let layout = self.lowerer.layout(output).ok()?;
        let mut param = usize::from(!layout.is_scalar && layout.size > 0);
        let (mut writes, mut echoes) = (Vec::new(), Vec::new());
        for (index, ty) in inputs.iter().enumerate() {
            let layout = self.lowerer.layout(ty).ok()?;
            let is_closure_input = closures.iter().any(|it| it.input == index);
            let places: Vec<(u64, Ty, String)> = match (is_closure, index) {
                (true, 0) => Vec::new(),
                (true, _) => {
                    let fields = layout.fields.first()?.iter().enumerate();
                    fields.map(|(at, it)| (it.0, it.1.clone(), argument_name(at, false))).collect()
                }
                _ if is_closure_input => Vec::new(),
                _ => vec![(0, ty.clone(), argument_name(index, has_self))],
            };
            for (offset, field, name) in places {
                if mutability(output).is_some()
                    && mutability(&field) >= mutability(output)
                    && peel(&field) == peel(output)
                {
                    let address = Form::Integer { size: self.pointer_size(), signed: false };
                    let given = self.operand_form(ty, Form::Offset(offset, address.clone().into()));
                    echoes.push(Echo {
                        name: name.clone(),
                        param,
                        addresses: [given, self.operand_form(output, address)],
                    });
                }
                let Some((form, is_needed)) = self.write_form(&field, &name) else { continue };
                let form = self.operand_form(ty, Form::Offset(offset, form.into()));
                writes.push(Write { param, form, is_needed });
            }
            param += usize::from(layout.size > 0);
        }
        let lends = has_self
            && !is_closure
            && mutability(&inputs[0]).is_some()
            && !self.lowerer.lent_types(peel(&inputs[0])).is_empty();
        let result = match closures.iter().find(|it| it.gives_result) {
            Some(CalledClosure { seed: Some(seed), .. }) => argument_name(*seed, has_self).into(),
            Some(_) => "None".into(),
            None => {
                self.story.is_lent = lends;
                let value = self.value_form(output, 0);
                self.story.is_lent = false;
                self.operand_form(output, Form::Told(value.into()))
            }
        };
        let calls =
            closures.iter().map(|it| (it.function, self.closure_call(it, has_self))).collect();
        let is_steady =
            !is_closure && inputs.first().is_none_or(|it| mutability(it) == Some(false));
        Some(script::Callback {
            name,
            key: self.key_of(part),
            is_steady,
            result,
            writes,
            echoes,
            calls,
        })
    }

    /// Has `form` read a value that is passed as the calling convention has it.
    fn operand_form(&mut self, ty: &Ty, form: Form) -> Form {
        match self.lowerer.layout(ty) {
            Ok(layout) if layout.size == 0 => form,
            Ok(layout) if layout.is_scalar => Form::In(form.into()),
            Ok(_) | Err(_) => Form::At(form.into()),
        }
    }

    /// For a `&mut` at the cursor. Also says whether the old value owns anything.
    fn write_form(&mut self, ty: &Ty, name: &str) -> Option<(Form, bool)> {
        let TyKind::Ref { mutable: true, pointee, .. } = ty.kind() else { return None };
        let owns = self.lowerer.needs_drop(pointee)
            && (name != "self" || !self.lowerer.lent_types(pointee).is_empty());
        Some(match pointee.kind() {
            TyKind::Slice(_) => (form!["fill(", name, ", ", self.box_form(pointee, 0), ");"], owns),
            _ if self.lowerer.is_unsized(pointee) || name == "self" && !owns => return None,
            _ => (
                form!["*", name, " = ", Form::Deref(self.value_form(pointee, 0).into()), ";"],
                owns,
            ),
        })
    }

    fn closure_call(&mut self, closure: &CalledClosure, has_self: bool) -> ClosureCall {
        let tuple = Ty::new(TyKind::Tuple(closure.args.iter().map(|it| it.0.clone()).collect()));
        let fields = self.lowerer.layout(&tuple).map(|it| it.fields[0].clone()).unwrap_or_default();
        let seed = closure.seed.map(|seed| argument_name(seed, has_self)).unwrap_or_default();
        let args = closure.args.iter().zip(fields).map(|((ty, passing), (offset, _))| {
            let form = match (passing, mutability(ty)) {
                (Passing::Accumulator, _) => form![&*seed],
                (Passing::Lent, Some(is_mutable)) => {
                    form![if is_mutable { "&mut *" } else { "&*" }, self.box_form(peel(ty), 0)]
                }
                (Passing::Any | Passing::Lent, _) => self.value_form(ty, 0),
            };
            Form::Offset(offset, form.into())
        });
        let args = commas(args.collect());
        let call = form![
            argument_name(closure.input, has_self),
            "(",
            self.operand_form(&tuple, args),
            ")"
        ];
        let statement = match closure.seed {
            Some(_) => form![seed, " = ", call.clone(), ";"],
            None => form!["caught(|| { ", call.clone(), "; });"],
        };
        ClosureCall { statement, last: form!["return ", call, ";"] }
    }
}
