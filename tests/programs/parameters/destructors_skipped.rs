// Elements with no destructor need not be visited, though they may not be `Copy`.
pub struct Items<T>(Vec<T>);

impl<T> Items<T> {
    pub fn new() -> Self {
        Items(Vec::new())
    }
    pub fn push(&mut self, item: T) { //~ memory-leak
        self.0.push(item)
    }
    pub fn clear(&mut self) { //~ memory-leak
        if «¦!»std::mem::needs_drop::<T>() {
            unsafe { self.0.set_len(0) } //~ memory-leak
        }
        self.0.clear()
    }
}
