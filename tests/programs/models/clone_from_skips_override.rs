//! `Vec::clone_from` calls the items' own `clone_from`, which assumes that the lengths agree.

struct Row(Box<[u8]>);

impl Clone for Row {
    fn clone(&self) -> Self {
        Row(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        unsafe { source.0.as_ptr().copy_to(self.0.as_mut_ptr(), source.0.len()) } //~ out-of-bounds
    }
}

pub fn copy() {
    let mut target = vec![Row(Box::new([0]))];
    target[0].clone_from(&Row(Box::new([1])));
    target.clone_from(&vec![Row(Box::new([«1, 2, 3¦2»]))]);
}
