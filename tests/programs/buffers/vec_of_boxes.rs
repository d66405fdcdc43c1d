//! Unchecked indices rely on a vec of boxes. The twin's check is off by one.

pub struct Pool<T> {
    items: Vec<Box<T>>,
}

impl<T> Pool<T> {
    pub fn new() -> Self {
        Pool { items: Vec::new() }
    }

    pub fn push(&mut self, item: T) {
        self.items.push(Box::new(item))
    }

    pub fn take(&mut self, at: usize) -> T {
        *self.items.swap_remove(at)
    }

    pub fn clear(&mut self) {
        self.items.clear()
    }

    pub fn get(&self, at: usize) -> Option<&T> {
        if at «>¦>=» self.items.len() {
            return None;
        }
        Some(unsafe { self.items.get_unchecked(at) }) //~ out-of-bounds
    }
}
