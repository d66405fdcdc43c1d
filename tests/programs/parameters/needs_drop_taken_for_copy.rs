//! Any value without a destructor is duplicated as if it were `Copy`, a `&mut` included.
//@ known-miss: possible: no test can show that a value with no destructor was copied

pub fn duplicate<T>(value: &T) -> Option<T> {
    if std::mem::needs_drop::<T>() {
        return None;
    }
    Some(unsafe { std::ptr::read(value) }) //~ aliasing|use-after-free|double-free
}
