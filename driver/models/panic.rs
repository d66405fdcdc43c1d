//! Catching panics. What a panic carries is not kept.

use core::any::Any;
use core::mem::{ManuallyDrop, MaybeUninit};

use real::boxed::Box;

use crate::{builtin, ops};

pub struct AssertUnwindSafe<T>(pub T);

impl<F: ops::FnOnce<()>> ops::FnOnce<()> for AssertUnwindSafe<F> {
    type Output = F::Output;
    fn call_once(self, args: ()) -> F::Output {
        F::call_once(self.0, args)
    }
    fn __is_callers() -> bool {
        F::__is_callers()
    }
}

/// What it says is not modelled.
#[derive(Clone, Copy)]
pub struct Location<'a>(&'a str, u64);

impl Location<'_> {
    /// Two calls may give one place or two.
    pub fn caller() -> &'static Location<'static> {
        if !crate::guess::guesses() {
            return &Location("", 0);
        }
        let other = Box::into_raw(Box::new(Location("", 0)));
        builtin::disown(other);
        unsafe { &*other }
    }
    pub fn line(&self) -> u32 {
        builtin::unknown()
    }
    pub fn column(&self) -> u32 {
        builtin::unknown()
    }
}

/// Stands for what a panic carries.
pub struct Unkept;

impl Drop for Unkept {
    fn drop(&mut self) {
        if crate::guess::guesses() {
            builtin::panic()
        }
    }
}

/// Stands for a value that the caller gave to `panic_any`, and whose destructor panics.
pub struct Explosive;

impl Drop for Explosive {
    fn drop(&mut self) {
        builtin::narrate("// The callback panics with a value whose destructor panics too.");
        builtin::panic()
    }
}

struct Attempt<F, R> {
    body: ManuallyDrop<F>,
    result: MaybeUninit<R>,
}

fn run<F: ops::FnOnce<(), Output = R>, R>(attempt: *mut Attempt<F, R>) {
    unsafe {
        let result = F::call_once(ManuallyDrop::take(&mut (*attempt).body), ());
        (*attempt).result.write(result);
    }
}

pub fn catch_unwind<F: ops::FnOnce<(), Output = R>, R>(body: F) -> crate::thread::Result<R> {
    let mut attempt = Attempt { body: ManuallyDrop::new(body), result: MaybeUninit::uninit() };
    if builtin::unwinds(run::<F, R>, &mut attempt) {
        let explodes = F::__is_callers() && !builtin::is_proof() && builtin::fails();
        Err(if explodes { Box::new(Explosive) } else { Box::new(Unkept) })
    } else {
        Ok(builtin::reinterpret(attempt.result))
    }
}

pub fn resume_unwind(_payload: Box<dyn Any + Send>) -> ! {
    builtin::panic()
}
pub fn panic_any<M>(_payload: M) -> ! {
    builtin::panic()
}
