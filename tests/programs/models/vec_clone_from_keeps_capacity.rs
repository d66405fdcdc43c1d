//! `Vec::clone_from` reuses the buffer, which still has room for eight items.

pub fn refill() -> usize {
    let source = vec![1u8, 2];
    let mut buffer: Vec<u8> = Vec::with_capacity(«0¦8»);
    buffer.clone_from(&source);
    unsafe {
        buffer.as_mut_ptr().add(8 «¦- 1»).write(3); //~ out-of-bounds
    }
    buffer.len()
}
