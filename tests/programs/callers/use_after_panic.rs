//! A caller goes on using a value after a panic.

include!("auxiliary/stack.rs");

impl<T> Stack<T> {
    pub fn update(&mut self, f: impl FnOnce(T) -> T) {
        let top = self.top;
        if top.is_null() {
            return;
        }
        let Node { value, next } = *unsafe { Box::from_raw(top) };
        «¦self.top = next;»
        let value = f(value);
        self.top = Box::into_raw(Box::new(Node { value, next }));
    }
}
