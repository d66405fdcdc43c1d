//! A view's destructor sets the caller's Vec one element too long.
//@ known-miss: UNSOUND: what a view borrowed is not used after the view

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
            unsafe { self.out.set_len(self.out.len() + 1) } //~ uninit-read
        }
    }
}
