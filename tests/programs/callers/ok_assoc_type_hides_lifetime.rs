//! Sound: the result's lifetime is spelt through a generic associated type. The twin's type
//! outlives the borrow.

pub trait Lend {
    type Ref<'a>
    where
        Self: 'a;
    fn lend(&self) -> Self::Ref<'_>;
}

pub struct Owner {
    ptr: *mut u32,
}

impl Owner {
    pub fn new(v: u32) -> Self {
        Owner { ptr: Box::into_raw(Box::new(v)) }
    }
}

impl Lend for Owner {
    type Ref<'a> = &«'static¦'a» u32;

    fn lend(&self) -> Self::Ref<'_> {
        unsafe { &*self.ptr } //~ use-after-free
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        unsafe { drop(Box::from_raw(self.ptr)) }
    }
}
