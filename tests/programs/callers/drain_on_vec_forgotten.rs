//! A drain over a caller's `Vec` fixes the length only in Drop, so forgetting it drops items twice.

pub struct Drain<'a, T> {
    vec: &'a mut Vec<T>,
    taken: usize,
}

pub fn drain<T>(vec: &mut Vec<T>) -> Drain<'_, T> {
    Drain { vec, taken: 0 }
}

impl<T> Drain<'_, T> {
    pub fn pop(&mut self) -> Option<T> {
        if self.taken >= self.vec.len() {
            return None;
        }
        «self.taken += 1¦unsafe { self.vec.set_len(self.vec.len() - 1) }»;
        Some(unsafe { self.vec.as_ptr().add(self.vec.len()« - self.taken¦»).read() }) //~ double-free|use-after-free
    }
}

impl<T> Drop for Drain<'_, T> {
    fn drop(&mut self) {
        unsafe { self.vec.set_len(self.vec.len() - self.taken) }
    }
}
