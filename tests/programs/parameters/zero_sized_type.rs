//! Code that depends on a size also gets a zero-sized type.

pub fn first_byte<T>(value: T) -> bool {
    let value = Box::new(value);
    if size_of::<T>() «> 64¦== 0» {
        return false;
    }
    let byte = (&raw const *value).cast::<std::mem::MaybeUninit<u8>>();
    std::hint::black_box(unsafe { *byte }); //~ out-of-bounds|null-deref
    true
}
