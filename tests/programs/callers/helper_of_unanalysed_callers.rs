//! A helper is unproved if one of its callers cannot be analysed. Only `unshared` has no such
//! caller.
//@ known-miss: missed: assembly, threads and `OnceLock` are not modelled

unsafe fn at_a(index: usize) -> u8 {
    unsafe { *[0u8; 4].as_ptr().add(index) } //~ out-of-bounds
}

pub fn first_at_a() -> u8 {
    unsafe { at_a(0) }
}

pub fn a() -> u8 {
    unsafe {
        std::arch::asm!("");
        at_a(100)
    }
}

unsafe fn at_b(index: usize) -> u8 {
    unsafe { *[0u8; 4].as_ptr().add(index) } //~ out-of-bounds
}

pub fn first_at_b() -> u8 {
    unsafe { at_b(0) }
}

pub fn b() {
    std::thread::spawn(|| unsafe { at_b(100) });
}

unsafe fn at_c(index: usize) -> u8 {
    unsafe { *[0u8; 4].as_ptr().add(index) } //~ out-of-bounds
}

pub fn first_at_c() -> u8 {
    unsafe { at_c(0) }
}

pub fn c(map: &std::collections::HashMap<u8, u8>) -> u8 {
    unsafe { at_c(map.len()) }
}

unsafe fn at_d(index: usize) -> u8 {
    unsafe { *[0u8; 4].as_ptr().add(index) } //~ out-of-bounds
}

pub fn first_at_d() -> u8 {
    unsafe { at_d(0) }
}

struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        unsafe { at_d(100) };
    }
}

pub fn d() {
    let _shared = std::sync::OnceLock::from(Guard);
}

unsafe fn unshared(index: usize) -> u8 {
    unsafe { *[0u8; 4].as_ptr().add(index) }
}

pub fn first_unshared() -> u8 {
    unsafe { unshared(0) }
}
