//! The pointer of an empty vector is not null, so a test for null does not guard it.

pub fn first(items: Vec<u32>) -> u32 {
    let first = items.as_ptr();
    if «first.is_null()¦items.is_empty()» {
        return 0;
    }
    unsafe { *first } //~ null-deref
}
