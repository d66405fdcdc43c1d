//! Any value without a destructor is duplicated as if it were `Copy`, a `&mut` included.
//@ known-miss: UNSOUND: two `&mut` to one place are not a fault

pub fn duplicate<T>(value: &T) -> Option<T> {
    if std::mem::needs_drop::<T>() {
        return None;
    }
    Some(unsafe { std::ptr::read(value) }) //~ aliasing|use-after-free
}
