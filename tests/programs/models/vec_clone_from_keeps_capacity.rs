//! `Vec::clone_from` reuses the buffer, which still has room for eight items.
//@ known-miss: FALSE-ERROR: the model of `Vec::clone_from` makes a new clone

pub fn refill() -> usize {
    let source = vec![1u8, 2];
    let mut buffer: Vec<u8> = Vec::with_capacity(8);
    buffer.clone_from(&source);
    unsafe {
        buffer.as_mut_ptr().add(2).write(3);
        buffer.set_len(3);
    }
    buffer.len()
}
