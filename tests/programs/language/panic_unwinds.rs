//! A panic that unwinds drops a value that was moved out. The twin is `panic_aborts.rs`.

pub fn change<T>(mut value: T, change: impl FnOnce(T) -> T) -> T {
    unsafe { std::ptr::write(&raw mut value, change(std::ptr::read(&value))) };
    value
} //~ double-free
