//! With no C in the package, the models serve Rust's own declarations.
//@ every-marker

use std::ffi::{CStr, c_char, c_int, c_void};

#[repr(C)]
struct Interface {
    next: *mut Interface,
    name: *mut c_char,
    flags: u32,
    address: *mut u16,
}

extern "C" {
    fn getifaddrs(first: *mut *mut Interface) -> c_int;
    fn freeifaddrs(first: *mut Interface);
    fn getenv(name: *const c_char) -> *mut c_char;
    fn fopen(path: *const c_char, mode: *const c_char) -> *mut c_void;
    fn fclose(stream: *mut c_void) -> c_int;
}

pub fn first_family() -> Option<u16> {
    unsafe {
        let mut first = std::ptr::null_mut();
        if getifaddrs(&mut first) != 0 || first.is_null() {
            return None;
        }
        let family = «Some(*(*first).address)¦(*first).address.as_ref().copied()»; //~ null-deref
        freeifaddrs(first);
        family
    }
}

pub fn has_home() -> bool {
    unsafe {
        let home = getenv(b"HOME\0".as_ptr().cast());
        «¦!home.is_null() && »!CStr::from_ptr(home).is_empty() //~ null-deref
    }
}

pub fn exists(path: &CStr) -> bool {
    unsafe {
        let stream = fopen(path.as_ptr(), b"r\0".as_ptr().cast()); //~ memory-leak
        !stream.is_null() «¦&& fclose(stream) == 0»
    }
}
