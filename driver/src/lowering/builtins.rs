//! The operations that the models are written over. The models' `builtin.rs` says what each means.

use shapecheck_interp::script;
use shapecheck_ir::{
    Allocator, BinaryOp, BlockId, ChoiceKind, Code, ListQuery, Measure, Op, Operand, Terminator,
    Text, UnaryOp,
};

use super::arithmetic::is_signed;
use super::observations::Quantity;
use super::place::constant;
use super::traits::Answer;
use super::{Emitter, Lowered, Place, reason};
use crate::model::{BinOp, Ty, TyKind, UnOp};

/// The allocator that an allocator parameter stands for.
pub(super) const PARAMETER_ALLOCATOR: Allocator = Allocator::Custom(0);

impl Emitter<'_, '_> {
    /// `text` is the string literal among the arguments, if there is one.
    pub(super) fn builtin(
        &mut self,
        name: &str,
        types: &[Ty],
        args: &[Place],
        text: Option<Text>,
        dest: &Place,
        unwind: Option<BlockId>,
    ) -> Lowered<()> {
        let text = || text.clone().ok_or_else(|| reason!("a model that gives `{name}` no literal"));
        match (name, args) {
            ("read" | "read_bytes" | "read_out" | "take", [pointer]) => {
                let place = self.deref(pointer)?;
                let value =
                    if name == "read_bytes" { place.clone() } else { self.read(place.clone())? };
                self.assign_read(dest, &value)?;
                match name {
                    "take" if self.cx.needs_drop(&place.ty) => self.forget_remains(&place)?,
                    "read" | "read_out" if self.leaves_remains(&place.ty) => {
                        self.forget_remains(&place)?
                    }
                    "take" | "read_out" => self.vacate(&place, constant(1))?,
                    _ => {}
                }
            }
            ("pass_on", [pointer]) => {
                let place = self.deref(pointer)?;
                let mut from = self.memory(&place)?;
                from.access.is_moved = true;
                let byte = self.out.load(from, 1);
                self.set(dest, byte)?;
            }
            ("vacate", [pointer, count]) => {
                let (place, count) = (self.deref(pointer)?, self.scalar(count)?);
                self.vacate(&place, count)?;
            }
            ("write", [pointer, value]) => {
                let place = self.deref(pointer)?;
                self.assign(&place, value)?;
            }
            ("copy" | "shift", [from, to, count]) => {
                self.copy_elements(from, to, count, name == "shift")?
            }
            ("require_apart", [from, to, count]) => {
                let element = self.deref(from)?.ty;
                let length = self.byte_count(&element, count)?;
                let (left, right) = (self.scalar(from)?, self.scalar(to)?);
                self.out.emit(Op::AssertApart { left, right, length });
            }
            ("fill", [to, byte, count]) => {
                let (place, byte) = (self.deref(to)?, self.scalar(byte)?);
                self.cx.add_punned(&place.ty);
                let (to, length) = (self.memory(&place)?, self.byte_count(&place.ty, count)?);
                self.out.emit(Op::Fill { to, byte, length });
            }
            ("touch", [pointer]) => {
                let place = self.deref(pointer)?;
                self.touch(&place)?;
            }
            ("assume_text" | "is_text" | "is_followed_text", [bytes]) => {
                let place = self.deref(bytes)?;
                let (mut at, (_, length)) = (self.memory(&place)?, self.elements(&place)?);
                at.access.is_moved = name == "is_followed_text";
                if name == "assume_text" {
                    self.out.emit(Op::AssumeText { at, length });
                } else {
                    let answer = self.out.define(1, |dest| Op::IsText { dest, at, length });
                    self.set(dest, answer)?;
                }
            }
            ("require_aligned", [pointer]) => {
                let place = self.deref(pointer)?;
                self.require_aligned(&place)?;
            }
            ("require_ahead" | "require_behind", [pointer, count]) => {
                let place = self.deref(pointer)?;
                let size = self.sized_layout(&place.ty)?.size as i64;
                let stride = if name == "require_ahead" { size } else { -size };
                let (from, signed) = (self.memory(&place)?, is_signed(&count.ty));
                let count = if size == 0 { constant(0) } else { self.scalar(count)? };
                self.out.emit(Op::AssertWithin { from, count, signed, stride });
            }
            ("offset", [pointer, bytes]) => {
                let ((address, metadata), bytes) =
                    (self.pointer_parts(pointer)?, self.scalar(bytes)?);
                let address = self.word_op(BinaryOp::Add, address, bytes);
                self.assign(dest, &Place::pointer(dest.ty.clone(), address, metadata))?;
            }
            ("with_address", [pointer, address]) => {
                let ((origin, metadata), address) =
                    (self.pointer_parts(pointer)?, self.scalar(address)?);
                let address = self.with_provenance_of(origin, address);
                self.assign(dest, &Place::pointer(dest.ty.clone(), address, metadata))?;
            }
            ("expose" | "without_provenance" | "with_exposed_provenance", [value]) => {
                let value = self.scalar(value)?;
                let value = match name {
                    "expose" => self.expose(value),
                    "without_provenance" => self.without_provenance(value),
                    _ => self.with_exposed_provenance(value),
                };
                self.set(dest, value)?;
            }
            ("address", [pointer]) => {
                let (address, _) = self.pointer_parts(pointer)?;
                self.set(dest, address)?;
            }
            ("pun", []) => types.iter().for_each(|ty| self.cx.add_punned(ty)),
            ("with_length", [address, length]) => {
                let (address, length) = (self.scalar(address)?, self.scalar(length)?);
                self.assign(dest, &Place::pointer(dest.ty.clone(), address, Some(length)))?;
            }
            ("length", [pointer]) => self.unary(dest, UnOp::PtrMetadata, pointer)?,
            ("uninit", []) => {
                self.clear(dest)?;
                self.withhold_room(dest)?
            }
            ("forget", [_]) => {}
            ("drop_in_place", [pointer]) => {
                let place = self.deref(pointer)?;
                if !self.cx.needs_drop(&place.ty) {
                    self.vacate(&place, constant(1))?;
                }
                self.drop(&place, unwind)?;
            }
            ("label", [value]) => {
                let [from, to] = [&value.ty, &dest.ty].map(|ty| self.sized_layout(ty));
                let (from, to) = (from?.size as u8, to?.size as u8);
                let bits = self.bits_at(value, 0, from)?;
                let bits = self.scalar(&bits)?;
                let label = self.out.unary(UnaryOp::Label, bits, from, to);
                let dest = self.bits_at(dest, 0, to)?;
                self.set(&dest, label)?;
            }
            ("reinterpret", [value]) => self.assign(dest, value)?,
            ("assume_valid", [value]) => self.transmute(dest, value)?,

            (
                "allocate" | "allocate_zeroed" | "allocate_custom" | "allocate_lent",
                [size, align],
            ) => {
                let allocator = allocator_of(name);
                let (size, align, zeroed) =
                    (self.scalar(size)?, self.scalar(align)?, name == "allocate_zeroed");
                let block = self.out.define(self.cx.word, |dest| Op::Alloc {
                    dest,
                    allocator,
                    size,
                    align,
                    zeroed,
                });
                self.set(dest, block)?;
            }
            ("free" | "free_custom" | "free_lent", [pointer, size, align]) => {
                let allocator = allocator_of(name);
                let (pointer, layout) =
                    (self.scalar(pointer)?, Some((self.scalar(size)?, self.scalar(align)?)));
                self.out.emit(Op::Free { pointer, allocator, layout });
            }
            ("list_length" | "list_pick", [first]) => {
                let query = if name == "list_pick" { ListQuery::Pick } else { ListQuery::Length };
                let first = self.scalar(first)?;
                let answer = self.out.define(self.cx.word, |dest| Op::List { dest, query, first });
                self.set(dest, answer)?;
            }
            ("list_holds", [first, block]) => {
                let (first, query) = (self.scalar(first)?, ListQuery::Holds(self.scalar(block)?));
                let answer = self.out.define(self.cx.word, |dest| Op::List { dest, query, first });
                self.set(dest, answer)?;
            }
            ("disown", [pointer]) => {
                let (address, _) = self.pointer_parts(pointer)?;
                self.out.emit(Op::Disown(address));
            }
            ("excuse_leaks", []) => self.out.emit(Op::ExcuseLeaks),

            ("any", []) => self.make_any(dest)?,
            ("observe", [reference]) => self.observe(reference)?,
            ("unknown", []) => self.make_unknown(dest)?,
            ("approximate", []) => self.out.emit(Op::Approximate),
            ("assumption", [_]) => self.out.emit(Op::Assumption(text()?)),
            ("narrate", [_]) => self.out.emit(Op::Narrate { text: text()?, values: Vec::new() }),
            ("identify", [left, right]) => {
                let values = vec![self.scalar(left)?, self.scalar(right)?];
                self.out.emit(Op::Narrate { text: script::ONE_TYPE.into(), values });
            }
            ("is_tried_as", [left, right]) => {
                let numbers = vec![self.scalar(left)?, self.scalar(right)?];
                let answer = self.is_tried_as(numbers);
                self.set(dest, answer)?;
            }
            ("assume", [condition]) => {
                let condition = self.scalar(condition)?;
                self.out.emit(Op::Assume(condition));
            }
            ("require" | "require_in_bounds" | "require_owned", [condition, _]) => {
                let code = match name {
                    "require" => Code::InvalidValue,
                    "require_owned" => Code::DoubleFree,
                    _ => Code::OutOfBounds,
                };
                let condition = self.scalar(condition)?;
                self.out.emit(Op::Assert { condition, code, message: text()? });
            }
            ("unsupported", [_]) => return Err(text()?),
            ("panic", []) => self.panic(unwind),
            ("halt", []) => {
                self.out.emit(Op::ExcuseLeaks);
                self.out.terminate(Terminator::Halt);
            }
            ("unwinds", [function, argument]) => self.catch(function, argument, dest)?,

            ("cast", [value]) => self.convert(dest, value)?,
            ("not", [value]) => self.unary(dest, UnOp::Not, value)?,
            _ => match (operator(name), args) {
                (Some(op), [left, right]) if !name.ends_with("_overflows") => {
                    self.binary(dest, op, left, right)?
                }
                _ => {
                    let value = self.scalar_builtin(name, types, args)?;
                    self.set(dest, value)?;
                }
            },
        }
        Ok(())
    }

