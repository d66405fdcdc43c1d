//! A singleton getter hands out `&'static mut` on every call.

static mut REGISTRY: Vec<u8> = Vec::new();

pub fn registry() -> &'static mut Vec<u8> {
    unsafe { «&mut *std::ptr::addr_of_mut!(REGISTRY)¦Box::leak(Box::new(std::ptr::addr_of_mut!(REGISTRY).replace(Vec::new())))» } //~ aliasing|use-after-free
}
