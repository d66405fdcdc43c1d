//! `assume_init_drop` needs a value, even one whose destructor does not look at it.

use std::mem::MaybeUninit;

struct Ticket(#[allow(dead_code)] u32);

impl Drop for Ticket {
    fn drop(&mut self) {}
}

pub fn discard() {
    let mut slot = MaybeUninit::<Ticket>::uninit();
    «¦slot.write(Ticket(1));»
    unsafe { slot.assume_init_drop() } //~ uninit-read
}
