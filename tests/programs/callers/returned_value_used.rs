//! A value that a method returns is used like any other.

pub struct Maybe {
    present: bool,
    value: *mut u8,
}

impl Maybe {
    pub fn none() -> Maybe {
        Maybe { present: false, value: std::ptr::null_mut() }
    }

    pub fn sibling(&self) -> Option<Maybe> {
        Some(Maybe { present: «true¦false», value: std::ptr::null_mut() })
    }

    pub fn get(&self) -> u8 {
        if self.present { unsafe { *self.value } } else { 0 } //~ null-deref
    }
}
