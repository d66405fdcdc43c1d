//! A value of any zero-sized type is made from nothing, an uninhabited one included.

pub fn conjure<T>(«¦token: T») -> Option<T> {
    if std::mem::size_of::<T>() != 0 {
        return None;
    }
    «¦std::mem::forget(token);»
    Some(unsafe { std::ptr::NonNull::<T>::dangling().as_ptr().read() }) //~ invalid-value
}
