//! `Backtrace`, with the layout of the real one. A run captures none, as a program does by default.

use core::fmt::{self, Debug, Display, Formatter};
use core::mem::MaybeUninit;
use core::ptr::null_mut;

use crate::builtin;
use crate::observe::Observe;
use crate::stand_in::Arbitrary;

#[derive(Debug, PartialEq, Eq)]
pub enum BacktraceStatus {
    Unsupported,
    Disabled,
    Captured,
}

/// Leaves room for the tag of an `Option`.
#[repr(usize)]
enum Tag {
    Zero,
    One,
}

#[repr(C)]
pub struct Backtrace {
    tag: Tag,
    /// Null, or a block that shows a second drop or a late use.
    frames: *mut u8,
    rest: MaybeUninit<[usize; 4]>,
}

impl Backtrace {
    pub fn capture() -> Backtrace {
        let frames = if builtin::is_proof() { builtin::allocate_lent(1, 1) } else { null_mut() };
        builtin::disown(frames);
        Backtrace { tag: Tag::Zero, frames, rest: MaybeUninit::uninit() }
    }
    pub fn force_capture() -> Backtrace {
        builtin::approximate();
        Backtrace::capture()
    }
    pub const fn disabled() -> Backtrace {
        Backtrace { tag: Tag::Zero, frames: null_mut(), rest: MaybeUninit::uninit() }
    }
    pub fn status(&self) -> BacktraceStatus {
        self.observe();
        match self.frames.is_null() {
            false if builtin::either() => BacktraceStatus::Captured,
            false if builtin::either() => BacktraceStatus::Unsupported,
            _ => BacktraceStatus::Disabled,
        }
    }
}

impl Observe for Backtrace {
    fn observe(&self) {
        if !self.frames.is_null() {
            builtin::touch(self.frames);
        }
    }
}

impl Drop for Backtrace {
    fn drop(&mut self) {
        if !self.frames.is_null() {
            builtin::free_lent(self.frames, 1, 1);
        }
    }
}

unsafe impl Send for Backtrace {}

unsafe impl Sync for Backtrace {}

impl Arbitrary for Backtrace {
    fn arbitrary() -> Backtrace {
        Backtrace::capture()
    }
}

impl Display for Backtrace {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.observe();
        f.pad("disabled backtrace")
    }
}

impl Debug for Backtrace {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
