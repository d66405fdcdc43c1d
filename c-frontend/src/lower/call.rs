//! Lowers calls, by the convention that the IR gives for calls across languages.

use rucc_sema::{DeclFlags, ExprId};
use rucc_types::TypeId;
use shapecheck_ir::{self as ir, Address, BinaryOp, Operand};

use super::{Lowerer, Value};
use crate::Unit;
use crate::types::{Class, Number};

/// Each variadic argument takes a multiple of this many bytes.
const VARIADIC_STEP: u64 = 8;

/// The sizes of what a function takes and returns in the IR.
#[derive(Default)]
pub struct CallShape {
    pub params: Vec<u8>,
    pub result: Option<u8>,
    pub returns_in_memory: bool,
}

impl CallShape {
    pub fn of(unit: &Unit, function: TypeId) -> CallShape {
        let Some(signature) = unit.signature(function) else { return CallShape::default() };
        let word = unit.target().pointer_size;
        let size = |&ty: &TypeId| unit.number(ty).map(|(_, size)| size);
        let returns_in_memory = unit.class(signature.ret) == Class::Memory;
        let params = (returns_in_memory.then_some(word).into_iter())
            .chain(signature.params.iter().map(|ty| size(ty).unwrap_or(word)))
            .chain(signature.variadic.then_some(word));
        CallShape { params: params.collect(), result: size(&signature.ret), returns_in_memory }
    }
}

impl Lowerer<'_, '_> {
    pub fn call(&mut self, callee: ExprId, args: &[ExprId], ty: TypeId) -> Value {
        if let Some(value) = self.contract(callee) {
            return value;
        }
        match self.unit.named_function(callee) {
            Some(function) => {
                self.with_buffers_checked(function, args, |this| this.plain_call(callee, args, ty))
            }
            None => self.plain_call(callee, args, ty),
        }
    }

    fn plain_call(&mut self, callee: ExprId, args: &[ExprId], ty: TypeId) -> Value {
        let named = self.unit.named_function(callee);
        if let Some(value) = named.and_then(|function| self.known_call(function, args, ty)) {
            return value;
        }
        let Some(declared) = self.unit.signature(self.ty(callee)) else {
            return Value::Scalar(self.unsupported_type(self.ty(callee)));
        };
        // Old code calls with no prototype, or declares the library's functions in its own way.
        // Its integers are then fitted to the definition, as they are in a real call.
        let definition = named.and_then(|function| self.linker.definition(self.item(function)));
        let definition = definition
            .filter(|item| !declared.prototyped || self.linker.is_model(item.unit))
            .map(|item| (self.linker.units[item.unit], self.linker.decl(item).ty))
            .and_then(|(unit, ty)| Some((unit, unit.signature(ty)?)));
        let (unit, signature) = definition.unwrap_or((self.unit, declared));
        let is_specified = definition.is_some() || declared.prototyped;
        let fixed = if is_specified { signature.params.len().min(args.len()) } else { args.len() };

        let callee = self.function_pointer(callee);
        let mut operands = Vec::new();
        for (index, &arg) in args[..fixed].iter().enumerate() {
            let wanted = signature.params.get(index).and_then(|&param| unit.number(param));
            operands.push(match (wanted, self.unit.number(self.ty(arg))) {
                (Some((Number::Integer { .. }, size)), Some((Number::Integer { .. }, _))) => {
                    self.sized(arg, size)
                }
                // glibc declares some pointers as transparent unions, which a model does not.
                (Some((_, size)), None) if self.unit.size(self.ty(arg)) == Some(size.into()) => {
                    let from = self.place(arg).address;
                    self.builder.load(from, size)
                }
                _ => self.argument(arg),
            });
        }
        if signature.variadic {
            operands.push(self.variadic_buffer(&args[fixed..]));
        } else {
            args[fixed..].iter().for_each(|&extra| self.discard(extra));
        }

        let result = self.destination(ty);
        let dest = match &result {
            Value::Scalar(Operand::Reg(dest)) => Some(*dest),
            Value::Memory(address) => {
                operands.insert(0, address.base);
                None
            }
            Value::Void | Value::Scalar(_) => {
                unit.number(signature.ret).map(|(_, size)| self.builder.register(size))
            }
        };
        let dest = dest.filter(|_| unit.class(signature.ret) != Class::Void);
        self.builder.call(dest, callee, operands, None);
        if named.is_some_and(|function| self.tast[function].flags.contains(DeclFlags::NORETURN)) {
            self.unsupported("a return from a `noreturn` function");
        }
        result
    }

    fn argument(&mut self, arg: ExprId) -> Operand {
        match self.lasting_value(arg) {
            Value::Scalar(value) => value,
            Value::Memory(copy) => self.pointer_to(&copy),
            Value::Void => self.unsupported_type(self.ty(arg)),
        }
    }

    fn variadic_buffer(&mut self, args: &[ExprId]) -> Operand {
        let (mut fields, mut size) = (Vec::new(), 0);
        for (index, &arg) in args.iter().enumerate() {
            let ty = self.linker.ir_type(self.unit_id, self.ty(arg));
            fields.push(ir::Field { name: index.to_string().into(), offset: size, ty });
            size += self.linker.program.types[ty].size.next_multiple_of(VARIADIC_STEP);
        }
        let kind = ir::TypeKind::Record(fields.clone());
        let ty = self.linker.program.add_type(ir::Type { name: "...".into(), size, kind });
        let buffer = self.temporary_slot(ty, VARIADIC_STEP);
        for (&arg, field) in args.iter().zip(fields) {
            let value = self.value(arg);
            self.store(buffer.plus(field.offset), self.ty(arg), value);
        }
        buffer.base
    }

    /// The first word of a `va_list` points to the next argument.
    pub fn va_start(&mut self, list: ExprId) {
        let list = self.target_of(list);
        match self.variadic_arguments {
            Some(arguments) => self.builder.store(list, self.word, arguments),
            None => _ = self.unsupported("`va_start` in a function that is not variadic"),
        }
    }

    pub fn va_copy(&mut self, to: ExprId, from: ExprId) {
        let (to, from) = (self.target_of(to), self.target_of(from));
        let next = self.builder.load(from, self.word);
        self.builder.store(to, self.word, next);
    }

    pub fn va_arg(&mut self, list: ExprId, ty: TypeId) -> Value {
        let list = self.target_of(list);
        let Some(size) = self.unit.size(ty) else {
            return Value::Scalar(self.unsupported_type(ty));
        };
        let argument = self.builder.load(list.clone(), self.word);
        let step = Operand::Const(size.next_multiple_of(VARIADIC_STEP).into());
        let next = self.binary(BinaryOp::Add, self.word, argument, step);
        self.builder.store(list, self.word, next);
        self.load(Address::new(argument, 0), ty)
    }
}
