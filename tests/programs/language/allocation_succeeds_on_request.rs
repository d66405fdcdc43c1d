//! An allocation needs no check if it is assumed to succeed. The twin writes past its block.
//@ args: --assume-malloc-succeeds

pub fn fill() {
    let layout = std::alloc::Layout::new::<u8>();
    unsafe {
        let block = std::alloc::alloc(layout);
        block«.add(1)¦».write(1); //~ out-of-bounds
        std::alloc::dealloc(block, layout);
    }
}