    /// Those that give a number, and have no effect on memory.
    fn scalar_builtin(&mut self, name: &str, types: &[Ty], args: &[Place]) -> Lowered<Operand> {
        let unknown = || reason!("the intrinsic `{name}`, which has no model");
        Ok(match (name, types, args) {
            ("size_of", [ty], []) => constant(self.sized_layout(ty)?.size),
            ("align_of", [ty], []) => constant(self.sized_layout(ty)?.align),
            ("size_of_val" | "align_of_val", [ty], [pointer]) => {
                let (_, metadata) = self.pointer_parts(pointer)?;
                let (size, align) = self.dynamic_layout(ty, metadata)?;
                if name == "size_of_val" { size } else { align }
            }
            ("measured_size" | "measured_alignment", [ty], [pointer]) => {
                let quantity =
                    if name == "measured_size" { Quantity::Size } else { Quantity::Alignment };
                let (_, metadata) = self.pointer_parts(pointer)?;
                self.measure(ty, quantity, metadata)?
            }
            ("unmeasured", [], [value]) => {
                let value = self.scalar(value)?;
                self.word_op(BinaryOp::Measured, value, Operand::Const(Measure::encode(None)))
            }
            ("measured_like", [], [value, other]) => {
                let (value, other) = (self.scalar(value)?, self.scalar(other)?);
                self.word_op(BinaryOp::MeasuredLike, value, other)
            }
            ("admits_destructor", [ty], []) => {
                let is_hidden = |cx: &mut super::Lowerer, it: &Ty| {
                    cx.store_name(it).is_some_and(|it| it == "Unique")
                };
                let is_unique =
                    matches!(ty.kind(), TyKind::StandIn { .. }) && is_hidden(self.cx, ty);
                constant((self.cx.needs_drop(ty) && !is_unique).into())
            }
            ("metadata", _, [pointer]) => self.pointer_parts(pointer)?.1.unwrap_or(constant(0)),
            ("offset_of", [ty], [variant, field]) => {
                let (Operand::Const(variant), Operand::Const(field)) =
                    (self.scalar(variant)?, self.scalar(field)?)
                else {
                    return Err(unknown());
                };
                let layout = self.cx.layout(ty)?;
                constant(
                    layout
                        .fields
                        .get(variant as usize)
                        .and_then(|fields| fields.get(field as usize))
                        .ok_or_else(unknown)?
                        .0,
                )
            }
            ("needs_drop", [ty], []) => constant(self.cx.needs_drop(ty).into()),
            ("holds_parameter", [ty], []) => constant(self.cx.holds_stand_in(ty).into()),
            ("is_hidden_token", [ty], []) => constant(self.cx.is_hidden_token(ty).into()),
            ("has_parameter", [ty], []) => constant(self.cx.layout(ty)?.has_parameter.into()),
            ("is_punned", [ty], []) => constant(self.cx.is_punned(ty).into()),
            ("is_eq", [ty], []) => self.has_trait("cmp::Eq", ty),
            ("has_trusted_length", [ty], []) => {
                constant(self.cx.has_model_trait("iter::TrustedLen", ty).into())
            }
            ("has_random_access", [ty], []) => {
                constant(self.cx.has_model_trait("iter::RandomAccess", ty).into())
            }
            ("is_fused", [ty], []) => {
                let fused = self.cx.std_trait("iter::FusedIterator", vec![ty.clone()]);
                constant((self.cx.answer(&fused) == Answer::Yes).into())
            }
            ("same_type", [left, right], []) => constant((left == right).into()),
            ("type_number", [ty], []) => constant(self.cx.type_number(ty)?),
            ("shape_number", [ty], []) => constant(self.cx.type_number(&self.cx.shape(ty))?),
            ("is_blurred", [ty], []) => constant((self.cx.blurred(ty) != *ty).into()),
            ("parameter_use", [ty], []) => {
                let is_parameter =
                    |ty: &Ty| matches!(ty.kind(), TyKind::StandIn { .. } | TyKind::Symbol { .. });
                constant(if is_parameter(ty) {
                    1
                } else {
                    2 * u64::from(ty.any(&mut |it| is_parameter(it)))
                })
            }
            ("discriminant", _, [pointer]) => {
                let place = self.deref(pointer)?;
                self.discriminant(&place, self.cx.word)?
            }
            ("allocation_fails", [], []) if self.cx.assume_malloc_succeeds => constant(0),
            // Whether the crate's own allocator can fail is not known.
            ("allocation_fails", [], []) if self.cx.store.has_global_allocator() => self.guess(),
            ("fails" | "allocation_fails", [], []) => self.choice(ChoiceKind::Failure),
            ("again", [], []) => self.choice(ChoiceKind::Repeat),
            ("either", [], []) => self.choice(ChoiceKind::Even),
            ("is_proof", [], []) => self.choice(ChoiceKind::Model),
            ("is_signed", [ty], []) => constant(is_signed(ty).into()),
            ("min_value" | "max_value", [ty], []) => {
                let largest = u128::MAX
                    >> (128 - 8 * u32::from(self.scalar_size(ty)?) + u32::from(is_signed(ty)));
                Operand::Const(if name == "max_value" { largest } else { !largest })
            }
            (_, _, [left, right]) => {
                self.overflows(operator(name).ok_or_else(unknown)?, left, right)?
            }
            (_, _, [value]) => {
                let op = match name {
                    "count_ones" => UnaryOp::CountOnes,
                    "leading_zeros" => UnaryOp::LeadingZeros,
                    "trailing_zeros" => UnaryOp::TrailingZeros,
                    "swap_bytes" => UnaryOp::SwapBytes,
                    _ => return Err(unknown()),
                };
                let (size, value) = (self.scalar_size(&value.ty)?, self.scalar(value)?);
                self.out.unary(op, value, size, size)
            }
            _ => return Err(unknown()),
        })
    }

