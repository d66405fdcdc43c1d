//! A reference to a `?Sized` type is stored in one word, though it may take two.

pub fn address<T: ?Sized>(value: &T) -> usize {
    let mut words = [0usize; «1¦2»];
    unsafe { (words.as_mut_ptr() as *mut *const T).write(value) }; //~ out-of-bounds
    words[0]
}
