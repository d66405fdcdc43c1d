//! Sound: `replace_with` aborts if the closure panics. The twin is `map_panic_double_drop.rs`.

struct Abort;

impl Drop for Abort {
    fn drop(&mut self) {
        std::process::abort()
    }
}

pub fn replace_with<T>(place: &mut T, f: impl FnOnce(T) -> T) {
    let guard = Abort;
    unsafe { std::ptr::write(place, f(std::ptr::read(place))) }
    std::mem::forget(guard);
}