    fn has_trait(&mut self, path: &str, ty: &Ty) -> Operand {
        match self.cx.answer(&self.cx.std_trait(path, vec![ty.clone()])) {
            Answer::Yes => constant(1),
            Answer::No if !ty.any(&mut |it| matches!(it.kind(), TyKind::StandIn { .. })) => {
                constant(0)
            }
            // A parameter may have more traits than its bounds ask for.
            Answer::No | Answer::Unknown => self.guess(),
        }
    }

    fn byte_count(&mut self, element: &Ty, count: &Place) -> Lowered<Operand> {
        let (stride, count) = (self.sized_layout(element)?.size, self.scalar(count)?);
        Ok(self.word_op(BinaryOp::Mul, count, constant(stride)))
    }

    pub(super) fn copy_elements(
        &mut self,
        from: &Place,
        to: &Place,
        count: &Place,
        is_shift: bool,
    ) -> Lowered<()> {
        let (from, to) = (self.deref(from)?, self.deref(to)?);
        let length = self.byte_count(&from.ty, count)?;
        let is_moved = is_shift && self.cx.layout(&from.ty)?.has_parameter;
        let leaves_remains = self.leaves_remains(&from.ty);
        let (mut from, to) = (self.memory(&from)?, self.memory(&to)?);
        if leaves_remains {
            return self.move_uncounted(to, from, length);
        }
        from.access.is_moved = is_moved;
        self.out.emit(Op::Copy { to, from, length });
        Ok(())
    }

