//! Sound: a boxed iterator borrows its owner through `dyn Iterator + '_`. The twin's iterator
//! borrows nothing.

pub struct Owner {
    ptr: *mut u32,
}

impl Owner {
    pub fn new(v: u32) -> Self {
        Owner { ptr: Box::into_raw(Box::new(v)) }
    }

    pub fn values(&self) -> Box<dyn Iterator<Item = u32> «¦+ '_»> {
        «let ptr = self.ptr;¦let ptr = &self.ptr;»
        Box::new((0..1).map(move |_| unsafe { «*ptr¦**ptr» })) //~ use-after-free
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        unsafe { drop(Box::from_raw(self.ptr)) }
    }
}
