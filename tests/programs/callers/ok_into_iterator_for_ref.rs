//! Sound: `IntoIterator for &'a Owner` ties the iterator to the borrow through `Self`. The twin's
//! items outlive the borrow.

pub struct Owner {
    ptr: *mut u32,
}

impl Owner {
    pub fn new(v: u32) -> Self {
        Owner { ptr: Box::into_raw(Box::new(v)) }
    }
}

impl<'a> IntoIterator for &'a Owner {
    type Item = &«'static¦'a» u32;
    type IntoIter = std::option::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        Some(unsafe { &*self.ptr }).into_iter() //~ use-after-free
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        unsafe { drop(Box::from_raw(self.ptr)) }
    }
}
