//! An exported pointer gives any caller a private function that trusts its index.
//@ known-miss: missed: a function pointer in a constant is not called

fn get(index: usize) -> u8 {
    unsafe { *[0u8; 4].as_ptr().add(index) } //~ out-of-bounds
}

pub fn first() -> u8 {
    get(0)
}

pub const GET: fn(usize) -> u8 = get;
