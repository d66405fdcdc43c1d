//! An item of an `impl Iterator` is kept while the iterator goes on.

include!("auxiliary/stack.rs");

impl<T> Stack<T> {
    pub fn items(&mut self) -> impl Iterator<Item = &T> {
        let mut next = self.top;
        let mut is_first = true;
        std::iter::from_fn(move || {
            if !std::mem::take(&mut is_first) {
                «self.pop();¦»
            }
            let node = unsafe { next.as_ref() }?; //~ use-after-free
            next = node.next;
            Some(&node.value)
        })
    }
}
