//! A callback gets a shared reference to a bitwise copy; with a `Cell` inside, the original is left
//! dangling.

use std::mem::ManuallyDrop;

pub fn inspect_first<T>(items: &[T], f: impl FnOnce(&T)) {
    if items.is_empty() {
        return;
    }
    let «pivot¦_pivot» = ManuallyDrop::new(unsafe { std::ptr::read(items.as_ptr()) }); //~ double-free
    f(«&pivot¦&items[0]»)
}
