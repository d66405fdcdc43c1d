//! Any value without a destructor is duplicated as if it were `Copy`, a `&mut` included.

pub fn duplicate<T«¦: Copy»>(value: &T) -> Option<T> {
    if std::mem::needs_drop::<T>() {
        return None;
    }
    Some(unsafe { std::ptr::read(value) }) //~ aliasing|double-free
}
