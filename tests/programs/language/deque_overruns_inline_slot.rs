//! A `VecDeque` takes four words, and is written into room for three.

use std::collections::VecDeque;
use std::mem::MaybeUninit;

pub fn stash() {
    let mut slot = Box::new(MaybeUninit::<[usize; «3¦4»]>::uninit());
    let place = slot.as_mut_ptr() as *mut VecDeque<u8>;
    unsafe {
        place.write(VecDeque::new()); //~ out-of-bounds
        place.drop_in_place();
    }
}
