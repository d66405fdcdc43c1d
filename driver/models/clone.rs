//! `Clone`. The driver itself clones primitives, pointers, tuples and closures.

pub trait Clone: Sized {
    fn clone(&self) -> Self;

    fn clone_from(&mut self, source: &Self) {
        *self = source.clone();
    }
}

impl<T: core::clone::Clone, const N: usize> Clone for [T; N] {
    fn clone(&self) -> Self {
        core::array::from_fn(|index| self[index].clone())
    }
    fn clone_from(&mut self, source: &Self) {
        self.clone_from_slice(source)
    }
}
