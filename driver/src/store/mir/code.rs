//! Parses places, operands, statements and terminators.

use shapecheck_ir::Text;

use super::borrows::brief_borrows;
use super::{Parser, shorten};
use crate::model::{
    AdtKind, AggregateKind, AssertKind, BinOp, BlockIndex, CastKind, ConstValue, Constant, Local,
    Operand, Place, Projection, Rvalue, StatementKind, TerminatorKind, Ty, TyKind, UnOp, Unwind,
};

/// Whether the statement is only there for the compiler's own checks.
pub(super) fn does_nothing(line: &str) -> bool {
    let starts =
        ["FakeRead(", "AscribeUserType(", "Retag(", "Coverage::", "BackwardIncompatibleDropHint("];
    matches!(line, "nop;" | "ConstEvalCounter;")
        || line.starts_with("PlaceMention(") && !line.contains("(*")
        || starts.iter().any(|start| line.starts_with(start))
}

/// Names, for the user, a line that was not understood.
pub(super) fn describe(line: &str) -> Text {
    if line.starts_with("asm!") {
        "inline assembly".into()
    } else if line.contains("{coroutine") || line.contains("yield(") {
        "`async` code".into()
    } else {
        format!("the MIR `{}`", shorten(line.trim_end_matches(';'))).into()
    }
}

