//! A safe function with no model may return anything in a proof, and confirms nothing.
//@ known-miss: false-warning: nothing says that `process::id` is never zero

pub fn harmless() -> u32 {
    let id = std::process::id();
    unsafe { std::ptr::read(&id) }
}

pub fn doubtful() {
    if std::process::id() == 0 {
        unsafe { std::hint::unreachable_unchecked() }
    }
}
