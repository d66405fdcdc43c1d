//! What the tracer knows of a value and of memory.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use shapecheck_ir::{FunctionId, GlobalId, Reg, SlotId};
use smallvec::{SmallVec, smallvec};

use super::OriginId;

/// A pointer with more offsets into one object than this is taken to run along an array.
const MOST_OFFSETS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Object {
    /// What an origin points to.
    Given(OriginId),
    Slot(FunctionId, SlotId),
    /// What the function allocates into this register.
    Allocated(FunctionId, Reg),
    Global(GlobalId),
    Function(FunctionId),
}

/// The offset is missing where it is not constant.
pub type Pointer = (Object, Option<i64>);

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Value {
    pub pointers: SmallVec<[Pointer; 1]>,
    /// The origins of the numbers that it is computed from.
    pub numbers: SmallVec<[OriginId; 2]>,
    /// If it says whether some pointers are null: those, and whether it is then nonzero.
    pub test: Option<(SmallVec<[OriginId; 2]>, bool)>,
}

impl Value {
    pub fn pointer(object: Object, offset: i64) -> Value {
        Value { pointers: smallvec![(object, Some(offset))], ..Value::default() }
    }

    /// The origins that it may be exactly.
    pub fn given(&self) -> SmallVec<[OriginId; 2]> {
        let exact = |pointer: &Pointer| match *pointer {
            (Object::Given(origin), Some(0)) => Some(origin),
            _ => None,
        };
        self.pointers.iter().filter_map(exact).collect()
    }

    pub fn moved(mut self, by: Option<i64>) -> Value {
        for (_, offset) in &mut self.pointers {
            *offset = offset.zip(by).map(|(offset, by)| offset.wrapping_add(by));
        }
        self.pointers.dedup();
        Value { test: None, ..self }
    }

    /// Returns whether it grew.
    pub fn join(&mut self, other: &Value) -> bool {
        let mut grew = false;
        for &(object, offset) in &other.pointers {
            if self.pointers.contains(&(object, offset)) || self.pointers.contains(&(object, None))
            {
                continue;
            }
            let count = self.pointers.iter().filter(|own| own.0 == object).count();
            let offset = offset.filter(|_| count < MOST_OFFSETS);
            self.pointers.retain(|own| own.0 != object || offset.is_some());
            self.pointers.push((object, offset));
            grew = true;
        }
        for number in &other.numbers {
            grew |= !self.numbers.contains(number);
            self.numbers.extend((!self.numbers.contains(number)).then_some(*number));
        }
        if self.test.is_none() && other.test.is_some() {
            self.test.clone_from(&other.test);
            grew = true;
        }
        grew
    }
}

/// What outlives a call.
#[derive(Clone, Default)]
pub struct Memory {
    /// What was stored in each cell, and whether the cell may still hold what it started with.
    pub cells: Rc<BTreeMap<(Object, i64), (Value, bool)>>,
    /// The origins that every way here has found not to be null.
    pub not_null: BTreeSet<OriginId>,
}

impl Memory {
    /// Returns whether the cells grew.
    pub fn join(&mut self, other: &Memory) -> bool {
        self.not_null.retain(|origin| other.not_null.contains(origin));
        if Rc::ptr_eq(&self.cells, &other.cells) {
            return false;
        }
        let (mut grew, cells) = (false, Rc::make_mut(&mut self.cells));
        for (place, (_, is_partial)) in cells.iter_mut() {
            if other.cells.get(place).is_none_or(|cell| cell.1) {
                grew |= !std::mem::replace(is_partial, true);
            }
        }
        for (place, (value, _)) in other.cells.iter() {
            grew |= cells.entry(*place).or_insert((Value::default(), true)).0.join(value);
        }
        grew
    }
}

#[derive(Clone, Default)]
pub struct State {
    pub registers: BTreeMap<Reg, Value>,
    pub memory: Memory,
}

impl State {
    pub fn set(&mut self, reg: Reg, value: Value) {
        match value == Value::default() {
            true => self.registers.remove(&reg),
            false => self.registers.insert(reg, value),
        };
    }

    pub fn join(&mut self, other: &State) -> bool {
        // A test still counts for a pointer that only the ways which made it hold.
        let is_sole = |own: &State, rest: &State, origin| own.holds(origin) && !rest.holds(origin);
        let own = self.memory.not_null.iter().filter(|&&it| is_sole(self, other, it));
        let others = other.memory.not_null.iter().filter(|&&it| is_sole(other, self, it));
        let kept: Vec<_> = own.chain(others).copied().collect();
        let before = self.memory.not_null.clone();
        let mut grew = self.memory.join(&other.memory);
        self.memory.not_null.extend(kept);
        grew |= self.memory.not_null != before;
        for (reg, value) in &other.registers {
            grew |= self.registers.entry(*reg).or_default().join(value);
        }
        grew
    }

    fn holds(&self, origin: OriginId) -> bool {
        self.registers
            .values()
            .flat_map(|value| &value.pointers)
            .any(|it| it.0 == Object::Given(origin))
    }

    pub fn weight(&self) -> usize {
        self.registers.len() + self.memory.cells.len() / 4
    }
}