    fn catch(&mut self, function: &Place, argument: &Place, unwound: &Place) -> Lowered<()> {
        let (caught, done) = (self.out.block(), self.out.block());
        let function = self.scalar(function)?;
        self.call_pointer(function, std::slice::from_ref(argument), &Place::unit(), Some(caught))?;
        for (block, value) in [(self.out.current(), 0), (caught, 1)] {
            self.out.switch_to(block);
            self.set(unwound, constant(value))?;
            self.out.jump(done);
        }
        self.out.switch_to(done);
        Ok(())
    }
}

fn allocator_of(name: &str) -> Allocator {
    match name.rsplit('_').next() {
        Some("custom") => PARAMETER_ALLOCATOR,
        Some("lent") => Allocator::RUNTIME,
        _ => Allocator::RustGlobal,
    }
}

fn operator(name: &str) -> Option<BinOp> {
    Some(match name {
        "eq" => BinOp::Eq,
        "lt" => BinOp::Lt,
        "le" => BinOp::Le,
        "add" | "add_overflows" => BinOp::Add,
        "sub" | "sub_overflows" => BinOp::Sub,
        "mul" | "mul_overflows" => BinOp::Mul,
        "div" => BinOp::Div,
        "rem" => BinOp::Rem,
        "and" => BinOp::BitAnd,
        "or" => BinOp::BitOr,
        "xor" => BinOp::BitXor,
        "shl" => BinOp::Shl,
        "shr" => BinOp::Shr,
        _ => return None,
    })
}
