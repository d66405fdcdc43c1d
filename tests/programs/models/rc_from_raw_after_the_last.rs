//! A weak handle keeps the block, but no strong one may be made once the value has been dropped.

use std::rc::Rc;

pub fn revive() {
    let strong = Rc::new(1u32);
    let (_weak, value) = (Rc::downgrade(&strong), Rc::as_ptr(&strong));
    «drop(strong);¦»
    unsafe {
        Rc::increment_strong_count(value); //~ invalid-value
        Rc::decrement_strong_count(value);
    }
}
