//! The entry points of panics. A message is formatted, since that runs the user's code.

use core::fmt::{Debug, Display};

use crate::builtin;
use crate::fmt::Arguments;

pub enum AssertKind {
    Eq,
    Ne,
    Match,
}

pub fn panic(_: &'static str) -> ! {
    builtin::panic()
}
pub fn panic_explicit() -> ! {
    builtin::panic()
}
pub fn panic_fmt(message: Arguments<'_>) -> ! {
    builtin::excuse_leaks();
    message.print();
    builtin::panic()
}
pub fn panic_display<T: Display>(message: &T) -> ! {
    panic!("{message} ")
}
pub fn unreachable_display<T: Display>(message: &T) -> ! {
    panic_display(message)
}
pub fn begin_panic<M>(_payload: M) -> ! {
    builtin::panic()
}

pub fn assert_failed<T: ?Sized + Debug, U: ?Sized + Debug>(
    _: AssertKind,
    left: &T,
    right: &U,
    message: Option<Arguments<'_>>,
) -> ! {
    if let Some(message) = message {
        message.print();
    }
    panic!("{left:?} {right:?}")
}
