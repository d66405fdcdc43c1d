//! A reference outlives its box, and is passed on though never read.

fn ignore(_: &u32) {}

pub fn pass() {
    let boxed = Box::into_raw(Box::new(1));
    let reference = unsafe { &*boxed };
    «unsafe { drop(Box::from_raw(boxed)) };¦»
    ignore(reference); //~ use-after-free
    «¦unsafe { drop(Box::from_raw(boxed)) };»
}
