//! What single-threaded code uses of `thread`.

use core::any::Any;

use real::boxed::Box;

pub type Result<T> = core::result::Result<T, Box<dyn Any + Send>>;

pub fn panicking() -> bool {
    crate::builtin::unknown::<u8>() != 0
}
