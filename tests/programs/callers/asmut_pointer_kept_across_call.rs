//! A pointer from one `as_mut` call is used after the next, which may reallocate.

pub fn clear_first<B: AsMut<[u8]>>(mut buf: B) {
    let first = buf.as_mut();
    if first.is_empty() {
        return;
    }
    let ptr = first.as_mut_ptr();
    let len = «buf.as_mut().len()¦first.len()»;
    unsafe { *ptr = len as u8 } //~ use-after-free
}
