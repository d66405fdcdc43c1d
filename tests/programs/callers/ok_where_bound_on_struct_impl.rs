//! Sound: `'long: 'short` is stated on the impl, not on the method. The twin does not state it.

pub struct Keep<'short> {
    ptr: *const u32,
    life: std::marker::PhantomData<fn(&'short ()) -> &'short u32>,
}

impl<'short> Keep<'short> {
    pub fn new() -> Self {
        Keep { ptr: &0, life: std::marker::PhantomData }
    }

    pub fn get(&self) -> u32 {
        unsafe { *self.ptr } //~ use-after-scope|use-after-free
    }
}

pub trait Put<T> {
    fn put(&mut self, value: T);
}

impl<'short, 'long«¦: 'short»> Put<&'long u32> for Keep<'short> {
    fn put(&mut self, value: &'long u32) {
        self.ptr = value
    }
}
