//! A singleton getter hands out `&'static mut` on every call.
//@ known-miss: UNSOUND: two `&mut` to one place are not a fault

static mut REGISTRY: Vec<u8> = Vec::new();

pub fn registry() -> &'static mut Vec<u8> {
    unsafe { &mut *std::ptr::addr_of_mut!(REGISTRY) } //~ aliasing|use-after-free
}
