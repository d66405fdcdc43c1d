//! The bounds of an array inside a larger object: a member, or a row.
//!
//! Guarantees that wherever such an array is named, what is reached through it lies in it. An index is
//! checked by runs too. Arithmetic and calls of libc are checked by proofs alone, since no sanitizer sees them.

use rucc_ast::{BinaryOp as Operator, UnaryOp as Unary};
use rucc_sema::{Conversion, DeclId, ExprId, ExprKind};
use rucc_types::{TypeId, TypeKind};
use shapecheck_ir::{BinaryOp, Code, Comparison, Op, Operand};

use super::arithmetic::Typed;
use super::{Lowerer, Value};

/// How far a function of libc reaches from a pointer that it is given.
#[derive(Clone, Copy)]
enum Extent {
    /// The product of these arguments.
    Counted(&'static [usize]),
    /// To the end of the string that it leaves there.
    Terminated,
}

/// The positions of the function's buffers, and their extent.
fn buffers_of(symbol: &str) -> Option<(&'static [usize], Extent)> {
    Some(match symbol {
        "memcpy" | "mempcpy" | "memmove" | "memcmp" => (&[0, 1], Extent::Counted(&[2])),
        "memset" | "strncpy" | "memrchr" => (&[0], Extent::Counted(&[2])),
        "bzero" | "explicit_bzero" | "snprintf" | "vsnprintf" | "fgets" | "getcwd"
        | "getrandom" => (&[0], Extent::Counted(&[1])),
        "read" | "pread" | "pread64" | "write" | "pwrite" | "pwrite64" | "recv" | "send"
        | "readlink" => (&[1], Extent::Counted(&[2])),
        "fread" | "fwrite" | "qsort" => (&[0], Extent::Counted(&[1, 2])),
        "strcpy" | "stpcpy" | "strcat" | "strncat" | "sprintf" | "vsprintf" => {
            (&[0], Extent::Terminated)
        }
        _ => return None,
    })
}

impl Lowerer<'_, '_> {
    /// The size of the inner array that the pointer has decayed from, if it has.
    fn inner_size(&self, pointer: ExprId) -> Option<u64> {
        let ExprKind::Convert { kind: Conversion::ArrayDecay, operand: array } =
            self.tast[pointer].kind
        else {
            return None;
        };
        let is_part = match self.tast[array].kind {
            ExprKind::Member { .. } => !self.is_trailing(array),
            ExprKind::Subscript { .. } | ExprKind::Unary { op: Unary::Deref, .. } => true,
            _ => false,
        };
        self.unit.size(self.ty(array)).filter(|&size| is_part && size > 0)
    }

    /// Whether nothing follows a member. Such an array is often declared shorter than its block allows.
    fn is_trailing(&self, expr: ExprId) -> bool {
        let ExprKind::Member { base, field } = self.tast[expr].kind else { return true };
        let TypeKind::Record(record) = self.unit.kind(self.ty(base)) else { return true };
        let fields = &self.unit.types.record_info(record).fields;
        let start = fields.get(field as usize).map(|it| it.offset);
        fields.last().map(|it| it.offset) == start && self.is_trailing(base)
    }

    /// The inner array and the index of `array + index`, in either order.
    pub fn as_element(&self, pointer: ExprId) -> Option<(ExprId, ExprId)> {
        let ExprKind::Binary { op: Operator::Add, lhs, rhs } = self.tast[pointer].kind else {
            return None;
        };
        let is_inner = |&(array, _): &(ExprId, ExprId)| self.inner_size(array).is_some();
        [(lhs, rhs), (rhs, lhs)]
            .into_iter()
            .find(is_inner)
            .filter(|_| !self.evaluated.contains_key(&pointer))
    }

    pub fn check_index(&mut self, base: ExprId, index: Operand, stride: Operand) {
        if let (Some(size), Operand::Const(stride @ 1..)) = (self.inner_size(base), stride) {
            let end = u128::from(size) / stride + u128::from(self.takes_address);
            self.require_below(index, end, "an index is outside", base);
        }
    }

    /// `base + count` may be just past the end.
    pub fn check_sum(&mut self, base: ExprId, count: Typed, element: TypeId) {
        if let (Some(size), Some(stride @ 1..)) = (self.inner_size(base), self.unit.size(element)) {
            self.in_proofs(|this| {
                let count = this.as_word(count);
                this.require_below(count, (size / stride + 1).into(), "a pointer leaves", base);
            });
        }
    }

    /// Lowers a call by `lower`, and checks each inner array that it gives to libc as a buffer.
    pub fn with_buffers_checked(
        &mut self,
        function: DeclId,
        args: &[ExprId],
        lower: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let definition = self.linker.definition(self.item(function));
        let is_libc = definition.is_some_and(|item| self.linker.is_model(item.unit));
        let Some((buffers, extent)) = buffers_of(&self.unit.symbol(function)).filter(|_| is_libc)
        else {
            return lower(self);
        };
        let inner = |&arg: &ExprId| {
            self.conversions(arg).find_map(|array| Some((array, self.inner_size(array)?)))
        };
        let arrays = Vec::from_iter(buffers.iter().filter_map(|&at| inner(args.get(at)?)));
        let counts = if let Extent::Counted(counts) = extent { counts } else { &[] };
        if arrays.is_empty() || counts.iter().any(|&at| at >= args.len()) {
            return lower(self);
        }
        // The call and the check share these arguments, which are evaluated once.
        let mut shared = Vec::from_iter(arrays.iter().map(|&(array, _)| array));
        shared.extend(counts.iter().map(|&at| args[at]));
        shared.retain(|arg| !self.evaluated.contains_key(arg));
        for &arg in &shared {
            let value = self.value(arg);
            self.evaluated.insert(arg, value);
        }
        let result = lower(self);
        self.in_proofs(|this| {
            for (array, size) in arrays {
                let (reached, end) = match extent {
                    Extent::Counted(_) => {
                        (this.product(counts.iter().map(|&at| args[at])), size + 1)
                    }
                    Extent::Terminated => (this.string_length(array), size),
                };
                this.require_below(reached, end.into(), "a call of libc reaches outside", array);
            }
        });
        self.evaluated.retain(|arg, _| !shared.contains(arg));
        result
    }

    fn product(&mut self, factors: impl Iterator<Item = ExprId>) -> Operand {
        factors.fold(Operand::Const(1), |product, factor| {
            let factor = self.word_sized(factor);
            self.binary(BinaryOp::Mul, self.word, factor, product)
        })
    }

    fn string_length(&mut self, string: ExprId) -> Operand {
        let (string, dest) = (self.word_sized(string), self.builder.register(self.word));
        let callee = self.linker.model("__shapecheck_string_length");
        self.builder.call(Some(dest), callee, vec![string], None);
        dest.into()
    }

    fn require_below(&mut self, value: Operand, end: u128, what: &str, array: ExprId) {
        let below = Comparison::Lt { signed: false };
        let condition = self.builder.compare(below, self.word, value, Operand::Const(end));
        let name = self.describe(array, 0).map_or("its array".into(), |it| format!("`{it}`"));
        let message = format!("{what} {name}").into();
        self.builder.emit(Op::Assert { condition, code: Code::OutOfBounds, message });
    }
}
