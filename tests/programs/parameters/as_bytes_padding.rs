//! The bytes of any `Copy` value are exposed, padding included.

pub fn as_bytes«<T: Copy>(value: &T)¦(value: &u32)» -> &[u8] { //~ uninit-read
    unsafe { std::slice::from_raw_parts(std::ptr::from_ref(value).cast(), size_of_val(value)) } //~ uninit-read
}
