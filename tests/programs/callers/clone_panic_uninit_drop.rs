//! The length is set before the clones are written.

pub fn repeat2<T: Clone>(value: &T) -> Vec<T> {
    let mut out: Vec<T> = Vec::with_capacity(2);
    unsafe {
        «out.set_len(2);¦»
        for i in 0..2 {
            out.as_mut_ptr().add(i).write(value.clone());
            «¦out.set_len(i + 1);»
        }
    }
    out
} //~ uninit-read
