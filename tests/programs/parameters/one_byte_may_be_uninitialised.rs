//! A value of one byte may be a `MaybeUninit<u8>`.

use std::mem::MaybeUninit;

pub fn is_zero_byte<T>(value: &T) -> bool {
    if size_of::<T>() != 1 {
        return false;
    }
    let byte = unsafe { (value as *const T).cast::<MaybeUninit<u8>>().read() };
    «unsafe { byte.assume_init() == 0 }¦size_of_val(&byte) == 0» //~ uninit-read
}
