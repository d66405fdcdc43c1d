//! The variant is a valid one, but its field is not.

#[repr(u8)]
pub enum Reading {
    Missing(u8),
    Present(bool),
}

pub fn present() -> Reading {
    unsafe { std::mem::transmute([1_u8, «2¦1»]) } //~ invalid-value
}
