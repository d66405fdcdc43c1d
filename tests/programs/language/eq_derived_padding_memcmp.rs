//! Equality compares the bytes of a struct that has padding.

#[repr(C)]
pub struct Key {
    pub tag: «u8¦u32»,
    pub id: u32,
}

pub fn same(a: &Key, b: &Key) -> bool {
    let bytes = |k: &Key| unsafe { std::slice::from_raw_parts(k as *const Key as *const u8, 8) };
    bytes(a) == bytes(b) //~ uninit-read
}
