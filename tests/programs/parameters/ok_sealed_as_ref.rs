//! A sealed trait's associated array type is trusted for its size.

mod private {
    pub trait Sealed {}
    impl Sealed for [u8; 4] {}
    impl Sealed for [u8; 8] {}
}

pub trait Key: private::Sealed + AsRef<[u8]> {}

impl Key for [u8; 4] {}
impl Key for [u8; 8] {}

pub fn first<K: Key>(key: &K) -> u8 {
    unsafe { *key.as_ref().get_unchecked(«4¦3») } //~ out-of-bounds
}
