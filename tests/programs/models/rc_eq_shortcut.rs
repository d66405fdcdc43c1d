//! Two handles of one `Rc` are equal without a call to `eq`, if the type is `Eq`.

use std::rc::Rc;

struct Key(*const u32);

impl PartialEq for Key {
    fn eq(&self, other: &Key) -> bool {
        unsafe { *self.0 == *other.0 } //~ null-deref
    }
}

«¦impl Eq for Key {}»

pub fn same() -> bool {
    let key = Rc::new(Key(std::ptr::null()));
    key == key.clone()
}
