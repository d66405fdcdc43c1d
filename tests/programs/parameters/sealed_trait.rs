//! A stranger implements a trait in any way, unless it is sealed.

mod private {
    pub trait Sealed {}
    impl Sealed for super::Low {}
}

pub struct Low;

pub trait Side«¦: private::Sealed» {
    fn index(&self) -> usize;
}

impl Side for Low {
    fn index(&self) -> usize {
        0
    }
}

pub fn pick(side: impl Side) -> u8 {
    unsafe { *[0u8; 2].as_ptr().add(side.index()) } //~ out-of-bounds
}
