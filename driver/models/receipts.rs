//! Boxes of a hidden parameter's tokens, such as those in a list of boxed closures that have no size.
//!
//! An invariant can say how many tokens a value owns, but not that only some nodes of its list own one. So in a
//! proof `Box::into_raw` exchanges the token for a *receipt*: a block of no bytes, whose address may equal any
//! other. Freeing the box exchanges it back. Guarantees that tokens and receipts together never grow in number.

use crate::builtin;
use crate::stand_in::{gain_tokens, keep_tokens};

/// A box drops its contents before it is freed, so the token of an open receipt may be spent ahead.
#[derive(Clone, Copy)]
enum Credit {
    None,
    Open,
    Spent,
}

static mut CREDIT: Credit = Credit::None;

/// Any other box of no size points to its alignment.
fn is_receipt(pointer: *mut u8, align: usize) -> bool {
    builtin::is_proof() && pointer as usize != align
}

pub fn issue(pointer: *mut u8, align: usize) -> *mut u8 {
    if !builtin::is_proof() || is_receipt(pointer, align) {
        return pointer;
    }
    keep_tokens(&mut 1);
    builtin::allocate(0, align)
}

pub fn open(pointer: *mut u8, align: usize) {
    if is_receipt(pointer, align) {
        if crate::guess::guesses() {
            builtin::free(pointer, 0, align);
            builtin::halt()
        }
        require_settled();
        unsafe { CREDIT = Credit::Open }
    }
}

/// Whether the token that is being dropped is that of the open receipt.
pub fn spend_ahead() -> bool {
    let is_open = builtin::is_proof() && matches!(unsafe { CREDIT }, Credit::Open);
    if is_open {
        unsafe { CREDIT = Credit::Spent }
    }
    is_open
}

pub fn redeem(pointer: *mut u8, align: usize) {
    if is_receipt(pointer, align) {
        builtin::free(pointer, 0, align);
        if !matches!(unsafe { CREDIT }, Credit::Spent) {
            gain_tokens(&mut 1);
        }
        unsafe { CREDIT = Credit::None }
    }
}

pub fn require_settled() {
    let is_spent = builtin::is_proof() && matches!(unsafe { CREDIT }, Credit::Spent);
    builtin::require_owned(!is_spent, "a value of a zero-sized type is dropped twice");
}
