//! A width above 65535 makes `format!` panic, while the box has two owners.

pub fn pad(slot: &mut Box<u32>, width: usize) -> String {
    «¦let width = width.min(80);»
    let held = unsafe { std::ptr::read(slot) };
    let text = format!("{:width$}", *held);
    unsafe { std::ptr::write(slot, held) }; //~ use-after-free
    text
}
