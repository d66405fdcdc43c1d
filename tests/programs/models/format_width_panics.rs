//! A width above 65535 makes `format!` panic, while the box has two owners.

pub fn pad(slot: &mut Box<u32>, width: usize) -> String { //~ double-free|use-after-free
    «¦let width = width.min(80);»
    let held = unsafe { std::ptr::read(slot) };
    let text = format!("{:width$}", *held);
    unsafe { std::ptr::write(slot, held) };
    text
} //~ double-free|use-after-free