impl Parser<'_> {
    fn local(&mut self) -> Option<Local> {
        self.expect("_")?;
        self.number().filter(|&local| local < self.body.locals.len())
    }

    pub(super) fn place(&mut self) -> Option<Place> {
        let mut open = Vec::new();
        while self.eat("(") {
            open.push(self.eat("*"));
        }
        let mut place = Place::local(self.local()?);
        loop {
            while self.eat("[") {
                place.projections.push(self.index_projection().filter(|_| self.eat("]"))?);
            }
            let Some(is_deref) = open.pop() else { return Some(place) };
            place.projections.push(if is_deref {
                Projection::Deref
            } else if self.eat(".") {
                let field = self.number()?;
                self.expect(": ")?;
                Projection::Field(field, self.ty()?)
            } else if self.eat(" as subtype ") {
                Projection::Cast(self.ty()?)
            } else {
                self.expect(" as ")?;
                Projection::Downcast(self.word()?.into())
            });
            self.expect(")")?;
            self.see_through_wrapper(&mut place);
        }
    }

    /// Only the models' `Of<T>`, which is read as `T`, has a field of its own type.
    fn see_through_wrapper(&self, place: &mut Place) {
        if self.in_models() && matches!(place.projections.last(), Some(Projection::Field(0, _))) {
            let mut base = place.clone();
            base.projections.pop();
            if self.body.place_ty(&base) == self.body.place_ty(place) {
                *place = base;
            }
        }
    }

    fn in_models(&self) -> bool {
        self.store.crate_of(self.def) == self.store.models()
    }

    fn wrapped_value(&mut self) -> Option<Rvalue> {
        self.in_models().then_some(())?;
        self.path().filter(|path| path.last_name() == Some("Of") && self.eat("("))?;
        self.operand().filter(|_| self.eat(")")).map(Rvalue::Use)
    }

    fn index_projection(&mut self) -> Option<Projection> {
        if self.rest.starts_with('_') {
            return self.local().map(Projection::Index);
        }
        let from_end = self.eat("-");
        let first = self.number();
        if self.eat(" of ") {
            self.number::<u64>()?;
            Some(Projection::ConstantIndex { offset: first?, from_end })
        } else if self.eat("..") {
            Some(Projection::Subslice { from: first?, to: self.number()?, from_end: false })
        } else {
            self.expect(":")?;
            let to = if self.eat("-") { self.number()? } else { 0 };
            Some(Projection::Subslice { from: first.unwrap_or(0), to, from_end: true })
        }
    }

    fn operand(&mut self) -> Option<Operand> {
        self.operand_of(None)
    }

    fn operand_of(&mut self, expected: Option<&Ty>) -> Option<Operand> {
        self.eat("no_retag ");
        if self.eat("move ") {
            self.place().map(Operand::Move)
        } else if self.eat("copy ") || self.eat("deref_copy ") {
            self.place().map(Operand::Copy)
        } else if self.eat("const ") {
            self.constant(expected).map(Operand::Const)
        } else {
            let path = self.path()?;
            Some(Operand::Const(match self.resolve_value(&path) {
                Ok(function) => {
                    if let Some(signature) = self.safe_spellings.get(path.printed) {
                        self.body.brief_borrows.insert(function.clone(), brief_borrows(signature));
                        self.body.safe_functions.insert(function.clone());
                    }
                    Constant { ty: Ty::new(TyKind::FnItem(function)), value: ConstValue::ZeroSized }
                }
                Err(reason) => {
                    Constant { ty: Ty::unknown(reason.clone()), value: ConstValue::Unknown(reason) }
                }
            }))
        }
    }

    pub(super) fn statement(&mut self) -> Option<StatementKind> {
        let kind = if self.eat("StorageLive(") {
            StatementKind::StorageLive(self.local()?)
        } else if self.eat("StorageDead(") {
            StatementKind::StorageDead(self.local()?)
        } else if self.eat("PlaceMention(") {
            StatementKind::Mention(self.place()?)
        } else if self.eat("assume(") {
            StatementKind::Assume(self.operand()?)
        } else if self.eat("copy_nonoverlapping(dst = ") {
            let dest = self.operand().filter(|_| self.eat(", src = "))?;
            let source = self.operand().filter(|_| self.eat(", count = "))?;
            StatementKind::CopyNonOverlapping { source, dest, count: self.operand()? }
        } else if self.eat("discriminant(") {
            let place = self.place().filter(|_| self.eat(") = "))?;
            return Some(StatementKind::SetDiscriminant { place, variant: self.number()? });
        } else {
            let place = self.place().filter(|_| self.eat(" = "))?;
            let ty = self.body.place_ty(&place);
            return Some(StatementKind::Assign(place, self.rvalue(&ty)?));
        };
        self.expect(")").map(|()| kind)
    }

    /// `ty` is that of the place assigned to.
    fn rvalue(&mut self, ty: &Ty) -> Option<Rvalue> {
        if self.eat("&") {
            return self.borrow();
        }
        if self.eat("[") {
            let element = self.attempt(|parser| parser.operand().filter(|_| parser.eat("; ")));
            return match element {
                Some(element) => {
                    Some(Rvalue::Repeat(element, self.const_arg().filter(|_| self.eat("]"))?))
                }
                None => {
                    Some(Rvalue::Aggregate(AggregateKind::Array, self.list("]", Parser::operand)?))
                }
            };
        }
        if self.eat("(") {
            return Some(Rvalue::Aggregate(AggregateKind::Tuple, self.list(")", Parser::operand)?));
        }
        if self.rest.starts_with('*') {
            self.ty().filter(|_| self.eat(" from ("))?;
            return Some(Rvalue::Aggregate(
                AggregateKind::RawPtr,
                self.list(")", Parser::operand)?,
            ));
        }
        if self.rest.starts_with("{closure@") {
            self.ty()?;
            let captures = if self.eat(" { ") { self.named_fields()? } else { Vec::new() };
            return Some(Rvalue::Aggregate(
                AggregateKind::Closure,
                captures.into_iter().map(|(_, value)| value).collect(),
            ));
        }
        let ends_line = |parser: &Self| parser.rest == ";";
        self.attempt(|parser| parser.use_or_cast(ty).filter(|_| ends_line(parser)))
            .or_else(|| self.attempt(Parser::wrapped_value))
            .or_else(|| self.attempt(|parser| parser.adt_value(ty)))
            .or_else(|| self.attempt(|parser| parser.older_operation(ty)))
            .or_else(|| self.operation())
    }

    fn borrow(&mut self) -> Option<Rvalue> {
        if self.eat("/*tls*/ ") {
            self.eat("mut ");
            return self.static_path().map(Rvalue::ThreadLocal);
        }
        let is_raw = self.eat("raw ");
        let mutable = self.eat("mut ");
        _ = self.eat("const (fake) ") || self.eat("const ");
        let place = self.place()?;
        Some(if is_raw {
            Rvalue::RawPtr { mutable, place }
        } else {
            Rvalue::Ref { mutable, place }
        })
    }

    fn use_or_cast(&mut self, ty: &Ty) -> Option<Rvalue> {
        let is_cast = self.rest.ends_with(");") && self.rest.contains(" as ");
        let is_bare = !["move ", "copy ", "const ", "deref_copy ", "no_retag "]
            .iter()
            .any(|start| self.rest.starts_with(start));
        // A bare path is a function, unless it is a variant without fields.
        if is_bare && !is_cast && !matches!(ty.kind(), TyKind::FnItem(_)) {
            return None;
        }
        let is_known = !matches!(ty.kind(), TyKind::Unknown(_));
        let operand = self.operand_of((is_known && !is_cast).then_some(ty))?;
        if !self.eat(" as ") {
            return Some(Rvalue::Use(operand));
        }
        let ty = self.ty().filter(|_| self.eat(" ("))?;
        self.eat("PointerCoercion(");
        let kind = match self.word()? {
            "IntToInt" => CastKind::IntToInt,
            "IntToFloat" => CastKind::IntToFloat,
            "FloatToInt" => CastKind::FloatToInt,
            "FloatToFloat" => CastKind::FloatToFloat,
            "PtrToPtr" | "FnPtrToPtr" | "MutToConstPointer" | "ArrayToPointer"
            | "UnsafeFnPointer" => CastKind::PtrToPtr,
            "PointerExposeProvenance" => CastKind::PtrToInt,
            "PointerWithExposedProvenance" => CastKind::IntToPtr,
            "Transmute" | "Subtype" => CastKind::Transmute,
            "Unsize" => CastKind::Unsize,
            "ReifyFnPointer" => CastKind::ReifyFnPointer,
            "ClosureFnPointer" => CastKind::ClosureFnPointer,
            _ => return None,
        };
        self.take_while(|letter| letter != ';');
        Some(Rvalue::Cast { kind, operand, ty })
    }

    fn named_fields(&mut self) -> Option<Vec<(Text, Operand)>> {
        self.list(" }", |parser| {
            let name = parser.word().filter(|_| parser.eat(": "))?;
            Some((name.into(), parser.operand()?))
        })
    }

    /// The type is known from the place, so only the last name of the path is needed.
    fn adt_value(&mut self, ty: &Ty) -> Option<Rvalue> {
        let (def, reason) = match ty.kind() {
            TyKind::Adt { def, .. } => {
                (Some(*def), format!("the type `{}`", self.store.path(*def)).into())
            }
            TyKind::Unknown(reason) => (None, reason.clone()),
            _ => return None,
        };
        let path = self.path()?;
        let name = path.last_name().filter(|name| {
            *name != "Cmp"
                || path.segments.len() > 1
                || def != Some(self.store.std_type("cmp::Ordering"))
        })?;
        let (mut first_field, mut operands) = (None, Vec::new());
        if self.eat("(") {
            operands = self.list(")", Parser::operand)?;
        } else if self.eat(" { ") {
            let (names, values): (Vec<_>, _) = self.named_fields()?.into_iter().unzip();
            (first_field, operands) = (names.into_iter().next(), values);
        }
        // Which value of a type with no model it is, such as `ErrorKind::Other`, is not kept.
        let is_unmodelled = def.is_some_and(|def| {
            self.store.crate_of(def) == self.store.models() && self.store.owner(def).is_none()
        });
        if def == Some(self.store.std_type("marker::PhantomData"))
            || is_unmodelled && operands.is_empty()
        {
            return Some(Rvalue::Aggregate(AggregateKind::Adt { variant: 0 }, operands));
        }
        let item = def.map(|def| self.store.item(def));
        let kind = item.as_deref().and_then(|item| {
            let adt = item.as_adt()?;
            let variant = match adt.kind {
                AdtKind::Enum => adt.variants.iter().position(|variant| &*variant.name == name)?,
                AdtKind::Struct => 0,
                AdtKind::Union => {
                    let field = adt.variants[0]
                        .fields
                        .iter()
                        .position(|field| Some(&field.name) == first_field.as_ref())?;
                    return Some(AggregateKind::Union { field });
                }
            };
            (adt.variants[variant].fields.len() == operands.len())
                .then_some(AggregateKind::Adt { variant })
        });
        Some(kind.map_or(Rvalue::Unknown(reason), |kind| Rvalue::Aggregate(kind, operands)))
    }

    /// What later releases of rustc spell as calls, constants or `PtrMetadata`.
    fn older_operation(&mut self, ty: &Ty) -> Option<Rvalue> {
        let of = |ty| {
            Operand::Const(Constant { ty: Ty::pointer(false, ty), value: ConstValue::Scalar(0) })
        };
        let rvalue = match self.word().filter(|_| self.eat("("))? {
            "SizeOf" => Rvalue::Unary(UnOp::SizeOf, of(self.ty()?)),
            "AlignOf" => Rvalue::Unary(UnOp::AlignOf, of(self.ty()?)),
            "OffsetOf" => {
                let record = self.ty().filter(|_| self.eat(", [("))?;
                let variant = self.number().filter(|_| self.eat(", "))?;
                let field = self.number().filter(|_| self.eat(")]"))?;
                Rvalue::Unary(UnOp::OffsetOf { variant, field }, of(record))
            }
            "ShallowInitBox" => {
                let operand = self.operand().filter(|_| self.eat(", "))?;
                self.ty()?;
                Rvalue::Cast { kind: CastKind::Transmute, operand, ty: ty.clone() }
            }
            "Len" => {
                let mut place = self.place()?;
                matches!(self.body.place_ty(&place).kind(), TyKind::Slice(_)).then_some(())?;
                place.projections.pop().filter(|last| *last == Projection::Deref)?;
                Rvalue::Unary(UnOp::PtrMetadata, Operand::Copy(place))
            }
            _ => return None,
        };
        self.expect(")").map(|()| rvalue)
    }

    fn operation(&mut self) -> Option<Rvalue> {
        let name = self.word().filter(|_| self.eat("("))?;
        if name == "discriminant" {
            return self.place().filter(|_| self.eat(")")).map(Rvalue::Discriminant);
        }
        let mut operands = self.list(")", Parser::operand)?.into_iter();
        let first = operands.next()?;
        let Some(second) = operands.next() else {
            let ops = [("Not", UnOp::Not), ("Neg", UnOp::Neg), ("PtrMetadata", UnOp::PtrMetadata)];
            return ops
                .into_iter()
                .find(|(each, _)| *each == name)
                .map(|(_, op)| Rvalue::Unary(op, first));
        };
        Some(Rvalue::Binary(binary_op(name)?, first, second))
    }

    pub(super) fn terminator(&mut self) -> Option<TerminatorKind> {
        Some(if self.eat("goto -> ") {
            TerminatorKind::Goto(self.block()?)
        } else if self.eat("return") {
            TerminatorKind::Return
        } else if self.eat("unreachable") {
            TerminatorKind::Unreachable
        } else if self.eat("resume") {
            TerminatorKind::Resume
        } else if self.eat("terminate(") || self.eat("abort") {
            self.take_while(|letter| letter != ';');
            TerminatorKind::Terminate
        } else if self.eat("switchInt(") {
            self.switch()?
        } else if self.eat("drop(") {
            let place = self.place().filter(|_| self.eat(")"))?;
            let (target, unwind) = self.edges()?;
            TerminatorKind::Drop { place, target: target?, unwind }
        } else if self.eat("assert(") {
            self.assertion()?
        } else {
            let dest = self.place().filter(|_| self.eat(" = "))?;
            let callee = self.operand().filter(|_| self.eat("("))?;
            let args = self.list(")", Parser::operand)?;
            let (target, unwind) = self.edges()?;
            TerminatorKind::Call { callee, args, dest, target, unwind }
        })
    }

    fn switch(&mut self) -> Option<TerminatorKind> {
        let value = self.operand().filter(|_| self.eat(") -> "))?;
        let mut cases = Vec::new();
        if !self.eat("[") {
            return Some(TerminatorKind::Switch { value, cases, otherwise: self.block()? });
        }
        while !self.eat("otherwise: ") {
            let case = self.number().filter(|_| self.eat(": "))?;
            cases.push((case, self.block().filter(|_| self.eat(", "))?));
        }
        Some(TerminatorKind::Switch {
            value,
            cases,
            otherwise: self.block().filter(|_| self.eat("]"))?,
        })
    }

    fn assertion(&mut self) -> Option<TerminatorKind> {
        let expected = !self.eat("!");
        let condition = self.operand().filter(|_| self.eat(", \""))?;
        let message = String::from_utf8(self.string('"')?).ok()?;
        let divides = message.contains(" / ") || message.contains(" % ");
        let kind = if message.ends_with("would overflow") && !divides {
            AssertKind::Overflow
        } else {
            AssertKind::Always
        };
        self.rest = &self.rest[self.rest.rfind(") -> ")? + 1..];
        let (target, unwind) = self.edges()?;
        Some(TerminatorKind::Assert { condition, expected, kind, target: target?, unwind })
    }

    fn block(&mut self) -> Option<BlockIndex> {
        self.expect("bb")?;
        self.number()
    }

    fn edges(&mut self) -> Option<(Option<BlockIndex>, Unwind)> {
        self.expect(" -> ")?;
        if !self.eat("[") {
            // A call that never returns has only its way of unwinding.
            return Some((
                None,
                self.attempt(Parser::block).map(Unwind::Cleanup).or_else(|| self.unwind())?,
            ));
        }
        self.expect("return: ").or_else(|| self.expect("success: "))?;
        let target = self.block().filter(|_| self.eat(", "))?;
        Some((Some(target), self.unwind().filter(|_| self.eat("]"))?))
    }

    fn unwind(&mut self) -> Option<Unwind> {
        if self.eat("unwind: ") {
            return self.block().map(Unwind::Cleanup);
        }
        let actions = [
            ("unwind continue", Unwind::Continue),
            ("unwind unreachable", Unwind::Unreachable),
            ("unwind terminate(cleanup)", Unwind::Terminate),
            ("unwind terminate(abi)", Unwind::Terminate),
        ];
        actions.into_iter().find(|(text, _)| self.eat(text)).map(|(_, action)| action)
    }
}

fn binary_op(name: &str) -> Option<BinOp> {
    macro_rules! by_name {
        ($($op:ident)*) => {
            match name {
                $(stringify!($op) => Some(BinOp::$op),)*
                _ => None,
            }
        };
    }
    by_name! {
        Add Sub Mul Div Rem AddUnchecked SubUnchecked MulUnchecked AddWithOverflow SubWithOverflow
        MulWithOverflow BitAnd BitOr BitXor Shl Shr ShlUnchecked ShrUnchecked Eq Ne Lt Le Gt Ge Cmp
        Offset
    }
}
