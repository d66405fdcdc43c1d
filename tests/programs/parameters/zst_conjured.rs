//! A value of any zero-sized type is made from nothing, an uninhabited one included.
//@ known-miss: UNSOUND: a zero-sized parameter is never uninhabited

pub fn conjure<T>() -> Option<T> {
    if std::mem::size_of::<T>() != 0 {
        return None;
    }
    Some(unsafe { std::ptr::NonNull::<T>::dangling().as_ptr().read() }) //~ invalid-value
}
