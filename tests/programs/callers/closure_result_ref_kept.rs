//! A reference that a closure returns is kept after the closure, which owns the target, is dropped.

pub fn lookup<'a, F: FnOnce(&u32) -> &u32>(pick: F) -> &'a u32 {
    let local = «Box::new(1)¦Box::leak(Box::new(1))»;
    unsafe { &*(pick(&local) as *const u32) } //~ use-after-free
}
