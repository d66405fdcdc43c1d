//! A pointer is cast to a type whose layout is not known, but never followed. That hides no other fault.
//@ known-miss: unproved: a cast to a type of std that has no model costs the proof

pub struct Waiter(std::process::Child);

pub fn first(state: usize, items: &[u8; 2]) -> u8 {
    let waiter = (std::ptr::null_mut::<u8>().wrapping_add(state % 2)).cast::<Waiter>();
    unsafe { *items.as_ptr().add(«2 * ¦»usize::from(waiter.is_null())) } //~ out-of-bounds
}
