//! `replace_with` has no guard, so a panicking closure drops the value twice. The twin is
//! `ok_take_mut_abort.rs`.

pub fn replace_with<T>(place: &mut T, f: impl FnOnce(T) -> T) { //~ double-free|use-after-free
    unsafe { std::ptr::write(place, f(std::ptr::read(place))) } //~ double-free|use-after-free
}
