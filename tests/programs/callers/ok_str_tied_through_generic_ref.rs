//! Sound: `&'a S` with `S: AsRef<[u8]> + ?Sized` is kept as a pointer for `'a`.

pub struct View<'a> {
    ptr: *const u8,
    len: usize,
    life: std::marker::PhantomData<&'a [u8]>,
}

impl<'a> View<'a> {
    pub fn new<S: AsRef<[u8]> + ?Sized>(source: &«¦'a »S) -> Self {
        let bytes = source.as_ref();
        View { ptr: bytes.as_ptr(), len: bytes.len(), life: std::marker::PhantomData }
    }

    pub fn bytes(&self) -> &'a [u8] {
        unsafe { std::slice::from_raw_parts(self.ptr, self.len) } //~ use-after-free|use-after-scope
    }
}
