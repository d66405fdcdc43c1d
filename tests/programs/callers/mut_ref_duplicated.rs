//! One `&mut T` is returned twice.
//@ known-miss: UNSOUND: two `&mut` to one place are not a fault

pub fn split<T>(value: &mut T) -> (&mut T, &mut T) {
    let ptr = value as *mut T;
    unsafe { (&mut *ptr, &mut *ptr) } //~ aliasing|use-after-free
}
