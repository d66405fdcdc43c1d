//! What represents a value of a type of std that has no model.

use core::cell::UnsafeCell;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;

use real::boxed::Box;

use crate::builtin::{self, any};
use crate::observe::Observe;

/// Represents a `T`, and owns a heap block. `P` is a tuple of the type's arguments.
pub struct Token<T, P>(ManuallyDrop<Box<Contents<T, P>>>);

/// Messages call this block a `T`.
struct Contents<T, P> {
    parts: P,
    owner: PhantomData<T>,
    /// Whether the real value surely owns memory. If not, a run never frees this block, so that
    /// only a proof objects to dropping the token twice.
    is_owner: bool,
    lent: UnsafeCell<Option<Box<[u8]>>>,
}

/// Only a type that is known to have a destructor can leak.
pub fn make<T, P>(has_destructor: bool, is_owner: bool) -> Token<T, P> {
    let contents = Box::new(Contents {
        parts: any(),
        owner: PhantomData,
        is_owner,
        lent: UnsafeCell::new(None),
    });
    if !has_destructor || !is_owner && !builtin::is_proof() {
        builtin::disown::<Contents<T, P>>(&*contents);
    }
    Token(ManuallyDrop::new(contents))
}

impl<T, P> Drop for Token<T, P> {
    fn drop(&mut self) {
        if builtin::is_proof() || self.0.is_owner {
            unsafe { ManuallyDrop::drop(&mut self.0) }
        }
    }
}

impl<T, P> Observe for Token<T, P> {
    fn observe(&self) {
        builtin::touch::<Contents<T, P>>(&**self.0);
        builtin::observe(&self.0.parts)
    }
}

pub fn parts<T, P>(token: &Token<T, P>) -> &P {
    &token.0.parts
}

/// Any bytes, which are freed with the token. They are made on demand, since few tokens lend any
/// and an array costs a proof dearly.
pub fn bytes<T, P>(token: &Token<T, P>) -> &[u8] {
    unsafe { &mut *token.0.lent.get() }.get_or_insert_with(any)
}
