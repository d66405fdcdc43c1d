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
}

/// Its other methods go by their signatures.
#[derive(Clone, Copy)]
pub struct Location<'a>(&'a str, u64);

impl Location<'_> {
    pub fn caller() -> &'static Location<'static> {
        &Location("", 0)
    }
}

/// Stands for what a panic carries.
pub struct Unkept;

struct Attempt<F, R> {
    body: ManuallyDrop<F>,
    result: MaybeUninit<R>,
}

fn run<F: FnOnce() -> R, R>(attempt: *mut Attempt<F, R>) {
    unsafe {
        let result = ManuallyDrop::take(&mut (*attempt).body)();
        (*attempt).result.write(result);
    }
}

pub fn catch_unwind<F: FnOnce() -> R, R>(body: F) -> crate::thread::Result<R> {
    let mut attempt = Attempt { body: ManuallyDrop::new(body), result: MaybeUninit::uninit() };
    if builtin::unwinds(run::<F, R>, &mut attempt) {
        Err(Box::new(Unkept))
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
