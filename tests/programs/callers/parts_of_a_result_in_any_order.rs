//! The caller may use the parts of a result in any order, so none may spoil another.

use std::cell::Cell;

pub fn first_and_rest(lists: &mut [Vec<u32>; 2]) -> Option<(&u32, &mut Vec<u32>)> {
    let first: *const u32 = lists[«0¦1»].first()?;
    Some((unsafe { &*first }, &mut lists[0])) //~ use-after-free
}

pub fn boxed(boxes: &mut (Box<u32>, Box<u32>)) -> Box<(&u32, &mut Box<u32>)> {
    let contents: *const u32 = &*boxes.«0¦1»;
    Box::new((unsafe { &*contents }, &mut boxes.0)) //~ use-after-free
}

pub fn cell_and_reader(pair: &mut (u32, u32)) -> (&Cell<u32>, &u32) {
    let read: *const u32 = &pair.«0¦1»;
    (Cell::from_mut(&mut pair.0), unsafe { &*read }) //~ aliasing
}

pub fn beside_its_owner(owner: Box<u32>) -> Box<(&'static u32, Box<u32>)> { //~ use-after-free
    let contents: *const u32 = «&*owner¦&7»;
    Box::new((unsafe { &*contents }, owner))
}
