//! A sort may panic when its comparison is no total order, here while the box has two owners.
//@ known-miss: possible: std notices a bad order only among more than 20 items, and no run sorts those as it does

pub fn order(slot: &mut Box<u32>, stamps: &mut [u8]) { //~ double-free|use-after-free
    let held = unsafe { std::ptr::read(slot) };
    stamps.sort_by(|a, b| (a.wrapping_sub(*b) as i8).cmp(&0));
    unsafe { std::ptr::write(slot, held) };
} //~ double-free|use-after-free
