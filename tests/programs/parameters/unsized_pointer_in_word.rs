//! A reference to a `?Sized` type is stored in one word, though it may take two.
//@ known-miss: UNSOUND: a `?Sized` parameter is always sized

pub fn address<T: ?Sized>(value: &T) -> usize {
    let mut word = 0usize;
    unsafe { (&mut word as *mut usize as *mut *const T).write(value) }; //~ out-of-bounds
    word
}
