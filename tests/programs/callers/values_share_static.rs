//! Each new value raises a static that they all trust as an index.

static mut OPEN: usize = 0;

pub struct Handle(u8);

impl Handle {
    pub fn new() -> Handle {
        unsafe { OPEN «+= 1¦= 1» };
        Handle(0)
    }

    pub fn get(&self) -> u8 {
        unsafe { *[0, self.0].as_ptr().add(OPEN) } //~ out-of-bounds
    }
}
