//! Runs follow a thread-local. The twin that is proved keeps a live pointer, and in a local.

use std::cell::Cell;

«thread_local!(static LATEST: Cell<*const u8> = Cell::new(std::ptr::null()));¦»

pub fn remember(value: u8) -> u8 {
    let latest = «&LATEST¦Cell::new(std::ptr::null::<u8>())»;
    let block = Box::new(value);
    latest.set(&*block);
    «drop(block);¦»
    unsafe { *latest.get() } //~ use-after-free
}
