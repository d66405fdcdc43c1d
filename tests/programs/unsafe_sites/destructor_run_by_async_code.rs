//! Async code runs the destructors of the types that it names.
//@ known-miss: missed: async code is not lowered

struct Cursor(usize);

impl Drop for Cursor {
    fn drop(&mut self) {
        let _byte = unsafe { *[1u8].as_ptr().add(self.0) }; //~ out-of-bounds
    }
}

pub fn in_bounds() {
    let _cursor = Cursor(0);
}

pub async fn past_the_end() {
    «let _cursor = Cursor(1);¦»
}
