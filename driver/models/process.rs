//! Ending the process.

use crate::builtin;

pub fn exit(_: i32) -> ! {
    builtin::excuse_leaks();
    builtin::halt()
}
pub fn abort() -> ! {
    builtin::excuse_leaks();
    builtin::halt()
}
