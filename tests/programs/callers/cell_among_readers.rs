//! The same holds of the references inside a vector.
//@ known-miss: missed: a run does not write through the one and then read the other

use std::cell::Cell;

pub fn pairs(numbers: &mut (u32, u32)) -> Vec<(&Cell<u32>, &u32)> {
    let read: *const u32 = &numbers.«0¦1»;
    vec![(Cell::from_mut(&mut numbers.0), unsafe { &*read })] //~ aliasing
}
