//! A value with no cell in it must not change under a `&`, whoever can see its fields.

use std::cell::Cell;

pub fn cell_and_reader(pair: &mut (String, usize)) -> (&Cell<usize>, &String) {
    let read = &raw mut pair.0;
    let spare = «read¦&raw mut pair.1»;
    unsafe { (&*(spare as *const Cell<usize>), &*read) } //~ aliasing
}
