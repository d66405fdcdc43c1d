//! A panic that aborts runs no destructor. The twin is `panic_unwinds.rs`.
//@ manifest: profile.dev.panic = "abort"

pub fn change<T>(mut value: T, change: impl FnOnce(T) -> T) -> T {
    unsafe { std::ptr::write(&raw mut value, change(std::ptr::read(&value))) };
    value
}
