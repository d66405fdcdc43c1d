//! What is left of an `Option` still says `Some`, so a pointer to it could give its value a second time.
//@ known-miss: missed: the runs do not count values that nothing seemed to duplicate

pub fn moved<T>(value: T) -> Option<T> {
    let mut held = Some(value);
    let pointer = &raw mut held;
    if size_of::<T>() == 0 {
        «let other = held; drop(other);¦»
    }
    unsafe { (*pointer).take() } //~ double-free
}

pub fn truncated<T>(value: T) -> Option<T> {
    let mut held = vec![Some(value)];
    let pointer = held.as_mut_ptr();
    if size_of::<T>() == 0 {
        «held.clear();¦»
    }
    unsafe { (*pointer).take() } //~ double-free
}

pub fn removed<T>(value: T) -> Option<T> {
    let mut held = vec![Some(value)];
    let pointer = held.as_mut_ptr();
    if size_of::<T>() == 0 {
        «held.remove(0);¦»
    }
    unsafe { (*pointer).take() } //~ double-free
}
