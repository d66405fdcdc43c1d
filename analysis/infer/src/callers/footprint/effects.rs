//! What each instruction shows about the origins that it uses.

use std::rc::Rc;

use shapecheck_ir::arithmetic::to_signed;
use shapecheck_ir::{
    Access, Address, BinaryOp, Body, Comparison, Op, Operand, Program, TypeId, TypeKind, UnaryOp,
};
use smallvec::smallvec;

use super::flow::Tracer;
use super::value::{Object, Pointer, State, Value};
use super::{Origin, OriginId};

/// A longer copy is not followed word by word.
const LONGEST_COPY: u64 = 256;

impl Tracer<'_> {
    pub fn value_of(&self, origin: OriginId) -> Value {
        match self.footprint.origins[origin].may_point {
            true => Value::pointer(Object::Given(origin), 0),
            false => Value { numbers: smallvec![origin], ..Value::default() },
        }
    }

    pub fn read(&self, state: &State, operand: Operand) -> Value {
        match operand {
            Operand::Reg(reg) => state.registers.get(&reg).cloned().unwrap_or_default(),
            Operand::Slot(slot) => Value::pointer(Object::Slot(self.site.0, slot), 0),
            Operand::Global(global) => Value::pointer(Object::Global(global), 0),
            Operand::Function(function) => Value::pointer(Object::Function(function), 0),
            Operand::Const(_) | Operand::Uninit => Value::default(),
        }
    }

    pub fn execute(&mut self, body: &Body, op: &Op, state: &mut State) {
        let mut result = Value::default();
        match *op {
            Op::Assign { value, .. } => result = self.read(state, value),
            Op::Unary { op, value, .. } => {
                result = Value { pointers: smallvec![], ..self.read(state, value) };
                self.mark(&result, |origin| origin.is_signed |= op == UnaryOp::SignExtend);
            }
            Op::Binary { op, left, right, .. } => result = self.binary(state, op, left, right),
            Op::Compare { op, left, right, .. } => result = self.compare(state, op, left, right),
            Op::Load { dest, ref from } => {
                let size = body.registers[dest].size;
                for pointer in self.access(state, from, Operand::Const(size.into()), false) {
                    result.join(&self.load(state, pointer, size, &from.access));
                }
            }
            Op::Store { ref to, size, value } => {
                let places = self.access(state, to, Operand::Const(size.into()), true);
                let value = self.read(state, value);
                self.store(state, &places, value);
            }
            Op::Copy { ref to, ref from, length } => self.copy(state, to, from, length),
            Op::Fill { ref to, length, .. } => {
                let places = self.access(state, to, length, true);
                for offset in self.words(length) {
                    self.store(state, &shifted(&places, offset), Value::default());
                }
            }
            Op::Touch { ref at, length } => drop(self.access(state, at, length, false)),
            Op::AssertAligned { ref at, align } => {
                for (object, _) in self.read(state, at.base).pointers {
                    let Object::Given(origin) = object else { continue };
                    let target = &mut self.footprint.origins[origin].target;
                    target.align = target.align.max(align);
                }
            }
            Op::Alloc { dest, .. } => {
                result = Value::pointer(Object::Allocated(self.site.0, dest), 0);
            }
            Op::Free { pointer, allocator, layout } => {
                let constant =
                    |operand| if let Operand::Const(it) = operand { Some(it as u64) } else { None };
                let (size, align) =
                    layout.map_or((None, None), |it| (constant(it.0), constant(it.1)));
                for (object, offset) in self.read(state, pointer).pointers {
                    if let (Object::Given(origin), Some(offset)) = (object, offset) {
                        self.require(state, &[origin]);
                        let target = &mut self.footprint.origins[origin].target;
                        target.freed = Some((allocator, align));
                        target.cover(offset, size.unwrap_or(0));
                    }
                }
            }
            Op::Assert { condition, .. } => {
                if let Some((tested, false)) = self.read(state, condition).test {
                    self.require(state, &tested);
                }
            }
            // The others neither follow a pointer nor pass one on.
            _ => {}
        }
        op.dest().into_iter().for_each(|dest| state.set(dest, result.clone()));
    }

    fn mark(&mut self, value: &Value, mark: impl Fn(&mut Origin)) {
        value.numbers.iter().for_each(|&origin| mark(&mut self.footprint.origins[origin]));
    }

    pub fn note_test(&mut self, value: &Value) {
        for &origin in value.given().iter().chain(&value.numbers) {
            self.footprint.origins[origin].is_tested = true;
        }
    }

    pub fn require(&mut self, state: &State, origins: &[OriginId]) {
        for origin in origins {
            self.footprint.origins[*origin].is_required |= !state.memory.not_null.contains(origin);
        }
    }

    fn binary(&mut self, state: &State, op: BinaryOp, left: Operand, right: Operand) -> Value {
        let (mut value, other) = (self.read(state, left), self.read(state, right));
        let word = self.program.target.pointer_size;
        let signed = |bits| to_signed(bits, word) as i64;
        match (op, left, right) {
            (BinaryOp::Add, _, Operand::Const(bits)) => value.moved(Some(signed(bits))),
            (BinaryOp::Add, Operand::Const(bits), _) => other.moved(Some(signed(bits))),
            (BinaryOp::Sub, _, Operand::Const(bits)) => {
                value.moved(Some(signed(bits).wrapping_neg()))
            }
            (BinaryOp::Xor, _, Operand::Const(1)) if value.test.is_some() => Value {
                test: value.test.map(|(tested, if_null)| (tested, !if_null)),
                ..Value::default()
            },
            (BinaryOp::And | BinaryOp::Or, _, Operand::Const(_)) => value,
            _ => {
                let keeps_object =
                    op == BinaryOp::Add || op == BinaryOp::Sub && other.pointers.is_empty();
                value.join(&other);
                value.pointers.retain(|_| keeps_object);
                value.moved(None)
            }
        }
    }

    fn compare(&mut self, state: &State, op: Comparison, left: Operand, right: Operand) -> Value {
        let is_equality = matches!(op, Comparison::Eq | Comparison::Ne);
        let is_signed =
            matches!(op, Comparison::Lt { signed: true } | Comparison::Le { signed: true });
        let mut test = None;
        for (own, other) in [(left, right), (right, left)] {
            let value = self.read(state, own);
            self.mark(&value, |origin| {
                origin.is_signed |= is_signed;
                origin.is_bound |= !matches!(other, Operand::Const(_));
            });
            if other == Operand::Const(0) {
                self.note_test(&value);
                let (tested, if_null) = value.test.clone().unwrap_or((value.given(), false));
                let is_test = is_equality && !tested.is_empty();
                test = is_test.then_some((tested, if_null != (op == Comparison::Eq)));
            }
            for pointer in self.read(state, other).pointers.into_iter().filter(|_| is_equality) {
                if let (Object::Given(met), Some(offset)) = pointer {
                    for origin in value.given() {
                        self.footprint.origins[origin].meets.insert((met, offset));
                    }
                }
            }
        }
        Value { test, ..Value::default() }
    }

    /// Notes an access, and gives the places where it may start.
    fn access(
        &mut self,
        state: &State,
        at: &Address,
        length: Operand,
        writes: bool,
    ) -> Vec<Pointer> {
        let base = self.read(state, at.base).moved(Some(at.offset));
        let (program, lengths) = (self.program, self.read(state, length).numbers);
        for &(object, offset) in &base.pointers {
            let Object::Given(origin) = object else { continue };
            self.require(state, &[origin]);
            let target = &mut self.footprint.origins[origin].target;
            target.is_written |= writes;
            let start = offset.map(|offset| offset.wrapping_sub(at.access.offset as i64));
            let size = at.access.pointee.map(|ty| program.types[ty].size);
            if let Some(ty) = at.access.pointee {
                target.see_as(program, (ty, start.unwrap_or(0)));
            }
            start.zip(size).into_iter().for_each(|(start, size)| target.cover(start, size));
            match (offset, length) {
                (Some(offset), Operand::Const(length)) => target.cover(offset, length as u64),
                (_, Operand::Const(length)) => target.stride = size.or(Some(length as u64)),
                _ => {
                    target.stride.get_or_insert(1);
                    target.lengths.extend(&lengths);
                }
            }
            target.indices.extend(&base.numbers);
        }
        base.pointers.into_vec()
    }

    fn load(
        &mut self,
        state: &State,
        (object, offset): Pointer,
        size: u8,
        access: &Access,
    ) -> Value {
        let stored = offset.and_then(|offset| state.memory.cells.get(&(object, offset)));
        let (mut value, is_partial) = stored.cloned().unwrap_or((Value::default(), true));
        let is_pointer = |ty| may_hold_pointer(self.program, ty, access.offset);
        let may_point = access.pointee.is_none_or(is_pointer);
        let initial = match (object, offset) {
            _ if !is_partial => return value,
            (Object::Given(origin), Some(offset)) => {
                self.initial_cell(origin, offset, size, may_point)
            }
            (Object::Given(origin), None) => {
                let known = self.footprint.origins[origin].target.element;
                let element = known.unwrap_or_else(|| self.add_origin(origin, size, false));
                self.footprint.origins[origin].target.element = Some(element);
                self.value_of(element)
            }
            (Object::Global(global), _) => {
                let mut initial = Value::default();
                for &(at, target, addend) in self.program.initial_pointers(global) {
                    if offset.is_none_or(|offset| offset == at as i64) {
                        initial.join(&self.read(state, target).moved(Some(addend)));
                    }
                }
                match offset.filter(|_| self.statics.may_change(global)) {
                    Some(offset) if initial.pointers.is_empty() => {
                        let next = self.footprint.origins.len();
                        let origin = *self.footprint.globals.entry(global).or_insert(next);
                        if origin == next {
                            self.footprint.origins.push(Origin { root: next, ..Origin::default() });
                        }
                        self.initial_cell(origin, offset, size, may_point)
                    }
                    _ => initial,
                }
            }
            (Object::Slot(..) | Object::Allocated(..) | Object::Function(_), _) => Value::default(),
        };
        value.join(&initial);
        value
    }

    /// What the caller left in a cell.
    pub fn initial_cell(
        &mut self,
        holder: OriginId,
        offset: i64,
        size: u8,
        may_point: bool,
    ) -> Value {
        if let Some(&known) = self.footprint.origins[holder].cells.get(&offset) {
            return self.value_of(known);
        }
        let key = (self.footprint.origins[holder].root, self.site, offset);
        let origin = match self.made.get(&key) {
            Some(&made) => {
                self.footprint.origins[made].is_summary = true;
                made
            }
            None => self.add_origin(holder, size, may_point),
        };
        self.made.insert(key, origin);
        self.footprint.origins[holder].cells.insert(offset, origin);
        self.value_of(origin)
    }

    fn add_origin(&mut self, holder: OriginId, size: u8, may_point: bool) -> OriginId {
        let may_point = may_point && size == self.program.target.pointer_size;
        let root = self.footprint.origins[holder].root;
        self.footprint.origins.push(Origin { size, root, may_point, ..Origin::default() });
        self.footprint.origins.len() - 1
    }

    fn store(&self, state: &mut State, places: &[Pointer], value: Value) {
        for &(object, offset) in places {
            let Some(offset) = offset else { continue };
            let is_summary = matches!(object, Object::Given(origin) if self.footprint.origins[origin].is_summary);
            let cell = Rc::make_mut(&mut state.memory.cells)
                .entry((object, offset))
                .or_insert((Value::default(), true));
            if places.len() == 1 && !is_summary {
                *cell = (Value::default(), false);
            }
            cell.0.join(&value);
        }
    }

    fn copy(&mut self, state: &mut State, to: &Address, from: &Address, length: Operand) {
        let sources = self.access(state, from, length, false);
        let targets = self.access(state, to, length, true);
        for offset in self.words(length) {
            let (mut value, access) = (Value::default(), from.plus(offset as u64).access);
            for source in shifted(&sources, offset) {
                value.join(&self.load(state, source, self.program.target.pointer_size, &access));
            }
            self.store(state, &shifted(&targets, offset), value);
        }
    }

    /// The offsets of the whole words in a short, constant length.
    fn words(&self, length: Operand) -> impl Iterator<Item = i64> + use<> {
        let word = u64::from(self.program.target.pointer_size);
        let length = if let Operand::Const(length) = length { length as u64 } else { 0 };
        (0..if length <= LONGEST_COPY { length / word } else { 0 })
            .map(move |at| (at * word) as i64)
    }
}

fn shifted(places: &[Pointer], by: i64) -> Vec<Pointer> {
    places.iter().map(|&(object, offset)| (object, offset.map(|it| it.wrapping_add(by)))).collect()
}

fn may_hold_pointer(program: &Program, ty: TypeId, offset: u64) -> bool {
    match &program.types[ty].kind {
        TypeKind::Scalar => false,
        TypeKind::Pointer | TypeKind::Opaque => true,
        TypeKind::Array { element, .. } => {
            may_hold_pointer(program, *element, offset % program.types[*element].size.max(1))
        }
        TypeKind::Record(fields) => fields.iter().any(|field| {
            offset.checked_sub(field.offset).is_some_and(|within| {
                within < program.types[field.ty].size && may_hold_pointer(program, field.ty, within)
            })
        }),
    }
}
