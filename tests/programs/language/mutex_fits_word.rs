//! The compiler checks that the mutex fits one word, so the write is in bounds.

use std::sync::Mutex;

const _: () = assert!(std::mem::size_of::<Mutex<()>>() <= 8);

pub fn stash() {
    let mut slot = Box::new(«0u32¦0u64»);
    unsafe { (&raw mut *slot as *mut Mutex<()>).write(Mutex::new(())) } //~ out-of-bounds
}
