//! A view's destructor sets the caller's Vec one element too long.

pub struct Appender<'a> {
    out: &'a mut Vec<u32>,
}

pub fn appender(out: &mut Vec<u32>) -> Appender<'_> {
    out.reserve(1);
    Appender { out }
}

impl Drop for Appender<'_> {
    fn drop(&mut self) {
        if self.out.len() < self.out.capacity() {
            «¦unsafe { self.out.as_mut_ptr().add(self.out.len()).write(0) };
            »unsafe { self.out.set_len(self.out.len() + 1) } //~ uninit-read
        }
    }
}
